"""Sentences with little support in any passage."""

from collections.abc import Iterable

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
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
        reading = analysis.part(Reading)
        if len(reading.absent) < self.options.terms or not reading.compares_words:
            return
        for (start, end), stems in zip(reading.sentences, reading.sentence_stems, strict=True):
            count = len(stems & reading.absent)
            if count >= self.options.terms and count >= self.options.share * len(stems) and reading.asserts(start, end):
                words = listed(reading.absent_words(start, end), count)
                message = f"{count} of this sentence's {len(stems)} content terms are not in the context: {words}"
                yield self.finding(message, analysis.answer, (start, end), absent=count, of=len(stems))
