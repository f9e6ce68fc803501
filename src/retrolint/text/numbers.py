"""The numbers in a text, by value."""

from operator import attrgetter

from retrolint.text.digits import digit_numbers
from retrolint.text.folding import fold
from retrolint.text.languages import Language, language_of
from retrolint.text.number import Number
from retrolint.text.number_words import spelled_numbers


def numbers(text: str, language: Language | None = None) -> list[Number]:
    """Every number, in digits or in words, in order. The parts of a date or a time come as numbers of their own."""
    language = language or language_of(text)
    folded = fold(text)
    spelled = spelled_numbers(text, folded, set(folded.split()), language)
    return sorted([*digit_numbers(text, language), *spelled], key=attrgetter("start"))
