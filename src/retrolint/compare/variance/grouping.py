"""Groups replicates into configurations, so that a change of request is never taken for noise."""

from dataclasses import dataclass
from string import ascii_uppercase

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from retrolint.auditing.prompts import SAMPLE, prompt_hash, short_hash
from retrolint.auditing.stamps import RESIZED, brief
from retrolint.compare.variance.result import Configuration
from retrolint.model.errors import RetrolintError
from retrolint.store.configurations import as_shown
from retrolint.store.database import Store

# A retriever that wavers on a few items does not make each run a configuration. Those exchanges are left out instead.
_STRAY_SHARE = 0.05
_MOST_CONFIGURATIONS = 200


@dataclass
class _Group:
    requests: NDArray[np.uint64]  # by item; 0 where none was seen
    setups: set[int]
    revision: str | None

    def admits(self, cells: pl.DataFrame) -> bool:
        known, requests = self.requests[cells["item"].to_numpy()], cells["request"].to_numpy()
        if not (shared := np.count_nonzero(known)):
            # Other ids are another shard of the items. Without ids, other prompts may be the same items reworded.
            return cells["by_id"].all() and set(cells["setup"].unique()) <= self.setups
        return bool(np.count_nonzero((known != 0) & (known != requests)) <= _STRAY_SHARE * shared)


def group_replicates(cells: pl.DataFrame) -> pl.DataFrame:
    """Adds `configuration`, and `stray` for an exchange whose request is not its item's usual one there."""
    cells = cells.with_columns(request=pl.struct("setup", "input").hash() | 1)
    groups: list[_Group] = []
    size = cells["item"].n_unique()
    configurations = {}
    # The fullest first: one with few items could join a configuration on too little evidence, and mislead the rest.
    for part in sorted(cells.partition_by("replicate"), key=lambda part: -(~part["failed"]).sum()):
        seen = part if part["failed"].all() else part.filter(~part["failed"])
        configurations[part["replicate"][0]] = _join(groups, seen, size)
    group = pl.col("replicate").replace_strict(configurations, return_dtype=pl.Int64)
    cells = cells.with_columns(group=group).with_columns(
        configuration=pl.col("replicate").min().over("group").rank("dense").cast(pl.Int64) - 1,
        uses=(~pl.col("failed")).sum().over("group", "item", "request"),
    )
    usual = cells.sort("uses", descending=True, maintain_order=True).unique(["group", "item"], keep="first")
    cells = cells.join(usual.select("group", "item", usual="request"), on=["group", "item"], maintain_order="left")
    return cells.with_columns(stray=~pl.col("failed") & (pl.col("request") != pl.col("usual")))


def _join(groups: list[_Group], cells: pl.DataFrame, size: int) -> int:
    items, requests, setups = cells["item"].to_numpy(), cells["request"].to_numpy(), set(cells["setup"].unique())
    revision = cells["revision"].drop_nulls().mode().sort().first()
    assert revision is None or isinstance(revision, str)
    for index, group in enumerate(groups):
        if len({revision, group.revision} - {None}) < 2 and group.admits(cells):
            group.requests[items] = np.where(group.requests[items] == 0, requests, group.requests[items])
            group.revision = group.revision or revision
            return index
    if cells["failed"].all():  # it has no values, so it must not pass for a configuration of its own
        return 0
    if len(groups) == _MOST_CONFIGURATIONS:
        raise RetrolintError(
            f"These are not repeats: the same ids come with more than {_MOST_CONFIGURATIONS} different requests. "
            "Point --map id=PATH at what names an item, or name text that changes on every call with --volatile."
        )
    groups.append(_Group(np.zeros(size, np.uint64), setups, revision))
    groups[-1].requests[items] = requests
    return len(groups) - 1


def describe_configurations(store: Store, cells: pl.DataFrame, names: list[str]) -> list[Configuration]:
    parts = cells.sort("configuration", maintain_order=True).partition_by("configuration")
    settings = _differences(store, parts) if len(parts) > 1 else [{}]
    return [
        Configuration(name=_letters(index), runs=[names[r] for r in part["replicate"].unique().sort()], settings=own)
        for index, (part, own) in enumerate(zip(parts, settings, strict=True))
    ]


def _differences(store: Store, parts: list[pl.DataFrame]) -> list[dict[str, str]]:
    settings = [_settings(part) for part in parts]
    inputs = pl.concat(parts).filter(~pl.col("failed"), ~pl.col("stray")).group_by("item").agg(pl.n_unique("input"))
    if (inputs["input"] > 1).any() or len({str(own) for own in settings}) < len(parts):
        sizes = [float(part["context_chars"].to_numpy().mean()) for part in parts]
        for own, part, size in zip(settings, parts, sizes, strict=True):
            sample = part.filter(run_id=part["run_id"][0]).unique("input", keep="first").sort("input").head(SAMPLE)
            own["prompt"] = prompt_hash(store, part["run_id"][0], sample["position"]) or "none"
            if max(sizes) > min(sizes) * (1 + RESIZED):
                own["context_chars"] = f"{size:.0f}"
    if len({str(own) for own in settings}) < len(parts):
        for own, part in zip(settings, parts, strict=True):
            own["inputs"] = short_hash(str(part["request"].unique().sort().to_list()))
    fields = dict.fromkeys(name for own in settings for name in own)
    differing = [name for name in fields if len({own.get(name) for own in settings}) > 1]
    return [{name: own.get(name, "unset") for name in differing} for own in settings]


def _settings(cells: pl.DataFrame) -> dict[str, str]:
    values = {name: set(cells[name].drop_nulls()) for name in ("model", "revision")}
    values["examples"] = {short_hash(examples) for examples in cells["examples"].unique() if examples}
    for text in cells["settings"].unique().sort():
        for name, value in msgspec.json.decode(text).items():
            values.setdefault(name, set()).add(as_shown(value))
    return {name: brief(sorted(found)) for name, found in values.items() if found}


def _letters(index: int) -> str:
    """A to Z, then AA."""
    rounds, letter = divmod(index, len(ascii_uppercase))
    return (_letters(rounds - 1) if rounds else "") + ascii_uppercase[letter]
