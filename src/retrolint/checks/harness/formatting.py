"""Whether two answers differ only in formatting, and whether that formatting was the task."""

import re
from typing import Literal

from retrolint.checks.harness.values import choice, items, quantity, sorted_keys, tokens
from retrolint.checks.harness.wrapping import unwrap

Difference = Literal["punctuation", "spacing", "case", "number format", "list format", "key order"]

# "Write it in capitals" is failed by the right word in small letters.
_ASKED_FOR: dict[Difference, str] = {
    "punctuation": r"punctuat|quot(?:es|ation marks)|full stop|markdown|\bbold\b",
    "spacing": r"white.?space|\bspaces\b|spacing|indent|minif|\btrim|\bstrip\b|\bpad\b|line breaks?|pretty.?print",
    "case": r"(?:upper|lower|title|camel|snake|pascal|swap|sentence).?case|capitali[sz]|capital letter|\bcaps\b"
    r"|in capitals|case.sensitive|(?:swap|invert|toggle|change) the case|password|base.?64",
    "number format": r"decimal|significant (?:fig|dig)|in words|spell|as an? (?:fraction|percent|float|int|numeral)"
    r"|to an? (?:fraction|percent)|in digits|simplif|lowest terms|scientific notation|separator|version|\bformat\b",
    "list format": r"interval|inequalit|tuple|punctuat|commas?\b|\bjoin\b|\bsplit\b|delimit",
    "key order": r"\bkeys\b",
}
_CASE_IS_MEANING = re.compile(r"(?!(?i:no|ok)$)[A-Za-z]{2}|\w{0,2}[a-z][A-Z]\w?")  # Co and CO, mW and MW
_INDENTED = re.compile(r"\n[ \t]+\S")


def difference(answer: str, gold: str) -> Difference | None:
    """How two texts that mean the same differ. None where they do not mean the same."""
    if answer.strip() == gold.strip():
        return "spacing"
    answer, gold = unwrap(answer), unwrap(gold)
    same_choice = choice(gold) is not None and choice(answer) == choice(gold)
    if answer == gold or (same_choice and answer.isupper() == gold.isupper()):
        return "punctuation"
    if _INDENTED.search(gold) and gold[0] not in "[{":  # code or a table, where layout is meaning
        return None
    if same_quantity(answer, gold):
        return "number format"
    if found := _token_difference(answer, gold):
        only_spaces = "".join(answer.split()) == "".join(gold.split())
        return "punctuation" if found == "spacing" and not only_spaces else found
    if same_choice:
        return "case"
    if _token_difference(sorted_keys(answer), sorted_keys(gold)):
        return "key order"
    ours, theirs = items(answer), items(gold)
    if len(ours) == len(theirs) > 1 and all(map(_token_difference, ours, theirs)):
        return "list format"
    return None


def is_the_task(found: Difference, question: str) -> bool:
    return bool(re.search(_ASKED_FOR[found], question, re.IGNORECASE))


def same_quantity(answer: str, gold: str) -> bool:
    theirs = quantity(gold)
    if theirs is None or (ours := quantity(answer)) is None:
        return False
    other_currency = ours.currency and theirs.currency and ours.currency != theirs.currency
    if other_currency or (ours.is_fraction and theirs.is_fraction):
        return tokens(answer) == tokens(gold) or (ours == theirs and "frac" in answer + gold)
    as_share = [number.value / 100 if number.percent else number.value for number in (ours, theirs)]
    # 0.1 + 0.2 prints as 0.30000000000000004.
    has_noise = max(ours.value.denominator, theirs.value.denominator) > 10**6
    slack = abs(theirs.value) / 10**14 if has_noise else 0
    return abs(ours.value - theirs.value) <= slack or as_share[0] == as_share[1]


def _token_difference(answer: str, gold: str) -> Difference | None:
    ours, theirs = tokens(answer), tokens(gold)
    if len(ours) != len(theirs):
        return None
    found: Difference = "spacing"
    for our, their in zip(ours, theirs, strict=True):
        if our == their:
            continue
        if our.casefold() == their.casefold() and not (len(theirs) <= 2 and _CASE_IS_MEANING.fullmatch(their)):
            found = "case"
        elif our[0].isdigit() and their[0].isdigit() and same_quantity(our, their):
            found = "number format" if found == "spacing" else found
        else:
            return None
    return found
