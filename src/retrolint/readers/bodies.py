"""Turns a request and a response into exchanges that keep their bytes."""

import hashlib
from typing import Any

import msgspec

from retrolint.model.exchange import Body, Exchange
from retrolint.readers.dialects.request import read_request
from retrolint.readers.dialects.response import decode_response, read_response
from retrolint.readers.redaction import scrub, scrub_fields, without_secrets
from retrolint.readers.values import Json, as_dict, dumps, parsed

_LOGGED_BESIDE_A_BODY = ("headers", "response_headers", "_response_headers", "_hidden_params", "sdk_http_response")


def keep(value: Any, *, wire: bool = False, secret_fields: list[tuple[str, str]] | None = None) -> Body | None:
    if value is None:
        return None
    original = (
        bytes(value) if isinstance(value, msgspec.Raw) else value.encode() if isinstance(value, str) else dumps(value)
    )
    content = scrub(scrub_fields(original, secret_fields) if secret_fields else original)
    return Body(content, hashlib.sha256(original).hexdigest(), len(original), wire, content != original)


def read_bodies(record: Json) -> list[Exchange]:
    """One exchange for each choice in the record's response."""
    request, response = record.get("request"), record.get("response")
    asked = Exchange()
    if request is not None:
        body = parsed(request)
        body = body if isinstance(body, dict) else {"messages": body}
        asked = read_request(as_dict(body.get("body")) or body, record.get("earlier_turns"))
        secrets: list[tuple[str, str]] = []
        asked.params = without_secrets(asked.params, secrets)
        without_secrets([body.get("metadata"), body.get("headers"), _tool_settings(body)], secrets)
        exact = isinstance(request, str | msgspec.Raw)
        asked.request = keep(request, wire=exact, secret_fields=secrets)
    if response is None:
        return [asked]
    body = decode_response(response)
    secrets = []
    if isinstance(body, dict) and not body.keys().isdisjoint(_LOGGED_BESIDE_A_BODY):
        without_secrets({name: body.get(name) for name in _LOGGED_BESIDE_A_BODY}, secrets)
    asked.response = keep(response, wire=isinstance(response, str | msgspec.Raw), secret_fields=secrets)
    return [asked] if record.get("failed") else read_response(body, asked)


def _tool_settings(body: Json) -> list[Json]:
    """A hosted MCP tool carries its credentials. Other tools are left alone: a parameter may be called `password`."""
    tools = body.get("tools")
    return (
        [tool for tool in tools if isinstance(tool, dict) and tool.get("type") == "mcp"]
        if isinstance(tools, list)
        else []
    )
