"""What of a request can matter to the model: not key order, spacing, escapes, per-call ids or volatile text."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from retrolint.model.errors import RetrolintError
from retrolint.model.patterns import user_pattern

_CALL_IDS = {"call_id", "tool_call_id", "tool_use_id", "toolUseId", "toolCallId"}
_PER_CALL = _CALL_IDS | {
    "id", "user", "metadata", "requestMetadata", "request_metadata", "headers", "extra_headers", "custom_id",
    "request_id", "requestId", "trace_id", "session_id", "run_id", "correlation_id", "idempotency_key", "timestamp",
    "previous_response_id", "conversation", "prompt_cache_key", "safety_identifier", "litellm_call_id",
    "litellm_trace_id",
}  # fmt: skip
_SEEDS = {"seed", "random_seed", "randomSeed"}
_HAS_CALL_ID = {"role", "type", "function", "name"}  # beside one of these, `id` names a message or a tool call
_FREE_FORM = {"properties", "args", "response"}  # the user's own data, where an `id` is content
_sorted_json = msgspec.json.Encoder(order="sorted").encode


class Leaf(NamedTuple):
    """One place where two bodies differ."""

    path: str
    a: Any
    b: Any
    own: bool  # within something that the model wrote earlier


class Volatile:
    """Text that the user says changes from call to call without meaning anything."""

    def __init__(self, patterns: Sequence[str]) -> None:
        try:
            for pattern in patterns:
                user_pattern(pattern)
        except ValueError as error:
            raise RetrolintError(f"--volatile: {error}") from error
        self.pattern = "|".join(f"(?:{pattern})" for pattern in patterns)
        self.strip = lru_cache(maxsize=256)(self._strip)

    def _strip(self, text: str) -> str:
        return user_pattern(self.pattern).sub("", text) if self.pattern else text


def parsed(text: str) -> Any:
    """JSON's value, or else the text itself."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text


def canonical_json(value: Any) -> str:
    return _sorted_json(value).decode()


def split_params(params: str | None, volatile: Volatile) -> tuple[str, str | None]:
    """The parameters but for the seed, and the seed, each as canonical JSON."""
    values = parsed(params or "{}")
    seed = values.get("seed")
    return canonical_json(essence(values, volatile)), None if seed is None else canonical_json(seed)


def essence(body: Any, volatile: Volatile) -> Any:
    """A request body without its seed and all that cannot matter."""
    if isinstance(body, dict):
        if isinstance(body.get("body"), dict):  # a line of a batch
            return essence(body["body"], volatile)
        body = {key: value for key, value in body.items() if key not in _PER_CALL}
    return _essence(body, volatile, free=False)


def _essence(value: Any, volatile: Volatile, free: bool) -> Any:
    kind = type(value)
    if kind is str:
        return volatile.strip(value) if volatile.pattern else value
    if kind is list:
        return [_essence(item, volatile, free) for item in value]
    if kind is not dict:
        return int(value) if kind is float and value.is_integer() and abs(value) < 2**53 else value
    kept = {}
    for key, item in value.items():
        if not free and (item is None or key in _SEEDS or key in _CALL_IDS):
            continue
        if key == "id" and not free and not _HAS_CALL_ID.isdisjoint(value):
            continue
        own_data = free or key in _FREE_FORM or (key == "input" and ("type" in value or "name" in value))
        kept[key] = _essence(_lone_text(item) if key == "content" else item, volatile, own_data)
    return kept


def _lone_text(content: Any) -> Any:
    """A single block of text is the same message as the text itself."""
    if isinstance(content, list) and len(content) == 1 and isinstance(block := content[0], dict):
        return block["text"] if block.keys() == {"type", "text"} else content
    return content


def differences(a: Any, b: Any, path: str = "", own: bool = False) -> Iterator[Leaf]:
    if a == b:
        return
    if isinstance(a, dict) and isinstance(b, dict):
        own = own or (_is_own(a) and _is_own(b))
        for key in sorted(a.keys() | b.keys()):
            # Ollama hands the conversation back as the token ids in `context`.
            yield from differences(a.get(key), b.get(key), f"{path}.{key}", own or (not path and key == "context"))
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        for item_a, item_b in zip(a, b, strict=True):
            yield from differences(item_a, item_b, f"{path}[]", own)
    else:
        yield Leaf(f"request{path}", a, b, own)


def _is_own(message: dict[str, Any]) -> bool:
    return message.get("role") in ("assistant", "model") or message.get("type") in ("reasoning", "function_call")
