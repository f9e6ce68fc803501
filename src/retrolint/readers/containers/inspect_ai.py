"""Inspect logs. An `.eval` archive is opened into the shape of the JSON log."""

from collections.abc import Iterator
from typing import Any

from retrolint.readers.containers.base import Container, Records
from retrolint.readers.values import Json, as_dict, as_integer, as_list, as_number, dicts, dig, first

_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_ATTACHMENT_SCHEMES = ("attachment://", "tc://")
_BOOKKEEPING = ("id", "source", "model", "metadata")  # Inspect's own notes on a message, which it does not send


def read(log: Any) -> Records:
    header = as_dict(log["eval"])
    stamp = {
        "task": header.get("task"),
        "commit": dig(header, "revision", "commit"),
        "dirty": dig(header, "revision", "dirty"),
    }
    for sample in log.get("samples") or ():
        events = [event for event in _mark_grading(dicts(sample.get("events"))) if event.get("event") == "model"]
        calls = [event for event in events if not event["grading"]]
        yield from [None] * (len(events) - len(calls))
        shared = {"repeat": (as_integer(sample.get("epoch")) or 1) - 1, "stamp": {k: v for k, v in stamp.items() if v}}
        *steps, final = [_call(event, sample) for event in calls or [_only_call(sample, header)]]
        for number, step in enumerate(steps, 1):
            yield step | shared | {"id": f"{sample.get('id')}#{number}"}
        # The target and the grades are about the sample's final answer.
        graded = {"id": sample.get("id"), "expected": sample.get("target") or None, "scores": _scores(sample)}
        yield final | shared | graded | {"error": final["error"] or dig(sample, "error", "message")}


def _mark_grading(events: list[Json]) -> Iterator[Json]:
    """Scorers run last, so every call after the first of them began is a grader's."""
    grading = False
    for event in events:
        grading = grading or (
            event.get("event") in ("step", "span_begin") and event.get("type") in ("scorer", "scorers")
        )
        yield event | {"grading": grading or event.get("role") == "grader"}


def _only_call(sample: Json, header: Json) -> Json:
    """For a log without events. Its messages end with the answer, which is not context."""
    messages = dicts(sample.get("messages"))
    if dig(messages, -1, "role") == "assistant":
        messages.pop()
    return {"model": header.get("model"), "input": messages or sample.get("input"), "output": sample.get("output")}


def _call(event: Json, sample: Json) -> Json:
    pool = as_list(dig(sample, "events_data", "messages"))
    messages = as_list(event.get("input")) or [
        m for start, end in event.get("input_refs") or () for m in pool[start:end]
    ]
    request = {
        "model": event.get("model"),
        "messages": [
            {name: value for name, value in message.items() if name not in _BOOKKEEPING}
            if isinstance(message, dict)
            else message
            for message in messages
        ],
        **as_dict(event.get("config")),
        **({"tools": event["tools"]} if event.get("tools") else {}),
    }
    attachments = as_dict(sample.get("attachments"))
    seconds = as_number(dig(event, "output", "time"))
    return {
        "request": _resolved(request, attachments),
        "response": _resolved(event["output"], attachments) if dig(event, "output", "choices") else None,
        "fingerprint": dig(event, "call", "response", "system_fingerprint"),
        "error": event.get("error") or dig(event, "output", "error"),
        "time": event.get("timestamp"),
        "latency_ms": seconds and seconds * 1000,
        "tags": ["cached"] if event.get("cache") == "read" else None,
    }


def _resolved(value: Any, attachments: Json) -> Any:
    if isinstance(value, str) and value.startswith(_ATTACHMENT_SCHEMES):
        return attachments.get(value.partition("://")[2], value)
    if isinstance(value, dict):
        return {name: _resolved(item, attachments) for name, item in value.items()}
    return [_resolved(item, attachments) for item in value] if isinstance(value, list) else value


def _scores(sample: Json) -> Json:
    values: Json = {}
    for name, score in as_dict(sample.get("scores") or {"score": sample.get("score")}).items():
        value = first(score, "value")
        values |= {f"{name}.{key}": part for key, part in value.items()} if isinstance(value, dict) else {name: value}
    return {name: _GRADES.get(str(value), value) for name, value in values.items() if value is not None}


CONTAINER = Container("inspect", lambda document: dig(document, "eval", "task") is not None, read)
