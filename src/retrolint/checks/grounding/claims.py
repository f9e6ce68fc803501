"""How much of each sentence of an answer its source lacks."""

from typing import NamedTuple

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding.reading import Reading


class Claim(NamedTuple):
    """Counts distinct stems. A general word, such as "involve", counts only where the source has it."""

    start: int
    end: int
    absent: int
    terms: int

    @property
    def weakness(self) -> float:
        """The absent share, damped so that one new word in a short sentence is not damning."""
        return self.absent / (self.terms + 2)


def weak_claims(analysis: Analysis) -> list[Claim]:
    """The statements that have a specific term which the source lacks."""
    reading = analysis.part(Reading)
    specific = reading.absent - reading.terms.general
    if not specific or not reading.compares_words:
        return []
    found = []
    for start, end in reading.sentences:
        stems = reading.stems_in(start, end)
        if (absent := len(stems & specific)) and (absent < 2 or reading.asserts(start, end)):
            found.append(Claim(start, end, absent, absent + len(stems - reading.absent)))
    return found
