"""Whether an exchange holds source material, without which there is nothing to check an answer against."""

import re
from functools import lru_cache

from retrolint.model.exchange import Exchange
from retrolint.text.folding import fold, words
from retrolint.text.languages import Language, language, language_of
from retrolint.text.sentences import sentences

_SAMPLE = 6000  # characters at either end of a prompt
_OPENING = 130
_LEAST_PROSE = 500  # characters of statements; a word problem or a persona has fewer
_LABELS = (
    "contexts?|passages?|excerpts?|documents?|sources?|articles?|search[ _]results?|snippets?|chunks?|transcript"
    "|text|data|background|facts|evidence|knowledge|notes|report|story|e-?mail"
    "|kontext|auszug|quellen?|dokumente?|contexto|documentos?|fuentes?|texto|contexte|extraits?|texte"
    "|контекст|документы?|отрывок|отрывки|источники?|текст"
)
_LABELLED = re.compile(
    rf"\n[ #*\[<-]{{0,6}}(?:\w+[ _]){{0,4}}(?:{_LABELS})"
    r"(?:[ _]?#?\d+| [^\n<>]{1,60}(?=>))?\**(?:[:>\]]|\n)[\s*]*\S.{15}"
    r"|\n\[\d{1,2}\]:? \S.{15}|\n\"{3}\n?[^\n\"]{30}",
    re.I,
)
_FIELD = re.compile(r"""["']: ?["'\d\[{tfnTFN-]""")
_TEMPLATE = re.compile(r"\b(?:respond|reply|return|output|format|schema)\b[^{]{0,80}\{", re.I)  # of the answer
_TABLE_ROW = re.compile(r"\n\|[^\n]+\|(?=\n)|\n[^\n,\t]{1,30}(?:[,\t][^\n,\t ][^\n,\t]{0,30}){2,30}(?=\n)")
_CODE = re.compile(r"```(?!json|text|csv|yaml)\w+.*?```", re.S)
_PASSAGE_ROLES = ("document", "tool")


def has_material(exchange: Exchange) -> bool:
    prompts = [exchange.question or ""]
    for context in exchange.contexts:
        if context.role in _PASSAGE_ROLES and context.text.strip():
            return True
        if context.role in ("system", "user"):
            prompts.append(context.text)
    return any(map(_carries_material, prompts))


def _carries_material(prompt: str) -> bool:
    if len(prompt) > 2 * _SAMPLE:
        return len(prompt) > 5 * _SAMPLE or _carries_material(prompt[-_SAMPLE:]) or _carries_material(prompt[:_SAMPLE])
    if "```" in prompt:
        prompt = _CODE.sub("", prompt)
    if _opens_with_instruction(prompt[:_OPENING]) or _has_data(prompt) or _LABELLED.search("\n" + prompt):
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
    """Enough statements about the world, rather than orders to the model, questions or the user's own talk."""
    personal, orders = tongue.words("personal"), tongue.words("orders")
    folded, length = fold(prompt), 0
    for start, end in sentences(prompt):
        tokens = folded[start:end].split()
        is_statement = prompt[end - 1] in '.。"”' and personal.isdisjoint(tokens) and orders.isdisjoint(tokens[:1])
        length += (end - start) * (1 if tokens else 3) if is_statement else 0
        if length >= _LEAST_PROSE:
            return True
    return False
