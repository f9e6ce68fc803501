"""One item in full: the audit of each exchange, with its native record."""

from typing import BinaryIO

import msgspec

from retrolint.auditing.details import Item
from retrolint.readers.native import to_native
from retrolint.render.formats import ReportOptions
from retrolint.render.json.audit import exchange_object


def write(item: Item, out: BinaryIO, options: ReportOptions) -> None:
    exchanges = [
        exchange_object(detail, options) | {"record": msgspec.Raw(to_native(detail.exchange).strip())}
        for detail in item.details
    ]
    out.write(msgspec.json.encode({"exchanges": exchanges}) + b"\n")
