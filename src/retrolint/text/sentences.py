"""Sentence boundaries."""

import re
from functools import cache

from retrolint.text.languages import CODES, word_list

Span = tuple[int, int]

# A citation marker after the full stop belongs to the sentence before it.
_BOUNDARY = re.compile(
    r"[.!?…\n。！？](?:(?=\s[^\[])|(?<=[\n。！？])|[\"'”’»)*_]{0,4}(?: ?\[[^\[\]\n]{1,40}\]){0,9}(?=\s))\s*"
)
_NOT_A_LETTER = re.compile(r"[\W_]")


def sentences(text: str) -> list[Span]:
    """The span of each sentence, heading or list item, without the white space around it."""
    spans = []
    start = len(text) - len(text.lstrip())
    for match in _BOUNDARY.finditer(text, start):
        stop, following = match.span()
        if text[stop] != "\n" and "\n" not in match[0] and _goes_on(text, start, stop, following):
            continue
        if sentence := text[start:following].rstrip():
            spans.append((start, start + len(sentence)))
        start = following
    if rest := text[start:].rstrip():
        spans.append((start, start + len(rest)))
    return spans


def is_abbreviation(word: str) -> bool:
    return word.lower() in _abbreviations() and not word.isupper()


def _goes_on(text: str, start: int, stop: int, following: int) -> bool:
    if text[stop] != ".":
        return text[following : following + 1].islower()  # "Really?" she asked.
    if not text[stop - 1].isalnum():
        return False
    tail = text[max(start, stop - 6) : stop]
    if len(tail) == 6 and tail.isalpha():
        return False
    word = _NOT_A_LETTER.split(tail)[-1]
    if word.isdigit():
        return stop - start == len(word)  # a list marker
    if len(word) == 1:
        is_unit = tail[-2:-1] in ("°", "'", "’") or tail[-2:-1].isdigit()
        return not is_unit and (
            word.isupper() or not text[following : following + 1].isupper() or tail[-3:] in "e.g i.e"
        )
    return is_abbreviation(word)


@cache
def _abbreviations() -> frozenset[str]:
    return frozenset(word for code in CODES for word in word_list(code)["words"]["abbreviations"].split())
