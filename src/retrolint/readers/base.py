"""What the rest of retrolint needs from a reader."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from retrolint.model.exchange import Exchange


class ReadOptions(Struct, kw_only=True):
    mapping: dict[str, str] = {}  # --map: for a field of the native record, where to take it from
    labels: str | None = None  # --labels: the path of a file of gold answers and grades


class Problem(Struct, frozen=True):
    """Input that could not be read."""

    file: str
    line: int | None
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"


@dataclass
class Batch:
    """Exchanges that are ready to store: their secrets and media are already replaced."""

    exchanges: list[Exchange] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the user, such as which field was taken for what
    skipped: int = 0  # entries that are not model calls
    matched: set[str] = field(default_factory=set)  # the options, such as "--labels", that applied to an exchange
    progress: float = 0  # the share of the log that this batch covers


# Parses a few megabytes. It is pickled and called in a worker, so it holds a place in a file where it can, not data.
Task = Callable[[], Batch]


@dataclass
class Log:
    """One log with its companions. It is one run, unless its exchanges name several parts."""

    path: Path  # the file, or the folder of one-call files, that the run is named after
    files: list[Path]  # every file whose content decides what is read
    format: str  # final once `tasks` has been run through
    tasks: Callable[[], Iterator[Task]]
