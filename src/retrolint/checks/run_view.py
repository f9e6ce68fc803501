"""What a rule that looks across exchanges can see."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar, cast

from retrolint.model.exchange import Exchange

if TYPE_CHECKING:
    import polars as pl

    from retrolint.store.database import Store

T = TypeVar("T")


@dataclass
class RunView:
    """A stored run whose exchanges have been through `Check.check`. `docs/store.md` has the tables."""

    store: "Store"
    run_id: int
    name: str
    _computed: dict[object, Any] = field(default_factory=dict)

    def once(self, compute: Callable[..., T], *settings: object) -> T:
        """`compute(self, *settings)`, kept for the other rules and pages of findings that ask."""
        if compute not in self._computed:
            self._computed[compute] = compute(self, *settings)
        return cast(T, self._computed[compute])

    def query(self, sql: str, **parameters: object) -> "pl.DataFrame":
        """`$run_id` stands for this run."""
        return self.store.query(sql, **parameters, **({"run_id": self.run_id} if "$run_id" in sql else {}))

    def exchanges(self, positions: Iterable[int] | None = None) -> Iterator[tuple[int, Exchange]]:
        """Exchanges with their positions, in order, and without their bodies."""
        from retrolint.store.loading import load_exchanges

        return load_exchanges(self.store, self.run_id, positions, with_bodies=False)
