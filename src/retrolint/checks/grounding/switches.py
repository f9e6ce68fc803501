"""Statements about fields that are true, false or null."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from retrolint.checks.grounding import records
from retrolint.checks.grounding.conflict import Conflict, Kind, spoken_of
from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.records import Field
from retrolint.text.languages import Language
from retrolint.text.sentences import Span
from retrolint.text.terms import terms

Stance = Literal["asserts", "denies", "neither"]

_STATES = {b"false": "false", b"no": "false", b"null": "null", b"none": "null", b"true": "true", b"yes": "true"}
_CONFLICTS: dict[tuple[str, Stance], Kind] = {
    ("false", "asserts"): "false",
    ("true", "denies"): "true",
    ("null", "asserts"): "null",
    ("null", "denies"): "null-denied",
}
_CLAUSE_END = re.compile(r"[;(]|, (?:and|with|making|which|so) (?=(?:\w+ ){2})")


def switch_conflicts(reading: Reading) -> Iterator[Conflict]:
    by_key: defaultdict[str, list[Field]] = defaultdict(list)
    for value in _STATES:
        for field in records.switches(reading.source, value):
            by_key[field.key].append(field)
    stems = set(map(reading.terms.stem.__getitem__, reading.vocabulary)) if by_key else set()
    for name, fields in by_key.items():
        for start, end in _mentions(reading, name, stems):
            if conflict := _conflict(reading, start, end, fields):
                yield conflict
                break


def _conflict(reading: Reading, start: int, end: int, fields: list[Field]) -> Conflict | None:
    stance = _stance(reading, start, end)
    if not any((_state(field), stance) in _CONFLICTS for field in fields):
        return None
    fields = spoken_of(reading, start, fields)
    kinds = {_CONFLICTS.get((_state(field), stance)) for field in fields}
    if None in kinds or _is_another_sense(reading, start, end, fields[0]):
        return None
    kind = _CONFLICTS[_state(fields[0]), stance]
    if stance == "asserts" and _is_said_elsewhere(reading, start, end, fields):
        return None
    if kind == "null-denied" and not reading.language.words("nullable").isdisjoint(records.key_words(fields[0].key)):
        return None
    return Conflict(start, end, kind, fields[0])


def _state(field: Field) -> str:
    return "false" if field.value == "none" else _STATES[field.value.lower().encode()]


@lru_cache(maxsize=1 << 13)
def _phrases(name: str, language: Language) -> list[tuple[frozenset[bytes], re.Pattern[bytes], bytes]]:
    """The ways to mention a key: the stems that one needs, its pattern, and the first word if that is left out."""
    stem, fillers = terms(language).stem, language.words("key-fillers")
    words = [word for word in records.key_words(name) if word not in fillers]
    found = []
    for skipped in range(min(len(words), 2)):
        kept = words[skipped:]
        content = [word for word in kept if word not in language.stop_words and not word.isdigit()]
        joined, dropped = b"".join(kept), words[0] * skipped
        if content or len(kept) > 1:
            parts = [re.escape(terms(language).prefix[stem[word]][1:]) + rb"[^ ]{0,7}" for word in content or kept]
            gap = rb" +(?:[^ ]+ +){0,1}?" if content else b" "
            found.append((frozenset(stem[word] for word in content or kept), gap.join(parts), dropped))
        if len(content) == 2:
            found.append((found[-1][0], rb" +(?:[^ ]{1,4} +){1,2}".join(parts[::-1]), dropped))
        if len(kept) > 1:
            found.append((frozenset([stem[joined]]), re.escape(joined) + b"s?", dropped))
    return [(needed, re.compile(rb" (%s)(?= )" % pattern), dropped) for needed, pattern, dropped in found]


def _mentions(reading: Reading, name: str, stems: set[bytes]) -> Iterator[Span]:
    for needed, pattern, dropped in _phrases(name, reading.language):
        if needed <= stems and (not dropped or _is_namespace(reading, name, dropped)):
            for match in pattern.finditer(reading.padded):
                if needed <= set(map(reading.terms.stem.__getitem__, match[1].split())):
                    yield match.start(), match.end() - 1


def _is_namespace(reading: Reading, name: str, first: bytes) -> bool:
    """Whether other keys start with the same word, which then says little: `ShopDelivery` beside `ShopPickup`."""
    text, folded = reading.source.text, reading.source.folded
    for count, start in enumerate(folded.starts(first)):
        following = text[start + len(first)]
        if (following.isupper() or following == "_") and not text.startswith(name, start):
            return True
        if count > 200:
            break
    return False


def _stance(reading: Reading, start: int, end: int) -> Stance:
    lists = reading.language.words
    first, last = reading.sentence_at(start)
    first, last = max(first, start - 200), min(last, end + 100)
    if reading.text[last - 1] == "?" or not lists("unknowns").isdisjoint(reading.folded[first:last].split()):
        return "neither"
    first = max([first, *(match.end() for match in _CLAUSE_END.finditer(reading.text, first, start))])
    for word in reversed(reading.folded[first:start].split()):
        if word in lists("negations"):
            return "asserts" if b"not only" in reading.folded[first:start] else "denies"
        if word in lists("contrasts"):
            break
    if reading.text[start:end].lower().startswith(("non", "un")) or reading.folded[end : end + 6] == b" free ":
        return "neither"
    cut = _CLAUSE_END.search(reading.text, end + 2, last)
    after = reading.folded[end : cut.start() if cut else last].split()
    for index, word in enumerate(after[:9]):
        if word in lists("negations"):
            # "WiFi is not offered" denies it. In "WiFi and no parking", the negation belongs to what follows.
            is_predicate = index == 0 or after[index - 1] in lists("auxiliaries")
            return "denies" if is_predicate and reading.text[end] != "," or after[index - 1] == b"are" else "asserts"
        if word in lists("contrasts"):
            break
    return "asserts"


def _is_another_sense(reading: Reading, start: int, end: int, field: Field) -> bool:
    """A key of one word may turn up as part of a name or an idiom: "Mill Street", "a lot of"."""
    if len(records.key_words(field.key)) > 1:
        return False
    before, after = reading.words_before(start, 1), reading.words_after(end, 1)
    in_a_name = reading.text[start].isupper() and bool(before) and reading.text[start - len(before[0]) - 1].isupper()
    return (in_a_name and reading.text[start - 2].isalnum()) or (before == [b"a"] and after == [b"of"])


def _is_said_elsewhere(reading: Reading, start: int, end: int, fields: list[Field]) -> bool:
    """Whether the source also has the words outside any key, as a review that praises what the record denies."""
    source, phrase = reading.source, reading.folded[start:end]
    parent = records.parent_key(source, fields[0])
    around = set(map(reading.terms.stem.__getitem__, reading.words_before(start, 4) + reading.words_after(end, 4)))
    if parent and reading.terms.stem[(records.key_words(parent) or (b"",))[-1]] in around:
        return False
    for at in source.folded.starts(phrase + b" "):
        is_key = (
            source.text[at - 1] == "_" or source.text[at + len(phrase) : at + len(phrase) + 2].strip("\"'")[:1] in ":=_"
        )
        if not is_key and abs(at - fields[0].start) < 4000:
            return True
    return False
