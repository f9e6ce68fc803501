"""Words and digits as a program, its question and its output are compared by: in any script, and with no language."""

import re

DECIMAL = r"\d{1,30}(?:\.\d{1,30})?"

_DECIMAL = re.compile(DECIMAL)
_WORD = re.compile(r"[^\W_]+")


def decimals(text: str) -> list[str]:
    """Without their signs."""
    return _DECIMAL.findall(text)


def lower_words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def plain(text: str) -> str:
    """Its words, each with a space on either side, so that `in` finds whole words."""
    return " ".join(["", *lower_words(text), ""])
