"""Every wire dialect, in the order in which they are tried."""

from typing import Any

from retrolint.readers.dialects import openai_chat
from retrolint.readers.dialects.transcript import Dialect

DIALECTS = (openai_chat.DIALECT,)


def dialect_of(body: Any) -> Dialect | None:
    if isinstance(body, dict):
        for dialect in DIALECTS:
            if dialect.recognises(body):
                return dialect
    return None
