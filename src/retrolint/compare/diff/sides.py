"""One side of a diff as frames of hashes, so that most of the comparison reads no text."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.compare.diff.canonical import Volatile, canonical_json, parsed, split_params
from retrolint.store.configurations import MEDIA, RETRIEVES
from retrolint.store.database import Store
from retrolint.store.loading import load_texts

# The parts of a request, by the role of their texts. Each becomes a column with one hash for all its texts.
PART_OF_ROLE = {
    "system": "system",
    "tools": "tools",
    "document": "passages",
    "user": "earlier_turns",
    "assistant": "assistant_turns",
    "tool-call": "assistant_turns",
    "tool": "tool_results",
    "question": "question",
}
PARTS = list(dict.fromkeys(PART_OF_ROLE.values()))
_JSON_ROLES = ["tools", "tool-call", "tool"]
_TEXTS_AT_ONCE = 20_000

# A hash of what came back, over a row of `records` and `results`. It is null where there is nothing to compare.
REPLY = f"""CASE WHEN outcome = 'error' THEN NULL
                 WHEN {RETRIEVES} THEN hash([(c.hash, c.id) FOR c IN contexts])
                 WHEN outcome != 'not-stored' THEN md5_number_lower(concat(answer, tool_calls)) END"""
_ROWS = f"""
    SELECT run_id, position, id, has_id, scope, repeat, outcome, answerable, model, revision, fingerprint,
           params::VARCHAR AS params, stamp::VARCHAR AS stamp, if(len(expected) > 0, hash(expected), NULL) AS gold,
           request_sha256 AS sha256, request_size AS size, request_wire AS wire, hash(request) AS remainder,
           json_array_length(earlier_calls) > 0 AS in_tool_loop,
           {MEDIA} AS media, {REPLY} AS reply
    FROM records JOIN results USING (run_id, position) WHERE run_id IN $runs"""
_TEXTS = f"""
    SELECT run_id, position, rank, c.role, c.hash, c.chars, if(c.role = 'tool-call', c.title, NULL) AS tool
    FROM (SELECT run_id, position, unnest(contexts) AS c, generate_subscripts(contexts, 1) AS rank
          FROM records WHERE run_id IN $runs AND NOT {RETRIEVES})
    UNION ALL
    SELECT run_id, position, 2147483647, 'question', question_hash,
           context_chars - coalesce(list_sum([c.chars FOR c IN contexts]), 0)::BIGINT, NULL
    FROM records WHERE run_id IN $runs AND question_hash IS NOT NULL"""


@dataclass
class Stored:
    """`rows` has a row for each exchange, numbered by `row`. `texts` has one for each text that it was given."""

    audit: Audit
    rows: pl.DataFrame
    texts: pl.DataFrame
    volatile: Volatile

    @property
    def store(self) -> Store:
        return self.audit.workspace.store

    @cached_property
    def places(self) -> pl.DataFrame:
        return self.rows.select("row", "run_id", "position")

    def columns(self, rows: pl.Series, columns: str) -> pl.DataFrame:
        """Some columns of `records`, in the order of `rows`."""
        wanted = self.places[rows].with_row_index("nth").select("nth", "run_id", "position")
        sql = f"SELECT nth, {columns} FROM records JOIN wanted USING (run_id, position)"
        return self.store.query(sql, wanted=wanted).sort("nth").drop("nth")

    def read(self, rows: pl.Series, parts: list[str], whole: bool = False) -> list[list[str]]:
        """The texts of these parts of each row, without their volatile text unless they are wanted `whole`."""
        wanted = self.texts.filter(pl.col("row").is_in(rows.implode()), pl.col("part").is_in(parts))
        loaded = load_texts(self.store, wanted["hash"])
        texts = {address: text if whole else self.volatile.strip(text) for address, text in loaded.iter_rows()}
        by_row = dict(wanted.group_by("row").agg("hash").iter_rows())
        return [[texts[address] for address in by_row.get(row, [])] for row in rows]


def load_sides(audit_a: Audit, audit_b: Audit, volatile: Volatile) -> tuple[Stored, Stored]:
    a, b = _load(audit_a, volatile), _load(audit_b, volatile)
    aliases = _json_aliases(a, b)
    for side in (a, b):
        _add_hashes(side, aliases)
    return a, b


def _load(audit: Audit, volatile: Volatile) -> Stored:
    store, names = audit.workspace.store, {run.run_id: run.name for run in audit.runs}
    run = pl.col("run_id").replace_strict(names, return_dtype=pl.Enum(names.values()))
    rows = store.query(_ROWS, runs=list(names)).with_columns(run=run).sort("run", "position").with_row_index("row")
    rows = rows.with_columns(
        revision=pl.coalesce(_stated(audit, "revision"), "revision"),
        model=pl.coalesce("model", _stated(audit, "model")),
    )
    distinct = rows["params"].fill_null("{}").unique()
    split = [(params, *split_params(params, volatile)) for params in distinct]
    settings = pl.DataFrame(split, schema=dict.fromkeys(["params", "settings", "seed"], pl.String), orient="row")
    rows = rows.with_columns(pl.col("params").fill_null("{}")).join(settings, on="params", maintain_order="left")
    texts = store.query(_TEXTS, runs=list(names))
    texts = texts.join(rows.select("row", "run_id", "position"), on=["run_id", "position"]).sort("row", "rank")
    part = pl.col("role").replace_strict(PART_OF_ROLE, default="passages", return_dtype=pl.Enum(PARTS))
    return Stored(audit, rows.drop("params"), texts.drop("run_id", "position").with_columns(part=part), volatile)


def _stated(audit: Audit, name: str) -> pl.Expr:
    """What `--stamp` says of each row's run."""
    stated = {run.run_id: str(run.stamp[name]) if run.stamp.get(name) else None for run in audit.runs}
    return pl.col("run_id").replace_strict(stated, return_dtype=pl.String)


def _json_aliases(a: Stored, b: Stored) -> dict[str, int]:
    """Tool definitions, arguments and results are JSON, whose key order and spacing say nothing."""
    hashes_a, hashes_b = (side.texts.filter(pl.col("role").is_in(_JSON_ROLES))["hash"].unique() for side in (a, b))
    hashes = pl.concat([hashes_a, hashes_b]).unique()
    if len(hashes) == len(hashes_a) == len(hashes_b):
        return {}
    aliases: dict[str, int] = {}
    for start in range(0, len(hashes), _TEXTS_AT_ONCE):
        loaded = load_texts(a.store, hashes.slice(start, _TEXTS_AT_ONCE))
        canonical = [a.volatile.strip(canonical_text(text)) for text in loaded["text"]]
        aliases |= dict(zip(loaded["hash"], pl.Series(canonical, dtype=pl.String).hash(), strict=True))
    return aliases


def canonical_text(text: str) -> str:
    value = parsed(text) if text.startswith(("{", "[")) else text
    return value if isinstance(value, str) else canonical_json(value)


def _add_hashes(side: Stored, aliases: dict[str, int]) -> None:
    texts = side.texts.with_columns(key=pl.col("hash").hash())
    if side.volatile.pattern:
        # Not `load_texts`: these are all of a run's texts, and DuckDB streams them in bounded memory.
        stable = side.store.query(
            """SELECT hash, md5_number_lower(stable) AS key, length(stable) AS chars
               FROM (SELECT hash, regexp_replace(text, $pattern, '', 'g') AS stable
                     FROM texts SEMI JOIN wanted USING (hash))""",
            wanted=texts.select(pl.col("hash").unique()),
            pattern=side.volatile.pattern,
        )
        texts = texts.update(stable, on="hash")
    if aliases:
        alias = pl.col("hash").replace_strict(aliases, default=pl.col("key"), return_dtype=pl.UInt64)
        texts = texts.with_columns(key=pl.when(pl.col("role").is_in(_JSON_ROLES)).then(alias).otherwise("key"))
    side.texts = texts = texts.with_columns(key=pl.struct("key", "tool").hash())
    # A sum of hashes that each know their place is far quicker to group than a list.
    placed = texts.select(
        "row",
        "part",
        "chars",
        content=pl.struct("key", place=pl.int_range(pl.len()).over("row", "part")).hash(),
        shape=pl.struct("part", "rank").hash(),
    )
    parts = [pl.when(pl.col("part") == part).then("content").otherwise(0).alias(part) for part in PARTS]
    sums = placed.select("row", "chars", "shape", *parts).group_by("row").sum()
    rows = side.rows.join(sums, on="row", how="left", maintain_order="left")
    rows = rows.with_columns(pl.col("chars", "shape", *PARTS).fill_null(0))
    # `asked` leaves out what the model itself added along the way, so that it is the same for every repeat.
    rows = rows.with_columns(asked=pl.struct("question", "system", "passages", "earlier_turns", "media").hash())
    side.rows = rows.with_columns(
        has_text=pl.col("shape") != 0,
        request=pl.struct(*PARTS, "shape", "media", "settings", "seed", "model").hash(),
        configured=pl.struct("asked", "tools", "settings", "model").hash(),
    )
