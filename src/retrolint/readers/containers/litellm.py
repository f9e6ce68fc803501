"""LiteLLM's StandardLoggingPayload, and rows of its proxy's spend log."""

from typing import Any

from retrolint.readers.clipping import CLIPPED
from retrolint.readers.containers.base import PLACE, Container, Records, has_row
from retrolint.readers.values import as_dict, dicts, dig, dumps, first, milliseconds_between, parsed

_MODEL_CALLS = ("completion", "responses", "messages", "generate_content", "pass_through")


def read(document: Any) -> Records:
    for row in dicts(document):
        if row.get("call_type") and not any(kind in str(row["call_type"]) for kind in _MODEL_CALLS):
            yield None
            continue
        messages = parsed(row.get("messages")) or dig(parsed(row.get("proxy_server_request")), "messages")
        failure = row.get("error_str") or dig(row, "error_information", "error_message")
        yield {
            "call_id": first(row, "id", "request_id"),
            "request": {
                **as_dict(parsed(row.get("model_parameters"))),
                "model": row.get("model"),
                "messages": messages,
            },
            "response": parsed(row.get("response")) or None,
            "error": failure or row.get("status") == "failure" or None,
            "hidden": CLIPPED if b"litellm_truncated" in dumps(messages) else None,
            "time": row.get("startTime"),
            "latency_ms": milliseconds_between(row.get("startTime"), row.get("endTime")),
            "tags": ["cached"] if row.get("cache_hit") in (True, "True") else None,
            PLACE: row.get(PLACE),
        }


CONTAINER = Container("litellm", lambda document: has_row(document, "call_type", "startTime"), read, row_by_row=True)
