"""Decides which column is which field, from the columns' names and what they hold."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import msgspec

from retrolint.readers.homemade import names
from retrolint.readers.homemade.cells import structure
from retrolint.readers.homemade.columns import Column, Path
from retrolint.readers.native import FIELDS
from retrolint.readers.values import as_grade, as_integer, as_list, first

_PLAIN_ANSWER = 2  # the rank of `answer` among the answer's names
_PREFIXED_ANSWER = re.compile(r"(\w+?)_(?:answer|response|output)|(?:answer|response|output)_([a-z]|\d+|\w+)")
_STAGES = re.compile(
    r"raw|full|final|parsed|extracted|clean(?:ed)?|normali[sz]ed|short|long|original|initial|draft|text|tool|program|code"
)
_SCORE_GROUP = re.compile(r"(?:\w+_)?(?:scores?|metrics?|eval|evals|evaluations?|grades?|results?|ragas)")


@dataclass
class Guess:
    fields: dict[str, Path] = field(default_factory=dict)
    given: list[tuple[Path, str]] = field(default_factory=list)  # further contexts, each with its role
    scores: dict[str, Path] = field(default_factory=dict)
    params: dict[str, Path] = field(default_factory=dict)
    tags: dict[str, Path] = field(default_factory=dict)
    variants: list[Path] = field(default_factory=list)  # columns that may tell runs apart
    collections: list[Path] = field(default_factory=list)  # columns that may tell equal ids apart
    unused_text: list[str] = field(default_factory=list)
    part: str | None = None


def _is_text(column: Column) -> bool:
    if column.holds(dict, msgspec.Raw):
        return column.holds_messages
    return not column.values or column.holds(str, list)


def _is_answer(column: Column) -> bool:
    if column.name in ("answer", "prediction", "output", "response") and not column.holds(dict, msgspec.Raw):
        return True
    exact = any(pattern.fullmatch(column.name) for pattern in names.PATTERNS["answer"][:3])
    if exact or any(pattern.fullmatch(column.leaf) for pattern in names.PATTERNS["answer"][:3]):
        return _is_text(column) or column.is_numeric
    return (
        _is_text(column)
        and not column.is_numeric
        and (column.is_prose or not column.name.startswith(("answer_", "response_", "output_")))
    )


def _holds_links(column: Column) -> bool:
    items = [item for value in column.values[:20] for item in as_list(structure(value))]
    bare = [item for item in items if not first(item, "text", "content", "page_content")]
    return any(str(first(item, "url", "link") or item).startswith("http") for item in bare)


def _is_context(column: Column) -> bool:
    if column.name in ("contexts", "context"):
        return not column.is_numeric
    return (
        _is_text(column)
        and not column.is_numeric
        and not _holds_links(column)
        and (column.is_prose or column.holds(list) or not column.values or str(column.values[0]).startswith("["))
    )


def _is_scalar(column: Column) -> bool:
    return not column.holds(dict, list, msgspec.Raw)


_FITS: dict[str, Callable[[Column], bool]] = {
    "request": lambda column: column.holds_requests,
    "response": lambda column: column.holds_responses,
    "id": _is_scalar,
    "repeat": lambda column: all(as_integer(value) is not None for value in column.values),
    "expected": lambda column: not column.holds(dict) or column.name == "expected",
    "answer": _is_answer,
    "question": lambda column: _is_text(column) and not (column.is_numeric and column.name != "question"),
    "contexts": _is_context,
    "system": lambda column: column.is_prose,
    "history": lambda column: column.holds_messages,
    "citations": lambda column: column.name == "citations" or _holds_links(column),
    "program": lambda column: column.name == "program" or any(re.search(r"[=(\n]", str(v)) for v in column.values),
    "verified": _is_scalar,
    "reasoning": lambda column: len(column.path) == 1 and _is_scalar(column),
    "model": lambda column: _is_scalar(column) and not column.is_numeric,
    "params": lambda column: any(isinstance(structure(value), dict) for value in column.values),
    "time": lambda column: not column.is_numeric or all((as_grade(value) or 0) > 1e8 for value in column.values),
}


class _Guesser:
    def __init__(self, columns: list[Column], taken: set[Path], settled: set[str]) -> None:
        self.free, self.settled, self.guess = columns, settled, Guess()
        for path in taken:
            self.remove(path)

    def remove(self, path: Path) -> None:
        self.free = [column for column in self.free if column.path[: len(path)] != path]

    def take(self, name: str, column: Column) -> None:
        self.guess.fields[name] = column.path
        self.remove(column.path)

    def candidates(self, name: str) -> list[tuple[int, Column]]:
        """Best first: by the rank of the name, a top-level field before a nested one."""
        found = []
        for column in self.free:
            barred = not name.startswith("expected") and name != "answerable" and names.is_gold(column.name)
            if barred or names.is_about_a_judge(column.name):
                continue
            ranks = [rank for rank, pattern in enumerate(names.PATTERNS[name]) if self.matches(name, pattern, column)]
            if ranks and _FITS.get(name, lambda _: True)(column):
                found.append((ranks[0], column))
        return sorted(found, key=lambda pair: (pair[0], len(pair[1].path)))

    def matches(self, name: str, pattern: re.Pattern[str], column: Column) -> bool:
        if pattern.fullmatch(column.name):
            return True
        nested_apart = (
            name in ("repeat", "program", "error", "time", "system")
            or (_SCORE_GROUP.fullmatch(column.path[0])
            and column.is_numeric)
        )
        return not nested_apart and bool(pattern.fullmatch(column.leaf))

    def choose(self, name: str) -> None:
        found = [] if name in self.settled else self.candidates(name)
        if name == "answer":
            found = self.answers(found)
        elif name == "contexts":
            found.sort(key=lambda pair: not _holds_passages(pair[1]))
        if found:
            self.take(name, found[0][1])
        if name == "question":
            # The question as it was typed, and the prompt that was built around it, are both what the model was given.
            self.give([column for _, column in found[1:] if column.is_prose or column.holds_messages], "user")

    def answers(self, found: list[tuple[int, Column]]) -> list[tuple[int, Column]]:
        """Beside a prediction, `answer` is the data set's gold, unless another column is."""
        plain = next((pair for pair in found if pair[0] == _PLAIN_ANSWER), None)
        if "response" in self.guess.fields:
            return [pair for pair in found if pair[1].path == ("answer",)]
        if plain is None or plain is found[0]:
            return found
        if "expected" in self.guess.fields or "expected" in self.settled:
            return found if found[0][0] == 0 else [plain]
        if found[0][1].name.startswith(("raw_", "full_")) or (
            found[0][1].name == "output" and self.candidates("program")
        ):
            return [plain]
        self.take("expected", plain[1])
        return found

    def give(self, columns: list[Column], role: str) -> None:
        for column in columns:
            self.guess.given.append((column.path, role))
            self.remove(column.path)

    def sort_the_rest(self) -> None:
        guess = self.guess
        numbered = [
            c
            for c in self.free
            if names.names_field(re.sub(r"_?\d+$", "", c.name), "contexts") and c.name[-1].isdigit()
        ]
        self.give([column for column in numbered if column.is_prose], "document")
        for column in self.free:
            if column.holds(dict, msgspec.Raw) or (column.holds(list) and not column.is_prose):
                continue
            if names.PARAMETER.fullmatch(column.leaf) and not names.is_about_a_judge(column.name):
                guess.params[column.leaf] = column.path
            elif names.VARIANT.fullmatch(column.name) and not column.is_prose:
                guess.variants.append(column.path)
                guess.tags[column.name] = column.path
            elif names.COLLECTION.fullmatch(column.name) and not column.is_prose:
                guess.collections.append(column.path)
                guess.tags[column.name] = column.path
            elif _is_score(column):
                grouped = len(column.path) > 1 and _SCORE_GROUP.fullmatch(column.path[0])
                path = column.path[1:] if grouped else column.path
                path = path[:-1] if len(path) > 1 and path[-1] in ("score", "value") else path
                guess.scores.setdefault(".".join(path), column.path)
            elif names.TAG.fullmatch(column.leaf) and _is_scalar(column):
                guess.tags[column.leaf] = column.path
            elif column.is_prose and not (names.REMARK.fullmatch(column.leaf) or names.is_gold(column.name)):
                guess.unused_text.append(column.label)


def _holds_passages(column: Column) -> bool:
    """As opposed to file names or ids."""
    return column.is_prose or any(isinstance(item, dict) for value in column.values for item in as_list(value))


def _is_score(column: Column) -> bool:
    if not column.values:
        return column.name == "score"
    in_words = names.VERDICT.fullmatch(column.leaf) and replace(column, cells=True).is_numeric
    return (
        bool(in_words or column.is_numeric)
        and names.may_be_a_score(column.name)
        and not names.names_field(column.name, "expected")
    )


def guess_fields(columns: list[Column], taken: set[Path], settled: set[str]) -> Guess:
    """`settled` names the fields that `--map` gives, and `taken` the columns that it uses."""
    guesser = _Guesser(columns, taken, settled)
    for column in columns:
        # A field of the native record that has no other names, such as `tags`, means what it says.
        is_native = len(column.path) == 1 and column.name in FIELDS and column.name not in {*names.PATTERNS, "score"}
        if is_native and column.name not in settled:
            guesser.take(column.name, column)
    for name in names.PATTERNS:
        if name not in ("program_output", "exit_code", "verified") or "program" in guesser.guess.fields:
            guesser.choose(name)
    guesser.sort_the_rest()
    return guesser.guess


def guess_side_by_side(columns: list[Column]) -> list[Guess]:
    """One guess for each system, where a row holds the answers of several: `baseline_answer` and `rag_answer`."""
    found = _Guesser(columns, set(), set()).candidates("answer")
    marks = [
        mark[1] or mark[2]
        for _, column in found
        if (mark := _PREFIXED_ANSWER.fullmatch(column.name)) and column.is_prose
    ]
    systems = [mark for mark in dict.fromkeys(marks) if not _STAGES.fullmatch(mark)]
    if len(systems) < 2 or any(column.name in ("answer", "response", "output") for _, column in found):
        return []

    def owner(column: Column) -> str | None:
        owners = [s for s in systems if column.name.startswith(f"{s}_") or column.name.endswith(f"_{s}")]
        return max(owners, key=len, default=None)

    guesses = []
    for system in systems:
        paths = {
            (column.name.removeprefix(f"{system}_").removesuffix(f"_{system}"),)
            if owner(column)
            else column.path: column
            for column in columns
            if owner(column) in (system, None)
        }
        guess = guess_fields([replace(column, path=path) for path, column in paths.items()], set(), set())
        for chosen in (guess.fields, guess.scores, guess.params, guess.tags):
            chosen.update({name: paths[path].path for name, path in chosen.items()})
        guess.given = [(paths[path].path, role) for path, role in guess.given]
        guesses.append(replace(guess, part=system))
    return guesses
