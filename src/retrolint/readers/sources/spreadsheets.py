"""CSV, TSV and Excel sheets, as rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from retrolint.readers import limits
from retrolint.readers.homemade.cells import uses_decimal_comma
from retrolint.readers.homemade.names import is_known
from retrolint.readers.sources.files import decoded
from retrolint.readers.sources.lines import Entry
from retrolint.readers.sources.tables import Table, listed
from retrolint.readers.values import as_dict, as_number

_DELIMITERS = ",;\t|"
_LINES_ABOVE_A_HEADER = 20


def _likeness(cells: list[str]) -> tuple[int, int]:
    """How much a row looks like a header."""
    names = {cell.strip() for cell in cells if cell.strip() and len(cell) < 80 and as_number(cell) is None}
    return sum(map(is_known, names)), len(names)


def _rows(grid: Iterable[tuple[int, list[str] | Exception]], delimiter: str = "") -> Iterator[Entry]:
    """Takes a grid that starts with its header."""
    names: list[str] = []
    heading: list[str] = []
    for line, cells in grid:
        if isinstance(cells, Exception):
            yield line, cells
        elif not heading:
            heading, names = cells, _column_names(cells)
        elif cells == heading or not any(cell.strip() for cell in cells):
            continue
        elif any(cells[len(names) :]) or (len(cells) < len(names) and any(names[len(cells) :])):
            hint = (
                f" (is there a '{delimiter}' in a cell without quotes?)" if len(cells) > len(names) else " (cut off?)"
            )
            yield line, ValueError(f"the row has {len(cells)} cells and the header has {len(names)}{hint}")
        else:
            row = zip(names, cells, strict=False)
            yield line, {name: None if cell.strip() in ("", "-") else cell for name, cell in row if name}


def _column_names(cells: list[str]) -> list[str]:
    names = [cell.strip() for cell in cells]
    if not any(name[:1].islower() for name in names):  # "Score" and "SCORE" name the measure "score"
        names = [re.sub(r"\s+", "_", name.lower() if name.isupper() else _lower_words(name)) for name in names]
    return [f"{name}_{seen + 1}" if name and (seen := names[:i].count(name)) else name for i, name in enumerate(names)]


def _lower_words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def delimited(data: bytes, column: str | None = None) -> Table:
    """`column` is a name that the header is known to have."""
    text, notes = decoded(data)
    lines = io.StringIO(text, newline="")
    top = list(islice(lines, _LINES_ABOVE_A_HEADER))
    start, delimiter = _find_header(top, column)
    csv.field_size_limit(limits.RECORD_BYTES)

    def grid(**dialect: Any) -> Iterator[tuple[int, list[str] | Exception]]:
        lines.seek(0)
        reader = csv.reader(islice(lines, start, None), delimiter=delimiter, **dialect)
        while True:
            line = start + reader.line_num + 1
            try:
                yield line, next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                yield line, ValueError(f"the row's quotes do not pair up, as if it was cut off ({error})")

    spaced = bool(top) and f"{delimiter} " in top[start]
    entries = list(_rows(grid(strict=True, skipinitialspace=spaced), delimiter))
    if delimiter == "\t" and any(isinstance(row, Exception) for _, row in entries):
        # Scripts join cells with tabs and leave quotes as they are.
        unquoted = list(_rows(grid(quoting=csv.QUOTE_NONE), delimiter))
        entries = entries if any(isinstance(row, Exception) for _, row in unquoted) else unquoted
    numbers = (
        cell
        for _, row in entries[:2000]
        for name, cell in as_dict(row).items()
        if not is_known(name) or name.startswith(("score", "latency"))
    )
    comma = uses_decimal_comma(numbers, delimiter)
    return Table(lambda: entries, "csv", cells=True, decimal_comma=comma, notes=notes, length=len(entries))


def _find_header(lines: list[str], column: str | None) -> tuple[int, str]:
    """The header's line, counted from 0, and its delimiter."""
    candidates = []
    for number, line in enumerate(lines):
        line, delimiter = line[:5000], ","
        with suppress(csv.Error):
            delimiter = csv.Sniffer().sniff(re.sub(r'"[^"]*"', "x", line), _DELIMITERS).delimiter
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
        candidates.append(((column in [cell.lower() for cell in cells], _likeness(cells)), -number, delimiter))
    _, number, delimiter = max(candidates, default=(0, 0, ","))
    return -number, delimiter


def sheets(data: bytes) -> list[Table]:
    import fastexcel

    tables = []
    try:
        workbook = fastexcel.read_excel(data)
        for name in workbook.sheet_names:
            frame = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            grid = [(line, [cell or "" for cell in row]) for line, row in enumerate(frame.iter_rows(), 1)]
            likeness = [_likeness(cells) for _, cells in grid[:_LINES_ABOVE_A_HEADER]]
            if likeness:
                tables.append(listed(list(_rows(grid[likeness.index(max(likeness)) :])), "xlsx", name, cells=True))
    except fastexcel.FastExcelError as error:
        raise ValueError(
            f"a zip file that is neither a workbook nor an Inspect log ({str(error).splitlines()[0]})"
        ) from error
    return tables
