"""A frame as a list of objects."""

from typing import BinaryIO

import msgspec
import polars as pl

from retrolint.render.formats import ReportOptions


def write(frame: pl.DataFrame, out: BinaryIO, options: ReportOptions) -> None:
    out.write(msgspec.json.encode(frame.to_dicts(), enc_hook=str) + b"\n")
