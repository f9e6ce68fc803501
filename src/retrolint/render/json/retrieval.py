"""A retrieval result as one JSON object."""

from typing import BinaryIO

import msgspec

from retrolint.compare.retrieval.result import Retrieval
from retrolint.render.formats import ReportOptions


def write(result: Retrieval, out: BinaryIO, options: ReportOptions) -> None:
    out.write(msgspec.json.encode(result) + b"\n")
