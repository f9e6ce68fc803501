"""A long text seen through a few lines of the screen."""

from dataclasses import dataclass, field

from rich.console import Console
from rich.text import Text

from retrolint.render.control import visible

_FOCUS = "none"  # a style that changes nothing, by which the focus is found again after wrapping
_BREAKS = str.maketrans("\t\u2028\u2029", " \n\n")
_INDENT = 10


@dataclass
class Pane:
    label: str
    text: str
    focus: int = 0  # the place that must be in view
    marks: list[tuple[int, int, str]] = field(default_factory=list)  # start, end and style; later ones lie on top

    def lines(self, console: Console, height: int) -> list[Text]:
        """At most `height`, with the label in a margin. Only what can be seen is wrapped, however long the text."""
        width = max(console.width - _INDENT, 8)
        focus = min(max(self.focus, 0), len(self.text.rstrip()) - 1)
        start, end = max(focus - height * width, 0), focus + (height + 1) * width
        window = Text(visible(self.text[start:end]).translate(_BREAKS))
        for low, high, style in [*self.marks, (focus, focus + 20, _FOCUS)]:
            if high > start:
                window.stylize(style, max(low - start, 0), high - start)
        wrapped = [line for line in window.wrap(console, width) if line.plain.strip()]
        at = next((i for i, line in enumerate(wrapped) if any(span.style == _FOCUS for span in line.spans)), 0)
        top = max(min(at - height // 3, len(wrapped) - height), 0)
        shown = wrapped[top : top + height]
        margins = [""] * len(shown)
        if shown:
            margins[0] = self.label.ljust(_INDENT - 2) + "↑" * (top > 0 or start > 0)
            if top + height < len(wrapped) or end < len(self.text):
                margins[-1] = margins[-1][: _INDENT - 2].ljust(_INDENT - 2) + "↓"
        return [
            Text.assemble((margin.ljust(_INDENT), "dim"), line) for margin, line in zip(margins, shown, strict=True)
        ]
