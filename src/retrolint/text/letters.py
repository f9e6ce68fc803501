"""Comparing text in any script, where a fold would lose the letters that it has no byte for."""

import re
import unicodedata

# Thai, Lao, kana and Han, as the ranges of a character class: they put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"

_ACCENTS = re.compile("[\u0300-\u036f]")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
