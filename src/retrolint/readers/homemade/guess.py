"""Decides which column is which field, from the columns' names and what they hold."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

from retrolint.readers.homemade import names
from retrolint.readers.homemade.columns import Column, Path
from retrolint.readers.homemade.fits import fits, holds_passages, holds_records, is_score
from retrolint.readers.native import FIELDS

_PLAIN_ANSWER = 2  # the rank of `answer` among the answer's names
_SCORE_GROUP = re.compile(r"(?:\w+_)?(?:scores?|metrics?|eval|evals|evaluations?|grades?|results?|ragas)")
_ONLY_AT_THE_TOP = ("repeat", "program", "time", "system")
_ABOUT_A_PROGRAM = ("program_output", "exit_code", "verified")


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

    @property
    def has_answers(self) -> bool:
        turns = self.fields.get("question", ("",))[-1] in ("messages", "conversation", "conversations", "chat")
        return turns or not self.fields.keys().isdisjoint(("answer", "response", "request", "program", "programs"))

    @property
    def has_measures(self) -> bool:
        """Without answers, a table is of retrievals or of scores, unless it has text that could be the answers."""
        measured = ("score", "scores", "contexts", "context_ids", "citations", "error")
        return bool(self.scores or self.fields.keys() & measured) and not self.unused_text


def candidates(columns: list[Column], name: str) -> list[tuple[int, Column]]:
    """The columns that could be a field, each with the rank of its name. The best comes first."""
    found = []
    for column in columns:
        ranks = [rank for rank, pattern in enumerate(names.PATTERNS[name]) if _is_called(column, pattern, name)]
        if not ranks or names.is_about_a_judge(column.name):
            continue
        if (name.startswith("expected") or not names.is_gold(column.name)) and fits(column, name):
            found.append((ranks[0], column))
    return sorted(found, key=lambda pair: (pair[1].is_rare, pair[0], len(pair[1].path)))


def _is_called(column: Column, pattern: re.Pattern[str], name: str) -> bool:
    if pattern.fullmatch(column.name):
        return True
    if name in _ONLY_AT_THE_TOP or not pattern.fullmatch(column.leaf):
        return False
    return not (_SCORE_GROUP.fullmatch(column.path[0]) and column.is_numeric)


def guess_fields(columns: list[Column], taken: Collection[Path] = (), settled: Collection[str] = ()) -> Guess:
    """`settled` names the fields that are already decided, and `taken` the columns that they use."""
    guesser = _Guesser(columns, settled)
    for path in taken:
        guesser.remove(path)
    for column in columns:
        if len(column.path) == 1 and column.name not in settled and _means_what_it_says(column):
            guesser.take(column.name, column)
    for name in names.PATTERNS:
        if name not in (*settled, *guesser.guess.fields) and (name not in _ABOUT_A_PROGRAM or guesser.has("program")):
            guesser.choose(name)
    guesser.sort_the_rest()
    return guesser.guess


def _means_what_it_says(column: Column) -> bool:
    """A native field with no other names, such as `tags`, or one whose own fields would be mistaken for others."""
    if column.name in ("program", "params", "error", "expected", "score"):
        return column.holds_objects and (column.name != "expected" or fits(column, "expected"))
    return column.name in FIELDS and column.name not in names.PATTERNS


def _holds_more_contexts(column: Column) -> bool:
    if names.FURTHER_CONTEXTS.fullmatch(column.name):
        return holds_passages(column)
    stem = re.fullmatch(r"(\D+?)_?\d+", column.name)
    return bool(stem and names.names_field(stem[1], "contexts") and column.is_prose and not names.is_gold(column.name))


class _Guesser:
    def __init__(self, columns: list[Column], settled: Collection[str]) -> None:
        self.free, self.settled, self.guess = columns, settled, Guess()

    def has(self, name: str) -> bool:
        return name in self.guess.fields or name in self.settled

    def remove(self, path: Path) -> None:
        self.free = [column for column in self.free if column.path[: len(path)] != path]

    def take(self, name: str, column: Column) -> None:
        self.guess.fields[name] = column.path
        self.remove(column.path)

    def give(self, columns: list[Column], role: str) -> None:
        for column in columns:
            self.guess.given.append((column.path, role))
            self.remove(column.path)

    def choose(self, name: str) -> None:
        ranked = candidates(self.free, name)
        found = self.answers(ranked) if name == "answer" else [column for _, column in ranked]
        if name == "question" and not found:
            found = [column for column in self.free if column.label in ("question", "input")]  # data, given as it is
        if name == "contexts" and found:
            passages = [column for column in found if holds_passages(column)]
            passages = passages or [column for column in found if "context" in column.leaf or holds_records(column)]
            name, found = ("contexts", passages) if passages else ("context_ids" if found[0].items else name, found)
        if found:
            self.take(name, found[0])
        if name == "question":
            # The question as it was typed, and the prompt that was built around it, are both what the model was given.
            self.give([column for column in found[1:] if column.is_prose or column.holds_messages], "user")

    def answers(self, ranked: list[tuple[int, Column]]) -> list[Column]:
        """Beside a prediction, `answer` is the data set's gold, unless another column is."""
        # The whole reply comes before the value that a script extracted from it.
        ranked = sorted(ranked, key=lambda pair: (pair[1].is_rare, pair[0], not pair[1].is_prose))
        found = [column for _, column in ranked]
        if self.has("response") or not found:
            # Structured output is an answer too.
            return [
                c for c in self.free if c.path == ("answer",) or (c.path == ("output",) and not self.has("response"))
            ]
        plain = next((column for rank, column in ranked if rank == _PLAIN_ANSWER), found[0])
        if plain is found[0]:
            # LangChain's QA chains add their `result` to an example's `query` and `answer`.
            texts = [column for column in self.free if column is plain or (column in found and column.is_prose)]
            is_example = any(c.name == "query" for c in self.free)
            if is_example and not self.has("expected") and [column.name for column in texts] == ["answer", "result"]:
                self.take("expected", plain)
                return texts[1:]
            return found
        if self.has("expected"):
            return found if ranked[0][0] == 0 else [plain]
        is_program_output = found[0].name == "output" and candidates(self.free, "program")
        is_a_status = plain.is_prose and found[0].values and not found[0].is_prose and ranked[0][0] > 0
        if (
            (is_a_status and not found[0].leaf.startswith("pred"))
            or is_program_output
            or found[0].name.startswith(("raw_", "full_"))
        ):
            return [plain]
        self.take("expected", plain)
        return found

    def sort_the_rest(self) -> None:
        self.give([column for column in self.free if _holds_more_contexts(column)], "document")
        for column in self.free:
            if not column.holds_objects:
                self.sort(column)

    def sort(self, column: Column) -> None:
        guess, is_label = self.guess, not (column.is_prose or column.holds(list))
        if names.PARAMETER.fullmatch(column.leaf) and not names.is_about_a_judge(column.name):
            guess.params[column.leaf] = column.path
        elif is_label and (names.VARIANT.fullmatch(column.name) or names.COLLECTION.fullmatch(column.name)):
            (guess.variants if names.VARIANT.fullmatch(column.name) else guess.collections).append(column.path)
            guess.tags[column.name] = column.path
        elif is_score(column):
            path = column.path[1:] if len(column.path) > 1 and _SCORE_GROUP.fullmatch(column.path[0]) else column.path
            path = path[:-1] if len(path) > 1 and path[-1] in ("score", "value") else path
            guess.scores.setdefault(".".join(path), column.path)
        elif names.TAG.fullmatch(column.leaf) and not column.holds(list):
            guess.tags[column.leaf] = column.path
        elif column.is_prose and not (
            column.is_rare or names.REMARK.fullmatch(column.leaf) or names.is_gold(column.name)
        ):
            guess.unused_text.append(column.label)
