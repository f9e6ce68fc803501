"""A store together with the settings and reader options of one command."""

import logging
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from retrolint.auditing import sources
from retrolint.auditing.checking import check_across_exchanges, check_exchanges
from retrolint.auditing.ingest import Ingested, ingest
from retrolint.auditing.progress import Progress, silent
from retrolint.auditing.tasks import Rules
from retrolint.auditing.workers import Workers
from retrolint.checks.ruleset import Ruleset
from retrolint.model.errors import RetrolintError
from retrolint.model.settings import Settings
from retrolint.readers.base import ReadOptions
from retrolint.store.database import Store
from retrolint.store.naming import earlier_name, with_part
from retrolint.store.runs import Run, find_runs, list_runs, save_run

Source = str | Path
_PROBLEMS_SHOWN = 20
_log = logging.getLogger(__name__)

# Importing Polars makes a blocked read or write outlast Ctrl-C. This restores what Python does by default.
if sys.platform != "win32":
    signal.siginterrupt(signal.SIGINT, True)


@dataclass
class Workspace:
    store: Store
    settings: Settings = field(default_factory=Settings)
    options: ReadOptions = field(default_factory=ReadOptions)
    jobs: int | None = None
    progress: Progress = silent

    problems: list[str] = field(default_factory=list)  # the first of the input that could not be read
    unread: int = 0  # how many such problems there were
    added: dict[int, int] = field(default_factory=dict)  # exchanges newly stored, by run id
    failures: dict[int, list[str]] = field(default_factory=dict)  # second-pass rules that crashed, by run id

    @cached_property
    def ruleset(self) -> Ruleset:
        return Ruleset(self.settings)

    @contextmanager
    def load(
        self,
        *groups: Sequence[Source],
        check: bool = True,
        name: str | None = None,
        stamp: dict[str, str] | None = None,
    ) -> Iterator[list[list[Run]]]:
        """The runs of each group of sources, ingested and checked as needed. The store is open within the block.

        `name` and `stamp` go to the runs of the first group.
        """
        wanted = list(dict.fromkeys(str(source) for group in groups for source in group))
        with ExitStack() as cleanup:
            with Workers(self.jobs) as workers:
                if self.store.path and not self.store.path.exists():  # so every log will have to be read
                    workers.expect(sum(path.stat().st_size for path in map(Path, wanted) if path.is_file()))
                rules = Rules.of(self.ruleset) if check else None
                # Before the store is opened: standard input may come from another command that holds it.
                readings = {s: sources.read_path(s, self.options, name, cleanup) for s in wanted if sources.is_path(s)}
                cleanup.enter_context(self.store.opened(create=bool(readings)))
                run_ids = self._resolve(wanted, readings, rules, workers)
                stored = {run.run_id: run for run in list_runs(self.store)}
                chosen = [dict.fromkeys(i for source in group for i in run_ids[str(source)]) for group in groups]
                runs = [[stored[run_id] for run_id in ids] for ids in chosen]
                self._log_problems()
                self._refuse_empty(groups, runs)
                self._label(runs[0], name, stamp or {})
                if rules:
                    self._check([stored[i] for i in dict.fromkeys(i for ids in chosen for i in ids)], rules, workers)
            yield runs

    def check(self, runs: list[Run]) -> None:
        """Brings the results of stored runs up to date."""
        with self.store.opened(), Workers(self.jobs) as workers:
            self._check(runs, Rules.of(self.ruleset), workers)

    def _check(self, runs: list[Run], rules: Rules, workers: Workers) -> None:
        for run in runs:
            check_exchanges(self.store, run, rules, workers, self.progress)
        workers.stop()  # the second pass needs their memory more
        for run in runs:
            self.failures[run.run_id] = check_across_exchanges(self.store, run, self.ruleset)

    def _resolve(
        self, wanted: list[str], readings: dict[str, list[sources.Reading]], rules: Rules | None, workers: Workers
    ) -> dict[str, list[int]]:
        run_ids: dict[str, list[int]] = {}
        for source in (source for source in wanted if source not in readings):
            runs = find_runs(self.store, source)
            if self.options.mapping and not any(readings.values()):
                raise RetrolintError(f"--map applies to files, and '{source}' is a stored run. Name its log instead.")
            if self.options.labels:
                readings[source] = [sources.relabel(self.store, run, self.options) for run in runs]
            else:
                run_ids[source] = [run.run_id for run in runs]
                for run in runs:
                    self._report(Ingested(problems=run.problems, unread=run.unread))
        # A log that two sources reach, such as a folder and a file in it, is read once.
        distinct = {(r.source, r.digest): r for found in readings.values() for r in found}
        results = dict(
            zip(distinct, ingest(self.store, list(distinct.values()), rules, workers, self.progress), strict=True)
        )
        for result in results.values():
            self._report(result)
        for source, found in readings.items():
            run_ids[source] = [run.run_id for r in found for run in results[r.source, r.digest].runs]
        return run_ids

    def _report(self, result: Ingested) -> None:
        log_name = result.runs[0].name.removesuffix(f"/{result.runs[0].part}") + ": " if result.runs else ""
        for note in result.notes:
            _log.info("%s%s", log_name, note)
        if result.skipped:
            _log.info("%sskipped %d entries that are not model calls", log_name, result.skipped)
        self.added |= result.added
        if not set(result.problems) <= set(self.problems):  # the runs of one log share its problems
            self.problems += result.problems
            self.unread += result.unread

    def _log_problems(self) -> None:
        for problem in self.problems[:_PROBLEMS_SHOWN]:
            _log.error("%s", problem)
        if self.unread > _PROBLEMS_SHOWN:
            _log.error("%d more entries could not be read.", self.unread - _PROBLEMS_SHOWN)

    def _refuse_empty(self, groups: Sequence[Sequence[Source]], runs: list[list[Run]]) -> None:
        for group, found in zip(groups, runs, strict=True):
            if group and not found:
                raise RetrolintError(f"Nothing could be read from {', '.join(map(str, group))}.")

    def _label(self, runs: list[Run], name: str | None, stamp: dict[str, str]) -> None:
        if name and len({run.source for run in runs}) > 1:
            raise RetrolintError(f"--run names one run, and these sources hold {len(runs)}. Ingest them one by one.")
        for run in runs if name or stamp else []:
            with self.store.transaction():
                if name:
                    self._rename(run, with_part(name, run.part))
                run.stamp |= stamp
                save_run(self.store, run)

    def _rename(self, run: Run, name: str) -> None:
        others = {other.name: other for other in list_runs(self.store) if other.run_id != run.run_id}
        if holder := others.get(name):
            holder.name = earlier_name(name, others)
            save_run(self.store, holder)
            _log.info("The run that was named '%s' is kept as '%s'.", name, holder.name)
        run.name = name
