"""A frame as CSV in which no cell is a formula."""

from typing import BinaryIO

import msgspec
import polars as pl

from retrolint.render.control import visible
from retrolint.render.formats import ReportOptions

# Where the list separator is a semicolon or a tab, a spreadsheet also starts a cell after each of those, or a line.
_FORMULA = r"(^|[;\t\n])([\s\"]*[=+\-@＝＋－＠])"
_NUMBER = r"^[-+]?[\d.,]+%?$"


def write(frame: pl.DataFrame, out: BinaryIO, options: ReportOptions) -> None:
    columns = [_flat(column) for column in frame.iter_columns()]
    texts = pl.DataFrame([_disarmed(column) if column.dtype == pl.String else column for column in columns])
    _disarmed(pl.Series(frame.columns, dtype=pl.String)).to_frame().transpose().write_csv(out, include_header=False)
    texts.write_csv(out, include_header=False)


def _flat(column: pl.Series) -> pl.Series:
    """What CSV has no form for becomes JSON."""
    if isinstance(column.dtype, pl.Enum | pl.Categorical):
        return column.cast(pl.String)
    if column.dtype.is_numeric() or column.dtype in (pl.String, pl.Boolean, pl.Date, pl.Datetime, pl.Time):
        return column
    values = column.to_list()
    cells = [None if value is None else msgspec.json.encode(value, enc_hook=str).decode() for value in values]
    return pl.Series(column.name, cells, pl.String)


def _disarmed(texts: pl.Series) -> pl.Series:
    """An apostrophe makes a spreadsheet take what follows as text."""
    odd = texts.filter(texts.str.contains(r"[\p{C}--\n\t]")).unique()
    texts = texts.replace(odd, pl.Series([visible(text) for text in odd], dtype=pl.String))
    return texts.zip_with(texts.str.contains(_NUMBER).fill_null(True), texts.str.replace_all(_FORMULA, "${1}'${2}"))
