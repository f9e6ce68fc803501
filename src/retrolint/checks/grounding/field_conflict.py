"""Statements that a structured context does not bear out."""

from collections.abc import Iterable

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.grounding.figures import Figures
from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.schedule import schedule_conflicts
from retrolint.checks.grounding.switches import switch_conflicts
from retrolint.checks.grounding.values import value_conflicts
from retrolint.model.finding import Finding

_MESSAGES = {
    "false": 'the answer asserts "{}", which the record marks false',
    "true": 'the answer denies "{}", which the record marks true',
    "null": 'the answer asserts "{}", which the record leaves null',
    "null-denied": 'the answer denies "{}", which the record leaves null',
    "value": 'the record gives another value than "{}"',
    "hours": 'the record gives other hours for "{}"',
}


class FieldConflict(Check[Options]):
    def check(self, analysis: Analysis) -> Iterable[Finding]:
        reading = analysis.part(Reading)
        if reading.is_foreign or not reading.source.has_fields:
            return
        figures = analysis.part(Figures)
        conflicts = list(switch_conflicts(reading))
        if "{" in reading.source.text:
            conflicts += [*value_conflicts(reading, figures.numbers), *schedule_conflicts(reading, figures.times)]
        reported = 0
        for start, end, kind, field in sorted(conflicts):
            if start >= reported and not reading.allows(start, end):
                reported = end
                message = _MESSAGES[kind].format(analysis.answer[start:end])
                written = reading.source.text[field.start : field.end]
                evidence = {"kind": kind, "field": field.key, "value": field.value, "look_for": written}
                yield self.finding(message, analysis.answer, (start, end), None, **evidence)
