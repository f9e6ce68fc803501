"""Tells apart the runs of a table that compares several models, prompts or systems."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from typing import Any

from retrolint.readers.homemade.columns import Column, FieldPath, value_at
from retrolint.readers.homemade.guess import Guess, candidates, guess_fields
from retrolint.readers.homemade.names import CLOSED_BOOK
from retrolint.readers.values import dumps

_MARKED_ANSWER = re.compile(r"(\w+?)_(?:answer|response|output)|(?:answer|response|output)s?_(\w+)")
_STAGES = re.compile(
    "raw|full|final|parsed|extracted|clean(?:ed)?|normali[sz]ed|short|long|text|tool|program|code|user"
    r"|(?:\w+_)?eval(?:uation)?|outputs?|answers?|responses?|summary|rationale|justification|evidence|quote|preview"
)
_MOST_SUSPECTS = 6


def side_by_side(columns: list[Column]) -> list[Guess]:
    """One guess for each system, where a row holds the answers of several: `baseline_answer` and `rag_answer`."""
    gold = [column.path for _, column in candidates(columns, "expected")[:1]]
    found = [column for _, column in candidates(columns, "answer") if not column.is_rare and column.path not in gold]
    marks = [mark[1] or mark[2] for column in found if (mark := _MARKED_ANSWER.fullmatch(column.name))]
    systems = [mark for mark in dict.fromkeys(marks) if not _STAGES.fullmatch(mark)]
    if len(systems) < 2 or any(column.name in ("response", "output") for column in found):
        return []

    def owner(column: Column) -> str | None:
        owners = [name for name in systems if column.name.startswith(f"{name}_") or column.name.endswith(f"_{name}")]
        return max(owners, key=len, default=None)

    def renamed(column: Column, system: str) -> FieldPath:
        name = column.name.removeprefix(f"{system}_").removesuffix(f"_{system}")
        return ("model_answer" if name in ("answer", "answers") else name,) if owner(column) else column.path

    guesses = []
    for system in systems:
        own = {renamed(column, system): column for column in columns if owner(column) in (system, None)}
        guess = guess_fields([replace(column, path=path) for path, column in own.items()])
        for chosen in (guess.fields, guess.scores, guess.params, guess.tags):
            chosen.update({name: own[path].path for name, path in chosen.items()})
        given = [(own[path].path, role) for path, role in guess.given]
        if CLOSED_BOOK.fullmatch(system):
            guess.fields = {name: path for name, path in guess.fields.items() if not name.startswith("context")}
        guesses.append(replace(guess, given=given, variants=[], collections=[], part=system))
    return guesses


def distinguishing(rows: Iterable[Any], guess: Guess, suspects: list[FieldPath], by: str = "id") -> list[FieldPath]:
    """The fewest of the suspected columns that explain why items appear more than once. It has to see every row."""
    item = guess.fields.get(by) or guess.fields.get("question")
    if not suspects or item is None:
        return []
    identity = [item, *(guess.fields[name] for name in ("scope", "repeat") if name in guess.fields)]
    groups = [identity, *([path] for path in suspects[:_MOST_SUSPECTS])]
    seen = {
        tuple(hash(dumps([value_at(row, path) for path in group])) for group in groups)
        for row in rows
        if isinstance(row, dict)
    }

    def distinct(*indexes: int) -> int:
        return len({tuple(key[index] for index in indexes) for key in seen})

    # A value that nearly every row has to itself is an id, and a few questions that recur are an accident.
    usable = [index for index in range(1, len(groups)) if 1 < distinct(index) <= max(len(seen) / 2, 4)]
    if (most := distinct(0, *usable)) < distinct(0) * 1.25:
        return []
    choices = (chosen for size in range(1, len(usable) + 1) for chosen in combinations(usable, size))
    return [groups[index][0] for index in next(chosen for chosen in choices if distinct(0, *chosen) == most)]
