"""A run's exchanges as queries: where the expected hits rank, and how sure the retriever was."""

from dataclasses import dataclass

import polars as pl

from retrolint.checks.run_view import RunView

# A hit is a document among the contexts, known by its id or else its URL. Chunks of one document may share an id,
# so an expected id counts once, at its best rank.
_QUERIES = """
SELECT position, id, scope, answerable, latency_ms, answer IS NOT NULL AS has_answer, error IS NOT NULL AS failed,
       len(hits) AS hits, len(list_filter(names, lambda name: name IS NOT NULL)) AS named,
       names[1] AS top, hits[1].score AS score, hits[2].score AS runner_up, hits[-1].score AS last_score,
       expected_ids[:5] AS expected, len(list_distinct(expected_ids)) AS relevant,
       list_filter([list_position(names, name) FOR name IN list_distinct(expected_ids)], lambda r: r > 0) AS ranks
FROM (SELECT *, [coalesce(hit.id, hit.url) FOR hit IN hits] AS names
      FROM (SELECT *, [c FOR c IN coalesce(contexts, []) IF c.role = 'document'] AS hits
            FROM records WHERE run_id = $run_id))
ORDER BY position"""


@dataclass
class Queries:
    """`frame` has a row for each exchange. Its `kind` is `right`, `wrong`, `silent`, or why it is left out.

    More is surer in `score` and `margin`: where the run's scores are distances, `score` is their negative.
    """

    frame: pl.DataFrame
    distances: bool


IS_ANSWERABLE = pl.col("kind").is_in(["right", "wrong"])
IS_SILENT = pl.col("kind") == "silent"


def has_expected_ids(run: RunView) -> bool:
    return len(run.query("SELECT 1 FROM records WHERE run_id = $run_id AND expected_ids IS NOT NULL LIMIT 1")) > 0


def load_queries(run: RunView) -> Queries:
    frame = run.query(_QUERIES).with_columns(rank=pl.col("ranks").list.min())
    # Hits come best first, so scores that rise down the list are distances.
    distances = bool((frame["score"] < frame["last_score"]).sum() > (frame["score"] > frame["last_score"]).sum())
    sign = -1 if distances else 1
    # A lone similarity is its own margin. A lone distance has none, and does not pass.
    runner_up = pl.when((pl.col("hits") > 1) | distances).then("runner_up").otherwise(0)
    margin = (sign * (pl.col("score") - runner_up)).round(12)
    return Queries(frame.with_columns(kind=_kind(), score=sign * pl.col("score"), margin=margin), distances)


def _kind() -> pl.Expr:
    # As in trec_eval, a query that was judged and has no relevant document is a miss.
    judged = (pl.col("relevant") > 0) | (pl.col("relevant").is_not_null() & pl.col("answerable"))
    # No hits is a miss too, unless the whole log lacks them.
    nameless = (pl.col("named") == 0) & ((pl.col("hits") > 0) | (pl.col("named").max() == 0))
    return (
        pl.when("failed")
        .then(pl.lit("the call failed"))
        .when(pl.col("answerable").not_())
        .then(pl.lit("silent"))
        .when(judged.fill_null(False).not_())
        .then(pl.lit("no expected ids"))
        .when(nameless)
        .then(pl.lit("no contexts with ids"))
        .when(pl.col("rank") == 1)
        .then(pl.lit("right"))
        .otherwise(pl.lit("wrong"))
    )
