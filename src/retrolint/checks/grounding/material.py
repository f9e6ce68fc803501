"""Whether an exchange holds source material, without which there is nothing to check an answer against."""

import re

from retrolint.model.exchange import Exchange
from retrolint.text.folding import fold, words
from retrolint.text.languages import Language, language, language_of
from retrolint.text.sentences import sentences

_SAMPLE = 6000  # characters at either end of a prompt
_LEAST_PROSE = 500  # characters of statements; a word problem or a persona has fewer
_LABELS = (
    "contexts?|passages?|excerpts?|documents?|sources?|articles?|search[ _]results?|snippets?|chunks?|transcript"
    "|text|data|background|facts|evidence|knowledge|notes|report|story|e-?mail"
    "|kontext|auszug|quellen?|dokumente?|contexto|documentos?|fuentes?|texto|contexte|extraits?|texte"
    "|контекст|документы?|отрывок|отрывки|источники?|текст"
)
_LABELLED = re.compile(
    rf"\n[ #*\[<-]{{0,6}}(?:\w+[ _])?(?:{_LABELS})(?:[ _]?#?\d+| [^\n<>]{{1,60}}(?=>))?\**(?:[:>\]]|\n)[\s*]*\S.{{15}}"
    r"|\n\[\d{1,2}\]:? \S.{15}",
    re.I,
)
_FIELD = re.compile(r"""["']: ?["'\d\[{tfnTFN-]""")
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
        return _carries_material(prompt[-_SAMPLE:]) or _carries_material(prompt[:_SAMPLE]) or len(prompt) > 5 * _SAMPLE
    if "```" in prompt:
        prompt = _CODE.sub("", prompt)
    tongue = language_of(prompt[:300])
    return (
        _has_data(prompt)
        or _instructs(prompt[:300], tongue)
        or bool(_LABELLED.search("\n" + prompt))
        or _has_prose(prompt, tongue)
        or _instructs(prompt, tongue)
        or (tongue.code != "en" and _instructs(prompt, language("en")))
    )


def _has_data(prompt: str) -> bool:
    if "{" in prompt and _FIELD.search(prompt):
        is_a_template = re.search(r"(?i)\b(?:respond|reply|return|answer|output|format)\b[^{]{0,80}\{", prompt[:1500])
        if len(_FIELD.findall(prompt, 0, 2500)) >= (12 if is_a_template else 2):
            return True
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
