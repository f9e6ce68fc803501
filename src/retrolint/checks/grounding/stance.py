"""Whether a sentence asserts or denies a thing that it mentions."""

import re
from typing import Literal

from retrolint.checks.grounding.reading import Reading

# `lists` is a denial from afar, as of the last thing in "no pool, gym or sauna", which is less sure.
Stance = Literal["asserts", "denies", "lists", "neither"]

_REACH = 160  # characters
_CLAUSE_END = re.compile(r"[;(]")
_NEAR = 3  # words


def stance_on(reading: Reading, start: int, end: int) -> Stance:
    first, last = reading.sentence_at(start)
    first, last = max(first, start - _REACH), min(last, end + _REACH)
    is_unsure = not reading.language.words("unknowns").isdisjoint(reading.folded[first:last].split())
    is_unsure = is_unsure or reading.folded[end : end + 9].split()[:1] == [b"none"]  # "Music: None" only repeats it
    if is_unsure or reading.text[last - 1] == "?" or reading.text.startswith("-free", end):
        return "neither"
    first = max([first, *(match.end() for match in _CLAUSE_END.finditer(reading.text, first, start))])
    cut = _CLAUSE_END.search(reading.text, end + 2, last)
    return _denial_before(reading, first, start) or _denial_after(reading, end, cut.start() if cut else last)


def _denial_before(reading: Reading, first: int, start: int) -> Stance | None:
    lists = reading.language.words
    words = reading.folded[first:start].split()
    for distance, word in enumerate(reversed(words)):
        if word in lists("negations"):
            between = reading.text[reading.folded.rfind(word, first, start) : start]
            if between.startswith("not only") or ("," in between and _opens_with_a_concession(reading, first, start)):
                return None
            return "denies" if distance <= _NEAR and "," not in between and " and " not in between else "lists"
        if word in lists("contrasts") or word in lists("affirming"):
            before = words[-distance - 2 : -distance - 1]
            if word in lists("contrasts") or lists("negations").isdisjoint(before):
                return None
    return None


def _opens_with_a_concession(reading: Reading, first: int, start: int) -> bool:
    """In "While there is no pool, a sauna is open", the comma ends the denial. In a list, an "or" follows it."""
    opening = reading.folded[first:start].split()[0]
    is_list = b"or" in reading.words_before(start, 1) + reading.words_after(start, 5)
    return opening in reading.language.words("contrasts") and not is_list


def _denial_after(reading: Reading, end: int, last: int) -> Stance:
    """ "WiFi is not offered" denies it. In "WiFi and no parking", the negation belongs to what follows."""
    lists = reading.language.words
    after = reading.folded[end:last].split()[:12]
    for index, word in enumerate(after):
        if word in lists("negations"):
            between = reading.text[end : reading.folded.find(b" " + word, end)]
            if index == 0:
                return (
                    "asserts" if "," in between or (word in (b"without", b"no") and not between.strip()) else "denies"
                )
            if after[index - 1] not in lists("auxiliaries"):
                break
            if index <= _NEAR and "," not in between and " and " not in between:
                return "denies"
            return (
                "lists"
                if after[index - 1] in (b"are", b"aren", b"were") and after[0] not in lists("auxiliaries")
                else "asserts"
            )
        if word in lists("contrasts") or word in lists("affirming"):
            break
    return "asserts"
