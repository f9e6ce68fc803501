"""The keyboard loop of `review`."""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
from rich.text import Text

from retrolint.auditing.details import Item
from retrolint.cli.keyboard import Keyboard
from retrolint.cli.session import progress_bar
from retrolint.render import formats
from retrolint.render.text.card import card_lines, describe, help_lines
from retrolint.render.text.terminal import console_for, plain
from retrolint.review.queue import Queue
from retrolint.review.walk import Card, Walk

# With these on, the terminal marks pasted text, whose letters would otherwise each decide a candidate.
_MARK_PASTES, _UNMARK_PASTES = "\x1b[?2004h", "\x1b[?2004l"
_ALIASES = {" ": "s", "right": "s", "left": "u"}


def run_loop(queue: Queue) -> None:
    walk = Walk(queue)
    # So that `kill` restores the terminal as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(EOFError), Keyboard() as keyboard, _whole_screen():
            _Loop(walk, keyboard).run()
    finally:
        tally = ", ".join(f"{count:,} {action}" for action, count in sorted(walk.tally().items()))
        left = queue.open()["candidate"].n_unique()
        saved = f" Saved in {queue.file.path}." if any(step.change for step in walk.steps) else ""
        click.echo(f"{tally or 'Nothing decided'}; {left:,} left.{saved}")


@contextmanager
def _whole_screen() -> Iterator[None]:
    with console_for(sys.stdout.buffer).screen():
        click.echo(_MARK_PASTES, nl=False)
        try:
            yield
        finally:
            click.echo(_UNMARK_PASTES, nl=False)


class _Loop:
    def __init__(self, walk: Walk, keyboard: Keyboard) -> None:
        self._walk, self._keyboard = walk, keyboard
        self._status = Text()
        self._scroll = 0

    def run(self) -> None:
        while True:
            card, self._scroll = self._walk.next_card(), 0
            progress_bar.close()
            key = self._wait_for_step(card) if card else self._wait_at_end()
            if key == "q":
                return
            if key == "u":
                step = self._walk.undo()
                self._status = plain(f"undone: {describe(step)}" if step else "nothing to undo", "dim")
            elif card:
                before = len(self._walk.steps)
                self._take_step(key, card)
                if len(self._walk.steps) > before:
                    self._status = plain(describe(self._walk.steps[-1]), "dim")

    def _wait_for_step(self, card: Card) -> str:
        """Handles the keys that only look around."""
        while True:
            self._draw_card(card, self._status)
            key = self._command()
            if key in {"c", "d", "C", "D", "s", "S", "n", "u", "q"} or (key == "a" and card.findings[0].text):
                return key
            if key in ("up", "down"):
                self._scroll += 1 if key == "down" else -1
            elif key == "v":
                self._view(card)
            elif key == "?":
                _draw(help_lines(self._walk.queue.audit.workspace.ruleset.rules[card.findings[0].rule].spec.help))
                self._command()

    def _wait_at_end(self) -> str:
        """The last decision can be undone like any other."""
        while True:
            _draw([Text("That was the last candidate.", "bold"), self._status, Text(), Text("u undo  q quit")])
            if (key := self._command()) in ("u", "q", "enter"):
                return "u" if key == "u" else "q"

    def _take_step(self, key: str, card: Card) -> None:
        if key in "cCdD":
            self._walk.decide("confirmed" if key in "cC" else "dismissed", group=key.isupper())
        elif key in "sS":
            self._walk.skip(answer=key == "S")
        elif key == "a":
            self._walk.allow()
        elif (note := self._ask_for_note(card)) is not None:
            self._walk.write_note(note)

    def _ask_for_note(self, card: Card) -> str | None:
        note = card.note or ""
        while True:
            hint = "  Enter saves, Esc cancels"
            room = console_for(sys.stdout.buffer).width - len(hint) - 8
            typed = Text.assemble(("note: ", "cyan"), plain(note[-room:]), ("_", "reverse"), (hint, "dim"))
            self._draw_card(card, typed)
            key = self._keyboard.read()
            if key == "enter" and self._keyboard.pasting:
                note += " "
            elif key in ("enter", "escape"):
                return note.strip() if key == "enter" else None
            elif key == "backspace":
                note = note[:-1]
            elif len(key) == 1 and key.isprintable():
                note += key

    def _command(self) -> str:
        key = self._keyboard.read()
        while self._keyboard.pasting:
            key = self._keyboard.read()
        return _ALIASES.get(key, key)

    def _view(self, card: Card) -> None:
        if card.detail:
            item, out = Item([card.detail], self._walk.queue.audit.workspace.ruleset), io.BytesIO()
            formats.write(item, "text", out, formats.ReportOptions())
            click.echo_via_pager(out.getvalue().decode())
            console_for(sys.stdout.buffer).set_alt_screen()  # which a pager leaves as it ends

    def _draw_card(self, card: Card, status: Text) -> None:
        tally = self._walk.tally()
        _draw(card_lines(console_for(sys.stdout.buffer), card, tally.total() - tally["skipped"], status, self._scroll))


def _draw(lines: list[Text]) -> None:
    """Writes over the last screen in one go, so that it does not flicker."""
    console = console_for(sys.stdout.buffer)
    with console.capture() as captured:
        console.print(*lines[-console.height :], sep="\n", end="", no_wrap=True, overflow="ellipsis")
    rows = "\n".join(f"\x1b[2K{row}" for row in captured.get().split("\n"))
    click.echo(f"\x1b[H\x1b[?25l{rows}\x1b[J", nl=False)
