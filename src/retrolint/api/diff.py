"""Comparing two runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Unpack

from retrolint.api.options import Options, open_workspace, several
from retrolint.auditing.workspace import Source
from retrolint.compare.diff.canonical import Volatile
from retrolint.compare.diff.comparison import Comparer
from retrolint.compare.diff.result import Diff, Pairs
from retrolint.model.errors import RetrolintError
from retrolint.render import diff_verdict
from retrolint.review.applying import with_decisions
from retrolint.review.file import DecisionsFile

Sources = Source | Sequence[Source]


def diff(
    a: Sources, b: Sources, *, measure: str | None = None, volatile: Sequence[str] = (), **options: Unpack[Options]
) -> Diff:
    """Compares the requests and outcomes of two sides, each a log or stored run, or several repeats of one.

    `measure` is the one that the verdict rests on. `volatile` adds patterns of request text to disregard.
    """
    with _comparer(a, b, volatile, options) as comparer:
        result = comparer.diff(measure)
    result.sentence, result.notes = diff_verdict.sentence(result), diff_verdict.notes(result)
    return result


def show_pair(
    a: Sources,
    b: Sources,
    id: str,
    scope: str | None = None,
    *,
    volatile: Sequence[str] = (),
    **options: Unpack[Options],
) -> Pairs:
    """Every scope and repeat of one id on both sides, with its requests and answers as text diffs."""
    with _comparer(a, b, volatile, options) as comparer:
        return comparer.show(id, scope)


@contextmanager
def _comparer(a: Sources, b: Sources, volatile: Sequence[str], options: Options) -> Iterator[Comparer]:
    workspace = open_workspace(options)
    patterns = Volatile([*workspace.settings.volatile, *several(volatile)])
    sides = several(a), several(b)
    if not all(sides):
        raise RetrolintError("Name at least one log or stored run for each side.")
    with workspace.load(*sides) as loaded:
        decisions = DecisionsFile(workspace.settings.decisions).read()
        audit_a, audit_b = (with_decisions(workspace, runs, decisions) for runs in loaded)
        yield Comparer(audit_a, audit_b, patterns)
