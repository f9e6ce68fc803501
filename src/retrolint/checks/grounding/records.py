"""The fields of JSON and like records in a source, read where they lie rather than parsed.

A prompt holds records among prose, in Python's notation, or cut short, and a parser would refuse all of those.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from retrolint.checks.grounding.source import Source
from retrolint.text.folding import words

_KEY_BACKWARDS = re.compile(
    r"""(?:["']u?)?\s{0,3}(?::\s?(?:["']([\w -]{1,48})["']|(\w{1,48})[ -]{0,12}[\n{,])|=(\w{1,48}))"""
)
_KEY_END = re.compile(r"""["']\s?:\s{0,12}""")
_VALUE = re.compile(r"""u?"([^"\n]{0,60})"|u?'([^'\n]{0,60})'|(-?\d[\d.]*|\w+)(?=\s*[,}\]])""")
_KEY_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_BRACE = re.compile(r"[{}]")
_MOST_FIELDS = 3000  # with one value, or one key
_REACH = 1500  # characters from a field to the ends of its record


class Field(NamedTuple):
    key: str
    value: str
    start: int  # of the key
    end: int  # of the value


def switches(source: Source, value: bytes) -> Iterator[Field]:
    """The fields whose value is one word, such as `false` or `no`."""
    text = source.text
    for start in islice(source.folded.starts(value + b" "), _MOST_FIELDS):
        end = start + len(value)
        if text[end] in ",}\n\"')" or text[end : end + 2] in (" ", " }"):
            if match := _KEY_BACKWARDS.match(text[max(start - 70, 0) : start][::-1]):
                group = match.lastindex or 0
                yield Field(match[group][::-1], text[start:end], start - match.end(group), end)


def fields_ending_in(source: Source, word: bytes) -> Iterator[Field]:
    """The fields with a short value whose key's last word is `word`."""
    text = source.text
    for at in islice(source.folded.hits(word + b"  "), _MOST_FIELDS // 10):
        end = at + len(word)
        if (colon := _KEY_END.match(text, end)) and (value := _VALUE.match(text, colon.end())):
            start = text.rfind(text[end], max(end - 50, 0), end) + 1
            if start and key_words(text[start:end])[-1:] == (word,):
                yield Field(text[start:end], value[value.lastindex or 0], start, value.end())


@lru_cache(maxsize=1 << 13)
def key_words(key: str) -> tuple[bytes, ...]:
    return tuple(words(_KEY_WORD.sub(" ", key)))


def enclosing(source: Source, position: int) -> tuple[int, int] | None:
    """The braces around a position."""
    text, depth = source.text, 0
    for match in reversed(list(_BRACE.finditer(text, max(position - _REACH, 0), position))):
        depth += 1 if match[0] == "}" else -1
        if depth < 0:
            return match.start(), _closing(text, position)
    return None


def parent_key(source: Source, field: Field) -> str | None:
    if braces := enclosing(source, field.start):
        match = _KEY_BACKWARDS.match(source.text[max(braces[0] - 70, 0) : braces[0]][::-1])
        return match[match.lastindex or 0][::-1] if match else None
    return None


def labels(source: Source, field: Field) -> set[str]:
    """The short texts in the record of a field, one of which probably names it."""
    start, end = enclosing(source, field.start) or (field.start, field.start)
    for _ in range(2):
        values = (_VALUE.match(source.text, colon.end()) for colon in _KEY_END.finditer(source.text, start, end))
        found = {text for value in values if value and len(text := value[1] or value[2] or "") > 2}
        if found or not (outer := enclosing(source, start)):
            break
        start, end = outer
    return found


def _closing(text: str, position: int) -> int:
    depth = 0
    for match in _BRACE.finditer(text, position, position + _REACH):
        depth += 1 if match[0] == "{" else -1
        if depth < 0:
            return match.end()
    return position + _REACH
