"""What the messages of a request, or of one reply, add up to."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from retrolint.model.exchange import Citation, Context, Program, Role, ToolCall
from retrolint.readers.values import Json, as_integer, as_number, as_text

SEARCH_NOT_STORED = "server-side search results were not stored"
SEARCH_EXCERPTS = "only excerpts of the server-side search results were stored"
OUTPUT_NOT_STORED = "the output of a server-side tool was not stored"
ATTACHMENT = "the model was given an image, PDF or other file whose text is not in the log"

_TAGS = "think|thinking|thought|reasoning|seed:think"
_OPENING = re.compile(rf"(?<!`)<({_TAGS})>(?!`)|\[THINK\]|<\|channel\|>analysis<\|message\|>", re.IGNORECASE)
_CLOSING = re.compile(rf"(?<!`)</({_TAGS})>(?!`)|\[/THINK\]|<\|channel\|>final<\|message\|>", re.IGNORECASE)


def split_reasoning(text: str) -> tuple[str, list[str]]:
    """The answer, and the thinking that was written inline with it."""
    if "<" not in text and "[THINK]" not in text:
        return text, []
    kept, thoughts, position = [], [], 0
    for closing in _CLOSING.finditer(text):
        opening = _OPENING.search(text, position, closing.start())
        # Some chat templates put the opening tag into the prompt, so that only the closing one is in the reply.
        if opening or (position == 0 and closing[1] == "think"):
            start, end = opening.span() if opening else (0, 0)
            kept.append(text[position:start])
            thoughts.append(text[end : closing.start()])
        else:
            kept.append(text[position : closing.end()])
        position = closing.end()
    rest = text[position:]
    if cut_off := _OPENING.match(rest.lstrip()):
        thoughts.append(rest.lstrip()[cut_off.end() :])
        rest = ""
    if not thoughts:
        return text, []
    return "".join([*kept, rest]).strip(), [thought.strip() for thought in thoughts if thought.strip()]


class Transcript:
    """Dialects report what they find through these methods, in the order in which it was said."""

    def __init__(self, read_content: Callable[["Transcript", Any], None], role: Role) -> None:
        self._read_content = read_content
        self.role = role  # whose message is being read
        self.turns: list[Context] = []
        self.thoughts: list[str] = []
        self.citations: list[Citation] = []
        self.programs: list[Program] = []
        self.calls: list[tuple[Any, ToolCall]] = []  # since the last user turn, with their ids
        self.hidden: str | None = None
        self.finish_reason: Any = None
        self.error: Any = None
        self.echoed_system: Any = None
        self._speaking: Context | None = None

    def read(self, content: Any, role: Role | None = None) -> None:
        """Takes text, a block or a message in any dialect, or a list of them. A `role` starts a new message."""
        if role is None:
            self._read_content(self, content)
            return
        outer, self.role, self._speaking = self.role, role, None
        self._read_content(self, content)
        self.role, self._speaking = outer, None

    def say(self, value: Any) -> None:
        if not (text := as_text(value)):
            return
        if self._speaking:
            # Citations split one sentence of a reply over several blocks.
            self._speaking.text += text if self.role == "assistant" else "\n" + text
            return
        self._speaking = Context(text, self.role)
        self.turns.append(self._speaking)
        if self.role == "user":
            self.calls = []

    def think(self, value: Any) -> None:
        if text := as_text(value):
            self.thoughts.append(text)

    def document(self, text: Any, *, id: Any = None, url: Any = None, title: Any = None, score: Any = None) -> None:
        if text:
            found = Context(
                as_text(text) or "", "document", as_text(id), as_text(url), as_text(title), as_number(score)
            )
            self.turns.append(found)

    def cite(self, url: Any, title: Any = None, snippet: Any = None) -> None:
        if isinstance(url, str) and url:
            self.citations.append(Citation(url, as_text(title) or None, as_text(snippet) or None))

    def call(self, name: Any, arguments: Any, call_id: Any = None) -> None:
        if call_id is not None and any(call_id == known for known, _ in self.calls[-20:]):
            return  # LangChain keeps a call both in the content and beside it
        call = ToolCall(as_text(name) or "", as_text(arguments) or "")
        self.calls.append((call_id, call))
        self.turns.append(Context(call.arguments, "tool-call", title=call.name))
        self._speaking = None

    def result(self, content: Any, call_id: Any = None) -> None:
        start = len(self.turns)
        self.read(content, "tool")
        waiting = [(known, call) for known, call in self.calls if call.result is None]
        matching = [call for known, call in waiting if call_id in (known, call.name)] or [call for _, call in waiting]
        if matching:
            matching[0].result = "\n".join(turn.text for turn in self.turns[start:])

    def run(self, code: Any, language: Any = None) -> None:
        """Code that the provider ran."""
        if text := as_text(code):
            self.programs.append(Program(text, language=as_text(language)))
            self.turns.append(Context(text, "tool-call"))
            self._speaking = None

    def ran(self, output: Any, exit_code: Any = None) -> None:
        self.read(as_text(output), "tool")
        if waiting := [program for program in self.programs if program.output is None]:
            waiting[0].output, waiting[0].exit_code = as_text(output) or "", as_integer(exit_code)

    def hide(self, reason: str) -> None:
        self.hidden = self.hidden or reason


BlockReader = Callable[[Transcript, Json], None]


@dataclass(frozen=True)
class Dialect:
    """One provider's way of writing a response."""

    recognises: Callable[[Json], bool]  # a whole response, or one event of a stream
    read_choice: Callable[[Transcript, Any, Json], None]  # is given a choice, and the response that holds it
    assemble: Callable[[list[Json]], Json]  # the whole response that a stream's events amount to
    choices: Callable[[Json], list[Any]] = lambda body: [body]  # the replies in a whole response
    blocks: Mapping[str, BlockReader] = field(default_factory=dict)  # by `type`, or by the key that marks the block
    wrapped: Mapping[str, BlockReader] = field(default_factory=dict)  # by the key under which the block's fields sit
