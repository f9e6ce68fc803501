"""A row for each exchange, with what it takes to tell whether two of them are repeats."""

import polars as pl
import xxhash

from retrolint.auditing.prompts import as_sent, prompt_texts
from retrolint.compare.diff.canonical import Volatile, split_params
from retrolint.compare.diff.sides import REPLY
from retrolint.store.configurations import INPUT, INSTRUCTIONS, MEDIA, RETRIEVES, SEED, SETTINGS
from retrolint.store.database import Store
from retrolint.store.loading import load_exchanges, load_texts
from retrolint.store.runs import Run

_CELLS = f"""
SELECT run_id, position, id, has_id, scope, repeat, outcome, model, revision, question_hash, context_chars,
       {SETTINGS} AS settings, {SEED} AS seed, {INSTRUCTIONS} AS instructions, {MEDIA} AS media,
       if({RETRIEVES}, hash(question_hash), {INPUT}) AS input, answerable,
       len([c FOR c IN contexts IF c.role IN ('assistant', 'tool-call')]) AS own_turns, {REPLY} AS answer
FROM records JOIN results USING (run_id, position) WHERE run_id = $run ORDER BY position"""
_PROBES = 8
_FEWEST_USES = 3


def load_cells(store: Store, runs: list[Run], volatile: Volatile) -> pl.DataFrame:
    """`run` is an index into `runs`. `setup` stands for the model and parameters, and `input` for the prompt."""
    frames = [store.query(_CELLS, run=run.run_id) for run in runs]
    if volatile.pattern or any(_hashes_miss_something(store, run) for run in runs):
        frames = [
            frame.with_columns(input=_read_inputs(store, run, volatile))
            for run, frame in zip(runs, frames, strict=True)
        ]
    cells = pl.concat(
        frame.with_columns(
            run=pl.lit(index, pl.UInt32),
            examples=pl.lit(_examples(store, run) if frame["own_turns"].sum() else ""),
            # What the user stamped on the run stands in for what its log lacks.
            **{name: pl.col(name).fill_null(_stated(run, name)) for name in ("model", "revision", "seed")},
        )
        for index, (run, frame) in enumerate(zip(runs, frames, strict=True))
    )
    settings = {text: split_params(text, volatile)[0] for text in cells["settings"].unique()}
    cells = cells.with_columns(pl.col("settings").replace_strict(settings), failed=pl.col("outcome") == "error")
    return cells.with_columns(
        setup=pl.struct("model", "settings", "examples").hash(),
        input=pl.when(pl.col("media").is_null()).then("input").otherwise(pl.struct("input", "media").hash()),
    )


def _stated(run: Run, name: str) -> pl.Expr:
    return pl.lit(None if run.stamp.get(name) is None else str(run.stamp[name]), pl.String)


def _hashes_miss_something(store: Store, run: Run) -> bool:
    """Whether the requests have tools, or instructions that the records' flat fields leave out."""
    for _, exchange in load_exchanges(store, run.run_id, range(0, run.exchanges, -(-run.exchanges // _PROBES))):
        if exchange.tool_schemas or prompt_texts(exchange) != prompt_texts(as_sent(exchange)):
            return True
    return False


def _read_inputs(store: Store, run: Run, volatile: Volatile) -> pl.Series:
    hashes = []
    for _, exchange in load_exchanges(store, run.run_id):
        texts = map(volatile.strip, prompt_texts(as_sent(exchange)))
        hashes.append(xxhash.xxh3_64_intdigest("\0".join(texts).encode()))
    return pl.Series(hashes, dtype=pl.UInt64)


def _examples(store: Store, run: Run) -> str:
    """The hashes of few-shot answers: assistant turns that all prompts have, and that no call of the run produced."""
    common = store.query(
        """SELECT hash FROM (SELECT unnest([c.hash FOR c IN contexts IF c.role = 'assistant']) AS hash
                             FROM records WHERE run_id = $run)
           GROUP BY hash HAVING count(*) >= $uses""",
        run=run.run_id,
        uses=max(_FEWEST_USES, run.exchanges),
    )
    rows = store.rows(
        """SELECT hash FROM common
           WHERE trim(text) NOT IN (SELECT trim(answer) FROM records WHERE run_id = $run AND answer IS NOT NULL)
           ORDER BY hash""",
        common=load_texts(store, common["hash"]),
        run=run.run_id,
    )
    return " ".join(found for (found,) in rows)
