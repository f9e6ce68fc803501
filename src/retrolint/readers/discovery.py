"""Finds the logs in a file or a folder. It looks at files only as far as it must to tell which belong together."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from retrolint.model.errors import RetrolintError
from retrolint.readers.base import Batch, Log, ReadOptions, Task
from retrolint.readers.call_files import Call, Recogniser, call_tasks, half_of_a_call
from retrolint.readers.companions import companions, first_batch_row
from retrolint.readers.labels import load_labels
from retrolint.readers.mapping import Mapping
from retrolint.readers.reading import file_tasks
from retrolint.readers.sources.files import DAMAGED, kind_of
from retrolint.readers.sources.lines import is_json_lines
from retrolint.readers.sources.trec import is_run
from retrolint.readers.tasks import Reader, until_matched
from retrolint.readers.trec import trec_log

_LOG_SUFFIXES = {
    ".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".har", ".eval", ".csv", ".tsv", ".xlsx", ".parquet", ".db", ".sqlite",
    ".sqlite3",
}  # fmt: skip
_MAYBE_LOGS = {"", ".log", ".txt", ".out"}
_ABOUT_A_RUN = re.compile(
    r"(?:.*[._-])?(?:config|settings|args|params|summary|stats|meta|metadata|manifest|package|lock|logs|listing|eval-set)"
    r"\.(?:json|ya?ml)|promptfooconfig.*|manifest\.jsonl|.*decisions\.jsonl|~\$.*"
)
_NOT_DATA = {"node_modules", "__pycache__", "site-packages"}
_NAMES_SHOWN = 5


def discover(path: Path, options: ReadOptions) -> list[Log]:
    """In the order of their paths."""
    mapping = Mapping.parse(options.mapping)
    if options.labels:
        load_labels(options.labels)
    finder = _Finder(mapping, options.labels)
    logs = finder.in_folder(path) if path.is_dir() else finder.in_file(path)
    if not logs:
        raise RetrolintError(f"{path}: no logs were found in this folder{finder.passed_over(path, ', only ')}.")
    if note := finder.passed_over(path, "passed over "):
        logs[0].tasks = partial(_after_note, note, logs[0].tasks)
    return logs


def _after_note(note: str, tasks: Callable[[], Iterator[Task]]) -> Iterator[Task]:
    yield partial(Batch, notes=[note])
    yield from tasks()


class _Finder:
    def __init__(self, mapping: Mapping, labels: str | None) -> None:
        self.mapping, self.labels = mapping, labels
        self.recogniser = Recogniser(mapping)
        self.others: list[Path] = []

    def passed_over(self, folder: Path, opening: str) -> str:
        names = [str(file.relative_to(folder)) for file in self.others[:_NAMES_SHOWN]]
        more = f" and {len(self.others) - len(names):,} more" if len(self.others) > len(names) else ""
        return f"{opening}{', '.join(names)}{more}" if names else ""

    def log(self, path: Path, files: list[Path], calls: list[Call] | None = None) -> Log:
        def tasks() -> Iterator[Task]:
            reader = Reader(str(path), self.mapping, self.labels)
            options = {f"--map {name}" for name in self.mapping.patterns} | ({"--labels"} if self.labels else set())
            found = call_tasks(log, calls, reader) if calls else file_tasks(log, reader)
            return until_matched(found, str(path), options)

        log = Log(path, files, "calls" if calls else "unknown", tasks)
        return log

    def in_file(self, file: Path) -> list[Log]:
        if file.name.startswith(("samples_", "results_")) or first_batch_row(file):
            groups = companions(sorted(other for other in file.parent.iterdir() if other.is_file()))
            if logs := [self.log(main, [main, *rest]) for main, rest in groups.items() if file in (main, *rest)]:
                return logs
        return [trec_log(file, self.labels) if is_run(file) else self.log(file, [file])]

    def in_folder(self, folder: Path) -> list[Log]:
        logs, calls = self.walk(folder)
        if calls:
            logs.append(self.calls_log(folder, calls))
        return sorted(logs, key=lambda log: log.path.parts)

    def calls_log(self, folder: Path, calls: list[Call]) -> Log:
        calls.sort(key=lambda call: re.sub(r"\d+", lambda digits: digits[0].zfill(12), call.name))
        return self.log(folder, [file for call in calls for _, file in call.files], calls)

    def walk(self, folder: Path) -> tuple[list[Log], list[Call]]:
        """The logs in and under a folder, and its call where the folder is itself one call."""
        with os.scandir(folder) as listing:
            entries = sorted(
                (entry for entry in listing if not entry.name.startswith(".")), key=lambda entry: entry.name
            )
        labels = Path(self.labels).name if self.labels else None
        sizes = {
            folder / entry.name: entry.stat().st_size
            for entry in entries
            if entry.is_file() and not (entry.name == labels and Path(entry).samefile(str(self.labels)))
        }
        calls = self.take_pairs(folder, sizes)
        if len(calls) == 1 and calls[0].name == folder.name:
            self.others += sizes
            return [], calls
        logs = self.sort_files(sizes, calls)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and entry.name not in _NOT_DATA:
                inner_logs, inner_calls = self.walk(folder / entry.name)
                logs += inner_logs
                calls += inner_calls
        return [*logs, self.calls_log(folder, calls)] if calls else logs, []

    def take_pairs(self, folder: Path, sizes: dict[Path, int]) -> list[Call]:
        halves: dict[str, dict[str, Path]] = {}
        for file in sizes:
            if found := half_of_a_call(file):
                halves.setdefault(found[0] or folder.name, {})[found[1]] = file
        if not any(len(pair) == 2 for pair in halves.values()):
            return []
        return [
            Call(name, tuple(sorted(pair.items())), sum(map(sizes.pop, pair.values()))) for name, pair in halves.items()
        ]

    def sort_files(self, sizes: dict[Path, int], calls: list[Call]) -> list[Log]:
        """Adds the files of one call to `calls`, and returns the others' logs."""
        groups = companions(list(sizes))
        read_along = {file for rest in groups.values() for file in rest}
        logs, broken = [], []
        for file, size in sizes.items():
            if file in read_along:
                continue
            verdict = _suffix(file) == ".json" and self.recogniser.holds_one_call(file, size)
            if verdict or (verdict is None and not _ABOUT_A_RUN.fullmatch(file.name)):
                (calls if verdict else broken).append(Call(file.name.partition(".json")[0], (("record", file),), size))
            elif _may_be_a_log(file):
                logs.append(self.log(file, [file, *groups.get(file, [])]))
            else:
                self.others.append(file)
        # Among one-call files, one that is not valid JSON is a bad line of their run.
        if calls:
            calls += [call for call in broken if not is_json_lines(call.files[0][1])]
        return logs + [
            self.log(call.files[0][1], [call.files[0][1]]) for call in broken if call not in calls[-len(broken) :]
        ]


def _suffix(file: Path) -> str:
    return os.path.splitext(file.name.lower().removesuffix(".gz").removesuffix(".zst"))[1]  # noqa: PTH122


def _may_be_a_log(file: Path) -> bool:
    if _suffix(file) not in _MAYBE_LOGS:
        return _suffix(file) in _LOG_SUFFIXES and not _ABOUT_A_RUN.fullmatch(file.name)
    try:
        return kind_of(file) == "json" and is_json_lines(file)
    except (*DAMAGED, OSError):
        return False
