"""The summary of the audit report: totals over all runs, and its headline."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import msgspec
import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.auditing.stamps import Step, history
from retrolint.auditing.summary import RuleCount, RunSummary, SizeBand, rule_counts, size_bands
from retrolint.model.finding import SEVERITIES, Finding
from retrolint.render import wording

_RUNS_TO_PICK = 30
_LEAK_RATES = ("invented_rate", "dense_rate")


@dataclass
class Overview:
    audit: Audit

    @property
    def latest(self) -> list[RunSummary]:
        """The runs whose own figures can be picked. Totals and trends cover them all."""
        return self.audit.summaries[-_RUNS_TO_PICK:]

    def total(self, field: str) -> int:
        return sum(getattr(summary, field) for summary in self.audit.summaries)

    def tally(self, field: str) -> dict[str, int]:
        """One of the summaries' tables of counts, over all runs, commonest first."""
        counts: Counter[str] = Counter()
        for summary in self.audit.summaries:
            counts.update(getattr(summary, field))
        return dict(counts.most_common())

    @cached_property
    def whole(self) -> RunSummary:
        """The counts of all runs as one summary, for the sentences that describe a run."""
        counts = {name: self.total(name) for name in ("exchanges", "checked", "suspects")}
        tables = {name: self.tally(name) for name in ("outcomes", "unchecked", "packs", "failures")}
        return msgspec.structs.replace(self.audit.summaries[0], **counts, **tables)

    @cached_property
    def rules(self) -> list[RuleCount]:
        return rule_counts(self._flags)

    @cached_property
    def pressing(self) -> list[RuleCount]:
        """The rules with errors or warnings that are not dismissed: the most severe first, then the most widespread."""
        standing = (pl.col("severity") != "note") & pl.col("review").ne_missing("dismissed")
        counts = rule_counts(self._flags.filter(standing).drop_nulls("position"))
        return sorted(counts, key=lambda count: (count.severity != "error", -count.exchanges))

    @cached_property
    def _flags(self) -> pl.DataFrame:
        """With positions that are distinct over all runs."""
        position = pl.col("position") * len(self.audit.runs) + pl.col("run").to_physical()
        return self.audit.flags.with_columns(position=position)

    @cached_property
    def size_bands(self) -> list[SizeBand]:
        """Over all runs, so that runs with prompts of different sizes can be told apart."""
        sizes = self.audit.exchanges.select("run", "position", "id", "context_chars")
        tables = [
            sizes.filter(run=run).join(values.frame.select("position", *names), on="position")
            for run, values in self.audit.values.items()
            if (names := [name for name in _LEAK_RATES if name in values.better and name not in values.stored])
        ]
        if not tables:
            return []
        table = pl.concat(tables, how="diagonal").sort("run", "position")
        return size_bands(table, [name for name in _LEAK_RATES if name in table.columns])

    @cached_property
    def packs(self) -> dict[str, list[str]]:
        """The packs besides grounding: those that `ran` on exchanges, looked `across` whole runs, or were `idle`."""
        packs: dict[str, list[str]] = {"ran": [], "across": [], "idle": []}
        for pack in self.audit.workspace.ruleset.active:
            if pack.checks and pack.name != "grounding":
                across = all(check.looks_across for check in pack.checks)
                packs["ran" if pack.name in self.whole.packs else "across" if across else "idle"].append(pack.name)
        return packs

    @cached_property
    def unanswered(self) -> str:
        """The exchanges that have no answer to check, in words. Empty if there are none."""
        outcomes = {outcome: count for outcome, count in self.whole.outcomes.items() if outcome != "answered"}
        _, _, listed = wording.outcomes(msgspec.structs.replace(self.whole, outcomes=outcomes)).partition(": ")
        return f"Exchanges with no answer to check: {listed}" if outcomes else ""

    @cached_property
    def run_findings(self) -> list[tuple[Finding, list[str]]]:
        """Findings about a whole run, each with the runs that have it, most severe first."""
        grouped: dict[tuple[str, str], tuple[Finding, list[str]]] = {}
        for summary in self.audit.summaries:
            for finding in summary.findings:
                if finding.review != "dismissed":
                    grouped.setdefault((finding.rule, finding.message), (finding, []))[1].append(summary.name)
        return sorted(grouped.values(), key=lambda group: -SEVERITIES.index(group[0].severity))

    @cached_property
    def flagged(self) -> Mapping[str, int]:
        """Exchanges, by their most severe finding that is not dismissed."""
        return Counter(dict(self.audit.queue["severity"].value_counts().iter_rows()))

    @cached_property
    def clean(self) -> int:
        """How many answers were checked against their context, and have no error or warning."""
        queue = self.audit.queue.filter(pl.col("severity") != "note", pl.col("unchecked").is_null(), outcome="answered")
        return self.whole.checked - len(queue)

    @cached_property
    def headline(self) -> tuple[str, str]:
        """The one thing to know, and its tone."""
        whole, errors, warnings = self.whole, self.flagged["error"], self.flagged["warning"]
        exchanges = wording.counted(whole.exchanges, "exchange")
        if broken := sum(not floor.holds for floor in self.audit.floors):
            return f"{wording.counted(broken, 'floor')} {_verb(broken, 'is', 'are')} broken.", "error"
        if errors:
            return f"{errors:,} of {exchanges} {_verb(errors, 'has', 'have')} a demonstrated defect.", "error"
        if warnings:
            return f"{warnings:,} of {exchanges} {_verb(warnings, 'needs', 'need')} a closer look.", "warning"
        if serious := [finding for finding, _ in self.run_findings if finding.severity != "note"]:
            return serious[0].message, serious[0].severity
        if self.audit.checked_nothing:
            return "Nothing in this log could be checked.", "warning"
        if not whole.checked:
            return "No answer was checked against its context.", "note"
        answers = wording.counted(whole.checked, "checked answer")
        partly = whole.unchecked or whole.failures or self.audit.workspace.unread
        new = "new " if self.audit.baseline else ""
        return f"Nothing {new}to review in {answers}.", "note" if partly else "good"

    def meaning(self, summary: RunSummary, name: str) -> str:
        spec = self.audit.workspace.ruleset.measures.get(name)
        text = "A score stored in the log" if name in summary.stored else spec.summary.strip(" .\n") if spec else ""
        direction = f"{'Higher' if summary.better[name] == 'more' else 'Lower'} is better."
        return f"{text[0].upper()}{text[1:]}. {direction}" if text else direction

    @cached_property
    def steps(self) -> list[Step]:
        """Each run with its stamp, and what changed since the one before."""
        return history(self.audit.workspace.store, self.audit.runs)


def _verb(count: int, one: str, many: str) -> str:
    return one if count == 1 else many
