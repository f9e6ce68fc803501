"""Runs one pack over one exchange."""

from functools import cache

from retrolint.checks.engine import Checker
from retrolint.checks.ruleset import Ruleset
from retrolint.model.exchange import Exchange
from retrolint.model.settings import Settings


@cache
def _checker(rule):
    return Checker(Ruleset(Settings(select=[rule])))


def findings(rule, **fields):
    result = _checker(rule).check(Exchange(**fields))
    assert not result.failures
    for finding in result.findings:
        assert finding.start is None or fields["answer"][finding.start : finding.end] == finding.text
    return result.findings
