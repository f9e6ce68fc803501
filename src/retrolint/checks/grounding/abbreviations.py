"""Words of a name that are given after all, as the answer's own text shows: by an acronym, or in full."""

import re
from collections.abc import Iterator

from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.short_names import supports_phrase
from retrolint.text.folding import key
from retrolint.text.names import Name, Word

_LONG_TITLE = re.compile(r"[A-Z]\w+(?: (?:(?:and|for|of|on|the) ){0,2}[A-Z]\w+){2,9}")
_ACRONYM = re.compile(r" \(([A-Z]{2,7})\)")
_LONGEST = 7  # letters of an acronym, or words that one stands for


def accounted_for(reading: Reading, name: Name) -> Iterator[Word]:
    words = name.words
    for first in range(len(words)):
        for last in range(first, min(first + _LONGEST, len(words))):
            phrase = reading.text[name.offset + words[first].start : name.offset + words[last].end]
            if supports_phrase(reading.source, phrase, words[first : last + 1]):
                yield from words[first : last + 1]
    if _spells_a_given_acronym(reading, name):
        yield from words
    yield from (word for word in words if _is_defined(reading, word) or _abbreviates(reading, word, name))


def _spells_a_given_acronym(reading: Reading, name: Name) -> bool:
    """The source has "CDC", and the answer "Centers for Disease Control and Prevention"."""
    for title in _LONG_TITLE.finditer(reading.text, max(name.start - 80, 0), name.end + 80):
        if title.start() <= name.start < title.end():
            initials = key("".join(word[0] for word in title[0].removeprefix("The ").split() if word[0].isupper()))
            stated = _ACRONYM.match(reading.text, title.end())
            acronyms = [initials, initials[:3], key(stated[1]) if stated else b""]
            return any(len(acronym) > 2 and reading.source.has_capitals(acronym) for acronym in acronyms)
    return False


def _is_defined(reading: Reading, word: Word) -> bool:
    """By words of the source, as in "interquartile range (IQR)"."""
    if word.text.istitle() or len(word.key) > _LONGEST or (at := reading.text.find(f"({word.text})")) < 0:
        return False
    before = reading.words_before(at, len(word.key) + 3)
    letters = re.compile(b".*?".join(bytes([letter]) for letter in key(word.text.removesuffix("s"))))
    tails = (before[first:] for first in reversed(range(len(before))))
    spelled = next((tail for tail in tails if letters.match(b" ".join(tail))), None)
    return spelled is not None and reading.absent.isdisjoint(reading.terms.term[each] for each in spelled)


def _abbreviates(reading: Reading, word: Word, name: Name) -> bool:
    """The answer has "Calif.," and the source "California". A full stop that may end the sentence proves nothing."""
    after = reading.text[name.offset + word.end :][:3]
    is_mid_sentence = after[:1] == "." and (after[1:2] in (",", ")") or after[2:].islower() or after[2:].isdigit())
    return is_mid_sentence and 2 < len(word.key) < 6 and reading.source.has_capitalised(word.key)
