"""What a reader must know before trusting the figures."""

import polars as pl

from retrolint.compare.variance.result import Variance

_ENOUGH_RUNS = 4
_ENOUGH_FREEDOM = 20


def notes(result: Variance, usable: pl.DataFrame) -> list[str]:
    most_runs = max(len(configuration.runs) for configuration in result.configurations)
    repeats = usable.group_by("configuration", "item").agg(
        pl.len(), seeds=pl.n_unique("seed"), seeded=pl.col("seed").is_not_null().all()
    )
    repeats = repeats.filter(pl.col("len") > 1)
    if repeats.is_empty():
        return [
            "No configuration ran more than once, so noise cannot be told from the effect of the change. Repeat one, "
            "or compare two with retrolint diff. If only a clock or the like differs, name it with --volatile."
        ]
    found = []
    if (usable["context_chars"] == 0).all():
        found.append("These logs store no requests, so it is taken on trust that the runs are repeats.")
    if (repeats["seeded"] & (repeats["seeds"] == 1)).all():
        found.append(
            "All repeats share their seed, so what varies is nondeterminism. With other seeds, expect more if the "
            "temperature is above 0."
        )
    if (repeats["len"] - 1).sum() < _ENOUGH_FREEDOM:
        found.append("So few answers were repeated that every figure here is rough.")
    elif result.measures and most_runs < _ENOUGH_RUNS:
        found.append(f"The run shift rests on only {most_runs} runs. If it is real, the swing may be larger.")
    if not result.measures:
        found.append("There is no score to split. Point to one with --map score=PATH, or join grades with --labels.")
    return found
