"""An audit as one JSON object, written a page of exchanges at a time."""

from typing import Any, BinaryIO

import msgspec
import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.auditing.details import Detail
from retrolint.model.finding import Finding
from retrolint.render.formats import ReportOptions

_PAGE_CHARS = 48_000_000
_TERMS = 100


def write(audit: Audit, out: BinaryIO, options: ReportOptions) -> None:
    with audit.opened():
        runs = [
            msgspec.structs.asdict(summary) | {"findings": [_finding(finding, options) for finding in summary.findings]}
            for summary in audit.summaries
        ]
        head = {
            "runs": runs,
            "most_leaked": audit.leaked.head(_TERMS).to_dicts(),
            "floors": audit.floors,
            "known_from_baseline": audit.known,
            "unmatched_decisions": audit.unmatched.to_dicts(),
            "unread": audit.workspace.unread,
            "problems": audit.workspace.problems,
        }
        out.write(msgspec.json.encode(head)[:-1] + b',"exchanges":[')
        separator = b"\n"
        page = (pl.col("context_chars") + 4_000).cum_sum() // _PAGE_CHARS
        for rows in audit.exchanges.with_columns(page=page).partition_by("page"):
            for detail in audit.details(rows):
                out.write(separator + msgspec.json.encode(exchange_object(detail, options)))
                separator = b",\n"
    out.write(b"\n]}\n")


def exchange_object(detail: Detail, options: ReportOptions) -> dict[str, Any]:
    fields = msgspec.structs.asdict(detail)
    del fields["exchange"], fields["position"], fields["findings"]
    findings = [_finding(finding, options) for finding in detail.findings]
    return fields | {"file": detail.exchange.file, "line": detail.exchange.line, "findings": findings}


def _finding(finding: Finding, options: ReportOptions) -> dict[str, Any]:
    return {
        "key": finding.key,
        "rule": finding.rule,
        "severity": finding.severity,
        "start": finding.start,
        "end": finding.end,
        "text": finding.text,
        "message": finding.message,
        "evidence": finding.evidence if options.context else {},
        "review": finding.review,
    }
