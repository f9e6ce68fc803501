"""The last way to pair: by the words and word pairs that set a prompt apart from the others of its run."""

import polars as pl

from retrolint.compare.diff.sides import Stored
from retrolint.store.loading import load_texts

_LEAST_COSINE = 0.3
_LEAD = 1.1  # over the runner-up, in both directions
_WORDS_IN_ALL = 2_000_000
_FEWEST_WORDS = 24  # from each end of a text, where the question tends to be
_BACKGROUND = 200  # paired prompts, which show what is only template
_JOINED_ROWS = 10_000_000
_TEXTS_AT_ONCE = 10_000
_FEWEST_WITH_IDS = 3
_PARTS = ["question", "passages", "system", "earlier_turns"]


def most_similar(a: Stored, b: Stored, left_a: pl.DataFrame, left_b: pl.DataFrame, scope: list[str]) -> pl.DataFrame:
    """The `asked` of `a` and of `b` that are clearly each other's best match, numbered by `group`."""
    found = pl.DataFrame(schema={"a": pl.UInt64, "b": pl.UInt64})
    # With ids that differ and too few prompts to tell template from content, likeness proves nothing.
    too_few = all(s.rows["has_id"].all() and s.rows["asked"].n_unique() < _FEWEST_WITH_IDS for s in (a, b))
    if not too_few and left_a["has_text"].any() and left_b["has_text"].any():
        found = _best_matches(_features(a, left_a, scope), _features(b, left_b, scope))
    return found.with_row_index("group")


def _features(side: Stored, left: pl.DataFrame, scope: list[str]) -> pl.DataFrame:
    """Each prompt's TF-IDF vector, of length 1."""
    background = side.rows.unique("asked").sort("asked").head(_BACKGROUND)
    prompts = pl.concat([rows.select("row", "asked") for rows in (left, background)]).unique("asked")
    texts = side.texts.filter(pl.col("part").is_in(_PARTS)).join(prompts, on="row").select("asked", "hash")
    features = texts.join(_words(side, texts["hash"], len(texts)), on="hash").select("asked", "feature").unique()
    weighted = features.with_columns(weight=((len(prompts) + 1) / pl.len().over("feature")).log())
    weighted = weighted.with_columns(pl.col("weight") / (pl.col("weight") ** 2).sum().sqrt().over("asked"))
    wanted = weighted.join(left.select("asked", *scope).unique(), on="asked")
    return wanted.select("asked", "weight", feature=pl.struct("feature", *scope).hash())


def _words(side: Stored, hashes: pl.Series, uses: int) -> pl.DataFrame:
    each_end = max(_FEWEST_WORDS, _WORDS_IN_ALL // max(uses, 1) // 2)
    text, hashes, frames = pl.col("text"), hashes.unique(), []
    reach = each_end * 6
    ends = pl.when(text.str.len_chars() > 2 * reach).then(text.str.head(reach) + " " + text.str.tail(reach))
    # Scripts without spaces go by character; "12:30" and "3.5" stay whole.
    words = (
        ends.otherwise(text)
        .str.to_lowercase()
        .str.extract_all(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|\d[\d:.,T-]*\d|[\w--\p{Han}]+")
    )
    for start in range(0, max(len(hashes), 1), _TEXTS_AT_ONCE):
        loaded = load_texts(side.store, hashes.slice(start, _TEXTS_AT_ONCE))
        single = loaded.select("hash", word=words).explode("word").select("hash", feature=pl.col("word").hash())
        double = single.with_columns(feature=pl.struct("feature", next=pl.col("feature").shift(-1)).hash())
        frames += [single, double.filter(pl.col("hash") == pl.col("hash").shift(-1))]
    return pl.concat(frames)


def _best_matches(a: pl.DataFrame, b: pl.DataFrame) -> pl.DataFrame:
    # The commonest features cost the most to join and weigh the least, so they go first when time is short.
    shared = a.group_by("feature").len().join(b.group_by("feature").len(), on="feature")
    cost = shared.select("feature", cost=pl.col("len").cast(pl.Int64) * pl.col("len_right")).sort("cost", "feature")
    affordable = cost.filter(pl.col("cost").cum_sum() <= _JOINED_ROWS)
    joined = a.join(affordable, on="feature", how="semi").join(b, on="feature")
    scores = joined.group_by(a="asked", b="asked_right").agg(cosine=(pl.col("weight") * pl.col("weight_right")).sum())
    cosine = pl.col("cosine").round(9)
    leads = [
        ((cosine * _LEAD >= cosine.max()).sum() == 1).over(side) & (cosine == cosine.max().over(side)) for side in "ab"
    ]
    close = scores.filter(cosine >= _LEAST_COSINE / _LEAD)
    return close.filter(cosine >= _LEAST_COSINE, *leads).select("a", "b")
