"""What can go wrong with input, and how it is put to the user."""

import json
import zipfile
import zlib
from gzip import BadGzipFile

from zstandard import ZstdError

from retrolint.readers import limits

DAMAGED = (EOFError, zlib.error, BadGzipFile, ZstdError, zipfile.BadZipFile)
# With what code raises on data of a shape that it did not expect. Logs promise no shape, so that is the input's fault.
MALFORMED = (*DAMAGED, ValueError, TypeError, AttributeError, LookupError, ArithmeticError, RuntimeError)


class UnreadableError(ValueError):
    def __init__(self, cause: str, line: int | None = None, file: str | None = None) -> None:
        super().__init__(cause)
        self.line, self.file = line, file


class NotUnderstoodError(UnreadableError):
    """A file that can be parsed, but in which no answers or scores were found."""


def cause_of(error: BaseException) -> str:
    match error:
        case RecursionError():
            return str(limits.too_deep())
        case UnicodeError():
            return "the text is not valid UTF-8 or UTF-16"
        case json.JSONDecodeError() if error.msg.startswith("Unterminated") or error.pos >= len(error.doc.rstrip()):
            return "not valid JSON: it ends too early, as if cut off"
        case json.JSONDecodeError():
            return f"not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at column {error.colno}"
        case _ if isinstance(error, DAMAGED):
            return f"the compressed data is damaged or cut off ({error})"
        case ValueError() | OSError() | RuntimeError():
            return str(error)
    return f"a field has an unexpected shape ({error!r:.120})"


def line_of(error: BaseException) -> int | None:
    return error.lineno if isinstance(error, json.JSONDecodeError) else getattr(error, "line", None)


def as_failure(value: object) -> ValueError:
    """For an entry that is not a row. The result is small enough to send to a worker."""
    if isinstance(value, Exception):
        return ValueError(cause_of(value))
    return ValueError(f"expected an object, and found {json.dumps(value, default=str)[:40]}")
