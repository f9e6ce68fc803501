"""Finds the exchange, in any stored run, that a stale program was written for."""

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from retrolint.checks.programs.executions import programs_of
from retrolint.model.exchange import Exchange, Program, ToolCall
from retrolint.model.finding import Finding

if TYPE_CHECKING:
    from retrolint.checks.run_view import RunView

_MOST_TRIED = 50  # other questions for one program
_WITH_PROGRAMS = """
    SELECT runs.name AS run, records.id, records.scope, texts.text AS question,
        programs::VARCHAR, earlier_calls::VARCHAR, tool_calls::VARCHAR,
        CASE WHEN contains(answer, '```') OR contains(answer, '~~~') THEN answer END AS fenced
    FROM records JOIN runs USING (run_id) JOIN texts ON texts.hash = records.question_hash
    WHERE coalesce(programs, earlier_calls, tool_calls) IS NOT NULL OR fenced IS NOT NULL
    ORDER BY runs.run_id, records.position
"""


class Use(NamedTuple):
    run: str
    id: str
    scope: str | None
    question: str


def name_origins(run: "RunView", shown: list[tuple[Exchange, Finding]], fits: Callable[[str, str], bool]) -> None:
    """`fits` says whether a question has a program's inputs. One that has not was itself served a stale program."""
    uses: dict[str, dict[str, Use]] = {_essence(finding.evidence["code"]): {} for _, finding in shown}
    for code, use in _stored(run) if shown else ():
        if (same := uses.get(_essence(code))) is not None:
            same.setdefault(use.question, use)
    origins: dict[str, Use | None] = {}
    for exchange, finding in shown:
        code = finding.evidence["code"]
        essence = _essence(code)
        if essence not in origins:
            others = [use for use in uses[essence].values() if use.question != exchange.question][:_MOST_TRIED]
            origins[essence] = next((use for use in others if fits(use.question, code)), None)
        if origin := origins[essence]:
            name = f"{origin.id} ({origin.scope})" if origin.scope else origin.id
            finding.message += f" Its likely origin is {name} in the run {origin.run}."
            finding.evidence["origin"] = origin._asdict()
            finding.evidence["details"].append(f"The same program answered: {origin.question[:300]}")


def _essence(code: str) -> str:
    """A cached program is often given a fresh comment."""
    return "".join(re.sub(r"(?m)(?:^[ \t]*+| )(?:#|// )[^\n]*", "", code).split())


def _stored(run: "RunView") -> Iterator[tuple[str, Use]]:
    for *use, programs, earlier_calls, tool_calls, fenced in run.query(_WITH_PROGRAMS).iter_rows():
        exchange = Exchange(
            answer=fenced,
            programs=msgspec.json.decode(programs or "[]", type=list[Program]),
            earlier_calls=msgspec.json.decode(earlier_calls or "[]", type=list[ToolCall]),
            tool_calls=msgspec.json.decode(tool_calls or "[]", type=list[ToolCall]),
        )
        for execution in programs_of(exchange):
            yield execution.program.code, Use(*use)
