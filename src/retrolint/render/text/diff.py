"""A diff in the terminal: the verdict, and the evidence under it."""

from typing import BinaryIO

from rich.console import Console, RenderableType
from rich.text import Text

from retrolint.compare.diff.privacy import without_context
from retrolint.compare.diff.result import GAINS, LOSSES, Cell, Diff, Flip, Grid, Verdict
from retrolint.render import diff_wording
from retrolint.render.formats import ReportOptions
from retrolint.render.text.edits import diff_text
from retrolint.render.text.terminal import console_for, indented, plain, table
from retrolint.render.wording import counted, figure

_VERDICT_STYLES: dict[Verdict, str] = {"same": "green", "noise": "green", "unknown": "yellow"}
_FLIP_STYLES: dict[Flip | None, str] = {**dict.fromkeys(LOSSES, "red"), **dict.fromkeys(GAINS, "green")}
_ITEMS_SHOWN = 20
_EDITS_SHOWN = 3
_EDIT_CHARS = 160
_SCOPES_SHOWN = 30
_WIDE = 110
_NARROW_COLUMNS = (0, 1, 2, 4, 5, 8)


def write(diff: Diff, out: BinaryIO, options: ReportOptions) -> None:
    diff = diff if options.context else without_context(diff)
    console = console_for(out)
    label, _, rest = diff.sentence.partition(":")
    console.print(plain(f"{label}:", f"bold {_VERDICT_STYLES.get(diff.verdict, 'red')}") + plain(rest, "bold"))
    for note in diff.notes:
        console.print(plain(note))
    sides = [(letter, f"{side.name}, {diff_wording.side(side)}") for letter, side in (("A", diff.a), ("B", diff.b))]
    console.print()
    console.print(table(["", ""], [[plain(name, "dim"), line] for name, line in sides + diff_wording.facts(diff)]))
    _print_changes(console, diff)
    _print_measures(console, diff)
    headers, rows = diff_wording.scope_table(diff, _SCOPES_SHOWN)
    if rows:
        _section(console, "Against what is answerable", table(headers, rows))
    if diff.grid and diff.grid.flipped_items:
        _print_grid(console, diff.grid, _ITEMS_SHOWN if options.limit is None else options.limit)
    examples = [change.example for change in diff.changes if change.cause != "seed"] + [p.id for p in diff.examples]
    if examples and examples[0]:
        console.print(plain(f"\nFor one item in full, add: --show {examples[0]}", "dim"))


def _section(console: Console, heading: str, *bodies: RenderableType) -> None:
    console.print(plain(f"\n{heading}", "bold"))
    for body in bodies:
        console.print(indented(body))


def _print_changes(console: Console, diff: Diff) -> None:
    lines: list[RenderableType] = []
    for change in diff.changes:
        lines.append(plain(diff_wording.change(change)) + plain(f"  {diff_wording.reach(change)}", "dim"))
        for edit in change.edits[:_EDITS_SHOWN]:
            text = diff_text(edit.segments, _EDIT_CHARS) + plain(f"  {diff_wording.edit_reach(edit, change)}", "dim")
            lines.append(indented(text))
        if more := len(change.edits[_EDITS_SHOWN:]) + change.more_edits:
            lines.append(plain(f"  and {counted(more, 'other edit')}", "dim"))
    if lines:
        _section(console, "What changed in the requests", *lines)


def _print_measures(console: Console, diff: Diff) -> None:
    shown, rest = diff_wording.telling_measures(diff)
    columns = range(len(diff_wording.MEASURE_HEADERS)) if console.width >= _WIDE else _NARROW_COLUMNS
    rows = []
    for name, one in shown.items():
        cells = diff_wording.measure_cells(name, one)
        if console.width < _WIDE:  # the standard errors give way to the interval
            cells[1:3] = figure(one.a.mean), figure(one.b.mean)
        styles = {0: "bold" if one.deciding else "", len(cells) - 1: "red" if one.moved == "worse" else "green"}
        rows.append([plain(cells[column], styles.get(column, "")) for column in columns])
    if diff.measures:
        tables = [table([diff_wording.MEASURE_HEADERS[column] for column in columns], rows)] if rows else []
        deciding = sum(one.deciding for one in diff.measures.values())
        basis = f" (the verdict rests on {diff.primary or counted(deciding, 'measure')})" if deciding else ""
        _section(console, f"Measures{basis}", *tables, *(plain(line, "dim") for line in rest))


def _print_grid(console: Console, grid: Grid, limit: int) -> None:
    flipped = grid.flipped_rows[:limit]
    graded = any(row.grade_a or row.grade_b for row in flipped)
    rows = []
    for row in flipped:
        grades = row.grade_a if row.grade_a == row.grade_b else f"{row.grade_a or '–'} → {row.grade_b or '–'}"
        cells = [_cell(cell, grid.measure is None) for cell in row.cells]
        rows.append([plain(row.id), *cells, *[plain(grades or "")] * graded])
    if not rows:
        return
    headers = ["item", *(scope or grid.measure or "reply" for scope in grid.scopes), *["grade"] * graded]
    legend = "✓ found  ✗ false positive  ○ missed  · rightly silent  ? left out" if grid.measure is None else ""
    more = f"Shown: {len(rows):,}. For more: --limit N, or --format json." if len(rows) < grid.flipped_items else ""
    heading = f"{grid.flipped_items:,} of {counted(grid.items, 'item')} changed"
    _section(console, heading, table(headers, rows), *(plain(line, "dim") for line in (legend, more) if line))


def _cell(cell: Cell | None, answering: bool) -> Text:
    if cell is None:
        return Text()
    a, b = (_mark(value, cell.answerable) if answering else _number(value) for value in (cell.a, cell.b))
    return plain(a, "dim") if a == b else plain(f"{a} → {b}", _FLIP_STYLES.get(cell.flip, ""))


def _mark(share: float | None, answerable: bool | None) -> str:
    if share is None or answerable is None:
        return "?"
    said, silent = "✓○" if answerable else "✗·"
    return said if share == 1 else silent if share == 0 else f"{said}{share:.0%}"


def _number(value: float | None) -> str:
    return f"{value:.0f}" if value is not None and value.is_integer() else figure(value)
