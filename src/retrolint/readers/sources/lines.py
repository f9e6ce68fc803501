"""JSON lines, in blocks that a worker can fetch for itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from retrolint.readers import limits
from retrolint.readers.failures import DAMAGED, as_failure
from retrolint.readers.sources.files import open_text
from retrolint.readers.values import load_record

# A line's number and its value, which is the exception where it could not be read.
Entry = tuple[int | None, Any]


@dataclass
class Block:
    path: Path
    first_line: int
    content: bytes | range | Exception  # a range of the file where the file can be read at an offset
    progress: float

    def entries(self) -> Iterator[Entry]:
        content = self.content
        if isinstance(content, Exception):
            yield self.first_line, content
            return
        if isinstance(content, range):
            with self.path.open("rb", buffering=limits.MEGABYTE) as file:
                file.seek(content.start)
                lines = file.readlines(len(content) - 1 or 1)
        else:
            lines = content.split(b"\n")
        for number, line in enumerate(lines, self.first_line):
            if line and not line.isspace():
                yield number, _parse(line)


def _parse(line: bytes) -> Any:
    try:
        return load_record(line.removeprefix(b"\xef\xbb\xbf"))  # files that were joined keep their marks
    except (ValueError, RecursionError) as error:
        return as_failure(error)


def is_json_lines(path: Path) -> bool:
    """Whether most of the first lines are whole objects, which in a JSON document they are not."""
    with open_text(path) as (stream, _):
        try:
            lines = iter(lambda: stream.readline(limits.RECORD_BYTES + 1), b"")
            ends = [
                (line[:1], line[-50:].rstrip()[-1:], len(line.strip()))
                for line in islice(filter(bytes.strip, lines), 9)
            ]
        except DAMAGED:
            return True  # reading by lines keeps what came before the damage
    if len(ends) < 2:
        return False
    whole = sum(first == b"{" and last == b"}" for first, last, _ in ends)
    opens_a_document = ends[0][0] in b"[{" and ends[0][2] == 1
    return whole * 2 >= len(ends) or (".jsonl" in path.suffixes and not opens_a_document)


def blocks(path: Path) -> Iterator[Block]:
    size = max(path.stat().st_size, 1)
    with open_text(path) as (stream, file):
        number, reported, expanded, finished = 1, 0, 0, False
        while not finished:
            start = file.tell()
            lines, failure = _take_lines(stream)
            length = sum(map(len, lines))
            expanded += length
            if expanded > max(limits.RECORD_BYTES, size * limits.EXPANSION):
                failure = limits.LimitError(f"the file expands past the limit of {limits.EXPANSION:,} times its size")
            if lines:
                content = range(start, start + length) if stream is file else b"".join(lines)
                yield Block(path, number, content, (file.tell() - reported) / size)
                number, reported = number + len(lines), file.tell()
            if failure:
                yield Block(path, number, failure, 0)
                number += 1
            finished = not (stream is file and _skip_line(stream)) if failure else not lines


def _take_lines(stream: BinaryIO) -> tuple[list[bytes], Exception | None]:
    lines: list[bytes] = []
    room = limits.TASK_BYTES
    try:
        while room > 0 and len(lines) < limits.TASK_RECORDS and (line := stream.readline(limits.RECORD_BYTES + 1)):
            if len(line) > limits.RECORD_BYTES:
                return lines, limits.too_large("the line", limits.RECORD_BYTES)
            lines.append(line)
            room -= len(line)
    except DAMAGED as error:
        return lines, as_failure(error)
    return lines, None


def _skip_line(stream: BinaryIO) -> bool:
    """Moves past the rest of a line that is too long. False at the end of the file."""
    stream.seek(-1, 1)
    while piece := stream.readline(limits.MEGABYTE):
        if piece.endswith(b"\n"):
            return True
    return False


def entries(path: Path) -> Iterator[Entry]:
    for block in blocks(path):
        yield from block.entries()
