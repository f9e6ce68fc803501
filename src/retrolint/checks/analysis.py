"""Work on an exchange that is done once, and read by every check."""

from collections.abc import Callable
from typing import Any, TypeVar

from retrolint.checks.outcome import Outcomes
from retrolint.model.exchange import Exchange
from retrolint.model.settings import Settings

T = TypeVar("T")


class Analysis:
    __slots__ = ("_parts", "answer", "exchange", "outcome", "outcomes", "settings")

    def __init__(self, exchange: Exchange, settings: Settings, outcomes: Outcomes) -> None:
        self.exchange = exchange
        self.settings = settings
        self.outcomes = outcomes
        self.answer = exchange.answer or ""
        self.outcome = outcomes.of(exchange)
        self._parts: dict[object, Any] = {}

    def part(self, compute: Callable[["Analysis"], T]) -> T:
        """`compute(self)`, computed for the first check that asks."""
        if compute not in self._parts:
            self._parts[compute] = compute(self)
        return self._parts[compute]  # type: ignore[no-any-return]
