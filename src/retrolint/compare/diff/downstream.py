"""Finds requests that differ only because an earlier reply of the model did.

It takes evidence: an edited few-shot answer looks just like a sampled turn, and is a change to the prompt.
"""

from collections.abc import Iterator
from itertools import zip_longest

import polars as pl
from rapidfuzz.distance import Prefix

from retrolint.compare.diff.canonical import parsed
from retrolint.compare.diff.sides import PARTS, Stored, canonical_text
from retrolint.store.loading import load_texts

_GIVEN = ["system", "tools", "passages", "earlier_turns", "question"]
_SHORTEST_PASTED = 12  # a shorter reply, such as "Yes", turns up in prompts by chance
_PAIRS_AT_ONCE = 1_000

Turn = tuple[str, int, bool]  # its role, its text's key, and whether the run has that text as a reply


def follows_from_replies(a: Stored, b: Stored, pairs: pl.DataFrame) -> pl.Series:
    """For each pair, whether its texts differ, and only for that reason."""
    edited = pl.any_horizontal(f"new_{part}" for part in _GIVEN)
    found = list(_after_own_turns(a, b, pairs.filter("new_assistant_turns", ~edited)))
    found += _with_pasted_replies(a, b, pairs, pairs.filter(edited))
    return pairs["pair"].is_in(found)


def _after_own_turns(a: Stored, b: Stored, pairs: pl.DataFrame) -> Iterator[int]:
    if pairs.is_empty():
        return
    turns = _turns(a, pairs["row_a"]), _turns(b, pairs["row_b"])
    in_loop = pairs["in_tool_loop_a"] | pairs["in_tool_loop_b"]
    for pair, turns_a, turns_b, looping in zip(pairs["pair"], *turns, in_loop, strict=True):
        differing = [(one, other) for one, other in zip_longest(turns_a, turns_b) if _key(one) != _key(other)]
        # What follows the first difference may be tool results and more turns. That one must be the model's doing.
        first = [turn for turn in differing[0] if turn and turn[0] in ("assistant", "tool-call")] if differing else []
        if first and all(replied or (looping and role == "tool-call") for role, _, replied in first):
            yield pair


def _key(turn: Turn | None) -> int | None:
    return turn and turn[1]


def _turns(side: Stored, rows: pl.Series) -> list[list[Turn]]:
    texts = side.texts.filter(pl.col("row").is_in(rows.implode()), pl.col("part") != "question")
    own = load_texts(side.store, texts.filter(part="assistant_turns")["hash"])
    replies = _replies(side)
    replied = [address for address, text in own.iter_rows() if canonical_text(text.strip()) in replies]
    turns: dict[int, list[Turn]] = {row: [] for row in rows}
    for row, *turn in texts.select("row", "role", "key", pl.col("hash").is_in(replied)).iter_rows():
        turns[row].append(tuple(turn))
    return [turns[row] for row in rows]


def _replies(side: Stored) -> set[str]:
    stored = side.columns(side.rows["row"], "answer, tool_calls::VARCHAR AS calls")
    replies = set(stored["answer"].drop_nulls())
    for calls in stored["calls"].drop_nulls().unique():
        replies.update(call["arguments"] for call in parsed(calls))
    return {canonical_text(reply.strip()) for reply in replies}


def _with_pasted_replies(a: Stored, b: Stored, pairs: pl.DataFrame, edited: pl.DataFrame) -> Iterator[int]:
    """A chain pastes one call's reply into the next prompt. Its first call is among the unchanged ones."""
    replied_otherwise = pairs.filter(pl.col("reply_a") != pl.col("reply_b"))
    if edited.is_empty() or replied_otherwise["new_text"].all():
        return
    answers = (s.columns(replied_otherwise[f"row_{n}"], "answer")["answer"] for n, s in (("a", a), ("b", b)))
    swaps: dict[tuple[str, str], list[tuple[int, str, str]]] = {}
    for row, one, other in zip(replied_otherwise["row_a"], *answers, strict=True):
        one, other = (one or "").strip(), (other or "").strip()
        if min(len(one), len(other)) >= _SHORTEST_PASTED and one != other:
            swaps.setdefault(_parting(one, other), []).append((row, one, other))
    for page in edited.sort("asked_a", "asked_b").iter_slices(_PAIRS_AT_ONCE) if swaps else ():
        texts = (["\0".join(texts) for texts in s.read(page[f"row_{n}"], PARTS)] for n, s in (("a", a), ("b", b)))
        candidates = zip(page["pair"], page["row_a"], *texts, strict=True)
        if not (explained := [pair for pair, row, one, other in candidates if _swaps_explain(one, other, row, swaps)]):
            return  # so many requests changed for other reasons that reading the rest could not alter the verdict
        yield from explained


def _parting(one: str, other: str) -> tuple[str, str]:
    """How two texts go on where they first differ. Empty where one is little more than the start of the other."""
    shared = Prefix.similarity(one, other)
    rests = one[shared : shared + 1], other[shared : shared + 1]
    return (one[max(0, shared - 8) : shared], rests[0] + rests[1]) if all(rests) else ("", "")


def _swaps_explain(one: str, other: str, row: int, swaps: dict[tuple[str, str], list[tuple[int, str, str]]]) -> bool:
    while one != other:
        shared = Prefix.similarity(one, other)
        before, letters = _parting(one, other)
        keys = [(before[start:], letters) for start in range(len(before) + 1)] + [("", "")]
        for source, old, new in (swap for key in keys for swap in swaps.get(key, ())):
            start = shared - Prefix.similarity(old, new)
            if source != row and start >= 0 and one.startswith(old, start) and other.startswith(new, start):
                one, other = one[start + len(old) :], other[start + len(new) :]
                break
        else:
            return False
    return True
