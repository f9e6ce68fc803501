"""Whether a source gives a name, in any of the forms that a name takes."""

import os.path
import re
from functools import cache, lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from retrolint.checks.grounding.source import Source
from retrolint.text.folding import ENCODING, SPACE, key
from retrolint.text.languages import WORD_LISTS, Language, word_list
from retrolint.text.lexicon import is_common_word, is_known_name
from retrolint.text.names import Word
from retrolint.text.terms import terms

_DERIVED = re.compile(rb"(?:ians?|ans?|ese|ish|is?|ites?|ers?|ic|ists?|ism|ia|a|e|o|y|s|ische?[nrms]?|ien(?:ne)?s?)$")
_RUSSIAN_ENDING = re.compile(
    "(?:ск(?:ий|ая|ое|ие|ого|ой|ом|их|ую|им)|ом|ем|ой|ей|ым|ою|[аяуюеыиьйо])$".encode(ENCODING)
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
_SKIPPED_IN_ACRONYMS = rb"(?:(?:of|and|for|the|on|in|to|de|des|du|la|fur|und|s) +){0,2}"
_NEXT_NAME = re.compile(r" ([A-ZÀ-ÞА-Я][a-zà-ÿа-я]+)")
_MIDDLE_NAMES = re.compile(r"(?:[ \"'(]+[A-Z][\w.-]*[\"')]?)* ")
_DEMONYM = re.compile(rb"(?:ans?|ese|ish|[^aeiou]is?|ites?|ers?|ic|ists?|ism|isch\w*|ien\w*)$")
_MID_SENTENCE_STOP = re.compile(r"\.(?:[,;:)]| [a-z\d])")
_ALSO_WORDS = frozenset({b"us", b"un", b"who", b"it"})  # acronyms, when they are in capitals
_MOST_CANDIDATES = 300


def supports_word(source: Source, word: Word) -> bool:
    words = source.words
    if word.key in _ALSO_WORDS:
        dotted = b" ".join(bytes([letter]) for letter in word.key)
        return has_capitals(source, word.key) or has_capitals(source, dotted) or _spells_out(source, word.text)
    if words.has(word.key) or any(map(words.has, _other_forms(word.text, source.language))):
        return True
    if word.text.removesuffix("s").isupper() and _spells_out(source, word.text.removesuffix("s")):
        return True
    return _has_relative(source, word) or _has_shortened(source, word) or _has_inside_a_word(source, word)


def supports_phrase(source: Source, phrase: str, words: tuple[Word, ...]) -> bool:
    """Whether the source has the words together in another form: "U.N." for "United Nations"."""
    if any(_has_alias(source, alias) for alias in _aliases().get(key(phrase), ())):
        return True
    if len(words) < 2:
        return False
    if source.words.has(b"".join(word.key for word in words)):
        return True
    initials = bytes(word.key[0] for word in words)
    return has_capitals(source, initials) or has_capitals(source, b" ".join(bytes([letter]) for letter in initials))


def is_capitalised_in(source: Source, word: Word) -> bool:
    words = source.words
    return any(words.text[start].isupper() for start in words.starts(word.key))


def code_for(source: Source, name: str) -> str | None:
    """The postal or country code that the source has instead of a name."""
    codes = _codes().get(key(name), ())
    return next((code for code in codes if has_capitals(source, key(code))), None)


def belong_to_others(source: Source, first: Word, last: Word) -> bool:
    """Whether a first name is in the source only with some other surname."""
    folded, text = source.folded, source.text
    ends = [start + len(first.key) for start in folded.starts(first.key + b" ")]
    starts = list(folded.starts(last.key + b" "))
    if not ends or not starts or len(ends) + len(starts) > _MOST_CANDIDATES:
        return False
    if any(_MIDDLE_NAMES.fullmatch(text, end, start) for end in ends for start in starts if 0 < start - end < 24):
        return False
    return is_known_name(first.text, source.language) and all(_NEXT_NAME.match(text, end) for end in ends)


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
    starts = [*_some(source, b" " + word.key[:2]), *_some(source, word.key[-3:] + b" ")]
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


def _some(source: Source, needle: bytes) -> list[int]:
    return [hit for hit, _ in zip(source.words.hits(needle), range(_MOST_CANDIDATES), strict=False)]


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
    if any(_has_alias(source, alias) for alias in _aliases().get(word.key, ())):
        return True
    words, language = source.words, source.language
    if is_common_word(word.text, language):
        table = terms(language)
        stem = table.stem[word.key]
        return any(table.stem[words.word_at(hit + 1)] == stem for hit in _some(source, table.prefix[stem]))
    ending = _RUSSIAN_ENDING if word.key[0] > 127 else _DERIVED
    roots = _roots(word.key, ending)
    for start in words.starts(min(roots, key=len)):
        other = words.word_at(start)
        if roots & _roots(other, ending) and (ending is _RUSSIAN_ENDING or _are_kin(word.key, other)):
            return True
    return False


def _roots(word: bytes, ending: re.Pattern[bytes]) -> set[bytes]:
    shortest = 3 if ending is _RUSSIAN_ENDING else 4
    return {word} | {word[:at] for at in range(max(shortest, len(word) - 6), len(word)) if ending.match(word, at)}


def _are_kin(one: bytes, other: bytes) -> bool:
    """One must be derived from the other: "Maria" and "Mario" only share a root."""
    shared = len(os.path.commonprefix([one, other]))
    return len(one) != len(other) and any(
        _DEMONYM.search(word, max(shared - 2, 0)) for word in (one, other) if word[shared:]
    )


def _has_shortened(source: Source, word: Word) -> bool:
    """The source has "Calif." for "California", or the word with a hyphen or a space in it."""
    words = source.words
    for start in _some(source, b" " + word.key[:2]):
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
    for start in _some(source, word.key) if len(word.key) > 2 else ():
        end = start + len(word.key)
        opens = words.bytes[start - 1] == SPACE or words.text[start - 1].isdigit()
        opens = opens or (words.text[start].isupper() and words.text[start - 1].islower())
        closes = words.bytes[end] == SPACE or words.text[end].isdigit() != words.text[end - 1].isdigit()
        if opens and (closes or (words.text[end].isupper() and words.text[end - 1].islower())):
            return True
        if len(word.key) > 6 and source.language.capitalises_nouns:
            return True
    return False


def _spells_out(source: Source, acronym: str) -> bool:
    letters = key(acronym.replace(".", ""))
    if not 2 <= len(letters) <= 7 or not acronym.replace(".", "").isalpha():
        return False
    if not source.is_short and letters not in source.initials:
        return False
    pattern = _SKIPPED_IN_ACRONYMS.join(b"%c[^ ]{2,30} {1,3}" % letter for letter in letters)
    # Any few words start with two or three given letters, so only capitals show that they are a name.
    for match in re.finditer(b" " + pattern, source.folded.bytes):
        written = source.text[match.start() : match.end()].split()
        is_a_term = len(letters) > 2 and source.language.stop_words.isdisjoint(match[0].split())
        is_a_term = is_a_term and all(map(str.isalpha, written[:-1]))
        if is_a_term or len(letters) > 4 or (written[0][0].isupper() and written[-1][0].isupper()):
            return True
    return False


def has_capitals(source: Source, letters: bytes) -> bool:
    words = source.words
    starts = words.starts(letters + b" ")
    return any(words.text[start : start + len(letters)].isupper() or words.text.islower() for start in starts)


def _has_alias(source: Source, alias: bytes) -> bool:
    if alias in _ALSO_WORDS:
        return has_capitals(source, alias)
    if len(alias) < 3:  # the "S" of "S Main St", not of "it's"
        return any(source.words.text[start].isupper() for start in source.words.starts(alias + b" "))
    return source.folded.has(alias) or source.folded.has(alias + b"s")


@cache
def _codes() -> dict[bytes, list[str]]:
    return {key(name): codes.split() for name, codes in word_list("codes").items()}


@cache
def _aliases() -> dict[bytes, set[bytes]]:
    table: dict[bytes, set[bytes]] = {}
    for line in (WORD_LISTS / "aliases.txt").read_text("utf-8").splitlines():
        group = {key(name) for name in line.partition("#")[0].split(",")} - {b""}
        for name in group:
            for form in (name, name + b"s"):
                table.setdefault(form, set()).update(group - {form})
    return table
