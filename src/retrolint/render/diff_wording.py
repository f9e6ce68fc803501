"""The evidence of a diff in words, the same in every report."""

from typing import Any

import msgspec

from retrolint.compare.diff.result import Change, Comparison, Diff, Edit, Flip, Reply, Side, Tally
from retrolint.render.invisible import spelled_out
from retrolint.render.wording import counted, figure, p_value, with_error

FLIPS: dict[Flip, str] = {
    "same": "the same",
    "new_false_positive": "new false positive",
    "dropped_false_positive": "dropped false positive",
    "newly_found": "newly found",
    "lost": "lost",
    "better": "better",
    "worse": "worse",
}
MEASURE_HEADERS = ["measure", "A", "B", "change", "95% interval", "p", "Welch interval", "items", ""]
_FIELDS = {
    "system": "the system prompt",
    "prompt": "the prompt",
    "question": "the question",
    "passages": "the text of passages",
    "earlier_turns": "earlier user turns",
    "assistant_turns": "assistant turns that are not replies in these logs",
    "tool_results": "tool results",
    "tools": "the tool definitions",
    "message_order": "the order of the messages",
}
_BYTES = {
    "wire": "Compared on the wire's bytes, as logged.",
    "rendered": "Compared on a logger's rendering, not the wire's bytes.",
    "mixed": "Some bytes are the wire's and some a logger's rendering, which can make equal requests only equivalent.",
}
_LONGEST_VALUE = 60


def signed(value: float | None) -> str:
    return "–" if value is None else ("−" if value < 0 else "+" if value > 0 else "") + figure(abs(value))


def interval(ci: tuple[float, float] | None) -> str:
    return "–" if ci is None else f"{signed(ci[0])} to {signed(ci[1])}"


def measure_cells(name: str, one: Comparison) -> list[str]:
    """A row under `MEASURE_HEADERS`."""
    paired = one.paired
    figures = [signed(paired.delta), interval(paired.ci), p_value(paired.p), interval(one.welch.ci), f"{paired.n:,}"]
    return [name, with_error(one.a), with_error(one.b), *figures, one.moved or ""]


def telling_measures(diff: Diff) -> tuple[dict[str, Comparison], list[str]]:
    """The measures that are worth a row, and lines that name the rest: those that stood still, or repeat a row."""
    shown: dict[str, Comparison] = {}
    rest: dict[str, list[str]] = {}
    for name, one in diff.measures.items():
        still = one.a.mean == one.b.mean and not (one.paired.up or one.paired.down)
        twin = next(
            (n for n, other in shown.items() if (other.a, other.b, other.paired) == (one.a, one.b, one.paired)), None
        )
        if name != diff.primary and (still or twin):
            rest.setdefault("Unchanged" if still else f"Equal to {twin}", []).append(name)
        else:
            shown[name] = one
    return shown, [f"{label}: {', '.join(names)}." for label, names in rest.items()]


def change(one: Change) -> str:
    """What changed, without its count."""
    if one.cause == "size":
        return f"context size {one.a:,} → {one.b:,} characters" + (f" ({one.b / one.a:.2f}×)" if one.a else "")
    if one.cause == "passages":
        each = one.a or one.b
        return one.field.replace("_", " ") + (f" ({each:g} an exchange)" if each else "")
    if one.cause == "tools" and one.a != one.b:
        ways = {"added": sorted(set(one.b) - set(one.a)), "removed": sorted(set(one.a) - set(one.b))}
        return "tools: " + "; ".join(f"{', '.join(names)} {way}" for way, names in ways.items() if names)
    if one.cause in ("text", "tools") or one.field == "message_order":
        return _FIELDS[one.field]
    return f"{'served ' if one.cause == 'serving' else ''}{one.field} {_value(one.a)} → {_value(one.b)}"


def reach(one: Change) -> str:
    """In how many exchanges."""
    if one.examined and one.cause == "passages":
        return f"{one.exchanges:,} of {one.examined:,} examined"
    return counted(one.exchanges, "exchange")


def edit_reach(edit: Edit, one: Change) -> str:
    among = f" of {one.examined:,} examined" if one.examined else ""
    return f"in {edit.exchanges:,}{among}" + (", with other digits" if edit.varies else "")


def _value(value: Any) -> str:
    if value is None:
        return "unset"
    text = value if isinstance(value, str) and value.strip() == value != "" else msgspec.json.encode(value).decode()
    return spelled_out(text[:_LONGEST_VALUE]) + "…" * (len(text) > _LONGEST_VALUE)


def side(one: Side) -> str:
    return counted(one.exchanges, "exchange") + (f" in {len(one.runs)} runs" if len(one.runs) > 1 else "")


def pairing(diff: Diff) -> str:
    ways = diff.requests.paired_by
    if len(ways) > 1:
        return f"{diff.requests.paired:,} paired: {', '.join(f'{count:,} by {way}' for way, count in ways.items())}."
    return f"{diff.requests.paired:,} paired" + "".join(f" by {way}" for way in ways) + "."


def unmatched(one: Side, most: int = 5) -> str | None:
    said = []
    if one.unmatched:
        more = f" and {one.unmatched - most:,} more" if one.unmatched > most else ""
        said.append(f"{one.unmatched:,} only in {one.name}: {', '.join(one.unmatched_names[:most])}{more}.")
    if one.spare:
        said.append(f"The measures also count {counted(one.spare, 'further repeat')} in {one.name}.")
    return " ".join(said) or None


def requests(diff: Diff) -> str:
    counts = diff.requests
    digest = f" ({counted(counts.size, 'byte')}, sha256 {counts.sha256[:16]})" if counts.sha256 else ""
    seeds = "only in the seed" if counts.seed_only == counts.changed else f"{counts.seed_only:,} only in the seed"
    classes = [
        (counts.identical, f"identical{digest}"),
        (counts.equivalent, "equivalent"),
        (counts.changed, "changed" + (f" ({seeds})" if counts.seed_only else "")),
        (counts.downstream, "downstream of an earlier reply"),
        (counts.unknown, "not stored"),
    ]
    listed = ", ".join(f"{count:,} {name}" for count, name in classes if count)
    return f"{listed or 'None'}." + (f" {_BYTES[counts.bytes]}" if counts.bytes else "")


def request_bytes(reply: Reply) -> str:
    if reply.sha256 is None:
        return "not stored"
    return f"{reply.size:,} bytes, sha256 {reply.sha256[:16]}, {'as logged' if reply.wire else 'rendered by a logger'}"


def answers(diff: Diff) -> str:
    counts = diff.answers
    said = f"{counts.identical:,} of {counts.compared:,} byte-identical" if counts.compared else "None to compare"
    said += f"; {counts.regraded:,} of those graded differently." if counts.regraded else "."
    failed = [f"{one.errors:,} in {one.name}" for one in (diff.a, diff.b) if one.errors]
    return said + (f" Failed calls are left out: {', '.join(failed)}." if failed else "")


def flips(diff: Diff) -> str | None:
    if not diff.flips:
        return None
    plural = {kind: "s" * ("positive" in kind and count != 1) for kind, count in diff.flips.items()}
    listed = ", ".join(f"{count:,} {FLIPS[kind]}{plural[kind]}" for kind, count in diff.flips.items())
    return (f"Of {diff.grid.measure}: " if diff.grid and diff.grid.measure else "") + listed + "."


def grades(diff: Diff) -> str | None:
    return ", ".join(f"{grade} {a:,} → {b:,}" for grade, (a, b) in diff.grades.items()) + "." if diff.grades else None


def found(tally: Tally) -> str:
    return f"{tally.found:,}/{tally.answerable:,}" if tally.answerable else "–"


def false_positives(tally: Tally) -> str:
    return f"{tally.false_positives:,}/{tally.unanswerable:,}" if tally.unanswerable else "–"


def leaks(diff: Diff, most: int = 4) -> str | None:
    counts = diff.leaks
    if not (counts.new or counts.gone or counts.kept):
        return None
    said = []
    for count, first, word in ((counts.new, counts.first_new, "new"), (counts.gone, counts.first_gone, "gone")):
        texts = "; ".join(leak.text for leak in first[:most]) + "; …" * (count > most)
        said.append(f"{count:,} {word}" + (f" ({texts})" if texts else ""))
    return f"{', '.join(said)}, {counts.kept:,} in both."


def facts(diff: Diff) -> list[tuple[str, str]]:
    """The evidence that fits in a line each, with its label."""
    lines = {
        "Pairs": " ".join(filter(None, [pairing(diff), unmatched(diff.a), unmatched(diff.b)])),
        "Requests": requests(diff),
        "Serving": "; ".join(f"{change(one)} in {reach(one)}" for one in diff.serving),
        "Stamps": "; ".join(change(one) for one in diff.stamps),
        "Answers": answers(diff),
        "Flips": flips(diff),
        "Grades": grades(diff),
        "Leaks": leaks(diff),
    }
    return [(label, line) for label, line in lines.items() if line and (diff.requests.paired or label == "Pairs")]


def scope_table(diff: Diff, most: int | None = None) -> tuple[list[str], list[list[str]]]:
    """Headers and rows: true-positive coverage and false positives, for the first `most` scopes and for all."""
    rows = [
        [one.scope or "all", found(one.a), found(one.b), false_positives(one.a), false_positives(one.b)]
        for one in [*diff.scopes[:most], *filter(None, [diff.coverage])]
    ]
    return ["scope", "found in A", "in B", "false positives in A", "in B"], rows
