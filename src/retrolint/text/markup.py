"""The parts of an answer that claim nothing: code, addresses, list markers and references to the sources."""

import re
from functools import cache

from retrolint.text.folding import fold, key
from retrolint.text.languages import Language

_FENCE = re.compile(r"(```|~~~)(?!json\b|text\b|markdown\b).*?(?:\1|\Z)|(```|~~~)\w+(.*?)(?:\2|\Z)", re.S)
_LIST_MARKER = re.compile(
    r"\n[ \t>#*_]{0,12}(?:\(?(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z]|[ivxIVX]{2,4})[.)]|[-+•*])(?=[\s*])"
)
_INLINE_MARKER = re.compile(r"(?:[:;,.] (?:and |or )?|\()(\d{1,2})[.)](?= \w)")
# Each pattern runs only on answers that hold its trigger.
_NOT_PROSE = [
    ("`", re.compile(r"`[^`\n]{1,300}`")),
    ("://", re.compile(r"(?:https?|ftp|file|s3)://[^\s<>\")\]]+")),
    ("www.", re.compile(r"www\.[^\s<>\")\]]+")),
    ("[", re.compile(r"\[(?:\^\w{1,20}|\d{1,2}(?:[,;–-] ?\d{1,2}){0,9}|\d{3}|[^\W\d][^\[\]\n\"']{0,60}\d)\]")),
    ("(p", re.compile(r"\(pp?\. ?\d[\d–, -]{0,12}\)")),
    ("\n\n    ", re.compile(r"(?<=\n\n)(?: {4}[^\n]{0,200}(?:\w\(| = )[^\n]*\n?)+")),
    ("【", re.compile(r"【[^【】\n]{1,60}】")),
    ("<", re.compile(r"</?[a-zA-Z][\w-]{0,20}(?: [\w-]+=[^<>\n]{1,200})?/?>")),
    ("\\", re.compile(r"\\[a-zA-Z]{2,12}")),
    ('":', re.compile(r'"[\w -]{1,40}":')),
]


def prose(answer: str) -> str:
    """The answer with all that is not prose blanked out, and its offsets unchanged."""
    if "```" in answer or "~~~" in answer:
        answer = _FENCE.sub(_blank_code, answer)
    for trigger, pattern in _NOT_PROSE:
        if trigger in answer:
            answer = pattern.sub(_blank, answer)
    if "1)" in answer or " 2. " in answer:
        answer = _blank_inline_markers(answer)
    return _LIST_MARKER.sub(lambda match: "\n".ljust(len(match[0])), "\n" + answer)[1:]


def without_references(text: str, language: Language) -> str:
    """Blanks "Passage 2", "steps 1 and 3" and "in 80 words", whose numbers are about the text, not the world."""
    matches = (_references(language).match(text, cue.start()) for cue in _cues(language).finditer(b" " + fold(text)))
    spans = [match.span() for match in matches if match]
    return _blank_spans(text, spans) if spans else text


def _blank_spans(text: str, spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], " " * (end - max(start, done))] if end > done else []
        done = max(done, end)
    return "".join(parts) + text[done:]


@cache
def _cues(language: Language) -> re.Pattern[bytes]:
    """Where a reference may start, which is far cheaper to find than the reference."""
    labels, lengths = (
        b"|".join(sorted({key(pattern[:3]) for pattern in language.lists["words"][name].split()}))
        for name in ("labels", "lengths")
    )
    return re.compile(rb" (?=(?:%s|wor)[^ ]{0,9}(?: count)? {0,2}\d|\d{1,4} (?:%s))" % (labels, lengths))


@cache
def _references(language: Language) -> re.Pattern[str]:
    labels, lengths = ("|".join(language.lists["words"][name].split()) for name in ("labels", "lengths"))
    number = r"#?\d{1,2}(?![\d%]|[.,]\d)"
    more = rf"(?:(?:, ?| ?[&–-] ?|,? (?:{'|'.join(language.lists['words']['joiners'].split())}) ){number}){{0,9}}"
    return re.compile(rf"\b(?:(?:{labels})[ _-]?{number}{more}|\d{{1,4}}[ -](?:{lengths})\b|word count:? \d+)", re.I)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _blank_code(match: re.Match[str]) -> str:
    """A fence around JSON or plain text holds the answer itself."""
    if match[3] is None:
        return "\n".ljust(len(match[0]))
    return (" " * (match.start(3) - match.start()) + match[3]).ljust(len(match[0]))


def _blank_inline_markers(text: str) -> str:
    """Numbers in running text mark a list only where they count up from 1."""
    run: list[re.Match[str]] = []
    for match in _INLINE_MARKER.finditer(" " + text if text[:1] == "(" else ". " + text):
        if int(match[1]) == len(run) + 1:
            run.append(match)
    if len(run) < 2:
        return text
    characters, shift = list(text), 1 if text[:1] == "(" else 2
    for match in run:
        characters[match.start(1) - shift : match.end() - shift] = ":".ljust(match.end() - match.start(1))
    return "".join(characters)
