"""Pairs the exchanges of two sides one to one, by the surest key that they share."""

from dataclasses import dataclass

import polars as pl

from retrolint.compare.diff.result import Method
from retrolint.compare.diff.sides import Stored
from retrolint.compare.diff.similarity import most_similar

_PAIR = {"row_a": pl.UInt32, "row_b": pl.UInt32, "paired_by": pl.String}


@dataclass
class Pairing:
    """`pairs` has each side's columns with `_a` or `_b`, and the `id`, `scope`, `item` and `cell` of the pair.

    A cell is an item in one scope. A side's members are the rows that its measures count: the paired ones, and
    their spare repeats.
    """

    pairs: pl.DataFrame
    members_a: pl.DataFrame
    members_b: pl.DataFrame


class _Matcher:
    def __init__(self, a: pl.DataFrame, b: pl.DataFrame) -> None:
        self.a, self.b = a.sort("run", "repeat", "position"), b.sort("run", "repeat", "position")
        self.found = [pl.DataFrame(schema=_PAIR)]

    @property
    def open(self) -> bool:
        return bool(len(self.a) and len(self.b))

    def match(self, method: Method, keys: list[str], where: pl.Expr) -> None:
        """The nth row of a key in A takes the nth in B, so duplicates are never cross-joined."""
        if self.open:
            a, b = (
                rows.filter(where).select("row", key=pl.struct(keys).hash()).with_columns(nth=_nth("key"))
                for rows in (self.a, self.b)
            )
            self.take(method, a.join(b, on=["key", "nth"]).select(row_a="row", row_b="row_right"))

    def take(self, method: Method, pairs: pl.DataFrame) -> None:
        if len(pairs):
            self.found.append(pairs.with_columns(paired_by=pl.lit(method)))
            self.a = self.a.filter(~pl.col("row").is_in(pairs["row_a"].implode()))
            self.b = self.b.filter(~pl.col("row").is_in(pairs["row_b"].implode()))


def pair(a: Stored, b: Stored) -> Pairing:
    scope = ["scope"] if all(side.rows["scope"].is_not_null().any() for side in (a, b)) else []
    matcher = _Matcher(_with_lone_question(a.rows), _with_lone_question(b.rows))
    _match_ids(matcher, a, b, scope)
    ids_work = len(matcher.found) > 1
    if ids_work:  # then an id that only one side has is an item that only one side has
        known = pl.col("has_id").any()
        if matcher.a.select(known).item() and matcher.b.select(known).item():
            matcher.a, matcher.b = matcher.a.filter(~pl.col("has_id")), matcher.b.filter(~pl.col("has_id"))
    _match_texts(matcher, a, b, scope)
    if matcher.open:
        found = most_similar(a, b, matcher.a, matcher.b, scope)
        for side, rows in (("a", matcher.a), ("b", matcher.b)):
            group = pl.col("asked").replace_strict(found[side], found["group"], default=None, return_dtype=pl.UInt32)
            setattr(matcher, side, rows.with_columns(group=group))
        matcher.match("similarity", ["group", *scope], pl.col("group").is_not_null())
    if len(matcher.found) == 1 and _only_order_is_left(a.rows, b.rows):
        matcher.match("order", ["position"], pl.lit(True))
    return _assemble(a.rows, b.rows, pl.concat(matcher.found).sort("row_a"), ids_work)


def _nth(*keys: str) -> pl.Expr:
    return pl.int_range(pl.len()).over(keys)


def _with_lone_question(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(lone_question=_question_tells())


def _question_tells() -> pl.Expr:
    """A question such as "Summarise this" comes with many contexts, and so names no item."""
    return (pl.col("question") != 0) & (pl.col("asked").min() == pl.col("asked").max()).over("question", "scope")


def _same_calls(a: pl.DataFrame, b: pl.DataFrame, keys: list[str]) -> bool:
    return len(a) == len(b) and a.select(keys).hash_rows().sort().equals(b.select(keys).hash_rows().sort())


def _match_ids(matcher: _Matcher, a: Stored, b: Stored, scope: list[str]) -> None:
    named, item = pl.col("has_id"), ["id", *scope]
    # Repeats that a log does not number are numbered in its order, which a shuffled copy does not keep.
    if _same_calls(a.rows, b.rows, [*item, "request", "reply"]):
        matcher.match("id", [*item, "request", "reply", "grades"], named)
        matcher.match("id", [*item, "request", "reply"], named)
    for likeness in (["request"], ["asked"], []):
        matcher.match("id", [*item, *likeness, "repeat"], named)
        matcher.match("id", [*item, *likeness], named)


def _match_texts(matcher: _Matcher, a: Stored, b: Stored, scope: list[str]) -> None:
    has_text, has_body = pl.col("has_text"), pl.col("sha256").is_not_null()
    if matcher.open and _same_calls(a.rows, b.rows, [*scope, "request", "reply"]):
        for keys in (["sha256", "grades"], ["sha256"], ["grades"], []):
            matcher.match("request", [*scope, "request", "reply", *keys], has_text | has_body)
    matcher.match("request", [*scope, "sha256"], has_body)
    matcher.match("request", [*scope, "request"], has_text)
    matcher.match("request", [*scope, "configured", "shape"], has_text)
    for keys in (["asked", "shape"], ["asked"], ["question", "passages", "earlier_turns", "media", "shape"]):
        matcher.match("question", [*scope, *keys], has_text if "asked" in keys else _tells_without_system())
    matcher.match("question", [*scope, "question"], pl.col("lone_question"))


def _tells_without_system() -> pl.Expr:
    """False where the system prompt is all that tells exchanges apart."""
    others = ("question", "passages", "earlier_turns", "media", "scope")
    return (pl.col("question") != 0) & (pl.col("system").min() == pl.col("system").max()).over(others)


def _only_order_is_left(a: pl.DataFrame, b: pl.DataFrame) -> bool:
    """Tables of one length with no id and no prompt."""
    both = pl.concat([rows.select("has_id", "has_text") for rows in (a, b)])
    lengths = {count for rows in (a, b) for count in rows["run"].unique_counts()}
    return len(lengths) == 1 and not (both["has_id"].any() or both["has_text"].any())


def _assemble(a: pl.DataFrame, b: pl.DataFrame, found: pl.DataFrame, ids_work: bool) -> Pairing:
    a, b = _with_items(a, ids_work), _with_items(b, ids_work)
    sides = [rows[found[f"row_{s}"]].select(pl.all().name.suffix(f"_{s}")) for s, rows in (("a", a), ("b", b))]
    pairs = sides[0].hstack(sides[1]).with_columns(found["paired_by"])
    pairs = pairs.with_columns(
        item=pl.col("item_a"),
        id=pl.when(pl.col("has_id_b") & ~pl.col("has_id_a")).then("id_b").otherwise("id_a"),
        scope=pl.coalesce("scope_a", "scope_b"),
        # Labels are often kept with one of the runs only.
        answerable_a=pl.coalesce("answerable_a", "answerable_b"),
        answerable_b=pl.coalesce("answerable_b", "answerable_a"),
    ).with_columns(cell=pl.struct("item", "scope").hash())
    return Pairing(pairs, _members(a, pairs, "a"), _members(b, pairs, "b"))


def _with_items(rows: pl.DataFrame, ids_work: bool) -> pl.DataFrame:
    item = (
        pl.when(pl.col("has_id") & ids_work)
        .then(pl.col("id").hash())
        .when(pl.col("scope").is_not_null() & _question_tells())
        .then("question")
        .when("has_text")
        .then("asked")
        .otherwise(pl.coalesce("sha256", pl.col("position").cast(pl.String)).hash())
    )
    return rows.with_columns(item=item).with_columns(twin=pl.struct("item", "scope", "configured").hash())


def _members(rows: pl.DataFrame, pairs: pl.DataFrame, side: str) -> pl.DataFrame:
    """A row without a partner is a spare repeat if it asks just what a paired row of its side asks."""
    placed = pairs.select(
        "item", "cell", "scope", "id", *(pl.col(f"{c}_{side}").alias(c) for c in ("answerable", "row"))
    )
    twins = placed.drop("row").with_columns(twin=pairs[f"twin_{side}"]).unique("twin", keep="first")
    spare = rows.select("row", "twin").join(placed, on="row", how="anti").join(twins, on="twin")
    members = pl.concat([placed, spare.select(placed.columns)]).sort("row")
    return members.hstack(rows.select("run", "repeat", "has_id", "outcome")[members["row"]])
