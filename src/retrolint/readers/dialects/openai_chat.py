"""OpenAI Chat Completions and legacy Completions, with what Perplexity and OpenRouter add to them."""

from typing import Any

from retrolint.readers.dialects.transcript import SEARCH_EXCERPTS, SEARCH_NOT_STORED, Dialect, Transcript
from retrolint.readers.values import Json, as_dict, as_list, dicts, dig, first, joined


def recognises(body: Json) -> bool:
    choices = body.get("choices")
    # A benchmark row has `choices` too: the options of a multiple-choice question.
    return isinstance(choices, list) and (
        first(choices[0], "message", "delta", "finish_reason", "index") is not None
        or (isinstance(choices[0], dict) and choices[0].keys() == {"text"})
        if choices
        else "object" in body or "usage" in body
    )


def read_choice(reply: Transcript, choice: Any, body: Json) -> None:
    message = as_dict(choice.get("message"))
    reply.read(message | {"role": "assistant"} if message else choice.get("text"))
    reply.finish_reason = first(choice, "finish_reason", "stop_reason")
    reply.error = choice.get("error")
    if "annotations" in message or "context" in message:
        _read_sources(reply, message)
    if "citations" in body or "search_results" in body:
        _read_search(reply, body)


def _read_sources(reply: Transcript, message: Json) -> None:
    for annotation in dicts(message.get("annotations")):
        if cited := as_dict(annotation.get("url_citation")):
            reply.cite(cited.get("url"), cited.get("title"), cited.get("content"))
            reply.document(cited.get("content"), url=cited.get("url"), title=cited.get("title"))
            reply.hide(SEARCH_EXCERPTS if cited.get("content") else SEARCH_NOT_STORED)
    for source in dicts(dig(message, "context", "citations")):  # Azure "on your data"
        reply.document(
            source.get("content"), id=source.get("filepath"), url=source.get("url"), title=source.get("title")
        )
        reply.cite(source.get("url"), source.get("title"))


def _read_search(reply: Transcript, body: Json) -> None:
    results = {str(result.get("url")): result for result in dicts(body.get("search_results"))}
    for url in as_list(body.get("citations")) or results:
        result = results.get(str(url), {})
        reply.cite(url, result.get("title"), result.get("snippet"))
        reply.hide(SEARCH_EXCERPTS if result.get("snippet") else SEARCH_NOT_STORED)
    for url, result in results.items():
        reply.document(result.get("snippet"), url=url, title=result.get("title"))


def assemble(events: list[Json]) -> Json:
    whole: Json = {}
    pieces: dict[int, list[Json]] = {}
    for event in events:
        whole |= {name: value for name, value in event.items() if value}
        for choice in dicts(event.get("choices")):
            pieces.setdefault(choice.get("index") or 0, []).append(choice)
    return whole | {"choices": [_assemble_choice(pieces[index]) for index in sorted(pieces)]}


def _assemble_choice(pieces: list[Json]) -> Json:
    deltas = [as_dict(piece.get("delta")) for piece in pieces]
    calls: dict[Any, list[Json]] = {}
    for delta in deltas:
        for call in dicts(delta.get("tool_calls")):
            calls.setdefault(first(call, "index", "id"), []).append(call)
        if delta.get("function_call"):
            calls.setdefault(None, []).append({"function": delta["function_call"]})
    message: Json = {name: joined(deltas, name) for name in ("reasoning_content", "reasoning", "refusal")}
    blocks = [block for delta in deltas for block in as_list(delta.get("content"))]
    message["content"] = joined(deltas, "content") if all(isinstance(block, str) for block in blocks) else blocks
    message["content"] = message["content"] or joined(pieces, "text")
    message["annotations"] = [annotation for delta in deltas for annotation in dicts(delta.get("annotations"))]
    message["tool_calls"] = [
        {"name": joined(parts, "function", "name"), "arguments": joined(parts, "function", "arguments")}
        for parts in calls.values()
    ]
    reasons = [piece["finish_reason"] for piece in pieces if piece.get("finish_reason")]
    return {"message": message, "finish_reason": dig(reasons, -1)}


DIALECT = Dialect(recognises, read_choice, assemble, choices=lambda body: dicts(body["choices"]))
