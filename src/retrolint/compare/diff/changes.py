"""What changed between paired requests, and around them, grouped by cause."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from retrolint.compare.diff.canonical import Leaf, canonical_json, parsed
from retrolint.compare.diff.classes import differs, on_both
from retrolint.compare.diff.result import Cause, Change
from retrolint.compare.diff.sides import PARTS, Stored
from retrolint.compare.diff.text_changes import text_changes

_VALUES_KEPT = 5
_LONGEST_VALUE = 200

Sighting = tuple[str, Any, Any, int, str]  # a field, its values in A and in B, in how many exchanges, and one's id


def request_changes(a: Stored, b: Stored, pairs: pl.DataFrame, leaves: dict[int, list[Leaf]]) -> list[Change]:
    others = pairs.filter(pl.col("pair").is_in(list(leaves))).select("pair", "id").iter_rows()
    by_path = ((id, {leaf.path: leaf for leaf in leaves[pair]}) for pair, id in others)
    changes = [
        *_of_column(pairs.filter("new_model"), "model", "model"),
        *_grouped(_by_key(pairs.filter("new_settings"), "settings"), "parameter"),
        *_size(pairs.filter(pl.any_horizontal(f"new_{part}" for part in PARTS), differs("chars"))),
        *text_changes(a, b, pairs),
        *_grouped(((path, leaf.a, leaf.b, 1, id) for id, found in by_path for path, leaf in found.items()), "other"),
    ]
    if len(moved := pairs.filter("new_shape")):
        changes.append(Change(field="message_order", cause="other", exchanges=len(moved), example=moved["id"][0]))
    for seeds in _of_column(pairs.filter("new_seed"), "seed", "seed"):
        seeds.a, seeds.b = _decoded(seeds.a), _decoded(seeds.b)
        changes.append(seeds)
    return changes


def serving_changes(pairs: pl.DataFrame) -> tuple[list[Change], bool]:
    """Changes in what served the calls, and whether they amount to drift.

    A provider answers from several back ends at once, so a fingerprint has drifted only if none is left in common.
    """
    changes: list[Change] = []
    drifts = False
    for name in ("revision", "fingerprint"):
        known = pairs.filter(on_both(name))
        seen_a, seen_b = (set(known[f"{name}_{side}"].unique()) for side in "ab")
        if seen_a != seen_b:
            changes += _of_column(known.filter(differs(name)), name, "serving")
            drifts |= name == "revision" or seen_a.isdisjoint(seen_b)
    return changes, drifts


def stamp_changes(a: Stored, b: Stored, pairs: pl.DataFrame) -> list[Change]:
    """What `--stamp` says of a run overrides what its records say."""
    stamps = [{run.name: run.stamp for run in side.audit.runs} for side in (a, b)]
    distinct = _distinct(pairs, "run_a", "stamp_a", "run_b", "stamp_b")
    sightings: list[Sighting] = []
    for run_a, stamp_a, run_b, stamp_b, exchanges, id in distinct.iter_rows():
        one, other = parsed(stamp_a or "{}") | stamps[0][run_a], parsed(stamp_b or "{}") | stamps[1][run_b]
        sightings += _differing_keys(one, other, exchanges, id)
    return list(_grouped(sightings, "stamp"))


def _distinct(pairs: pl.DataFrame, *columns: str) -> pl.DataFrame:
    return pairs.group_by(columns).agg(exchanges=pl.len(), id=pl.min("id")).sort("id", *columns)


def _of_column(pairs: pl.DataFrame, name: str, cause: Cause) -> Iterator[Change]:
    if len(pairs):
        counts = (pairs[f"{name}_{side}"].value_counts().iter_rows() for side in "ab")
        a, b = (_one_or_several(_commonest(Counter(dict(counted)))) for counted in counts)
        yield Change(field=name, cause=cause, a=a, b=b, exchanges=len(pairs), example=pairs["id"].sort()[0])


def _by_key(pairs: pl.DataFrame, name: str) -> Iterator[Sighting]:
    for one, other, exchanges, id in _distinct(pairs, f"{name}_a", f"{name}_b").iter_rows():
        yield from _differing_keys(parsed(one), parsed(other), exchanges, id)


def _differing_keys(a: dict[str, Any], b: dict[str, Any], exchanges: int, id: str) -> Iterator[Sighting]:
    for key in a.keys() | b.keys():
        if canonical_json(a.get(key)) != canonical_json(b.get(key)):
            yield key, a.get(key), b.get(key), exchanges, id


def _grouped(sightings: Iterable[Sighting], cause: Cause) -> Iterator[Change]:
    values: defaultdict[str, tuple[Counter[Any], Counter[Any]]] = defaultdict(lambda: (Counter(), Counter()))
    examples: dict[str, str] = {}
    for field, one, other, exchanges, id in sightings:
        examples.setdefault(field, id)
        for counts, value in zip(values[field], (one, other), strict=True):
            counts[canonical_json(value[:_LONGEST_VALUE] if isinstance(value, str) else value)] += exchanges
    for field, (counts_a, counts_b) in sorted(values.items()):
        a, b = (_one_or_several(_decoded(_commonest(counts))) for counts in (counts_a, counts_b))
        yield Change(field=field, cause=cause, a=a, b=b, exchanges=counts_a.total(), example=examples[field])


def _commonest(counts: Counter[Any]) -> list[Any]:
    return sorted(counts, key=lambda value: (-counts[value], value or ""))[:_VALUES_KEPT]


def _one_or_several(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


def _decoded(value: Any) -> Any:
    return [_decoded(item) for item in value] if isinstance(value, list) else value and parsed(value)


def _size(pairs: pl.DataFrame) -> Iterator[Change]:
    """The mean characters given to the model, over the pairs in which that changed."""
    if len(pairs):
        a, b = (round(int(pairs[f"chars_{side}"].sum()) / len(pairs)) for side in "ab")
        yield Change(field="context_chars", cause="size", a=a, b=b, exchanges=len(pairs), example=pairs["id"].sort()[0])
