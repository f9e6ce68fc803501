"""Text diffs in the terminal."""

from rich.text import Text

from retrolint.compare.diff.result import Segment
from retrolint.render.invisible import revealed
from retrolint.render.text.terminal import plain

# Git's marks, so that an edit can be read without colour.
_MARKS = {"same": ("", "", ""), "removed": ("[-", "-]", "red"), "added": ("{+", "+}", "green")}


def diff_text(segments: list[Segment], most: int | None = None) -> Text:
    """With `most`, on one line and with the middle of each longer segment left out."""
    text = Text()
    for segment in segments:
        opening, closing, style = _MARKS[segment.kind]
        shown = revealed(segment)
        if most:
            shown = shown.replace("↵\n", "↵").replace("\n", "↵")
            if len(shown) > most:
                shown = f"{shown[: most // 2]} … {len(segment.text):,} characters in all … {shown[-most // 4 :]}"
        text.append_text(plain(opening + shown + closing, style))
    return text
