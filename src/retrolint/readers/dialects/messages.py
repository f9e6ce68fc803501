"""Reads messages and their blocks. Loggers mix the providers' shapes freely, so one reader knows them all."""

from typing import Any

from retrolint.model.exchange import Role
from retrolint.readers.dialects.attachments import read_attachment
from retrolint.readers.dialects.registry import DIALECTS
from retrolint.readers.dialects.transcript import SEARCH_NOT_STORED, BlockReader, Transcript
from retrolint.readers.values import Json, as_dict, as_list, dicts, dig, first

_SPEAKERS: dict[Role, tuple[str, ...]] = {
    "system": ("system", "developer"),
    "user": ("user", "human"),
    "assistant": ("assistant", "ai", "model", "gpt", "bot", "chatbot", "agent", "tool-call"),
    "tool": ("tool", "function", "ipython", "observation", "tool-response"),
    "document": ("document", "context"),
}
ROLES = {name: role for role, names in _SPEAKERS.items() for name in names}


def new_transcript(role: Role) -> Transcript:
    return Transcript(_read, role)


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and _as_message(value) is not None


def _read(transcript: Transcript, content: Any) -> None:
    if isinstance(content, str):
        transcript.say(content)
    elif isinstance(content, list):
        if transcript.role == "tool" and not any(_block_reader(item) or "text" in item for item in dicts(content)):
            transcript.say(content)
            return
        for item in content:
            _read(transcript, item)
    elif not isinstance(content, dict):
        transcript.say(content)
    elif transcript.role != "tool" and (message := _as_message(content)):
        _read_message(transcript, *message)
    elif reader := _block_reader(content):
        reader(transcript, content)
    elif isinstance(content.get("text"), str) and (transcript.role != "tool" or len(content) == 1):
        transcript.say(content["text"])
    elif transcript.role != "assistant":
        transcript.say(content)


def _as_message(value: Json) -> tuple[Role, Json] | None:
    if isinstance(speaker := value.get("role"), str):
        return ROLES.get(speaker) or ROLES.get(speaker.lower().removeprefix("messagerole."), "user"), value
    if "lc" in value and isinstance(value.get("kwargs"), dict):  # a serialised LangChain class
        name = str(dig(value, "id", -1)).lower().removesuffix("chunk").removesuffix("message")
        return ROLES.get(name, "user"), value["kwargs"]
    speaker = str(first(value, "type", "from", "speaker")).lower().removesuffix("messagechunk")
    if speaker in ROLES and speaker != "document":
        fields = as_dict(value.get("data")) or value
        if not fields.keys().isdisjoint(("content", "value", "text")):
            return ROLES[speaker], fields
    return None


def _read_message(transcript: Transcript, role: Role, message: Json) -> None:
    if len(message) == 2 and role != "tool" and isinstance(text := message.get("content"), str):
        transcript.read(text, role)
        return
    content = first(message, "content", "parts", "contents", "blocks", "text", "value")
    if role == "tool" and not any(_block_reader(block) in _RESULT_READERS for block in dicts(content)):
        if dig(content, "type") == "function":  # Langfuse lists tool definitions as messages
            transcript.read(content, "tools")
        else:
            transcript.result(content, first(message, "tool_call_id", "name"))
        return
    transcript.read(content or message.get("refusal") or dig(message, "audio", "transcript"), role)
    extras = as_dict(message.get("additional_kwargs"))
    transcript.think(first(message, "reasoning_content", "reasoning", "thinking") or extras.get("reasoning_content"))
    for call in dicts(first(message, "tool_calls", "toolCalls", "function_call") or extras.get("tool_calls")):
        _read_call(transcript, call)
    for image in as_list(message.get("images")):
        read_attachment(transcript, {"data": image})


def _block_reader(block: Json) -> BlockReader | None:
    if isinstance(kind := block.get("type"), str):
        return _BLOCKS.get(kind)
    for key, value in block.items():
        if key in _MARKED_BY_KEY and (isinstance(value, dict) or value is True):
            return _BLOCKS[key]
    return None


def _unwrapping(key: str, reader: BlockReader) -> BlockReader:
    return lambda transcript, block: reader(transcript, as_dict(block.get(key)) or block)


def _read_text(transcript: Transcript, block: Json) -> None:
    transcript.say(first(block, "text", "content", "refusal", "value"))
    for cited in dicts(first(block, "citations", "annotations")):
        if cited.get("type") in ("url", "url_citation"):
            transcript.hide(SEARCH_NOT_STORED)
        transcript.cite(first(cited, "url", "source"), first(cited, "title", "document_title"), cited.get("cited_text"))


def _read_thought(transcript: Transcript, block: Json) -> None:
    if block.get("redacted"):
        return
    for part in as_list(block.get("summary") or first(block, "thinking", "reasoning", "text", "content")):
        transcript.think(part.get("text") if isinstance(part, dict) else part)


def _read_call(transcript: Transcript, block: Json) -> None:
    function = as_dict(first(block, "function", "custom", "functionCall")) or block
    transcript.call(
        first(function, "name", "toolName", "tool_name", "function", "type"),
        first(function, "arguments", "args", "input", "action"),
        first(block, "call_id", "toolCallId", "tool_call_id", "id"),
    )


def _read_tool_use(transcript: Transcript, block: Json) -> None:
    """Inspect gives this name to a tool that the provider ran, and keeps the result in the same block."""
    if "tool_type" not in block:
        _read_call(transcript, block)
    elif block["tool_type"] == "web_search":
        transcript.hide(SEARCH_NOT_STORED)
    else:
        _read_call(transcript, block)
        transcript.result(block.get("result"), block.get("id"))


def _read_result(transcript: Transcript, block: Json) -> None:
    content = first(block, "content", "output", "result", "response")
    transcript.result(content, first(block, "tool_use_id", "call_id", "toolCallId", "tool_call_id", "id"))


_COMMON: dict[BlockReader, str] = {
    _read_text: "text input_text output_text refusal",
    _read_thought: "thinking reasoning redacted_thinking",
    _read_tool_use: "tool_use mcp_tool_use",
    _read_call: "tool_call tool-call function_call custom_tool_call computer_call local_shell_call shell_call",
    _read_result: "tool_result tool-result tool_call_response function_call_output custom_tool_call_output "
    "computer_call_output local_shell_call_output shell_call_output mcp_tool_result",
    read_attachment: "image image_url input_image audio input_audio audio_url video video_url file input_file "
    "document_url blob uri binary media container_upload computer_screenshot",
}
_WRAPPED = {key: _unwrapping(key, reader) for dialect in DIALECTS for key, reader in dialect.wrapped.items()}
_BLOCKS = _WRAPPED | {kind: reader for reader, kinds in _COMMON.items() for kind in kinds.split()}
_BLOCKS |= {kind: reader for dialect in DIALECTS for kind, reader in dialect.blocks.items()}
_MARKED_BY_KEY = {*_WRAPPED, "thought", "document", "searchResult", "image", "video", "audio"}
_RESULT_READERS = (_read_result, _BLOCKS["functionResponse"], _BLOCKS["function_response"])
