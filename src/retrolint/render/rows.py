"""An audit as one flat table, for CSV and Parquet."""

import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.render.gaps import gaps

_PLACE = ["run", "position"]
_OF_EXCHANGE = ["id", "scope", "repeat", "file", "line", "outcome", "unchecked", "risk", "suspect"]
_OF_FINDING = ["key", "rule", "severity", "start", "end", "text", "message", "review"]


def audit_rows(audit: Audit) -> pl.DataFrame:
    """A row for each finding, and one for each exchange that has none, so that the unchecked ones show too."""
    with audit.opened():
        findings = audit.ranked.select(*_PLACE, *_OF_FINDING)
        exchanges = audit.exchanges.select(*_PLACE, *_OF_EXCHANGE)
        faults = [(gap.run, "retrolint/incomplete", "error", gap.message) for gap in gaps(audit) if gap.fatal]
    rows = exchanges.join(findings, on=_PLACE, how="full", coalesce=True).sort(*_PLACE, "start", "rule", "key")
    rows = rows.drop("position").cast({"run": pl.String, "severity": pl.String})
    first = pl.DataFrame(faults, schema=dict.fromkeys(["run", "rule", "severity", "message"], pl.String), orient="row")
    return pl.concat([first, rows], how="diagonal").select(rows.columns)
