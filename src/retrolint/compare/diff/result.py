"""The result of a diff. Every delta is B − A, and what could not be computed is None."""

from typing import Any, Literal

import polars as pl
from msgspec import Struct

from retrolint.auditing.measures import Direction, Measure
from retrolint.compare.statistics import Difference, Paired

Verdict = Literal["same", "noise", "config-drift", "serving-drift", "grader-drift", "unknown"]
RequestClass = Literal["identical", "equivalent", "changed", "downstream", "unknown"]
Method = Literal["id", "request", "question", "similarity", "order"]
Cause = Literal["model", "parameter", "seed", "text", "size", "passages", "tools", "other", "serving", "stamp"]
Grade = Literal["PASS", "PARTIAL", "FAIL"]
# `better` and `worse` stand in for the four kinds where a run has no `answerable`.
Flip = Literal["same", "new_false_positive", "dropped_false_positive", "newly_found", "lost", "better", "worse"]
Gate = Literal["regression", "drift"]

GAINS: tuple[Flip, ...] = ("better", "newly_found", "dropped_false_positive")
LOSSES: tuple[Flip, ...] = ("worse", "lost", "new_false_positive")


class Side(Struct, kw_only=True):
    name: str
    runs: list[str]
    exchanges: int
    errors: int  # failed calls among the paired exchanges and their spare repeats
    spare: int  # further repeats of a paired exchange: they have no partner, but count in the measures
    unmatched: int  # the other exchanges without a partner
    unmatched_names: list[str]  # the first of them


class Requests(Struct, kw_only=True):
    paired: int
    only_a: int  # spare and unmatched
    only_b: int
    identical: int
    equivalent: int
    changed: int
    downstream: int
    unknown: int
    seed_only: int  # of the changed, those that match but for the seed
    changed_spares: int = 0  # spare repeats whose request changed, though that of their item's pair did not
    paired_by: dict[Method, int]
    bytes: Literal["wire", "rendered", "mixed"] | None  # what was sent, or a logger's rendering of it
    sha256: str | None  # of the identical requests' sorted hashes; of the request itself if there is one
    size: int  # their bytes, on one side


class Segment(Struct, array_like=True):
    """A stretch of a text diff. Show its text through `render.invisible.revealed`."""

    kind: Literal["same", "removed", "added"]
    text: str


class Edit(Struct):
    """One edit that some exchanges share, with a little of the text around it in the first of them."""

    segments: list[Segment]
    exchanges: int
    varies: bool = False  # its digits differ from one exchange to the next, like a clock's


class Change(Struct, kw_only=True):
    """One cause. `a` and `b` are values, lists of them where a side has several, or None for texts."""

    field: str
    cause: Cause
    a: Any = None
    b: Any = None
    exchanges: int
    example: str | None = None  # the id of a pair that has it
    edits: list[Edit] = []  # the commonest
    more_edits: int = 0
    examined: int | None = None  # set where only this many pairs' texts were read; counts from texts are of those


class Comparison(Struct, kw_only=True):
    """One measure on both sides."""

    a: Measure
    b: Measure
    paired: Paired
    welch: Difference
    better: Direction
    stored: bool  # the harness's own score
    left_out: tuple[int, int]  # values of A and of B that are missing: failed calls, void scores, or not applicable
    deciding: bool = False  # the verdict rests on it
    adjusted_p: float | None = None  # corrected for the number of measures tested with it
    moved: Literal["better", "worse"] | None = None  # beyond noise, after that correction


def leading(measures: dict[str, Comparison]) -> str | None:
    """The deciding measure with the strongest evidence of a change. One that could not be tested comes last."""
    ps = {name: one.paired.p for name, one in measures.items() if one.deciding}
    return min(ps, key=lambda name: (ps[name] is None, ps[name] or 0), default=None)


class Answers(Struct, kw_only=True):
    compared: int  # pairs in which both calls have a stored reply
    identical: int
    regraded: int  # of the identical, those with another grade or label


class Leak(Struct):
    id: str
    scope: str | None
    rule: str
    text: str


class Leaks(Struct, kw_only=True):
    """Ungrounded names and numbers, by item and scope."""

    new: int
    gone: int
    kept: int
    first_new: list[Leak]
    first_gone: list[Leak]


class Tally(Struct):
    """One side's replies against `answerable`."""

    found: int  # answerable, and answered
    answerable: int
    false_positives: int  # not answerable, and answered
    unanswerable: int
    coverage: float | None  # found / answerable


class ScopeTally(Struct):
    scope: str | None  # None: all of them
    a: Tally
    b: Tally


class Cell(Struct):
    """An item in one scope. `a` and `b` are the share of repeats that answered, or else the grid's measure."""

    a: float | None
    b: float | None
    answerable: bool | None
    flip: Flip | None  # None: left out


class GridRow(Struct):
    id: str
    cells: list[Cell | None]  # one for each of the grid's scopes
    grade_a: Grade | None = None  # the commonest over the repeats
    grade_b: Grade | None = None


class Grid(Struct, kw_only=True):
    measure: str | None  # None: the cells say whether the model answered
    scopes: list[str | None]
    rows: list[GridRow]  # in the order of their ids; of a large run, the first that flipped
    items: int
    flipped_items: int

    @property
    def flipped_rows(self) -> list[GridRow]:
        return [row for row in self.rows if any(cell and cell.flip in GAINS + LOSSES for cell in row.cells)]


class Reply(Struct, kw_only=True):
    """One side of a pair."""

    run: str
    id: str
    repeat: int
    outcome: str
    answer: str | None
    error: str | None
    values: dict[str, float]
    sha256: str | None  # of the request
    size: int | None
    wire: bool | None


class Part(Struct):
    """The question, the system prompt, the passages or another part of a request, as a diff."""

    name: str
    segments: list[Segment]


class Pair(Struct, kw_only=True):
    id: str
    scope: str | None
    paired_by: Method
    request: RequestClass
    a: Reply
    b: Reply
    answer: list[Segment]
    changes: list[Change] = []  # only in a pair that is shown in full, like `parts`
    parts: list[Part] = []


class Pairs(Struct):
    """Every scope and repeat of one id, in full."""

    a: str
    b: str
    pairs: list[Pair]


class Diff(Struct, kw_only=True):
    verdict: Verdict
    sentence: str  # the verdict in words; it holds no text that the model was given
    notes: list[str]  # what else a reader should know before trusting it
    a: Side
    b: Side
    requests: Requests
    changes: list[Change]
    serving: list[Change]  # the served revision and fingerprint
    stamps: list[Change]
    answers: Answers
    primary: str | None  # None: the verdict rests on several measures, corrected for their number
    measures: dict[str, Comparison]  # the deciding ones first
    leaks: Leaks
    flips: dict[Flip, int] | None  # of pairs: the four kinds, or else of a yes/no measure
    coverage: ScopeTally | None  # like the next two, None or empty without `answerable`
    scopes: list[ScopeTally]
    grades: dict[Grade, tuple[int, int]] | None  # how many items have each, in A and in B
    grid: Grid | None
    examples: list[Pair]  # the first pairs whose outcome differs
    pairs: pl.DataFrame  # a row for every pair

    @property
    def moved(self) -> dict[str, Comparison]:
        """The deciding measures that moved beyond noise."""
        return {name: one for name, one in self.measures.items() if one.deciding and one.moved}

    def fails(self, gate: Gate) -> bool:
        """A gate that has nothing to go on fails."""
        if not self.requests.paired:
            return True
        if gate == "drift":
            return self.verdict.endswith("-drift") or (
                self.verdict == "unknown" and (bool(self.moved) or self.untested)
            )
        return any(one.moved == "worse" for one in self.moved.values()) or self.untested

    @property
    def untested(self) -> bool:
        """The answers may differ, or a measure was asked for, and no deciding measure has values on both sides."""
        if self.answers.identical == self.requests.paired and not self.primary:
            return False
        return not any(one.deciding and one.paired.n for one in self.measures.values())
