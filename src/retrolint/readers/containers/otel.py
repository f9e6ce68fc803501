"""Model calls in OpenTelemetry spans, under the GenAI conventions (current and older) or OpenInference's."""

from typing import Any

from retrolint.readers.containers.base import Container, Records
from retrolint.readers.containers.spans import Span, entries, indexed, spans
from retrolint.readers.containers.traces import as_request, missing_prompt, wrappers
from retrolint.readers.dialects.request import is_request
from retrolint.readers.dialects.response import is_response
from retrolint.readers.values import Json, as_dict, as_list, as_moment, dig, first, parsed

_OPERATIONS = ("chat", "text_completion", "generate_content", "completion")
_MESSAGE_EVENTS = {f"gen_ai.{role}.message": role for role in ("system", "user", "assistant", "tool")}


def _is_call(attributes: Json) -> bool:
    if kind := attributes.get("openinference.span.kind"):
        return bool(kind == "LLM")
    if operation := first(attributes, "llm.request.type", "gen_ai.operation.name"):
        return operation in _OPERATIONS
    return "gen_ai.request.model" in attributes


def read(document: Any) -> Records:
    found = sorted(spans(document), key=lambda span: str(as_moment(span.start)))
    records = {span.id: _record(span) for span in found if _is_call(span.attributes)}
    parents = {span.id: span.parent for span in found}
    # Of two spans for one call, the inner one is nearer to the provider, unless only the outer one has the text.
    with_text = {name: record for name, record in records.items() if not record["hidden"]}
    repeated = wrappers(with_text, parents) | wrappers(records, parents) - with_text.keys()
    repeated |= {name for name in records.keys() - with_text.keys() if parents[name] in with_text}
    seen = set()
    for span in found:
        record = None if span.id in repeated else records.get(span.id)
        if record and record["call_id"]:
            call = (record["call_id"], str(as_moment(span.start))[:16], str(record["response"]))
            record = None if call in seen else record
            seen.add(call)
        yield record


def _record(span: Span) -> Json:
    attributes = dict(span.attributes)
    for name, fields in span.events:
        if name.startswith(("gen_ai.client.inference", "gen_ai.content")):
            attributes |= fields
    request, response = _request(span, attributes), _response(span, attributes)
    reasons = first(
        attributes, "gen_ai.response.finish_reasons", "gen_ai.completion.0.finish_reason", "llm.finish_reason"
    )
    return {
        "call_id": attributes.get("gen_ai.response.id"),
        "request": request,
        "response": response,
        "hidden": missing_prompt(request),
        "revision": first(attributes, "gen_ai.response.model", "llm.model_name"),
        "fingerprint": next((value for name, value in attributes.items() if name.endswith("system_fingerprint")), None),
        "finish_reason": dig(as_list(parsed(reasons)), 0),
        "error": span.error,
        "time": span.start,
        "latency_ms": span.latency_ms,
    }


def _request(span: Span, attributes: Json) -> Json:
    prefix = "gen_ai.request."
    parameters = {name.removeprefix(prefix): value for name, value in attributes.items() if name.startswith(prefix)}
    parameters |= as_dict(parsed(attributes.get("llm.invocation_parameters")))
    logged = parsed(first(attributes, "input.value", "gcp.vertex.agent.llm_request"))
    messages = (
        parsed(first(attributes, "gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages"))
        or [_message(fields) for fields in indexed(attributes, "gen_ai.prompt")]
        or [_message(fields) for fields in indexed(attributes, "llm.input_messages")]
        or [{"role": _MESSAGE_EVENTS[name], **fields} for name, fields in span.events if name in _MESSAGE_EVENTS]
        or attributes.get("llm.prompts")
    )
    # The SDK's own arguments are the fuller record: they keep documents and tool results in their true shape.
    whole = is_request(logged) and "model" in logged
    request = as_request(logged if whole else messages or logged, attributes.get("llm.model_name"), parameters)
    tools = (
        parsed(attributes.get("gen_ai.tool.definitions"))
        or [parsed(tool.get("tool.json_schema")) for tool in indexed(attributes, "llm.tools")]
        or [
            tool | {"parameters": parsed(tool.get("parameters"))}
            for tool in indexed(attributes, "llm.request.functions")
        ]
    )
    extras = {"system": parsed(attributes.get("gen_ai.system_instructions")), "tools": tools}
    return {name: value for name, value in extras.items() if value} | request


def _response(span: Span, attributes: Json) -> Any:
    logged = parsed(attributes.get("output.value"))
    if is_response(logged):
        return logged
    messages = (
        as_list(parsed(first(attributes, "gen_ai.output.messages", "gen_ai.completion")))
        or [_message(fields) for fields in indexed(attributes, "gen_ai.completion")]
        or [_message(fields) for fields in indexed(attributes, "llm.output_messages")]
        or [as_dict(parsed(fields.get("message"))) or fields for name, fields in span.events if name == "gen_ai.choice"]
    )
    if messages:
        return [message | {"role": "assistant"} if isinstance(message, dict) else message for message in messages]
    return (
        dig(parsed(attributes.get("gcp.vertex.agent.llm_response")), "content")
        or attributes.get("ai.response.text")
        or logged
    )


def _message(attributes: Json) -> Json:
    fields = {name.removeprefix("message."): value for name, value in attributes.items()}
    blocks = [
        {"type": block.get("message_content.type", "text"), "text": block.get("message_content.text")}
        for block in indexed(fields, "contents")
    ]
    calls = [{name.rpartition(".")[2]: value for name, value in call.items()} for call in indexed(fields, "tool_calls")]
    content = fields.get("content")
    if dig(parsed(content), 0, "type") in ("text", "image_url", "tool_result", "tool_use"):
        content = parsed(content)
    message = {"content": content or blocks, "tool_calls": calls, "tool_call_id": fields.get("tool_call_id")}
    return {"role": fields.get("role", "user")} | {name: value for name, value in message.items() if value}


CONTAINER = Container("otel", lambda document: next(entries(document), None) is not None, read)
