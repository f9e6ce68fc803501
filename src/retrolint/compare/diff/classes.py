"""Classes each pair of requests, from hashes where it can and from the bodies where it must."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from retrolint.compare.diff.canonical import Leaf, Volatile, canonical_json, differences, essence, parsed
from retrolint.compare.diff.downstream import follows_from_replies
from retrolint.compare.diff.sides import PARTS, Stored
from retrolint.readers.dialects.request import SYSTEM_FIELDS, TURN_FIELDS
from retrolint.store.loading import load_exchanges

_BODIES_AT_ONCE = 25_000
_REMAINDER = "request, json_extract(request_cuts, '$[*][1]')::VARCHAR AS cut"
_TURNS = (*TURN_FIELDS, *SYSTEM_FIELDS)


@dataclass
class Classified:
    """`pairs` gains `request`, the class; `drifts`; and `new_X` for the model, settings, seed, shape and each part."""

    pairs: pl.DataFrame
    leaves: dict[int, list[Leaf]]  # by `pair`: where bodies differ that nothing else tells apart


def differs(name: str) -> pl.Expr:
    return pl.col(f"{name}_a").ne_missing(pl.col(f"{name}_b"))


def on_both(name: str) -> pl.Expr:
    return pl.col(f"{name}_a").is_not_null() & pl.col(f"{name}_b").is_not_null()


def classify(a: Stored, b: Stored, pairs: pl.DataFrame) -> Classified:
    pairs = _compare_fields(_with_shared_settings(pairs))
    texts = pl.any_horizontal(f"new_{name}" for name in [*PARTS, "shape"])
    pairs = pairs.with_columns(downstream=follows_from_replies(a, b, pairs.with_columns(new_text=texts)))
    pairs = pairs.with_columns(pl.col(f"new_{name}") & ~pl.col("downstream") for name in [*PARTS, "shape"])
    pairs = pairs.with_columns(drifts=texts | pl.col("new_model") | pl.col("new_settings"))

    leaves, own = {}, []
    for pair, found in _compare_bodies(a, b, pairs.filter("bodies", differs("sha256"), ~pl.col("drifts"))):
        if foreign := [leaf for leaf in found if not leaf.own]:
            leaves[pair] = foreign
        else:
            own.append(pair)
    pairs = pairs.with_columns(
        drifts=pl.col("drifts") | pl.col("pair").is_in(list(leaves)),
        downstream=pl.col("downstream") | pl.col("pair").is_in(own),
    )
    request = (
        pl.when(pl.col("bodies") & ~differs("sha256"))
        .then(pl.lit("identical"))
        .when(pl.col("drifts") | pl.col("new_seed"))
        .then(pl.lit("changed"))
        .when("downstream")
        .then(pl.lit("downstream"))
        .when("bodies")
        .then(pl.lit("equivalent"))
        .otherwise(pl.lit("unknown"))
    )
    return Classified(pairs.with_columns(request=request), leaves)


def _with_shared_settings(pairs: pl.DataFrame) -> pl.DataFrame:
    """Beside a whole body, a flat record's parameters are only those that someone thought of logging."""
    mixed = pl.col("sha256_a").is_null() != pl.col("sha256_b").is_null()
    keys = ["settings_a", "settings_b"]
    shared = []
    for texts in pairs.filter(mixed).select(keys).unique().iter_rows():
        one, other = map(parsed, texts)
        shared.append(
            [*texts, *(canonical_json({k: side[k] for k in one.keys() & other.keys()}) for side in (one, other))]
        )
    if not shared:
        return pairs
    table = pl.DataFrame(shared, schema=[*keys, "shared_a", "shared_b"], orient="row")
    joined = pairs.join(table, on=keys, how="left", maintain_order="left")
    return joined.with_columns(
        *(pl.when(mixed).then(f"shared_{s}").otherwise(f"settings_{s}").alias(f"settings_{s}") for s in "ab"),
        *(pl.when(~mixed | on_both("seed")).then(f"seed_{s}").alias(f"seed_{s}") for s in "ab"),
    ).drop("shared_a", "shared_b")


def _compare_fields(pairs: pl.DataFrame) -> pl.DataFrame:
    """What one log did not keep is not a change."""
    bodies = on_both("sha256")
    same_bytes = bodies & ~differs("sha256")
    flat = pl.col("sha256_a").is_null() & pl.col("sha256_b").is_null() & pl.col("has_text_a") & pl.col("has_text_b")
    comparable = (bodies & ~same_bytes) | flat
    # Where the model is in the URL, the reader has only the served revision to name it by.
    only_served = same_bytes & pl.all_horizontal(pl.col(f"model_{s}").eq_missing(pl.col(f"revision_{s}")) for s in "ab")
    has_params = pl.all_horizontal((pl.col(f"settings_{s}") != "{}") | pl.col(f"seed_{s}").is_not_null() for s in "ab")
    params_known = has_params | (bodies & ~same_bytes)
    counts = pl.any_horizontal(differs(part) for part in PARTS)
    return pairs.with_columns(
        *((differs(part) & comparable).alias(f"new_{part}") for part in PARTS),
        bodies=bodies,
        new_shape=differs("shape") & comparable & ~counts,
        new_model=differs("model") & on_both("model") & ~only_served,
        new_settings=differs("settings") & params_known,
        new_seed=differs("seed") & params_known,
    )


def _compare_bodies(a: Stored, b: Stored, pairs: pl.DataFrame) -> Iterator[tuple[int, list[Leaf]]]:
    """The long texts are known to match. Where the same ones were cut out of both bodies, the rest settles it."""
    alike = pairs.filter(differs("remainder")).group_by("remainder_a", "remainder_b", "downstream", maintain_order=True)
    for page in alike.agg("pair", pl.first("row_a", "row_b")).iter_slices(_BODIES_AT_ONCE):
        rest_a, rest_b = (side.columns(page[f"row_{s}"], _REMAINDER) for s, side in (("a", a), ("b", b)))
        uneven = rest_a["cut"].ne_missing(rest_b["cut"]).arg_true()
        bodies_a = rest_a["request"].scatter(uneven, _bodies(a, page["row_a"].gather(uneven)))
        bodies_b = rest_b["request"].scatter(uneven, _bodies(b, page["row_b"].gather(uneven)))
        for group, one, other, downstream in zip(
            page["pair"].to_list(), bodies_a, bodies_b, page["downstream"], strict=True
        ):
            if found := list(differences(*_reduced(a.volatile, one, other, downstream))):
                yield from ((pair, found) for pair in group)


def _reduced(volatile: Volatile, one: str, other: str, downstream: bool) -> tuple[Any, Any]:
    a, b = parsed(one), parsed(other)
    if isinstance(a, dict) and isinstance(b, dict):
        # The turns of a downstream pair are known to differ, and why.
        settled = {key for key in a.keys() & b.keys() if a[key] == b[key]}.union(_TURNS if downstream else ())
        a, b = ({key: value for key, value in body.items() if key not in settled} for body in (a, b))
    elif downstream:
        return None, None
    return essence(a, volatile), essence(b, volatile)


def _bodies(side: Stored, rows: pl.Series) -> list[str]:
    places, bodies = side.places[rows], {}
    for (run_id,), of_run in places.group_by("run_id"):
        for position, exchange in load_exchanges(side.store, run_id, of_run["position"]):
            bodies[run_id, position] = exchange.request.content.decode() if exchange.request else ""
    return [bodies[place] for place in places.select("run_id", "position").iter_rows()]
