"""Single pairs, for reading."""

import polars as pl

from retrolint.compare.diff.canonical import Leaf, parsed
from retrolint.compare.diff.changes import request_changes, serving_changes
from retrolint.compare.diff.result import Pair, Part, Reply
from retrolint.compare.diff.segments import segments
from retrolint.compare.diff.sides import PARTS, Stored
from retrolint.compare.diff.text_changes import part_name, part_text
from retrolint.compare.diff.values import Measured


def brief_pairs(a: Stored, b: Stored, pairs: pl.DataFrame, values: Measured) -> list[Pair]:
    replies = _replies(a, pairs["row_a"], values.a), _replies(b, pairs["row_b"], values.b)
    facts = pairs.select("id", "scope", "paired_by", "request").iter_rows(named=True)
    return [
        Pair(**fact, a=one, b=other, answer=segments(one.answer or "", other.answer or ""))
        for fact, one, other in zip(facts, *replies, strict=True)
    ]


def add_requests(a: Stored, b: Stored, pair: Pair, row: pl.DataFrame, leaves: dict[int, list[Leaf]]) -> None:
    """Fills in what only a pair that is shown in full has. `row` is its one row of the pairs."""
    changes = request_changes(a, b, row, leaves) + serving_changes(row)[0]
    pair.changes = [change for change in changes if change.cause != "text"]
    for part in PARTS:
        [texts_a], [texts_b] = a.read(row["row_a"], [part], whole=True), b.read(row["row_b"], [part], whole=True)
        if texts_a or texts_b:
            diff = segments(part_text(texts_a, part), part_text(texts_b, part))
            pair.parts.append(Part(part_name(part, row["bodies"].any()), diff))


def _replies(side: Stored, rows: pl.Series, values: pl.DataFrame) -> list[Reply]:
    facts = side.rows[rows].select("run", "id", "repeat", "outcome", "sha256", "size", "wire")
    stored = side.columns(rows, "answer, tool_calls::VARCHAR, error").iter_rows()
    measured = values[rows].drop("position").iter_rows(named=True)
    return [
        Reply(
            **fact,
            answer=_with_calls(answer, calls),
            error=error,
            values={name: value for name, value in numbers.items() if value is not None},
        )
        for fact, (answer, calls, error), numbers in zip(facts.iter_rows(named=True), stored, measured, strict=True)
    ]


def _with_calls(answer: str | None, calls: str | None) -> str | None:
    made = [f"{call['name']}({call['arguments']})" for call in parsed(calls or "[]")]
    return "\n".join(filter(None, [answer, *made])) if made else answer
