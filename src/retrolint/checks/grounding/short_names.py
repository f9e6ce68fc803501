"""Names that the source gives in short: as an acronym, an alias or a code."""

import re
from functools import cache

from retrolint.checks.grounding.source import Source
from retrolint.text.folding import key
from retrolint.text.languages import WORD_LISTS, word_list
from retrolint.text.names import Word

_SKIPPED_IN_ACRONYMS = rb"(?:(?:of|and|for|the|on|in|to|de|des|du|la|fur|und|s) +){0,2}"
ALSO_WORDS = frozenset({b"us", b"un", b"who", b"it"})  # acronyms, when they are in capitals


def supports_phrase(source: Source, phrase: str, words: tuple[Word, ...]) -> bool:
    """Whether the source has the words together in another form: "U.N." for "United Nations"."""
    if has_alias(source, key(phrase)):
        return True
    if len(words) < 2:
        return False
    if source.words.has(b"".join(word.key for word in words)):
        return True
    return has_initials(source, bytes(word.key[0] for word in words))


def spells_out(source: Source, acronym: str) -> bool:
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


def code_for(source: Source, name: str) -> str | None:
    """The postal or country code that the source has instead of a name."""
    codes = _codes().get(key(name), ())
    return next((code for code in codes if source.has_capitals(key(code))), None)


def has_alias(source: Source, name: bytes) -> bool:
    return any(_has(source, alias) for alias in _aliases().get(name, ()))


def has_initials(source: Source, letters: bytes) -> bool:
    """As "UN" or as "U.N."."""
    return source.has_capitals(letters) or source.has_capitals(b" ".join(bytes([letter]) for letter in letters))


def _has(source: Source, alias: bytes) -> bool:
    if alias in ALSO_WORDS:
        return source.has_capitals(alias)
    if len(alias) < 3:  # the "S" of "S Main St", not of "it's"
        return source.has_capitalised(alias + b" ")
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
