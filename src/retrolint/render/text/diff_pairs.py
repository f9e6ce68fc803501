"""One item's pairs in full, in the terminal."""

from typing import BinaryIO

from rich.console import Console

from retrolint.compare.diff.privacy import without_context
from retrolint.compare.diff.result import Pair, Pairs, Part, Reply
from retrolint.render import diff_wording
from retrolint.render.formats import ReportOptions
from retrolint.render.text.edits import diff_text
from retrolint.render.text.terminal import console_for, plain, print_block, table
from retrolint.render.wording import exchange_label


def write(result: Pairs, out: BinaryIO, options: ReportOptions) -> None:
    result = result if options.context else without_context(result)
    console = console_for(out)
    for pair in result.pairs[: options.limit]:
        _print_pair(console, pair)


def _print_pair(console: Console, pair: Pair) -> None:
    label = exchange_label(None, pair.id, pair.scope, pair.a.repeat)
    console.print(plain(label, "bold") + plain(f"  request {pair.request}; paired by {pair.paired_by}"))
    unchanged = {name: value for name, value in pair.a.values.items() if pair.b.values.get(name) == value}
    facts_a, facts_b = _facts(pair.a, unchanged), _facts(pair.b, unchanged)
    rows = [
        [plain(name, "dim"), plain(facts_a.get(name) or "–"), plain(facts_b.get(name) or "–")]
        for name in facts_a | facts_b
        if facts_a.get(name) or facts_b.get(name)
    ]
    print_block(console, table(["", f"A: {pair.a.run}", f"B: {pair.b.run}"], rows))
    if unchanged:
        listed = ", ".join(f"{name} {value:.4g}" for name, value in unchanged.items())
        print_block(console, plain(f"On both sides: {listed}.", "dim"))
    if pair.changes:
        console.print(plain("changes", "bold cyan"))
        console.print(plain("\n".join(map(diff_wording.change, pair.changes)) + "\n"))
    for part in [*pair.parts, *[Part("answer", pair.answer)] * bool(pair.answer)]:
        same = all(segment.kind == "same" for segment in part.segments)
        console.print(plain(part.name.replace("_", " "), "bold cyan") + plain("  the same" * same, "dim"))
        console.print(diff_text(part.segments), soft_wrap=True)
        console.print()


def _facts(reply: Reply, unchanged: dict[str, float]) -> dict[str, str | None]:
    facts = {"id": reply.id, "request": diff_wording.request_bytes(reply), "outcome": reply.outcome}
    values = {name: f"{value:.4g}" for name, value in reply.values.items() if name not in unchanged}
    return {**facts, "error": reply.error, **values}
