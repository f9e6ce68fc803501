"""Reads whole exchanges back out of the store, a page at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from retrolint.model.exchange import Body, Exchange
from retrolint.store import bodies
from retrolint.store.packing import BODY_FIELDS, DIRECT_FIELDS

if TYPE_CHECKING:  # workers import this module, and have no use for DuckDB
    from retrolint.store.database import Store

_READ_CHARS = 48_000_000  # few, large reads: each one scans the hashes of all texts
_PAGE_CHARS = 4_000_000
_BLOCK_ROWS = 2048
_MOST_STRETCHES = 100
_ROW_CHARS = 2_000  # what a row costs beside its prompt

_FIELDS = ", ".join(f'"{name}"' for name in DIRECT_FIELDS if name != "id")
# Each text is still its hash, so that DuckDB and msgspec can build the exchange without a Python loop over fields.
_EXCHANGE = f"""to_json(struct_pack(
    id := if(has_id, id, NULL), {_FIELDS}, question := question_hash,
    contexts := [struct_insert(c, text := c.hash) FOR c IN contexts]))"""
_SIDES = {"request": bodies.request_texts, "response": bodies.response_texts}
_BODY_COLUMNS = {side: [side, f"{side}_cuts", *(f"{side}_{name}" for name in BODY_FIELDS)] for side in _SIDES}
_decode_exchange = msgspec.json.Decoder(Exchange).decode
_decode_cuts = msgspec.json.Decoder(list[bodies.Cut]).decode


@dataclass
class Page:
    """Some exchanges in a form that is cheap to send to a worker."""

    records: pl.DataFrame
    texts: pl.DataFrame

    @property
    def positions(self) -> list[int]:
        return self.records["position"].to_list()

    def exchanges(self) -> list[Exchange]:
        texts = dict(self.texts.iter_rows())
        exchanges = [_decode_exchange(row) for row in self.records["exchange"]]
        for exchange in exchanges:
            exchange.question = exchange.question and texts[exchange.question]
            for context in exchange.contexts:
                context.text = texts[context.text]
        for side, texts_of in _SIDES.items():
            if side not in self.records.columns:
                continue
            rows = self.records.select(_BODY_COLUMNS[side]).iter_rows()
            for exchange, (remainder, cuts, *facts) in zip(exchanges, rows, strict=True):
                if remainder is not None:
                    content = bodies.restore(remainder, _decode_cuts(cuts), texts_of(exchange))
                    setattr(exchange, side, Body(content, *facts))
        return exchanges


def load_exchanges(
    store: "Store", run_id: int, positions: Iterable[int] | None = None, with_bodies: bool = True
) -> Iterator[tuple[int, Exchange]]:
    """The run's exchanges, or those at `positions`, in order."""
    for page in load_pages(store, run_id, positions, with_bodies):
        yield from zip(page.positions, page.exchanges(), strict=True)


def load_pages(
    store: "Store", run_id: int, positions: Iterable[int] | None = None, with_bodies: bool = True
) -> Iterator[Page]:
    sizes = store.query(
        f"SELECT position, context_chars + {_ROW_CHARS} AS chars FROM records WHERE run_id = $run", run=run_id
    )
    if positions is not None:
        sizes = sizes.filter(pl.col("position").is_in(list(positions)))
    columns = [column for side in _SIDES for column in _BODY_COLUMNS[side]] if with_bodies else []
    for wanted in _split(sizes.sort("position"), _READ_CHARS):
        records, texts = _read(store, run_id, wanted, columns)
        for page in _split(records, _PAGE_CHARS):
            yield Page(page.drop("hashes"), texts.join(_hashes(page), on="hash", how="semi"))


def load_texts(store: "Store", hashes: pl.Series) -> pl.DataFrame:
    """The `hash` and `text` of each."""
    wanted = hashes.drop_nulls().unique().to_frame("hash")
    # Texts are compressed a block at a time, and a plain join would unpack every block. So find the blocks first.
    places = store.query("SELECT rowid AS place FROM texts SEMI JOIN wanted USING (hash)", wanted=wanted).sort("place")
    stretch = (pl.col("place").diff() > _BLOCK_ROWS).fill_null(False).cum_sum().alias("stretch")
    bounds = places.group_by(stretch).agg(first=pl.min("place"), last=pl.max("place")).sort("first").rows()
    if len(bounds) > _MOST_STRETCHES:
        bounds = [(0, bounds[0][1], bounds[-1][2])]
    scans = [f"SELECT hash, text FROM texts WHERE rowid BETWEEN {first} AND {last}" for _, first, last in bounds]
    nearby = " UNION ALL ".join(scans) or "FROM texts LIMIT 0"
    return store.query(f"SELECT hash, text FROM ({nearby}) SEMI JOIN wanted USING (hash)", wanted=wanted)


def _read(store: "Store", run_id: int, wanted: pl.DataFrame, columns: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    selected = ", ".join(["position", "chars", f"{_EXCHANGE} AS exchange", *columns])
    records = store.query(
        f"""SELECT {selected}, [question_hash] || [c.hash FOR c IN contexts] AS hashes
            FROM records JOIN wanted USING (position)
            WHERE run_id = $run AND position BETWEEN $first AND $last""",
        wanted=wanted,
        run=run_id,
        first=wanted["position"][0],
        last=wanted["position"][-1],
    )
    return records.sort("position"), load_texts(store, _hashes(records)["hash"])


def _hashes(records: pl.DataFrame) -> pl.DataFrame:
    return records.select(hash=pl.col("hashes").explode())


def _split(rows: pl.DataFrame, chars: int) -> list[pl.DataFrame]:
    return rows.with_columns(group=pl.col("chars").cum_sum() // chars).partition_by("group", include_key=False)
