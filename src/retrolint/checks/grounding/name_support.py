"""Whether a source gives a name, in any of the forms that a name takes."""

import re
from functools import lru_cache

from rapidfuzz.distance import Prefix

from retrolint.checks.grounding.short_names import ALSO_WORDS, has_alias, has_initials, spells_out
from retrolint.checks.grounding.source import Source
from retrolint.text.folding import ENCODING, SPACE, key
from retrolint.text.languages import Language
from retrolint.text.lexicon import is_common_word
from retrolint.text.names import Word
from retrolint.text.terms import terms

_DERIVED = re.compile(
    rb"(?:ians?|ans?|(?<=a)ns?|ese|ish|is?|ites?|ers?|ic|ists?|ism|ia|a|e|o|y|s|ische?[nrms]?|ien(?:ne)?s?)$"
)
_RUSSIAN_ENDING = re.compile(
    "(?:й?ск(?:ий|ая|ое|ие|ого|ой|ом|их|ую|им)|ом|ем|ой|ей|ым|ою|[аяуюеыиьйо])$".encode(ENCODING)
)
_FLEETING_VOWEL = re.compile("(?<=..)[ео](?=[клнц]$)|(?<=.)е(?=[вт]$)".encode(ENCODING))  # Павел, Павла
_SOFT_SIGN = "ь".encode(ENCODING)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_DEMONYM = re.compile(rb"(?:ans?|ese|ish|[^aeiou]is?|ites?|ers?|ic|ists?|ism|isch\w*|ien\w*)$")
_MID_SENTENCE_STOP = re.compile(r"\.(?:[,;:)]| [a-z\d])")


def supports_word(source: Source, word: Word) -> bool:
    words = source.words
    if word.key in ALSO_WORDS:
        return has_initials(source, word.key) or spells_out(source, word.text)
    if words.has(word.key) or any(map(words.has, _other_forms(word.text, source.language))):
        return True
    if word.text.removesuffix("s").isupper() and spells_out(source, word.text.removesuffix("s")):
        return True
    return _has_relative(source, word) or _has_shortened(source, word) or _has_inside_a_word(source, word)


@lru_cache(maxsize=1 << 14)
def _other_forms(text: str, language: Language) -> tuple[bytes, ...]:
    word = key(text.replace(".", ""))
    found = [word + b"s", word + b"es", word.removesuffix(b"s"), re.sub(rb"(?<=[sxh])es$", b"", word)]
    found += [key(text.translate(_UMLAUTS)), re.sub(rb"([aou])e", rb"\1", word)]
    found.append(key(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)", " ", text)))  # "WiFi", "B12"
    if text.isupper():
        found.append(b" ".join(bytes([letter]) for letter in word))  # "U.S."
    return tuple({form for form in found if form != word and len(form) > 2})


def _has_relative(source: Source, word: Word) -> bool:
    """An inflection or a derivation: "Москве" for "Москва", "Kenyan" for "Kenya"."""
    if has_alias(source, word.key):
        return True
    words, language = source.words, source.language
    if is_common_word(word.text, language):
        table = terms(language)
        stem = table.stem[word.key]
        if any(table.stem[words.word_at(hit + 1)] == stem for hit in source.some_hits(table.prefix[stem])):
            return True
    ending = _RUSSIAN_ENDING if word.key[0] > 127 else _DERIVED
    roots = _roots(word.key, ending)
    for start in words.starts(min(roots, key=len)):
        other = words.word_at(start)
        is_a_name = words.text[start].isupper() or not is_common_word(other.decode(ENCODING), language)
        if is_a_name and roots & _roots(other, ending) and (ending is _RUSSIAN_ENDING or _are_kin(word.key, other)):
            return True
    return ending is _RUSSIAN_ENDING and _differs_by_a_vowel(source, word.key)


def _differs_by_a_vowel(source: Source, name: bytes) -> bool:
    others = (source.words.word_at(hit + 1) for hit in source.some_hits(b" " + name[:1]))
    return any(_drops_its_vowel(name, other) or _drops_its_vowel(other, name) for other in set(others))


def _drops_its_vowel(name: bytes, inflected: bytes) -> bool:
    root, dropped = _FLEETING_VOWEL.subn(b"", name)
    return bool(dropped) and _RUSSIAN_ENDING.sub(b"", inflected).replace(_SOFT_SIGN, b"") == root


def _roots(word: bytes, ending: re.Pattern[bytes]) -> set[bytes]:
    shortest = 3 if ending is _RUSSIAN_ENDING else 4
    return {word} | {word[:at] for at in range(max(shortest, len(word) - 6), len(word)) if ending.match(word, at)}


def _are_kin(one: bytes, other: bytes) -> bool:
    """One must be derived from the other: "Maria" and "Mario" only share a root."""
    shared = Prefix.similarity(one, other)
    return any(_DEMONYM.search(word, max(shared - 2, 0)) for word in (one, other) if word[shared:])


def _has_shortened(source: Source, word: Word) -> bool:
    """The source has "Calif." for "California", or the word with a hyphen or a space in it."""
    words = source.words
    for start in source.some_hits(b" " + word.key[:2]):
        other = words.word_at(start + 1)
        end = start + 1 + len(other)
        if word.key.startswith(other):
            is_split = words.bytes.startswith(word.key[len(other) :] + b" ", end + 1)
            if is_split or (
                len(other) > 2 and words.text[start + 1].isupper() and _MID_SENTENCE_STOP.match(words.text, end)
            ):
                return True
    return False


def _has_inside_a_word(source: Source, word: Word) -> bool:
    """In `homeTeam`, in "B12s", or where a scraper lost the space before or after it."""
    words = source.words
    for start in source.some_hits(word.key) if len(word.key) > 2 else ():
        end = start + len(word.key)
        opens = words.bytes[start - 1] == SPACE or words.text[start - 1].isdigit()
        opens = opens or (words.text[start].isupper() and words.text[start - 1].islower())
        closes = words.bytes[end] == SPACE or words.text[end].isdigit() != words.text[end - 1].isdigit()
        if opens and (closes or (words.text[end].isupper() and words.text[end - 1].islower())):
            return True
        if len(word.key) > 6 and source.language.capitalises_nouns:
            return True
    return False
