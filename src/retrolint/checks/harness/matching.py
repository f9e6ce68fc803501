"""The matcher: how an answer stands to its gold."""

import json
import re
from typing import Literal, NamedTuple, get_args

from retrolint.checks.harness.contradiction import contradiction
from retrolint.checks.harness.formatting import Difference, difference, is_the_task
from retrolint.checks.harness.mentions import mention
from retrolint.checks.harness.values import choice, options, quantity, truth
from retrolint.checks.harness.wrapping import final_answer, unwrap
from retrolint.model.exchange import Exchange
from retrolint.text.folding import words
from retrolint.text.languages import language_of

# Of the verdicts on several golds, the earliest here stands.
Verdict = Literal[
    "identical",
    "formatting",  # the whole answer is the gold, but for formatting
    "stated",  # a longer reply marks the gold as its answer
    "mentioned",  # a longer reply gives the gold
    "undecided",
    "contradicts",  # no grader could rightly pass it
    "doubtful",  # a lenient one might
    "wrong",  # the gold is not there, though a synonym may be
]
RIGHT: tuple[Verdict, ...] = ("identical", "formatting", "stated", "mentioned")

_OPENING = re.compile(r"\W{0,3}?(\(?[A-J]\)|[A-J](?=[.:]\s)|(?i:yes|no|true|false)(?=\**(?:[,.!;:\n]|\s[-–—])))")
_WITH_UNIT = re.compile(r"([-$€£]?[\d.,]*\d) (?!hundred|thousand|[mb]illion|dozen)[a-z]+")
_LEAD_IN = re.compile(r"[Tt]he |[a-z] ?= ?")  # "the Nile", "x = 5"
_QUESTION_CHARS = 1200
_LONGEST_SHORT_GOLD = 6
_LONGEST_COMPARED = 20_000


class Match(NamedTuple):
    verdict: Verdict
    gold: str
    span: tuple[int, int] | None = None  # of the part of the answer that decided it, where that is not all of it
    difference: Difference | None = None


def match(exchange: Exchange) -> Match:
    """For an exchange that has gold."""
    answer, question = exchange.answer or "", (exchange.question or "")[-_QUESTION_CHARS:]
    if answer in exchange.expected:
        return Match("identical", answer)
    golds = [_final_gold(gold) for gold in exchange.expected]
    if len(golds) > 1 and unwrap(answer).startswith("["):  # not alternatives after all, but one list
        golds = [json.dumps(golds, ensure_ascii=False)]
    matches = [_match(answer, gold, question) for gold in golds]
    return min(matches, key=lambda found: get_args(Verdict).index(found.verdict))


def can_be_graded(exchange: Exchange) -> bool:
    """Prose and code can be right in other words."""
    return any(gold.strip() and not _is_open_ended(_final_gold(gold)) for gold in exchange.expected)


def _final_gold(gold: str) -> str:
    """Some data sets give a worked solution, with the answer marked at its end."""
    span = final_answer(gold) if "####" in gold or "\\boxed" in gold else None
    return gold[slice(*span)] if span else gold


def _is_open_ended(gold: str) -> bool:
    if len(gold.split()) <= _LONGEST_SHORT_GOLD or gold.lstrip()[:1] in "[{":
        return False
    found, stop_words = words(gold[:2000]), language_of(gold).stop_words
    return "\n" in gold.strip() or gold.rstrip()[-1] in ".!?" or sum(w in stop_words for w in found) * 5 > len(found)


def _match(answer: str, gold: str, question: str) -> Match:
    comparable = len(answer) <= min(4 * len(gold) + 200, _LONGEST_COMPARED)
    if comparable and (found := difference(answer, gold)):
        excused = answer.strip() == gold.strip() or not is_the_task(found, question)
        return Match("formatting" if excused else "wrong", gold, difference=found)
    if _is_open_ended(gold) or not gold.strip() or len(gold) > _LONGEST_COMPARED:
        return Match("undecided", gold)
    bare = unwrap(gold)
    if comparable and (verdict := _of_value(unwrap(answer), bare, question)):
        return Match(verdict, gold)
    opening = _OPENING.match(answer)
    for span in (final_answer(answer), opening and opening.span(1)):
        if span and (verdict := _of_statement(unwrap(answer[slice(*span)]), bare, question)):
            return Match(verdict, gold, span)
    return Match(mention(answer, bare, question), gold)


def _of_statement(stated: str, gold: str, question: str) -> Verdict | None:
    """A stated choice or a yes may go on: "(B) Lyon", "no, since ..."."""
    if (choice(gold) or truth(gold) is not None) and (opening := _OPENING.match(stated)):
        stated = opening[1]
    return "stated" if difference(stated, gold) else _of_value(stated, gold, question)


def _of_value(answer: str, gold: str, question: str) -> Verdict | None:
    if truth(gold) is not None and truth(answer) == truth(gold):
        return "mentioned"
    if quantity(gold) and (counted := _WITH_UNIT.fullmatch(answer)) and difference(counted[1], gold):
        return "stated"
    if (lead := _LEAD_IN.match(answer)) and answer not in question and difference(answer[lead.end() :], gold):
        return "stated"
    offered = options(question)
    ours, theirs = (_label(text, offered) for text in (answer, gold))
    if ours and theirs:
        if ours == theirs:
            return "stated"
        if not gold.isdigit():  # which may as well count the options from 0
            return "contradicts"
    if gold.isdigit() and len(gold) == 1 and (choice(answer) or (ours and not theirs)):
        return "undecided"
    return contradiction(answer, gold, question)


def _label(text: str, offered: dict[str, str]) -> str | None:
    """The option that a text names, by its label or in full."""
    if (own := choice(text) or text) in offered:
        return own
    named = [label for label, option in offered.items() if option and difference(text, option)]
    return named[0] if len(named) == 1 else None
