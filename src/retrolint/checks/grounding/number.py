"""Numbers, dates and times that the model was never given."""

from collections.abc import Iterable

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.grounding.figures import Figures
from retrolint.model.finding import Finding


class InventedNumber(Check[Options]):
    def check(self, analysis: Analysis) -> Iterable[Finding]:
        seen = set()
        for figure in analysis.part(Figures).invented:
            text, kind = analysis.answer[figure.start : figure.end], figure.kind
            if text not in seen:
                seen.add(text)
                message = f'the {kind.removeprefix("relative-")} "{text}" is not in the context'
                yield self.finding(message, analysis.answer, (figure.start, figure.end), kind=kind)
