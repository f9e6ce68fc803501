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
    specific, given = reading.specific, reading.stems - reading.absent
    if not specific or not reading.compares_words:
        return []
    found = []
    for index, own in enumerate(reading.sentence_terms):
        start, end = reading.sentences[index]
        if (absent := len(specific.intersection(own))) and (absent < 2 or reading.asserts(start, end)):
            terms = absent + len(given.intersection(own))
            found.append(Claim(index, start, end, absent, terms, weakness=absent / (terms + 2)))
    return found
