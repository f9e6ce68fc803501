"""Bounds on input, far above real use, so that a damaged or hostile file is refused before it fills the memory."""

MEGABYTE = 1 << 20

RECORD_BYTES = 256 * MEGABYTE  # one line, or one HTTP body once it is decompressed
DOCUMENT_BYTES = 1024 * MEGABYTE  # a file that has to be parsed whole, once it is decompressed
EXPANSION = 2000  # how many times its own size a compressed log may grow, once it is past RECORD_BYTES
NESTING = 100  # levels in the settings, schemas and stamps that are kept as structures

TASK_BYTES = 4 * MEGABYTE
TASK_RECORDS = 2000


class LimitError(ValueError):
    """Input past one of the limits."""


def too_large(what: str, limit: int) -> LimitError:
    return LimitError(f"{what} is over the limit of {limit // MEGABYTE:,} MB")


def too_deep() -> LimitError:
    return LimitError(f"nested deeper than the limit of {NESTING} levels")
