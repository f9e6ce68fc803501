"""A failed answer that is the gold but for formatting."""

from collections.abc import Iterator

from retrolint.checks.harness.matching import Match
from retrolint.checks.harness.regrading import Regrading
from retrolint.model.exchange import Exchange
from retrolint.model.finding import Finding, Outcome, Severity


class FormatMismatch(Regrading):
    stored = 0

    def dispute(self, exchange: Exchange, outcome: Outcome, found: Match, severity: Severity) -> Iterator[Finding]:
        if outcome == "empty":
            return
        if found.verdict == "formatting":
            message = f"Failed, though it equals the gold but for {found.difference}."
            yield self.against_gold(message, exchange, found, severity)
        elif found.verdict == "identical":  # the grade may rest on something else as well
            yield self.against_gold("Failed, though it is identical to the gold.", exchange, found, "warning")
        elif found.verdict == "stated":  # the task may have asked for the answer alone
            yield self.against_gold("Failed, though the answer that it states is the gold.", exchange, found, "warning")
