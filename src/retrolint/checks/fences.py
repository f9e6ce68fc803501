"""The fenced code of an answer, and the prose around it."""

import re
from typing import NamedTuple

from retrolint.checks.analysis import Analysis
from retrolint.model.utf8 import contains
from retrolint.text.markup import blanked

_FENCE = re.compile(r"(?m)(?:^[ \t]*|(?<=: ))(`{3,}+|~{3,}+)[ \t]*+([^\s`]*+)[^\n`]*+$")
_INLINE_CODE = re.compile(r"`[^`\n]{1,300}`")


class Fence(NamedTuple):
    language: str
    code: str
    start: int  # of the whole block, with its fences
    end: int


def fences(answer: str) -> list[Fence]:
    """A block that is never closed runs to the end of the answer."""
    if not contains(answer, "```") and not contains(answer, "~~~"):
        return []
    found, opener = [], None
    for line in _FENCE.finditer(answer):
        if opener is None:
            opener = line
        elif line[1].startswith(opener[1]) and not line[2]:
            found.append(Fence(opener[2].lower(), answer[opener.end() + 1 : line.start()], opener.start(), line.end()))
            opener = None
    if opener:
        found.append(Fence(opener[2].lower(), answer[opener.end() + 1 :], opener.start(), len(answer)))
    return found


def prose(analysis: Analysis) -> str:
    """The answer with its fenced and inline code blanked."""
    text = blanked(analysis.answer, [(fence.start, fence.end) for fence in fences(analysis.answer)])
    return _INLINE_CODE.sub(lambda code: " " * len(code[0]), text) if "`" in text else text
