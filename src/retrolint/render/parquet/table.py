"""A frame as Parquet."""

from typing import BinaryIO

import polars as pl

from retrolint.model.errors import RetrolintError
from retrolint.render.formats import ReportOptions


def write(frame: pl.DataFrame, out: BinaryIO, options: ReportOptions) -> None:
    if out.isatty():
        raise RetrolintError("Parquet is not text. Write it to a file: -o NAME.parquet")
    frame.write_parquet(out)
