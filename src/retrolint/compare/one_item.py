"""Narrows the rows of one item to the scope that was asked for."""

import polars as pl

from retrolint.model.errors import RetrolintError
from retrolint.model.toml import choices


def in_scope(rows: pl.DataFrame, id: str, scope: str | None) -> pl.DataFrame:
    if scope is None:
        return rows
    if scope not in rows["scope"]:
        known = rows["scope"].drop_nulls().unique(maintain_order=True).to_list()
        raise RetrolintError(f"--scope: '{id}' has no scope '{scope}'.{choices(scope, known)}")
    return rows.filter(scope=scope)
