"""From matched rows to pairs: which item each belongs to, and which rows are further repeats of one."""

from dataclasses import dataclass

import polars as pl


@dataclass
class Pairing:
    """`pairs` has each side's columns with `_a` or `_b`, and the `id`, `scope`, `item` and `cell` of the pair.

    A cell is an item in one scope. Where a side has more repeats than the other, `spares` sets each that is left over
    beside the partner of its `anchor`, a paired repeat. A side's members are the rows of both kinds.
    """

    pairs: pl.DataFrame
    spares: pl.DataFrame
    members_a: pl.DataFrame
    members_b: pl.DataFrame


def provider_made() -> pl.Expr:
    """An id that names a call, and no item. It recurs only where a cache gave the same response again."""
    return pl.col("id").str.contains(r"^(?:chatcmpl-|cmpl-|gen-|msg_|resp_)[\w-]{16,}$")


def question_tells() -> pl.Expr:
    """A question such as "Summarise this" comes with many contexts, and so names no item."""
    return (pl.col("question") != 0) & (pl.col("asked").min() == pl.col("asked").max()).over("question", "scope")


def assemble(a: pl.DataFrame, b: pl.DataFrame, found: pl.DataFrame, ids_work: bool) -> Pairing:
    a, b = _with_items(a, ids_work), _with_items(b, ids_work)
    found = found.with_row_index("anchor")
    spare_a, spare_b = _spares(a, found, "row_a"), _spares(b, found, "row_b")
    everything = _side_by_side(a, b, pl.concat([found, spare_a, spare_b]).with_row_index("pair"))
    of_anchor = everything.select(
        item="item_a",
        id=pl.when(pl.col("has_id_b") & ~pl.col("has_id_a")).then("id_b").otherwise("id_a"),
        scope=pl.coalesce("scope_a", "scope_b"),
    )[everything["anchor"]]
    everything = everything.hstack(of_anchor).with_columns(
        cell=pl.struct("item", "scope").hash(),
        # Labels are often kept with one of the runs only.
        answerable_a=pl.coalesce("answerable_a", "answerable_b"),
        answerable_b=pl.coalesce("answerable_b", "answerable_a"),
    )
    pairs, spares = everything.head(len(found)), everything.slice(len(found))
    members_a = _members(pl.concat([pairs, spares.head(len(spare_a))]), "a")
    return Pairing(pairs, spares, members_a, _members(pl.concat([pairs, spares.slice(len(spare_a))]), "b"))


def _with_items(rows: pl.DataFrame, ids_work: bool) -> pl.DataFrame:
    if ids_work and rows["has_id"].all():
        return rows.with_columns(item=pl.col("id").hash())
    return rows.with_columns(
        item=pl.when(pl.col("has_id") & ids_work)
        .then(pl.col("id").hash())
        .when(pl.col("scope").is_not_null() & question_tells())
        .then("question")
        .when("has_text")
        .then("asked")
        .otherwise(pl.coalesce("sha256", pl.col("position").cast(pl.String)).hash())
    )


def _spares(rows: pl.DataFrame, found: pl.DataFrame, side: str) -> pl.DataFrame:
    """A row without a partner repeats a paired one of its item if it has the same question, or is in another run.

    Any other is one more step of a conversation, and stays unmatched.
    """
    rows = rows.select("row", "run", "configured", "question", cell=pl.struct("item", "scope").hash())
    left = rows.filter(~pl.col("row").is_in(found[side].implode()))
    paired = rows[found[side]].with_columns(found["anchor"])
    spares = [found.clear()]
    for keys in (["cell", "configured"], ["cell", "question"], ["cell"]) if len(left) else ():
        if keys == ["cell"]:
            left = left.join(paired, on=["cell", "run"], how="anti")
        anchored = left.join(paired.group_by(keys).agg(pl.min("anchor")), on=keys).sort("row")
        spares.append(found[anchored["anchor"]].with_columns(anchored["row"].alias(side)))
        left = left.join(anchored, on="row", how="anti")
    return pl.concat(spares)


def _side_by_side(a: pl.DataFrame, b: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    of_a, of_b = (rows[found[f"row_{s}"]].select(pl.all().name.suffix(f"_{s}")) for s, rows in (("a", a), ("b", b)))
    return of_a.hstack(of_b).hstack(found.select("pair", "anchor", "paired_by"))


def _members(pairs: pl.DataFrame, side: str) -> pl.DataFrame:
    own = {name: f"{name}_{side}" for name in ("row", "run", "repeat", "outcome", "answerable")}
    return pairs.select("item", "cell", "scope", **own).sort("row")
