"""Joins gold answers, grades and scopes that are kept in a file of their own."""

from retrolint.model.errors import RetrolintError
from retrolint.model.exchange import Exchange


def apply_labels(exchanges: list[Exchange], path: str) -> None:
    raise RetrolintError(f"{path}: labels cannot be read yet")
