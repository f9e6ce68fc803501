"""Which of a run's stored scores says whether an answer is right. Only the whole run can tell."""

import re
from dataclasses import dataclass

from retrolint.checks.run_view import RunView
from retrolint.model.settings import Settings

PASS_MARK = 0.5

# Best first. A name such as `exact_match,strict` is judged by what stands before the comma.
_GRADE_NAMES = [
    re.compile(rf"(?:{names})(?:,.*)?", re.IGNORECASE)
    for names in (
        r"(?:(?:is|judged?|answer)_)?correct|(?:is_)?pass(?:ed)?|success|solved|resolved",
        r"score|grade|verdict|reward",
        r"exact(?:[_ ]?match)?|em|acc(?:uracy)?|correctness|match|includes|choice|answer|pattern|model_graded_\w+",
    )
]
_MOST_STRAY = 0.2  # the share of a pass-or-fail score's values that may be something else


@dataclass
class Grade:
    name: str
    sql: str  # each record's grade, from 0 to 1
    pass_or_fail: bool  # else it is a judge's or a metric's fraction


def is_grade_name(name: str, settings: Settings) -> bool:
    return _preference(name, settings) is not None


def _preference(name: str, settings: Settings) -> int | None:
    if chosen := settings.packs.get("harness", {}).get("grade"):
        return 0 if name == chosen else None
    return next((rank for rank, names in enumerate(_GRADE_NAMES) if names.fullmatch(name)), None)


def find_grade(run: RunView, settings: Settings) -> Grade | None:
    return run.once(_best_grade, settings)


def _best_grade(run: RunView, settings: Settings) -> Grade | None:
    """A score on another scale is no grade: on 1 to 5, a 1 is no pass."""
    scores = run.query(
        """SELECT score.key AS name, avg((score.value NOT BETWEEN 0 AND 1)::INT) AS off_scale,
                  avg((score.value NOT IN (0, 1))::INT) AS partial
           FROM (SELECT unnest(map_entries(scores)) AS score FROM records WHERE run_id = $run_id)
           WHERE score.value IS NOT NULL GROUP BY name"""
    )
    ranked = sorted(
        (partial > _MOST_STRAY, preference, name)
        for name, off_scale, partial in scores.iter_rows()
        if off_scale <= _MOST_STRAY and (preference := _preference(name, settings)) is not None
    )
    if not ranked:
        return None
    fractional, _, name = ranked[0]
    # The tasks of one suite may each name their grade differently.
    quoted = [other.replace("'", "''") for kind, _, other in ranked if kind == fractional]
    values = ", ".join(f"if(scores['{other}'] BETWEEN 0 AND 1, scores['{other}'], NULL)" for other in quoted)
    return Grade(name, f"coalesce({values})", not fractional)
