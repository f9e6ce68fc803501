"""How much of each sentence of an answer its source lacks."""

from msgspec import Struct

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding.reading import Reading


class Claim(Struct, gc=False):
    """Counts distinct stems. A general word, such as "involve", counts only where the source has it."""

    sentence: int
    start: int
    end: int
    absent: int
    terms: int
    weakness: float  # the absent share, damped so that one new word in a short sentence is not damning


def weak_claims(analysis: Analysis) -> list[Claim]:
    """The statements that have a specific term which the source lacks."""
    reading = analysis.part(Reading)
    if not reading.specific or not reading.compares_words:
        return []
    specific, given = reading.specific, reading.stems - reading.absent
    found = []
    for index, own in enumerate(reading.sentence_terms):
        if (absent := len(specific.intersection(own))) and (absent < 2 or reading.asserts(index)):
            start, end = reading.sentences[index]
            terms = absent + len(given.intersection(own))
            found.append(Claim(index, start, end, absent, terms, weakness=absent / (terms + 2)))
    return found
