"""A frame as a Markdown table."""

from typing import BinaryIO

import polars as pl

from retrolint.render.formats import ReportOptions
from retrolint.render.markdown.syntax import escape, fit, table

_ROWS_SHOWN = 200


def write(frame: pl.DataFrame, out: BinaryIO, options: ReportOptions) -> None:
    shown = frame.head(_ROWS_SHOWN if options.limit is None else options.limit)
    rows = ([_cell(value) for value in row] for row in shown.iter_rows())
    rest = f"The first {len(shown):,} of {len(frame):,} rows." if len(shown) < len(frame) else ""
    out.write(fit([table([escape(name) for name in frame.columns], rows), rest]))


def _cell(value: object) -> str:
    return "" if value is None else escape(format(value, ".6g") if isinstance(value, float) else str(value))
