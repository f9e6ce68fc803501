"""Reads JSON escapes and HTML entities as a model does."""

import html
import re
from collections.abc import Callable
from functools import lru_cache

import stringzilla

_ESCAPE = re.compile(rb"\\\\{0,3}(?:u[dD][89abAB]\w\w\\+u\w{4}|u[0-9a-fA-F]{4}|x[0-9a-f]{2}|[nrt\"'/])")
_ENTITY = re.compile(rb"&(?:#\d{2,6}|#x[0-9a-fA-F]{2,5}|[a-zA-Z]{2,8});")


def unescape(data: bytes) -> bytes:
    """`data` itself where it has none."""
    return _substitute(_substitute(data, b"\\", _ESCAPE, _escaped), b"&", _ENTITY, _entity)


def _substitute(data: bytes, opening: bytes, pattern: re.Pattern[bytes], read: Callable[[bytes], bytes]) -> bytes:
    """Like `pattern.sub`, but jumps from one opening to the next, at memory speed."""
    find = stringzilla.Str(data).find
    pieces, copied, at = [], 0, find(opening)
    while at >= 0:
        if match := pattern.match(data, at):
            pieces += [data[copied:at], read(match[0])]
            copied = match.end()
        at = find(opening, copied if match else at + 1)
    return b"".join([*pieces, data[copied:]]) if pieces else data


@lru_cache(maxsize=4096)
def _escaped(escape: bytes) -> bytes:
    body = escape.lstrip(b"\\")
    if len(body) == 1:
        return {b"n": b"\n", b"r": b" ", b"t": b"\t"}.get(body, body)
    code = int(body[1:5], 16) if len(body) <= 5 else 0xD800
    return b" " if 0xD800 <= code <= 0xDFFF else chr(code).encode()  # no letter that can be folded needs a surrogate


@lru_cache(maxsize=4096)
def _entity(entity: bytes) -> bytes:
    return html.unescape(entity.decode()).encode()
