"""Reads a response, whole or streamed, in whichever dialect it is."""

import copy
from collections.abc import Callable
from typing import Any

from retrolint.model.exchange import Citation, Context, Exchange
from retrolint.readers.dialects.messages import is_message, new_transcript
from retrolint.readers.dialects.registry import dialect_of
from retrolint.readers.dialects.transcript import Transcript, split_reasoning
from retrolint.readers.values import Json, as_dict, as_list, as_text, as_time, dicts, dig, first, parsed

_CUT_OFF = {"max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded", "token_limit"}
_FACTS: dict[str, tuple[str, Callable[[Any], str | None]]] = {
    **dict.fromkeys(("id", "responseId"), ("call_id", as_text)),
    **dict.fromkeys(("model", "modelVersion", "model_version"), ("revision", as_text)),
    **dict.fromkeys(("created", "created_at", "createTime"), ("time", as_time)),
    "system_fingerprint": ("fingerprint", as_text),
}
_STREAM_STARTS = ("data:", "event:", ":", "id:", "{")


def decode_response(value: Any) -> Any:
    """The response as one object where it is JSON or a stream of events; anything else as it is."""
    value = parsed(value)
    if isinstance(value, dict):
        is_envelope = "body" in value and not value.keys().isdisjoint(("status", "status_code", "headers"))
        return decode_response(value["body"]) if is_envelope else value
    events = dicts(value) if isinstance(value, list) else []
    if isinstance(value, str) and value.lstrip().startswith(_STREAM_STARTS):
        events = dicts([parsed(line.removeprefix("data:")) for line in value.split("\n")])
    failure = next(({"error": event["error"]} for event in events if event.get("error")), {})
    for event in events:
        if dialect := dialect_of(event):
            return dialect.assemble(events) | failure
    return failure or value


def is_response(body: Any) -> bool:
    """Whether a decoded value is a provider's response, as opposed to an answer that happens to be JSON."""
    is_error = dig(body, "error", "message") or (dig(body, "error") and len(body) == 1)
    return bool(is_error or dialect_of(body))


def read_response(body: Any, asked: Exchange) -> list[Exchange]:
    """One exchange for each choice, each with what `asked` holds."""
    if not (dialect := dialect_of(body)):
        reply = new_transcript("assistant")
        if not (error := dig(body, "error")):
            # A logger's own rendering: messages or blocks, or else structured output, which is the answer itself.
            blocks = any(is_message(item) or first(item, "type") == "text" for item in as_list(body))
            reply.read(body if blocks else as_text(body))
        return [_answered(asked, reply, error)]

    for name in filter(_FACTS.__contains__, body):
        attribute, read = _FACTS[name]
        setattr(asked, attribute, read(body[name]) or getattr(asked, attribute))
    choices = dialect.choices(body) or [{}]
    exchanges = []
    for choice in choices:
        reply = new_transcript("assistant")
        dialect.read_choice(reply, choice, body)
        exchanges.append(_answered(copy.copy(asked) if len(choices) > 1 else asked, reply, body.get("error")))
    return exchanges


def _answered(exchange: Exchange, reply: Transcript, error: Any) -> Exchange:
    said = "\n\n".join([turn.text for turn in reply.turns if turn.role == "assistant"])
    answer, inline_thoughts = split_reasoning(said)
    exchange.error = error_text(error or reply.error)
    exchange.answer = None if exchange.error and not answer else answer
    exchange.reasoning = "\n\n".join(reply.thoughts + inline_thoughts) or None
    exchange.finish_reason = finish_reason(reply.finish_reason)
    exchange.hidden = exchange.hidden or reply.hidden
    exchange.contexts = exchange.contexts + [turn for turn in reply.turns if turn.supports]
    if isinstance(reply.echoed_system, str) and all(context.role != "system" for context in exchange.contexts):
        exchange.contexts.insert(0, Context(reply.echoed_system, "system"))
    exchange.citations = reply.citations and _distinct(reply.citations)
    exchange.programs = reply.programs
    if reply.calls:
        exchange.tool_calls = [call for _, call in reply.calls if call.result is None]
        exchange.earlier_calls = exchange.earlier_calls + [call for _, call in reply.calls if call.result is not None]
    return exchange


def _distinct(citations: list[Citation]) -> list[Citation]:
    by_url: dict[str, Citation] = {}
    for citation in citations:
        known = by_url.setdefault(citation.url, citation)
        if citation.snippet and citation.snippet not in (known.snippet or ""):
            known.snippet = f"{known.snippet}\n{citation.snippet}" if known.snippet else citation.snippet
    return list(by_url.values())


def finish_reason(value: Any) -> str | None:
    reason = (as_text(value) or "").lower()
    return "length" if reason in _CUT_OFF else reason or None


def error_text(error: Any) -> str | None:
    """An error of 0 or false is no error."""
    if not error or str(error).strip().lower() in ("0", "0.0", "false", "no", "none", "null", "nan", "-", ""):
        return None
    fields: Json = as_dict(dig(error, "error")) or as_dict(error)
    if message := as_text(fields.get("message")):
        code = as_text(first(fields, "code", "type", "status"))
        return f"{code}: {message}" if code else message
    return "the log marks this call as failed" if error in (1, "1") else as_text(error)
