"""Notices where a logger kept less than the model was given, so that the gap is not reported as a leak."""

import re

import stringzilla

from retrolint.model.exchange import Exchange
from retrolint.readers.dialects.transcript import ATTACHMENT
from retrolint.readers.redaction import MEDIA

REDACTED = "the logger redacted the prompt"
CLIPPED = "the logger cut the prompt short"

_PLACEHOLDERS = {
    "redacted-by-litellm",
    "__REDACTED__",
    "[REDACTED]",
    "<redacted>",
    "REDACTED",
    "[HIDDEN]",
    "[Filtered]",
}
_CLIP_MARK = re.compile(
    r"litellm_truncated|(?:\.\.\.|…) ?[\[(<]truncated|[\[<]truncated(?: due to| by| \d|[\]>]\s*\Z)", re.I
)
_ROUND_LENGTHS = {100, 120, 150, 200, 250, 256, 300, 400, 500, 512, 600, 800, 1000, 1024, 1500, 2000, 2048}


def missing_evidence(exchange: Exchange) -> str | None:
    if exchange.answer in _PLACEHOLDERS:
        exchange.answer = None
    # A tool that shortens its own output shortens it for the model too.
    texts = [exchange.question or "", *(c.text for c in exchange.contexts if c.supports and c.role != "tool")]
    for text in texts:
        if len(text) < 20 and text in _PLACEHOLDERS:
            return REDACTED
        if stringzilla.contains(text, "truncated") and _CLIP_MARK.search(text):
            return CLIPPED
        if stringzilla.contains(text, MEDIA):
            return ATTACHMENT
    return None
