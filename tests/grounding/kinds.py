"""Runs a table of small cases. A row is `context => answer`, with «each span» that the rule must flag marked."""

import re
from functools import cache

import pytest

from retrolint.checks.engine import Checker
from retrolint.checks.ruleset import Ruleset
from retrolint.model.exchange import Context, Exchange
from retrolint.model.settings import Settings


@cache
def checker():
    return Checker(Ruleset(Settings(select=["grounding"])))


def check(context, answer, **fields):
    result = checker().check(Exchange(contexts=[Context(context)], answer=answer, **fields))
    assert not result.failures
    return result


def rows(table):
    lines = [line for line in table.strip().splitlines() if line and not line.startswith("# ")]
    return pytest.mark.parametrize("row", [line.replace("⏎", "\n") for line in lines])


def assert_flags(row, *rules):
    context, marked = row.split(" => ")
    result = check(context, re.sub("[«»]", "", marked))
    flagged = [finding.text for finding in result.findings if finding.rule.removeprefix("grounding/") in rules]
    assert (result.outcome, result.unchecked) == ("answered", None)
    assert flagged == re.findall("«(.*?)»", marked), f"{flagged} in {marked}"
