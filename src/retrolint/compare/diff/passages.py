"""Tells passages that were added, dropped or reordered from text that was edited."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import fuzz, process

_LABEL = re.compile(r"\s*(?:\[[^\]\n]{1,30}\]|\(?\d{1,3}[.):]|[-*•]\s|\w{3,12} ?#?\d{1,3} ?[:.)])[:\s]*")
_SHORTEST = 40  # of a passage without a label
_EDITED = 90  # how alike two passages are if they are one passage, edited
_COMPARED_CHARS = 2_000
_MOST_COMPARED = 50
_COMMON = 20
_SHORTEST_KEPT = 15  # of a line that is taken to live on within a longer one


@dataclass
class Moves:
    added: int
    dropped: int
    reordered: bool
    a: str  # what is left to diff: the two texts without these passages
    b: str


def template_lines(texts: Iterable[str]) -> set[str]:
    """The lines that most of a run's prompts share."""
    distinct = set(texts)
    counts = Counter(line for text in distinct for line in set(text.splitlines()))
    least = min(len(distinct) // 2 + 1, max(_COMMON, len(distinct) // 10))  # a run may have several templates
    return {line for line, count in counts.items() if count >= least}


def among_passages(a: list[str], b: list[str]) -> Moves:
    """For passages that the log keeps apart."""
    only_a, only_b = Counter(a) - Counter(b), Counter(b) - Counter(a)
    dropped, added, edited = list(only_a.elements()), list(only_b.elements()), {}
    for passage in dropped[:_MOST_COMPARED]:
        openings = [other[:_COMPARED_CHARS] for other in added[:_MOST_COMPARED]]
        if match := process.extractOne(passage[:_COMPARED_CHARS], openings, scorer=fuzz.ratio, score_cutoff=_EDITED):
            edited[passage] = added.pop(match[2])
    kept = set(a) & set(b)
    order_a, order_b = (list(dict.fromkeys(passage for passage in side if passage in kept)) for side in (a, b))
    return Moves(
        len(added), len(dropped) - len(edited), order_a != order_b, "\n".join(edited), "\n".join(edited.values())
    )


def within_prompts(a: str, b: str, template: set[str]) -> Moves:
    """For passages pasted into a prompt, a line or more each. Their labels may be renumbered."""
    lines = a.splitlines(), b.splitlines()
    found_a, found_b = _passages(lines[0], lines[1], template), _passages(lines[1], lines[0], template)
    moves = among_passages(list(found_a.values()), list(found_b.values()))
    if min(map(len, lines)) < 2 or not (moves.added or moves.dropped or moves.reordered):
        return Moves(0, 0, False, a, b)
    rest_a, rest_b = (
        [line for line in side if line.strip() and line not in found]
        for side, found in zip(lines, (found_a, found_b), strict=True)
    )
    moves.a, moves.b = "\n".join([*rest_a, moves.a]).rstrip(), "\n".join([*rest_b, moves.b]).rstrip()
    return moves


def _passages(lines: list[str], other_side: list[str], template: set[str]) -> dict[str, str]:
    """By line. A line that only grew or shrank was edited."""
    ours, theirs = set(lines), set(other_side)
    gone = [line for line in other_side if line not in ours and len(line) >= _SHORTEST_KEPT][:_MOST_COMPARED]
    return {
        line: text
        for line in lines
        if (text := _passage(line, template))
        and (line in theirs or not any(old in line or line in old for old in gone))
    }


def _passage(line: str, template: set[str]) -> str | None:
    if line in template or line.rstrip().endswith("?"):
        return None
    if label := _LABEL.match(line):
        return line[label.end() :]
    return line if len(line) >= _SHORTEST else None
