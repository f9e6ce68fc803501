"""The parts of an answer that claim nothing: code, addresses, list markers and references to the sources."""

import re
from functools import cache

from retrolint.model.utf8 import contains
from retrolint.text.folding import SPACE, key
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
    if contains(answer, "```") or contains(answer, "~~~"):
        answer = _FENCE.sub(_blank_code, answer)
    for trigger, pattern in _NOT_PROSE:
        if contains(answer, trigger):
            answer = pattern.sub(_blank, answer)
    if contains(answer, "1)") or contains(answer, " 2. "):
        answer = _blank_inline_markers(answer)
    return _LIST_MARKER.sub(lambda match: "\n".ljust(len(match[0])), "\n" + answer)[1:]


def without_references(text: str, folded: bytes, language: Language) -> str:
    """Blanks "Passage 2", "steps 1 and 3" and "in 80 words", whose numbers are about the text, not the world."""
    spans = []
    for cue in _cues(language).finditer(b" " + folded):
        word_before = folded.rfind(SPACE, 0, max(cue.start() - 1, 0)) + 1
        spans += [match.span() for at in (word_before, cue.start()) if (match := _references(language).match(text, at))]
    return blanked(text, spans) if spans else text


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """`text` with spaces in place of the spans, so that offsets stay true."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            pieces += [text[done:start], " " * (end - max(start, done))]
            done = end
    return "".join([*pieces, text[done:]])


@cache
def _cues(language: Language) -> re.Pattern[bytes]:
    """The start of a word that may be part of a reference, which is far cheaper to find than the reference."""
    listed = " ".join([language.lists["words"]["labels"], language.lists["words"]["lengths"], "word"]).split()
    openings = b"|".join(sorted({key(pattern[:3]).ljust(3, b".") for pattern in listed}))
    return re.compile(rb" (?:%s)(?:(?=[^ ]{0,9}(?: count)? {0,2}\d)|(?<=\d ...))" % openings)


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
