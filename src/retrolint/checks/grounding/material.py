"""Whether an exchange holds source material, without which there is nothing to check an answer against."""

import re
from functools import lru_cache

from retrolint.model.exchange import Exchange
from retrolint.model.utf8 import contains
from retrolint.text.folding import fold, words
from retrolint.text.languages import Language, language, language_of
from retrolint.text.sentences import sentences

_SAMPLE = 6000  # characters at either end of a prompt
_OPENING = 130
_LEAST_PROSE = 500  # characters of statements; a word problem or a persona has fewer
_LABELS = (
    "contexts?|passages?|excerpts?|documents?|sources?|articles?|search[ _]results?|snippets?|chunks?|transcript"
    "|text|data|background|evidence|knowledge|report|story|e-?mail|facts|notes|info|information|faq|docs?"
    "|kontext|auszug|quellen?|dokumente?|contexto|documentos?|fuentes?|texto|contexte|extraits?|texte"
    "|контекст|документы?|отрывок|отрывки|источники?|текст"
)
_LABELLED = re.compile(
    rf"\n[ #*\[<-]{{0,6}}(?!write |draft |tell |give |generate )(?:[^\W_]+ ){{0,4}}(?:[^\W_]+_)?(?:{_LABELS})"
    r"(?:[ _]?#?\d+(?: ?\([^\n)]{1,80}\))?| [^\n<>]{1,60}(?=>))?\**(?:[:>\]]|\n)[\s*]*\S.{15}"
    r"|\n\[\d{1,2}\]:? \S.{15}|\n\"{3}\n?[^\n\"]{30}|\n[\"“][^\n\"”]{40,}[\"”]\n\n\S"
    r"|\n(?:summary|tl;dr):\s*\Z",
    re.I,
)
_FIELD = re.compile(r"""["']: ?["'\d\[{tfnTFN-]""")
_TEMPLATE = re.compile(r"\b(?:respond|reply|return|output|format|schema)\b[^{]{0,80}\{", re.I)  # of the answer
_TABLE_ROW = re.compile(r"\n\|[^\n]+\|(?=\n)|\n[^\n,\t]{1,30}(?:[,\t][^\n,\t ][^\n,\t]{0,30}){2,30}(?=\n)")
_QUESTION = re.compile(r"^(?:Q|Question|Problem):", re.M)
_OPTION = re.compile(r"\(?[A-J][.)] ")
_CODE = re.compile(r"```(?!json|text|csv|yaml)\w+.*?```", re.S)
_TOOL_LIST = re.compile(r"(?:these|following|[Aa]vailable) tools:\n+(?:[^\n]+\n)+")
_ORDER_AND_TEXT = re.compile(
    r"(?:summari[sz]e|summary|paraphrase|zusammen|résumez?|resumen?|перескажи)\b[^\n:?]{0,60}(?::|\n\n)\s*\S[^\n]{40}",
    re.I,
)
_PASSAGE_ROLES = ("document", "tool")


def has_material(exchange: Exchange) -> bool:
    prompts = [exchange.question or ""]
    for context in exchange.contexts:
        if context.role in _PASSAGE_ROLES and context.text.strip():
            return True
        if context.role in ("system", "user"):
            prompts.append(context.text)
    return any(_carries_material(_without_examples(prompt)) for prompt in prompts)


def asks_to_invent(exchange: Exchange) -> bool:
    """Whether tool results only prompt a joke or a poem, whose words are meant to be new."""
    roles = {context.role for context in exchange.contexts}
    if "tool" not in roles or "document" in roles:
        return False
    request = (exchange.question or "")[: 2 * _OPENING]
    return bool(language("en").pattern("invention").search(b" %s " % b" ".join(words(request))))


def _without_examples(prompt: str) -> str:
    """The solved questions of a few-shot prompt show how to answer, and are nothing to answer from."""
    if len(prompt) > 5 * _SAMPLE or not (contains(prompt, "A:") or contains(prompt, "Answer:")):
        return prompt
    questions = [match.start() for match in _QUESTION.finditer(prompt)]
    return prompt[: questions[0]] + prompt[questions[-1] :] if len(questions) > 2 else prompt


def _carries_material(prompt: str) -> bool:
    if len(prompt) > 2 * _SAMPLE:
        return len(prompt) > 5 * _SAMPLE or _carries_material(prompt[-_SAMPLE:]) or _carries_material(prompt[:_SAMPLE])
    if contains(prompt, "```"):
        prompt = _CODE.sub("", prompt)
    if _opens_with_instruction(prompt[:_OPENING]):
        return True
    if contains(prompt, " tools:"):
        prompt = _TOOL_LIST.sub("", prompt)
    if _has_data(prompt) or _LABELLED.search("\n" + prompt) or _ORDER_AND_TEXT.search(prompt, 0, 2 * _OPENING):
        return True
    tongue = language_of(prompt[:300])
    return _has_prose(prompt, tongue) or any(_instructs(prompt, each) for each in {tongue, language("en")})


@lru_cache(maxsize=256)
def _opens_with_instruction(opening: str) -> bool:
    """The prompts of a run mostly start alike."""
    return _instructs(opening, language("en"))


def _has_data(prompt: str) -> bool:
    brace = prompt.find("{")
    if brace >= 0 and (fields := len(_FIELD.findall(prompt, brace, brace + 1500))) >= 2:
        return fields >= 12 or not _TEMPLATE.search(prompt, max(brace - 100, 0), brace + 1)
    return prompt.count("\n") > 3 and len(_TABLE_ROW.findall(prompt)) >= 3


def _instructs(prompt: str, tongue: Language) -> bool:
    return bool(tongue.pattern("instructions").search(b" %s " % b" ".join(words(prompt))))


def _has_prose(prompt: str, tongue: Language) -> bool:
    """A run of statements about the world, rather than orders to the model, options or the user's own talk."""
    personal, orders = tongue.words("personal"), tongue.words("orders")
    folded, run, total = fold(prompt), 0, 0
    for start, end in sentences(prompt):
        tokens = folded[start:end].split()
        if not personal.isdisjoint(tokens) or not orders.isdisjoint(tokens[:1]) or _OPTION.match(prompt, start):
            run = 0
        elif prompt[end - 1] in '.。"”':
            length = (end - start) * (1 if tokens else 3)  # a script that cannot be folded is denser
            run, total = run + length, total + length
        if run >= _LEAST_PROSE or total >= max(2 * _LEAST_PROSE, len(prompt) / 2):
            return True
    return False
