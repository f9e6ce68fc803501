"""An audit as Parquet."""

from typing import BinaryIO

from retrolint.auditing.audit import Audit
from retrolint.render.formats import ReportOptions
from retrolint.render.parquet import table
from retrolint.render.rows import audit_rows


def write(audit: Audit, out: BinaryIO, options: ReportOptions) -> None:
    table.write(audit_rows(audit), out, options)
