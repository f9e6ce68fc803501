"""What the tracing tools have in common: inputs with no schema, and one call recorded at several levels."""

from collections.abc import Mapping
from typing import Any

from retrolint.readers.dialects.messages import is_message
from retrolint.readers.dialects.request import SYSTEM_FIELDS, TURN_FIELDS
from retrolint.readers.values import Json, as_dict, as_text, first, parsed, snake_case

_NO_PROMPT = "the trace does not hold the prompt"

# Tracers file the response's ids and the client's own options among the parameters, which would make every call differ.
_NOT_SENT = {
    "id", "created_at", "completed_at", "object", "status", "error", "usage", "billing", "finish_reason", "system",
    "instructions", "model_name", "type", "max_retries", "incomplete_details", "system_role", "is_chat_model",
    "is_function_calling_model", "timeout", "request_timeout", "output",
}  # fmt: skip


def as_request(logged: Any, model: Any, parameters: Any) -> Json:
    """A request body from whatever a tracer logged as the input of a call."""
    value = parsed(_unquoted(logged) if isinstance(logged, str) and logged.startswith('"') else logged)
    if isinstance(value, dict) and ("args" in value or "kwargs" in value) and not is_message(value):
        value = as_dict(value.get("kwargs")) | ({"messages": value["args"]} if value.get("args") else {})
    if isinstance(value, dict) and "prompts" in value:
        value = {"messages": value["prompts"]}
    if not isinstance(value, dict) or is_message(value) or first(value, *TURN_FIELDS, *SYSTEM_FIELDS) is None:
        value = {"messages": value or None}
    settings = {
        name: parsed(setting)
        for name, setting in as_dict(parsed(parameters)).items()
        if snake_case(name) not in _NOT_SENT and name not in TURN_FIELDS
    }
    return {"model": as_text(model), **settings, **value}


def _unquoted(text: str) -> Any:
    listed = parsed(f"[{text}]")
    return listed[0] if isinstance(listed, list) and len(listed) == 1 else text


def missing_prompt(request: Json) -> str | None:
    return None if first(request, *TURN_FIELDS) else _NO_PROMPT


def wrappers(calls: Mapping[Any, Any], parents: Mapping[Any, Any]) -> set[Any]:
    """The calls that have another call beneath them, and so only repeat it."""
    above: set[Any] = set()
    for call in calls:
        node = parents.get(call)
        while node is not None and node not in above:
            above.add(node)
            node = parents.get(node)
    return above & calls.keys()
