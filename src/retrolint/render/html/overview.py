"""The summary of the audit report: totals over all runs, its headline, and its plots."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlencode

import msgspec
import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.auditing.measures import Measure
from retrolint.auditing.summary import RuleCount, RunSummary, rule_counts
from retrolint.model.finding import SEVERITIES, Finding
from retrolint.render import wording
from retrolint.render.html import charts
from retrolint.render.html.charts import Plot, Point, Series

_TRENDS = 6
_TERMS = 10


@dataclass
class Overview:
    audit: Audit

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
        return rule_counts(self.audit.flags)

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
        return "A score stored in the log." if name in summary.stored else spec.summary if spec else ""

    @cached_property
    def leaked(self) -> tuple[list[dict[str, object]], charts.Axis]:
        """Bars for the commonest names, and their axis."""
        terms = self.audit.leaked.head(_TERMS)
        bars = [
            {
                "label": term,
                "value": answers,
                "text": f"{answers:,}",
                "title": ", ".join(f"{run['answers']:,} in {run['run']}" for run in runs),
                "link": "#" + urlencode({"view": "exchanges", "term": term.lower()}),
            }
            for term, answers, runs in terms.select("term", "answers", "runs").iter_rows()
        ]
        return bars, charts.counts(terms["answers"], "answers")

    @cached_property
    def trends(self) -> dict[str, Plot]:
        """A plot for each measure that several runs have."""
        summaries = self.audit.summaries
        runs = Counter(name for summary in summaries for name, measure in summary.measures.items() if measure.n)
        names = [name for name, count in runs.items() if count > 1][:_TRENDS]
        x = charts.named([summary.name for summary in summaries], "run")
        plots = {}
        for name in names:
            points = _points([(summary.name, summary.measures.get(name)) for summary in summaries])
            y = charts.linear([0, *charts.extent(points)])
            plots[name] = Plot(f"{name} in each run, with 95% intervals", x, y, [Series(name, points)])
        return plots

    def by_context_size(self, summary: RunSummary) -> Plot | None:
        bands = summary.by_context_size
        if not bands:
            return None
        labels = [f"{band.low:,} to {band.high:,} characters" for band in bands]
        names = list(bands[0].measures)[:2]
        series = []
        for index, (name, tone) in enumerate(zip(names, ("accent", "second"), strict=False)):
            shift = (index - (len(names) - 1) / 2) * 0.12  # so that intervals do not hide each other
            measures = [(f"{name}, {label}", band.measures[name]) for label, band in zip(labels, bands, strict=True)]
            series.append(Series(name, _points(measures, shift), tone))
        x = charts.named([f"≤{charts.compact(band.high, 3)}" for band in bands], "characters in the prompt")
        y = charts.linear([0, *(value for one in series for value in charts.extent(one.points))], percent=True)
        return Plot("Leak rate by size of the prompt, with 95% intervals", x, y, series)


def _verb(count: int, one: str, many: str) -> str:
    return one if count == 1 else many


def _points(measures: list[tuple[str, Measure | None]], shift: float = 0) -> list[Point]:
    return [
        Point(index + shift, measure.mean, f"{label}: {wording.with_error(measure)}, n = {measure.n:,}", measure.ci)
        for index, (label, measure) in enumerate(measures)
        if measure and measure.mean is not None
    ]
