"""Text with case, accents and punctuation folded away, in a form that can be searched at memory speed.

A fold has one byte for each character, so an offset in it is an offset in the text. Latin letters become ASCII,
Cyrillic ones their Windows-1251 byte, digits of any script ASCII digits, and everything else a space.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import stringzilla

from retrolint.model.utf8 import is_long_and_mostly_ascii, replace_rare, utf8
from retrolint.text.escapes import unescape

if TYPE_CHECKING:
    from numpy import uint8
    from numpy.typing import NDArray

SPACE = 32
ENCODING = "cp1251"

_ASCII = bytes(code if code > 127 or chr(code).isalnum() else SPACE for code in range(256)).lower()
_STROKED = dict(zip("øđðłıħþ", "oddliht", strict=True))
# What stands for several letters, or for none, gets a control byte of its own, which `words` spells out.
_LIGATURES = {"ß": "ss", "æ": "ae", "œ": "oe", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
_SILENT = "\u00ad\u200c\u200d\u2060" + "".join(map(chr, range(0x300, 0x370)))
_IRREGULAR = dict.fromkeys(_SILENT, 1) | {letter: code for code, letter in enumerate(_LIGATURES, 14)}
_SPELLINGS = {bytes([code]): _LIGATURES.get(letter, "").encode() for letter, code in _IRREGULAR.items()}
_IRREGULAR_BYTES = b"".join(_SPELLINGS)
_IRREGULAR_BYTE = re.compile(b"[%s]" % _IRREGULAR_BYTES)
_IRREGULAR_LETTER = re.compile(f"[{''.join(_IRREGULAR)}ÆŒ]")

_FOREIGN_LETTER = re.compile(r"[^\W\d\x00-\u036f\u0400-\u052f\u1e00-\u1eff\u2070-\u218f]")


def fold(text: str) -> bytes:
    if text.isascii():
        return stringzilla.translate(text.encode(), _ASCII) if text else b""
    return _fold_mostly_ascii(utf8(text)) if is_long_and_mostly_ascii(text) else _fold_by_table(text)


def words(text: str) -> list[bytes]:
    """The folded words of a text, spelled as a search for them needs: "Straße's" gives `strasse` and `s`."""
    return (fold(text) if text.isascii() else spell_out(fold(unicodedata.normalize("NFC", text)))).split()


@lru_cache(maxsize=1 << 15)
def key(phrase: str) -> bytes:
    """What a short phrase is compared by."""
    return b" ".join(words(phrase))


def spell_out(folded: bytes) -> bytes:
    return folded if folded.isalnum() else _IRREGULAR_BYTE.sub(lambda match: _SPELLINGS[match[0]], folded)


def is_foreign(text: str) -> bool:
    """Whether much of a text is in a script that folding erases."""
    if text.isascii():
        return False
    # A sign of Chinese says as much as several letters.
    foreign = sum(3 if letter > "\u2e7f" else 1 for letter in _FOREIGN_LETTER.findall(text, 0, 2000))
    return foreign > 0 and foreign > len(fold(text[:2000]).translate(None, b" 0123456789"))


class Folded:
    """A text and its fold. Offsets index both, and whole words have a space on either side."""

    def __init__(self, text: str, folded: bytes | None = None) -> None:
        self.text = f" {text} "
        self.bytes = b" %s " % (fold(text) if folded is None else folded)
        self.find: Callable[..., int] = stringzilla.Str(self.bytes).find

    @classmethod
    def readable(cls, text: str) -> "Folded":
        """With escapes read and ligatures spelled out, so that `key` finds everything. Offsets differ from `text`."""
        data = unescape(escaped := utf8(text))
        plain = text if data is escaped else data.decode()
        folded = cls(plain, _fold_mostly_ascii(data) if is_long_and_mostly_ascii(text) else None)
        if not folded.text.isascii() and stringzilla.find_first_of(folded.bytes, _IRREGULAR_BYTES) >= 0:
            composed = unicodedata.normalize("NFC", folded.text[1:-1])
            return cls(_IRREGULAR_LETTER.sub(lambda match: _LIGATURES.get(match[0].lower(), ""), composed))
        return folded

    def has(self, phrase: bytes) -> bool:
        """Whether a `key` occurs as whole words, one character apart."""
        return self.find(b" %s " % phrase) >= 0

    def hits(self, needle: bytes) -> Iterator[int]:
        position = self.find(needle)
        while position >= 0:
            yield position
            position = self.find(needle, position + 1)

    def starts(self, prefix: bytes, start: int = 0, end: int = sys.maxsize) -> Iterator[int]:
        """Where words begin with `prefix`. End it with a space for whole words."""
        needle, end = b" " + prefix, min(end, len(self.bytes))
        position = self.find(needle, max(start, 0), end)
        while position >= 0:
            yield position + 1
            position = self.find(needle, position + 1, end)

    def word_at(self, start: int) -> bytes:
        return self.bytes[start : self.bytes.find(SPACE, start)]


def _fold_mostly_ascii(data: bytes) -> bytes:
    return replace_rare(stringzilla.translate(data, _ASCII), _fold_run)


@lru_cache(maxsize=4096)
def _fold_run(data: bytes) -> bytes:
    return _fold_by_table(data.decode())


def _fold_by_table(text: str) -> bytes:
    import numpy

    codes = numpy.frombuffer(text.encode("utf-32-le", "replace"), numpy.uint32)
    return _unicode_table().take(codes, mode="clip").tobytes()


@cache
def _unicode_table() -> "NDArray[uint8]":
    import numpy

    table = numpy.full(0x10000, SPACE, numpy.uint8)
    for code in chain(range(0x1100), range(0x1E00, 0x1F00), range(0x2060, 0x2061), range(0xFF10, 0xFF5B)):
        table[code] = _folded_byte(chr(code))
    for letter, code in _IRREGULAR.items():
        table[ord(letter)] = code
    return table


def _folded_byte(character: str) -> int:
    lower = character.lower()[0]
    if lower.isdecimal():
        return ord(str(int(lower)))
    if not lower.isalpha() or lower in "ªº":
        return SPACE
    if lower in _IRREGULAR:
        return _IRREGULAR[lower]
    base = lower if lower == "й" else _STROKED.get(lower) or unicodedata.normalize("NFKD", lower)[0]
    return base.encode(ENCODING)[0] if base.isascii() or "а" <= base <= "џ" else SPACE
