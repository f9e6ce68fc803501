"""The flat fields of the native record, each read from the shapes in which people write it."""

import re
from collections.abc import Callable
from typing import Any

from retrolint.model.exchange import Citation, Context, Program, ToolCall
from retrolint.readers.dialects.messages import ROLES, new_transcript
from retrolint.readers.dialects.request import settings
from retrolint.readers.dialects.response import error_text, finish_reason
from retrolint.readers.redaction import without_secrets
from retrolint.readers.values import (
    as_dict,
    as_flag,
    as_grade,
    as_integer,
    as_list,
    as_number,
    as_text,
    as_time,
    dicts,
    first,
    parsed,
)

_TEXT_NAMES = ("text", "page_content", "pageContent", "content", "chunk_text", "chunk", "passage", "snippet", "body")
_PREVIEW_NAMES = ("preview", "text_preview", "content_preview", "chunk_preview")
_ID_NAMES = ("id", "doc_id", "chunk_id", "document_id", "docid", "node_id", "id_", "_id", "source", "filename")
_ABOUT_A_PASSAGE = re.compile(
    r"(?:\w*_)?(?:id|score|similarity|distance|rank|index|page|number|source|file|filename|path|url|title|section|role)"
    r"|meta|metadata|file_name|doc_name"
)
_SCORE_NAMES = ("score", "similarity", "relevance_score", "similarity_score", "rerank_score", "_score")


def identifier(value: Any) -> str | None:
    """A spreadsheet hands 7 back as 7.0."""
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value) or None


def context(value: Any) -> Context:
    if isinstance(value, list) and len(value) == 2 and isinstance(value[1], float):  # a (document, score) pair
        found = context(value[0])
        found.score = value[1]
        return found
    if not isinstance(value, dict):
        nested = isinstance(value, list)
        return Context("\n".join(context(item).text for item in value) if nested else as_text(value) or "")
    inner = as_dict(first(value, "node", "document", "kwargs", "payload", "_source"))
    fields = as_dict(first(inner or value, "metadata", "meta")) | inner | value
    text = first(fields, *_TEXT_NAMES, *_PREVIEW_NAMES, "document", "contents", "context", "excerpt", "paragraph_text")
    if text is None and not all(map(_ABOUT_A_PASSAGE.fullmatch, value)):
        text = value  # a row of data
    role = fields.get("role")
    if isinstance(text, list) and isinstance(role, str):
        transcript = new_transcript("user")
        transcript.read(text)
        text = "\n".join(turn.text for turn in transcript.turns)
    return Context(
        text=as_text(text) or "",
        role=role if role in ("tools", "tool-call") else ROLES.get(str(role).lower(), "document"),
        id=identifier(first(fields, *_ID_NAMES)),
        url=as_text(first(fields, "url", "link", "uri")),
        title=as_text(fields.get("title")),
        score=as_number(first(fields, *_SCORE_NAMES)),
    )


def citations(value: Any) -> list[Citation]:
    listed = [item if isinstance(item, dict) else {"url": item} for item in as_list(parsed(value))]
    return [
        Citation(url, as_text(item.get("title")), as_text(first(item, "snippet", "cited_text")))
        for item in listed
        if (url := as_text(first(item, "url", "link", "uri", "href", "source")))
    ]


def programs(value: Any) -> list[Program]:
    listed = [item if isinstance(item, dict) else {"code": item} for item in as_list(value)]
    return [
        Program(
            code=as_text(item.get("code")) or "",
            output=as_text(first(item, "output", "stdout")),
            exit_code=as_integer(first(item, "exit_code", "returncode")),
            verified=as_flag(item.get("verified")),
            language=as_text(item.get("language")),
        )
        for item in listed
    ]


def tool_calls(value: Any) -> list[ToolCall]:
    return [
        ToolCall(
            name=as_text(call.get("name")) or "",
            arguments=as_text(first(call, "arguments", "args", "input", "inputParameters", "input_parameters")) or "",
            result=as_text(first(call, "result", "output")),
        )
        for call in (as_dict(item.get("function")) or item for item in dicts(parsed(value)))
    ]


def expected(value: Any) -> list[str]:
    """A list of strings gives alternatives. Any other list, such as [3, 1], is one answer."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    return [as_text(value) or ""] if value != "" else []


def scores(value: Any) -> dict[str, float | None]:
    value = parsed(value)
    if isinstance(value, list):
        value = {str(first(item, "name", "key", "metric")): item for item in dicts(value)}
    if not isinstance(value, dict):
        value = {"score": value}
    grades = {name: first(item, "score", "value") if isinstance(item, dict) else item for name, item in value.items()}
    return {name: number for name, grade in grades.items() if (number := as_grade(grade)) is not None or grade is None}


def _identifiers(value: Any) -> list[str]:
    return [found for item in as_list(parsed(value)) if (found := identifier(item))]


# How to read each field that goes into the attribute of the same name.
READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("id", "call_id", "scope", "part"), identifier),
    **dict.fromkeys(("hidden", "reasoning", "model", "revision", "fingerprint"), as_text),
    **dict.fromkeys(("tool_calls", "earlier_calls"), tool_calls),
    **dict.fromkeys(("expected_ids", "tags"), _identifiers),
    "repeat": as_integer,
    "citations": citations,
    "programs": programs,
    "expected": expected,
    "answerable": as_flag,
    "output_schema": lambda value: as_dict(parsed(value)),
    "tool_schemas": lambda value: {name: as_dict(schema) for name, schema in as_dict(parsed(value)).items()},
    "finish_reason": finish_reason,
    "error": error_text,
    "latency_ms": as_number,
    "time": as_time,
    "stamp": lambda value: without_secrets(as_dict(parsed(value))),
}


def params(value: Any) -> dict[str, Any]:
    return as_dict(without_secrets(settings(as_dict(parsed(value)))))
