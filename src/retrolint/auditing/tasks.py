"""The calls that run in workers. They touch no store."""

from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from retrolint.checks.engine import Checker
from retrolint.checks.ruleset import Ruleset
from retrolint.model.errors import RetrolintError
from retrolint.model.exchange import Exchange
from retrolint.model.settings import Settings
from retrolint.readers.base import Batch, Problem, Task
from retrolint.store.loading import Page
from retrolint.store.packing import pack_exchanges, pack_results

_checkers: dict[str, Checker] = {}


@dataclass
class Rules:
    """Stands for a ruleset across processes. Each process builds it once."""

    settings: Settings
    fingerprint: str

    @classmethod
    def of(cls, ruleset: Ruleset) -> "Rules":
        rules = cls(ruleset.settings, ruleset.fingerprint)
        _checkers.clear()
        _checkers[rules.fingerprint] = Checker(ruleset)
        return rules

    def check(self, positions: list[int], exchanges: list[Exchange]) -> dict[str, pl.DataFrame]:
        """Rows, by table."""
        if self.fingerprint not in _checkers:
            _checkers[self.fingerprint] = Checker(Ruleset(self.settings))
        results, flags = pack_results(positions, _checkers[self.fingerprint].check_all(exchanges))
        return {"results": results, "flags": flags}


@dataclass
class ReadBatch:
    log: int
    report: Batch  # without its exchanges
    records: pl.DataFrame
    texts: pl.DataFrame
    checked: dict[str, Any] = field(default_factory=dict)


def read(log: int, path: str, task: Task, rules: Rules | None) -> ReadBatch:
    """Checks the exchanges while it has them, which spares a first audit from reading them back."""
    try:
        batch = task()
    except (RetrolintError, OSError) as error:
        batch = unreadable(path, error)
    exchanges = batch.exchanges
    checked = rules.check(list(range(len(exchanges))), exchanges) if rules else {}
    return ReadBatch(log, replace(batch, exchanges=[]), *pack_exchanges(exchanges), checked)


def unreadable(path: str, error: Exception) -> Batch:
    return Batch(problems=[Problem(path, None, str(error).removeprefix(f"{path}: "))])


def recheck(page: Page, rules: Rules) -> dict[str, pl.DataFrame]:
    return rules.check(page.positions, page.exchanges())
