"""A candidate on one screen."""

import re
from itertools import accumulate

from rich.console import Console
from rich.text import Text

from retrolint.model.exchange import Exchange
from retrolint.model.finding import Finding, Passage
from retrolint.render import wording
from retrolint.render.text.pane import Pane
from retrolint.render.text.terminal import SEVERITY_STYLES, plain
from retrolint.review.walk import Card, Step

_QUESTION_LINES = 2
_REASON_LINES = 7
_SCROLL_LINES = 3
_TERM_CHARS = 40

KEYS = {
    "c": "confirm: the finding is right",
    "d": "dismiss: it is a false alarm, and no longer fails an audit",
    "C D": "confirm or dismiss the term in every open answer of this run",
    "a": "allow the term for good: dismiss it in this and every later run",
    "s → space": "skip it for this sitting",
    "S": "skip the rest of this answer",
    "n": "write a note, which is saved with the decision",
    "u ←": "undo the last step",
    "↑ ↓": "scroll the context",
    "v": "view the whole exchange in the pager",
    "q": "quit; every decision is saved already",
}


def card_lines(console: Console, card: Card, decided: int, status: Text, scroll: int = 0) -> list[Text]:
    """As many as the screen has. What stays the same from card to card stays in the same place."""
    top = [_heading(console, card, decided)]
    bottom = [status, *_key_lines(card)]
    room = max(console.height - len(top) - len(bottom), 1)
    body = _body(console, card, room, scroll)[:room]
    return top + body + [Text()] * (room - len(body)) + bottom


def help_lines(rule_help: str) -> list[Text]:
    keys = [Text.assemble((key.ljust(12), "bold"), meaning) for key, meaning in KEYS.items()]
    return [*keys, Text(), plain(rule_help), Text(), Text("Any key goes back.", "dim")]


def describe(step: Step) -> str:
    """What a step did, such as: dismissed “Acme” in 12 answers."""
    text = " ".join((step.text or "").split())
    what = f"“{text[:_TERM_CHARS]}{'…' * (len(text) > _TERM_CHARS)}”" if text else "the finding"
    if len(step.candidates) == 1:
        return f"{step.action} {what}"
    if step.action == "skipped":
        return f"skipped {len(step.candidates):,} candidates"
    return f"{step.action} {what} in {len(step.candidates):,} answers"


def _heading(console: Console, card: Card, decided: int) -> Text:
    label, detail = card.run, card.detail
    if detail:
        label = wording.exchange_label(card.run, detail.id, detail.scope, detail.repeat)
    heading = _line(label, "bold")
    if detail and detail.risk is not None:
        heading.append(f"  risk {detail.risk:.2f}", "not bold dim")
    progress = f"  {decided:,} decided, {card.left:,} left"
    heading.truncate(max(console.width - len(progress), 1), overflow="ellipsis", pad=True)
    return heading.append(progress, "not bold dim")


def _key_lines(card: Card) -> list[Text]:
    common = {"c": "confirm", "d": "dismiss", "s": "skip", "n": "note", "u": "undo", "v": "view all", "?": "help"}
    special = {"C": f"confirm in all {card.group:,} answers", "D": "dismiss in all"} if card.group > 1 else {}
    special |= {"a": "allow for good"} if card.findings[0].text else {}
    special |= {"S": "skip answer"} if card.later else {}
    return [
        Text("  ").join(Text.assemble((key, "bold cyan"), f" {meaning}") for key, meaning in keys.items())
        for keys in (special, common | {"q": "quit"})
    ]


def _body(console: Console, card: Card, room: int, scroll: int) -> list[Text]:
    finding = card.findings[0]
    reason = _reason(console, card)[: max(min(_REASON_LINES, room // 3), 1)]
    if not card.detail:
        return [Text(), *_reason(console, card)]
    exchange = card.detail.exchange
    question = Pane("question", exchange.question or "").lines(console, _QUESTION_LINES if room > 12 else 1)
    gap = [Text()] if room > 12 else []
    top = [*question, *gap, *reason, *gap]
    room -= len(top) + len(gap)
    answer, context = _answer_pane(card, exchange), _context_pane(finding, exchange)
    context.focus += scroll * _SCROLL_LINES * console.width
    answer_lines = answer.lines(console, max(room - len(context.lines(console, room // 2)), 1))
    return [*top, *answer_lines, *gap, *context.lines(console, room - len(answer_lines))]


def _reason(console: Console, card: Card) -> list[Text]:
    finding = card.findings[0]
    kind = Text.assemble((finding.severity, SEVERITY_STYLES[finding.severity]), (f"[{finding.rule}]", "dim"))
    paragraphs = [Text.assemble(kind, ": ", _line(finding.message))]
    paragraphs += [_line(f"note: {card.note}", "cyan")] if card.note else []
    paragraphs += [_line(sentence) for sentence in finding.evidence.get("details", [])]
    return [line for paragraph in paragraphs for line in paragraph.wrap(console, console.width)]


def _answer_pane(card: Card, exchange: Exchange) -> Pane:
    current = f"reverse {SEVERITY_STYLES[card.findings[0].severity]}"
    styled = [(finding, "underline") for finding in card.later] + [(finding, current) for finding in card.findings]
    marks = [(f.start, f.end, style) for f, style in styled if f.start is not None and f.end is not None]
    calls = "\n".join(f"{call.name}({call.arguments})" for call in exchange.tool_calls)
    return Pane("answer", exchange.answer or calls or exchange.error or "", card.findings[0].start or 0, marks)


def _context_pane(finding: Finding, exchange: Exchange) -> Pane:
    """All that supports the answer as one text, opened at the nearest evidence."""
    if code := finding.evidence.get("code"):
        return Pane("program", str(code))
    nearest: Passage | None = finding.evidence.get("nearest")
    texts: dict[int | None, str] = {i: c.text for i, c in enumerate(exchange.contexts) if c.supports}
    if not texts or (nearest and nearest.context is None):
        texts[None] = exchange.question or ""  # a prompt may carry its own passages
    pane = Pane("context", "\n".join(texts.values()))
    if nearest and nearest.context in texts:
        offsets = dict(zip(texts, accumulate((len(text) + 1 for text in texts.values()), initial=0), strict=False))
        pane.label, pane.focus = "nearest", offsets[nearest.context] + nearest.start
        pane.marks.append((pane.focus, pane.focus + nearest.end - nearest.start, "bold green"))
    return pane


def _line(text: str, style: str = "") -> Text:
    return plain(re.sub(r"\s+", " ", text[:2_000]), style)
