"""Picks the model calls out of recorded HTTP traffic. Headers are never looked at, and URLs are never kept."""

import base64
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import unquote

from retrolint.readers.containers import batch
from retrolint.readers.containers.base import Records, guarded
from retrolint.readers.dialects.bedrock import frame_payloads
from retrolint.readers.dialects.request import SYSTEM_FIELDS, is_request
from retrolint.readers.dialects.response import decode_response, is_response
from retrolint.readers.limits import RECORD_BYTES
from retrolint.readers.sources.files import decompressed, read_at_most
from retrolint.readers.values import Json, as_integer, as_text, dicts, dig, first, parsed

_MODEL_ENDPOINT = re.compile(
    r"(?:/completions|/responses|/v1/messages|/api/chat|/api/generate|[gG]enerateContent|/converse(?:-stream)?)/?$"
)
_OTHER_ENDPOINT = re.compile(
    r"embed|count_?tokens|input_tokens|moderations|rerank|/images/|/audio/|tokenize|/cachedContents", re.IGNORECASE
)
_MODEL_IN_URL = re.compile(r"/(?:models?|deployments)/(.+?)(?::\w+|/converse.*|/invoke.*|/(?:chat/)?completions)$")


@dataclass
class HttpCall:
    url: Any
    request: Any  # text, bytes, or JSON that the recorder has already parsed
    status: Any
    response: Any
    time: Any = None
    latency_ms: Any = None


def read_calls(entries: list[Json], as_call: Callable[[Json], HttpCall]) -> Records:
    caches: dict[Any, list[Json]] = {}
    batch_rows: list[Json] = []

    def read(entry: Json) -> Records:
        call = as_call(entry)
        path = unquote(str(call.url).partition("?")[0])
        request, response = _text(call.request), _text(call.response)
        body = parsed(request)
        if _is_model_call(path, body, response):
            cached = caches.get(first(body, "cachedContent", "cached_content"))
            return [_record(call, path, request, response) | {"earlier_turns": cached}]
        if path.endswith("/cachedContents") and isinstance(name := dig(parsed(response), "name"), str):
            system = {"role": "system", "content": dig(first(body, *SYSTEM_FIELDS), "parts")}
            caches[name] = [system, *({"role": "user", **turn} for turn in dicts(dig(body, "contents")))]
        batch_rows.extend(batch.rows_in(body) + batch.rows_in(response))
        return [None]

    for entry in entries:
        yield from guarded(partial(read, entry))
    yield from batch.read(batch_rows)


def _is_model_call(path: str, request: Any, response: Any) -> bool:
    if _MODEL_ENDPOINT.search(path):
        return bool(request) or is_response(decode_response(response))
    return not _OTHER_ENDPOINT.search(path) and is_request(request) and is_response(decode_response(response))


def _record(call: HttpCall, path: str, request: Any, response: Any) -> Json:
    record = {"request": request, "response": response, "time": call.time, "latency_ms": call.latency_ms}
    if (named := _MODEL_IN_URL.search(path)) and not dig(parsed(request), "model"):
        record["model"] = named[1]
    status = as_integer(call.status)
    if status is not None and status >= 400:
        failure = parsed(response)
        detail = dig(failure, "error", "message") or first(failure, "message", "error", "detail") or response
        record |= {"error": f"HTTP {status}: {(as_text(detail) or '')[:500]}".removesuffix(": "), "failed": True}
    elif status == 0 and not response:
        record["error"] = "no response arrived"
    return record


def _text(body: Any) -> Any:
    if not isinstance(body, bytes):
        return body or None
    data = read_at_most(decompressed(io.BufferedReader(io.BytesIO(body))), RECORD_BYTES, "an HTTP body")
    if data.startswith(b"\0"):
        data = b"\n".join(map(_unwrapped, frame_payloads(data)))
    return data.decode(errors="replace") or None


def _unwrapped(payload: bytes) -> bytes:
    """Bedrock's InvokeModel stream holds the model's own events, each in base64."""
    inner = dig(parsed(payload.decode(errors="replace")), "bytes")
    return base64.b64decode(inner) if isinstance(inner, str) else payload
