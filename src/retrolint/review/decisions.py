"""Decisions, and which of them stands. `docs/review.md` describes their lines, which every later release must read."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

import polars as pl
from msgspec import Struct

from retrolint.model.finding import Review

FORMAT_VERSION = 1

State = Literal["confirmed", "dismissed", "allowed", "open"]
Subject = str | tuple[str, str]  # a finding's key, or a rule and a term in lower case

# Between decisions made at the same instant, the one that keeps a finding in sight wins.
_CAUTION: dict[State, int] = {"allowed": 0, "dismissed": 0, "open": 1, "confirmed": 2}
_NEVER = datetime.min.replace(tzinfo=UTC)


class Decision(Struct, kw_only=True, omit_defaults=True, gc=False):
    """About one finding, by `key`, or about every finding of `rule` whose text is `term`."""

    v: int
    decision: State
    key: str | None = None
    term: str | None = None
    rule: str | None = None
    text: str | None = None  # this and `id` are for people who read the file
    id: str | None = None
    note: str | None = None
    time: datetime | None = None

    def __post_init__(self) -> None:
        if bool(self.key) == bool(self.term) or (self.term and not self.rule):
            raise ValueError("it needs either a `key`, or a `term` and a `rule`")
        if self.decision not in (("allowed", "open") if self.term else ("confirmed", "dismissed", "open")):
            raise ValueError(f"a {'term' if self.term else 'key'} cannot be '{self.decision}'")
        if self.time and not self.time.tzinfo:
            self.time = self.time.replace(tzinfo=UTC)

    @property
    def subject(self) -> Subject:
        return self.key or (self.rule or "", (self.term or "").lower())

    def overrules(self, other: "Decision | None") -> bool:
        """Does not depend on the order of lines, so that every merge of the same lines means the same."""
        return other is None or self._rank() > other._rank()

    def _rank(self) -> tuple[datetime, int, str]:
        return self.time or _NEVER, _CAUTION[self.decision], self.note or ""


class Decisions(dict[Subject, Decision]):
    """The decision that stands for each subject."""

    def about_findings(self) -> Iterable[tuple[str, Decision]]:
        return ((decision.key, decision) for decision in self.values() if decision.key)

    def reviews(self) -> dict[str, Review]:
        """By key, without what allowed terms add."""
        return {key: one.decision for key, one in self.about_findings() if one.decision in ("confirmed", "dismissed")}

    def notes(self) -> dict[str, str]:
        return {key: decision.note for key, decision in self.about_findings() if decision.note}

    def allowed(self) -> list[Decision]:
        return [decision for decision in self.values() if decision.decision == "allowed"]

    def is_allowed(self) -> pl.Expr:
        """For a frame of findings."""
        pairs = pl.Series(["\0".join(decision.subject) for decision in self.allowed()], dtype=pl.String)
        pair = pl.col("rule") + "\0" + pl.col("text").str.to_lowercase()
        return pair.is_in(pairs.implode()).fill_null(False) if len(pairs) else pl.lit(False)

    def is_open(self) -> pl.Expr:
        """Likewise."""
        return ~(pl.col("key").is_in(pl.Series(list(self.reviews()), dtype=pl.String).implode()) | self.is_allowed())
