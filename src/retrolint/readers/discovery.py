"""Finds the logs in a file or a folder."""

import gzip
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from retrolint.readers.base import Batch, Log, Problem, ReadOptions, Task
from retrolint.readers.native import read_record
from retrolint.readers.values import load_record


def discover(path: Path, options: ReadOptions) -> list[Log]:
    files = sorted(path.rglob("*.jsonl*")) if path.is_dir() else [path]
    return [Log(file, [file], "native", partial(_tasks, file)) for file in files]


def _tasks(path: Path) -> Iterator[Task]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        number = 1
        while lines := list(islice(file, 1000)):
            yield partial(_read, str(path), number, lines)
            number += len(lines)


def _read(file: str, first_line: int, lines: list[bytes]) -> Batch:
    batch = Batch()
    for number, line in enumerate(lines, first_line):
        try:
            for exchange in read_record(load_record(line)) if line.strip() else ():
                exchange.file, exchange.line = file, number
                batch.exchanges.append(exchange)
        except ValueError as error:
            batch.problems.append(Problem(file, number, str(error)))
    return batch
