"""GitHub's Markdown, in which payload text stays text: no markup, no link and no mention."""

import re
from collections.abc import Iterable, Sequence

from retrolint.render.control import one_line

COMMENT_BYTES = 65_000  # GitHub refuses a comment of more than 65,536 characters

# An underscore within a word marks nothing, and measures' names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>&~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )")
# GitHub finds mentions, issue numbers, addresses and emoji after it has read the escapes. A word joiner hides them.
_LINK_STARTS = re.compile(r"@|#(?=\w)|:(?=[/a-z+])|\bwww(?=\.)|\bgh(?=-\d)", re.IGNORECASE)
_FIGURE = re.compile(r"\\?[-+−–]?[\d.,%± ]*")


def escape(text: str, most: int = 300) -> str:
    """Prose that may quote a payload, on one line of at most `most` characters."""
    return _MARKUP.sub(r"\\\g<0>", _LINK_STARTS.sub("\\g<0>\u2060", one_line(text, most)))


def code(text: str, most: int = 120) -> str:
    """A payload's own words as a code span, which can be copied and searched for exactly."""
    text = one_line(text, most)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return text and (f"{fence} {text} {fence}" if "`" in text else f"`{text}`")


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are Markdown already, from `escape` or `code`. Columns of figures align right."""
    cells = list(rows)
    columns = [[row[index] for row in cells] for index in range(len(headers))]
    rule = ["--:" if any(column) and all(map(_FIGURE.fullmatch, column)) else "---" for column in columns]
    lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in [headers, rule, *cells])
    return "\n".join(f"| {line} |" for line in lines)


def fit(blocks: Iterable[str], most: int = COMMENT_BYTES) -> bytes:
    """Paragraphs, tables and lists as one document. One that is too long for a comment ends early, and says so."""
    document = "\n\n".join(filter(None, blocks)).encode() + b"\n"
    if len(document) <= most:
        return document
    notice = b"\n\n**Cut short to fit a comment.** `-o report.json` has everything.\n"
    return document[: most - len(notice)].rpartition(b"\n")[0] + notice
