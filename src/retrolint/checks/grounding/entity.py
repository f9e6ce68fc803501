"""Names that the model was never given."""

from collections.abc import Iterable

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.grounding.elsewhere import add_occurrences
from retrolint.checks.grounding.leaks import Names
from retrolint.checks.run_view import RunView
from retrolint.model.exchange import Exchange
from retrolint.model.finding import Finding

_MESSAGES = {
    "completion": '"{}" completes a name that the context gives only in part',
    "expansion": '"{}" spells out what the context gives only as a code',
    "recombination": '"{}" joins parts of two different names in the context',
    "new": '"{}" is not in the context',
}


class Entity(Check[Options]):
    def check(self, analysis: Analysis) -> Iterable[Finding]:
        seen = set()
        for start, end, kind, known in analysis.part(Names).leaks:
            text = analysis.answer[start:end]
            if kind in _MESSAGES and text not in seen:
                seen.add(text)
                evidence = {"kind": kind, "look_for": known} if known else {"kind": kind}
                yield self.finding(_MESSAGES[kind].format(text), analysis.answer, (start, end), None, **evidence)

    def explain(self, run: RunView, shown: list[tuple[Exchange, Finding]]) -> None:
        add_occurrences(run, shown, self.settings.corpus)
