"""Answers with many content words that their source lacks."""

from collections.abc import Iterable

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.grounding.reading import Reading
from retrolint.model.finding import Finding


class DenseOptions(Options):
    terms: int


class Dense(Check[DenseOptions]):
    options_type = DenseOptions

    def __post_init__(self) -> None:
        if self.options.terms < 1:
            raise ValueError("`terms` must be at least 1")

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        reading = analysis.part(Reading)
        count = len(reading.absent)
        if reading.is_translation:
            message = "the answer is in another language than its context, so only names and numbers were compared"
            yield self.finding(message, severity="note")
        elif reading.compares_words and count >= self.options.terms:
            words = reading.words_with(reading.absent)
            message = f"{count} of {len(reading.stems)} content terms are not in the context: {listed(words, count)}"
            yield self.finding(message, count=count, terms=words)


def listed(words: list[str], total: int, shown: int = 8) -> str:
    return ", ".join(words[:shown]) + (f" and {total - shown} more" if total > shown else "")
