"""Sentences with little support in any passage."""

from collections.abc import Iterable

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.grounding.claims import Claim, weak_claims
from retrolint.checks.grounding.dense import listed
from retrolint.checks.grounding.reading import Reading
from retrolint.model.finding import Finding


class SentenceOptions(Options):
    terms: int
    share: float


class Sentence(Check[SentenceOptions]):
    options_type = SentenceOptions

    def __post_init__(self) -> None:
        if self.options.terms < 1 or not 0 < self.options.share <= 1:
            raise ValueError("`terms` must be at least 1, and `share` above 0 and at most 1")

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        for claim in analysis.part(weak_claims):
            if claim.absent >= max(self.options.terms, self.options.share * claim.terms):
                yield self.about(analysis, claim)

    def about(self, analysis: Analysis, claim: Claim) -> Finding:
        reading = analysis.part(Reading)
        words = reading.words_with(reading.specific, claim.sentence)
        message = (
            f"the context lacks {claim.absent} of this sentence's {claim.terms} terms: {listed(words, claim.absent)}"
        )
        return self.finding(message, analysis.answer, (claim.start, claim.end), count=claim.absent, terms=words)
