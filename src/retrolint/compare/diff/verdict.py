"""The verdict: the first explanation, from the plainest to the least plain, that the evidence supports."""

import polars as pl

from retrolint.compare.diff.classes import differs
from retrolint.compare.diff.outcomes import is_yes_no, test_differences
from retrolint.compare.diff.result import Comparison, Verdict
from retrolint.compare.diff.values import Measured
from retrolint.compare.statistics import ALPHA


def with_outcomes(pairs: pl.DataFrame, values: Measured) -> pl.DataFrame:
    """Adds `same_answer` (null without a reply on both sides), `same_grades` and `regraded`."""
    same = pl.col("reply_a") == pl.col("reply_b")
    scores = [(values.a[name].gather(pairs["row_a"]), values.b[name].gather(pairs["row_b"])) for name in values.stored]
    rescored = pl.any_horizontal(pl.lit(False), *(((a - b).abs() > 1e-9).fill_null(False) for a, b in scores))
    relabelled = differs("answerable") | (pl.col("gold_a") != pl.col("gold_b")).fill_null(False)
    return pairs.with_columns(same_answer=same, same_grades=~differs("grades"), regraded=same & (rescored | relabelled))


def decide(pairs: pl.DataFrame, values: Measured, measures: dict[str, Comparison], served_otherwise: bool) -> Verdict:
    """For requests that show no change."""
    deciding = {name: one for name, one in measures.items() if one.deciding}
    requests_known = int(pairs["bodies"].sum()) * 2 > len(pairs)
    if served_otherwise and requests_known:
        return "serving-drift"
    if _grader_explains(pairs, values, deciding):
        return "grader-drift"
    if not served_otherwise and _all_match(pairs) and not any(o.paired.up or o.paired.down for o in deciding.values()):
        return "same"
    nothing_to_compare = pairs["same_answer"].is_null().all() and not any(one.paired.n for one in deciding.values())
    if not requests_known or nothing_to_compare:
        return "unknown"
    return "serving-drift" if any(one.moved for one in deciding.values()) else "noise"


def _all_match(pairs: pl.DataFrame) -> bool:
    """Equal grades alone do not show that two runs were the same, unless they are one run."""
    itself = (pl.col("run_id_a") == pl.col("run_id_b")) & (pl.col("position_a") == pl.col("position_b"))
    known = pl.col("bodies") | (pl.col("has_text_a") & pl.col("has_text_b") & (pl.col("shape_a") == pl.col("shape_b")))
    asked_alike = known & ~pl.col("new_seed") & ~pl.col("downstream")
    alike = asked_alike & ~differs("reply") & ~differs("outcome") & pl.col("same_grades")
    return bool(len(pairs) and pairs.select((itself | alike).all()).item())


def _grader_explains(pairs: pl.DataFrame, values: Measured, deciding: dict[str, Comparison]) -> bool:
    if not pairs["regraded"].any():
        return False
    if pairs["same_answer"].all():
        return True
    moved = [name for name, one in deciding.items() if one.moved]
    explained = [_regrading_explains(pairs, values, name, bool(moved)) for name in moved or deciding]
    return all(explained) if moved else any(explained)


def _regrading_explains(pairs: pl.DataFrame, values: Measured, name: str, moved: bool) -> bool:
    """The grades of unchanged answers moved, and those of the other answers moved no further."""
    a, b = values.a[name].gather(pairs["row_a"]), values.b[name].gather(pairs["row_b"])
    rows = pairs.select("item", "same_answer", "regraded", difference=b - a).drop_nulls("difference")
    unchanged = pl.col("same_answer").fill_null(False)
    if not rows.select((pl.col("regraded") & (pl.col("difference") != 0)).any()).item():
        return False
    same, other = (test_differences(rows.filter(part), is_yes_no(a, b)) for part in (unchanged, ~unchanged))
    if not (other.up or other.down):
        return True
    share = float(rows.filter(unchanged)["difference"].sum()) / (float(rows["difference"].sum()) or float("inf"))
    if not ((same.p is not None and same.p <= ALPHA) or (moved and share >= 0.5)):
        return False
    least, most = sorted((0.0, same.delta or 0.0))
    return other.ci is None or (other.ci[0] <= most and other.ci[1] >= least)
