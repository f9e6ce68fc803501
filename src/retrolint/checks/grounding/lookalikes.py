"""Names that only resemble one in the source: misspelt, recombined, or in another language."""

import re
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from retrolint.checks.grounding.source import Source
from retrolint.text.folding import ENCODING, SPACE, key
from retrolint.text.languages import word_list
from retrolint.text.lexicon import is_common_word, is_known_name
from retrolint.text.names import Word

_NEXT_NAME = re.compile(r" ([A-ZÀ-ÞА-Я][a-zà-ÿа-я]+)")
_MIDDLE_NAMES = re.compile(r"(?:[ \"'(]+[A-Z][\w.-]*[\"')]?)* ")


def near_miss(source: Source, word: Word) -> str | None:
    """The name in the source of which this is a misspelling. "Iraq" is no misspelling of "Iran"."""
    if len(word.key) < 4 or not word.text.isalpha() or word.text.isupper():
        return None
    if is_common_word(word.text, source.language):
        return None
    is_known = is_known_name(word.text, source.language)
    if is_known and len(word.key) < 7:
        return None
    slack = 1 if len(word.key) < 8 or is_known else 2
    words = source.words
    starts = [*source.some_hits(b" " + word.key[:2]), *source.some_hits(word.key[-3:] + b" ")]
    for start in dict.fromkeys(words.bytes.rfind(SPACE, 0, hit + 1) + 1 for hit in starts):
        other = words.word_at(start)
        if (
            len(other) > 3
            and words.text[start].isupper()
            and OSA.distance(other, word.key, score_cutoff=slack) <= slack
        ):
            written = words.text[start : start + len(other)]
            if not (is_known and is_known_name(written, source.language)):
                return written
    return None


def belong_to_others(source: Source, first: Word, last: Word) -> bool:
    """Whether a first name is in the source only with some other surname."""
    folded, text = source.folded, source.text
    ends = [start + len(first.key) for start in folded.starts(first.key + b" ")]
    starts = list(folded.starts(last.key + b" "))
    if not ends or not starts or len(ends) + len(starts) > source.MOST_HITS:
        return False
    if any(_MIDDLE_NAMES.fullmatch(text, end, start) for end in ends for start in starts if 0 < start - end < 24):
        return False
    return is_known_name(first.text, source.language) and all(_NEXT_NAME.match(text, end) for end in ends)


def has_translation(source: Source, word: Word) -> bool:
    """Whether a name in the source sounds like this one, as "Londres" and "Лондон" do like "London"."""
    sound = _sound(word.key)
    alike = (other for other in _name_sounds(source.text) if other[:1] == sound[:1])
    return any(other[:4] == sound[:4] or fuzz.ratio(other, sound) >= 62 for other in alike)


@lru_cache(maxsize=1)
def _name_sounds(text: str) -> set[str]:
    return {_sound(key(name)) for name in set(re.findall(r"[A-ZÀ-ÞА-Я]\w{1,30}", text))}


def _sound(folded: bytes) -> str:
    sound = folded.decode(ENCODING).translate(str.maketrans(word_list("sounds")["letters"]))
    for spelling, plain in word_list("sounds")["groups"].items():
        sound = sound.replace(spelling, plain)
    return sound
