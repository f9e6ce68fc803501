"""Typed TOML files, with errors that name the file and the line."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from retrolint.model.errors import RetrolintError

T = TypeVar("T")


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise RetrolintError(f"{path}: {error}") from error
    return convert(table, shape, path)


def convert(table: dict[str, Any], shape: type[T], path: Path) -> T:
    """Validates a table that came from the file at `path`."""
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError as error:
        message = str(error)
    if unknown := re.search(r"unknown field `(.+?)`", message):
        fields = [field.encode_name for field in msgspec.structs.fields(shape)]  # type: ignore[arg-type]
        hint = "" if " - at " in message else choices(unknown[1], fields)
        raise error_at(path, unknown[1], f"unknown setting '{unknown[1]}'.{hint}")
    problem, _, where = message.partition(" - at ")
    keys = re.findall(r"\.([\w-]+)", where)
    raise error_at(path, keys[-1] if keys else "", f"{'.'.join(keys)}: {problem}" if keys else problem)


def choices(wrong: str, known: list[str]) -> str:
    """The end of a message about a name that does not exist."""
    if close := difflib.get_close_matches(wrong, known, n=1):
        return f" Did you mean '{close[0]}'?"
    return f" Choose from: {', '.join(known)}." if known else ""


def error_at(path: Path, key: str, message: str) -> RetrolintError:
    """An error that points to the first line of the file that has `key` outside a comment."""
    lines = path.read_text("utf-8-sig").splitlines() if key and path.is_file() else []
    mention = re.compile(rf"""^\s*{re.escape(key)}\s*=|^[^#]*["'.\[]{re.escape(key)}["'.\]]""")
    line = next((number for number, text in enumerate(lines, 1) if mention.search(text)), None)
    return RetrolintError(f"{path}:{line}: {message}" if line else f"{path}: {message}")
