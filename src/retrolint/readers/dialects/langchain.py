"""LangChain's LLMResult, which tracers log in place of the provider's response."""

from typing import Any

from retrolint.readers.dialects.transcript import Dialect, Transcript
from retrolint.readers.values import Json, as_dict, as_list, dicts, dig, first


def generations(body: Json) -> list[Any]:
    return [generation for group in as_list(body.get("generations")) for generation in dicts(group)]


def recognises(body: Json) -> bool:
    return "generations" in body and any("text" in found or "message" in found for found in generations(body))


def response_metadata(generation: Any) -> Json:
    message = dig(generation, "message", "kwargs") or dig(generation, "message")
    return as_dict(dig(message, "response_metadata")) | as_dict(dig(generation, "generation_info"))


def read_choice(reply: Transcript, generation: Any, body: Json) -> None:
    reply.read(first(generation, "message", "text"))
    reasons = ("finish_reason", "stop_reason", "stopReason", "done_reason")
    reply.finish_reason = first(response_metadata(generation), *reasons)


DIALECT = Dialect(recognises, read_choice, assemble=lambda events: events[-1], choices=generations)
