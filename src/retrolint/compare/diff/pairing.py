"""Pairs the exchanges of two sides one to one, by the surest key that they share."""

import polars as pl

from retrolint.compare.diff.items import Pairing, assemble, provider_made, question_tells
from retrolint.compare.diff.result import Method
from retrolint.compare.diff.sides import Stored
from retrolint.compare.diff.similarity import most_similar

_KEYS = [
    *("row", "run", "position", "id", "has_id", "scope", "repeat", "sha256", "has_text", "reply", "grades"),
    *("request", "configured", "asked", "shape", "question", "system", "passages", "earlier_turns", "media"),
]
_PAIR = {"row_a": pl.UInt32, "row_b": pl.UInt32, "paired_by": pl.String}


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
    matcher = _Matcher(a.rows.select(_KEYS), b.rows.select(_KEYS))
    _match_ids(matcher, a, b, scope)
    ids_work = not a.rows.select("id")[pl.concat(matcher.found)["row_a"]].filter(~provider_made()).is_empty()
    if ids_work:  # then an id that only one side has is an item that only one side has
        known = pl.col("has_id").any()
        if matcher.a.select(known).item() and matcher.b.select(known).item():
            matcher.a, matcher.b = matcher.a.filter(~pl.col("has_id")), matcher.b.filter(~pl.col("has_id"))
    _match_texts(matcher, a, b, scope)
    if matcher.open:
        found = most_similar(a, b, matcher.a, matcher.b, scope)
        matcher.a = matcher.a.join(found.select("group", asked="a"), "asked", "left", maintain_order="left")
        matcher.b = matcher.b.join(found.select("group", asked="b"), "asked", "left", maintain_order="left")
        matcher.match("similarity", ["group", *scope], pl.col("group").is_not_null())
    if len(matcher.found) == 1 and _only_order_is_left(a.rows, b.rows):
        matcher.match("order", ["position"], pl.lit(True))
    return assemble(a.rows, b.rows, pl.concat(matcher.found).sort("row_a"), ids_work)


def _nth(*keys: str) -> pl.Expr:
    return pl.int_range(pl.len()).over(keys)


def _same_calls(a: pl.DataFrame, b: pl.DataFrame, keys: list[str]) -> bool:
    return len(a) == len(b) and a.select(keys).hash_rows().sort().equals(b.select(keys).hash_rows().sort())


def _match_ids(matcher: _Matcher, a: Stored, b: Stored, scope: list[str]) -> None:
    named, item = pl.col("has_id"), ["id", *scope]
    if not any(side.rows.select(pl.struct(item).hash().is_duplicated().any()).item() for side in (a, b)):
        matcher.match("id", item, named)
        return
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
    if matcher.open:  # judged on the whole of each run, not on what is left of it
        shared = pl.concat([side.rows.filter(~question_tells())["question"] for side in (a, b)])
        matcher.match("question", [*scope, "question"], ~pl.col("question").is_in(shared.implode()))


def _tells_without_system() -> pl.Expr:
    """False where the system prompt is all that tells exchanges apart."""
    others = ("question", "passages", "earlier_turns", "media", "scope")
    return (pl.col("question") != 0) & (pl.col("system").min() == pl.col("system").max()).over(others)


def _only_order_is_left(a: pl.DataFrame, b: pl.DataFrame) -> bool:
    """Tables of one length with no id and no prompt."""
    both = pl.concat([rows.select("has_id", "has_text") for rows in (a, b)])
    lengths = {count for rows in (a, b) for count in rows["run"].unique_counts()}
    return len(lengths) == 1 and not (both["has_id"].any() or both["has_text"].any())
