"""The exchange list of the audit report: a light row for each exchange, as columns."""

from typing import Any

import polars as pl

from retrolint.auditing.audit import Audit

_MOST_BYTES = 6_000_000
_ROW_BYTES = 28  # beside its id
_LONGEST_NAME = 200
_CODED = ("run", "scope", "repeat", "outcome", "unchecked", "suspect", "tags", "flags")


def ordered(audit: Audit) -> pl.DataFrame:
    """The rows to list: flagged ones first, most severe and riskiest at the top. Of a huge audit, only the first."""
    place = ["run", "position"]
    ranks = audit.queue.select(place).with_row_index("rank")
    ranked = audit.exchanges.select(place).join(ranks, on=place, how="left", maintain_order="left")
    first = ranked.with_row_index().sort("rank", "index", nulls_last=True).head(_MOST_BYTES // _ROW_BYTES)
    rows = audit.exchanges[first["index"]].with_columns(first["rank"])
    size = pl.col("id").str.len_bytes().clip(upper_bound=_LONGEST_NAME) + _ROW_BYTES
    size += _when_new("scope", pl.col("scope").str.len_bytes())
    size += _when_new("tags", pl.col("tags").list.join('","').str.len_bytes())
    rows = rows.filter(size.cast(pl.Int64).cum_sum() <= _MOST_BYTES)

    kind = ["rule", "severity", "review"]
    flags = audit.flags.join(rows, on=place, how="semi").group_by(*place, *kind).len()
    flags = flags.sort("severity", "rule", "review", descending=[True, False, False])
    text = pl.concat_str(pl.col(*kind, "len").cast(pl.String).fill_null(""), separator="\t")
    by_row = flags.with_columns(flags=text).group_by(place).agg("flags", findings=pl.sum("len"))
    by_row = by_row.with_columns(pl.col("flags").list.join("\n"))
    return rows.join(by_row, on=place, how="left", maintain_order="left").with_columns(pl.col("findings").fill_null(0))


def columns(rows: pl.DataFrame) -> dict[str, Any]:
    """`flags` has a line for each kind of finding in the row: its rule, severity, review and count, between tabs."""
    plain = {
        "id": rows["id"].str.slice(0, _LONGEST_NAME),
        "risk": (rows["risk"] * 100).round().cast(pl.Int32),
    }
    return {name: column.to_list() for name, column in plain.items()} | {name: _coded(rows[name]) for name in _CODED}


def _when_new(column: str, size: pl.Expr) -> pl.Expr:
    return size.fill_null(0) * pl.col(column).is_first_distinct()


def _coded(column: pl.Series) -> dict[str, Any]:
    """Each distinct value once, and for each row the index of its own."""
    frame = column.to_frame("value")
    values = frame.unique(maintain_order=True).with_row_index("code")
    if len(values) == 1:
        return {"values": values["value"].to_list()}
    codes = frame.join(values, on="value", how="left", nulls_equal=True, maintain_order="left")["code"]
    return {"values": values["value"].to_list(), "codes": codes.to_list()}
