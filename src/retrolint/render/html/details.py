"""The texts and findings that the audit report carries: all of a small audit's, and the riskiest of a large one's."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import polars as pl

from retrolint.auditing.audit import Audit
from retrolint.auditing.details import Detail
from retrolint.model.finding import Finding, Passage
from retrolint.render.formats import ReportOptions
from retrolint.render.html.excerpts import stretches

_FILE_BYTES = 17_000_000  # for the list and the details together
_LIST_ROW_BYTES = 40
_MOST_LIST_BYTES = 7_000_000
# Budgets of time: characters of context to read, and work, where a row or a finding counts as this many characters.
_ROW_WORK, _FINDING_WORK = 2_000, 3_000
_FOR_ALL = {"context_chars": 25_000_000, "work": 70_000_000}  # an audit within these is shown whole
_FOR_SOME = {"context_chars": 6_500_000, "work": 16_000_000}
_PAGE_WORK = _FOR_ALL["work"]
_CONTEXT_BYTES = 12_000_000  # shared out among the exchanges; longer contexts are cut
_LEAST_CONTEXT, _MOST_CONTEXT = 12_000, 400_000  # a longer one would make each key slow


@dataclass
class Details:
    exchanges: dict[int, msgspec.Raw] = field(default_factory=dict)  # by row of the list
    texts: dict[str, int] = field(default_factory=dict)  # each text once, with its index
    flagged: int = 0  # how many of the exchanges are in the queue
    size: int = 0

    def text_index(self, text: str) -> int:
        if text not in self.texts:
            self.texts[text] = len(self.texts)
            self.size += _embedded_size(msgspec.json.encode(text))
        return self.texts[text]


def embed_details(audit: Audit, rows: pl.DataFrame, options: ReportOptions) -> Details:
    """`rows` are those of the list. A `limit` replaces the budgets of time and size."""
    chosen = _chosen(rows, options.limit)
    allowance = min(max(_CONTEXT_BYTES // max(len(chosen), 1), _LEAST_CONTEXT), _MOST_CONTEXT)
    room = _FILE_BYTES - min(len(rows) * _LIST_ROW_BYTES + int(rows["id"].str.len_bytes().sum()), _MOST_LIST_BYTES)
    details = Details()
    for row, rank, detail in _loaded(audit, chosen):
        texts_before = len(details.texts)
        encoded = msgspec.json.encode(_exchange(detail, details, allowance, options.context, audit.notes))
        details.size += _embedded_size(encoded)
        if options.limit is None and details.size > room:
            while len(details.texts) > texts_before:
                details.texts.popitem()
            break
        details.exchanges[row] = msgspec.Raw(encoded)
        details.flagged += rank is not None
    return details


def _chosen(rows: pl.DataFrame, limit: int | None) -> pl.DataFrame:
    rows = rows.with_row_index("row").with_columns(
        work=pl.col("context_chars") + _ROW_WORK + pl.col("findings").cast(pl.Int64) * _FINDING_WORK
    )
    if limit is not None:
        return rows.head(limit)
    if all(rows[cost].sum() <= most for cost, most in _FOR_ALL.items()):
        return rows
    if rows["scope"].is_not_null().any():  # the scopes of an item are shown together
        rows = rows.sort(pl.min("row").over("run", "id", "repeat"), maintain_order=True)
    return rows.filter(*(_before(cost) < most for cost, most in _FOR_SOME.items()))


def _before(cost: str) -> pl.Expr:
    """What the rows above each row cost, so that the first always fits."""
    return pl.col(cost).cum_sum() - pl.col(cost)


def _loaded(audit: Audit, rows: pl.DataFrame) -> Iterator[tuple[int, int | None, Detail]]:
    for part in rows.with_columns(page=_before("work") // _PAGE_WORK).partition_by("page"):
        yield from zip(part["row"], part["rank"], audit.details(part), strict=True)


def _embedded_size(encoded: bytes) -> int:
    return len(encoded) + 5 * encoded.count(b"<") + 10


def _exchange(
    detail: Detail, details: Details, allowance: int, context: bool, notes: Mapping[str, str]
) -> dict[str, Any]:
    exchange = detail.exchange
    fields: dict[str, Any] = {
        "answer": exchange.answer,
        "findings": [_finding(finding, context, notes.get(finding.key)) for finding in detail.findings],
        "model": exchange.model,
        "place": exchange.file and ":".join(str(part) for part in (exchange.file, exchange.line) if part),
        "expected": exchange.expected,
        "answerable": exchange.answerable,
        "scores": exchange.scores,
        "finish": exchange.finish_reason,
        "citations": [citation if context else {"url": citation.url} for citation in exchange.citations],
    }
    if context:  # reasoning, programs, tool calls and errors all tend to repeat the prompt
        fields |= {
            "given": _given(detail, details, allowance),
            "reasoning": exchange.reasoning,
            "programs": exchange.programs,
            "calls": exchange.tool_calls,
            "error": exchange.error,
        }
    return _filled(fields)


def _given(detail: Detail, details: Details, allowance: int) -> list[dict[str, Any]]:
    """The contexts, and last the question. Each has its `pieces`: where one starts, and the index of its text."""
    exchange = detail.exchange
    sources = [msgspec.structs.asdict(context) for context in exchange.contexts]
    if exchange.question:
        sources.append({"text": exchange.question, "role": "question"})
    texts: list[str] = [source.pop("text") for source in sources]
    evidence: list[list[tuple[int, int]]] = [[] for _ in texts]
    for finding in detail.findings:
        if isinstance(passage := finding.evidence.get("nearest"), Passage):
            evidence[-1 if passage.context is None else passage.context].append((passage.start, passage.end))
    for source, text, kept in zip(sources, texts, stretches(texts, evidence, allowance), strict=True):
        source["chars"] = len(text)
        source["pieces"] = [(start, details.text_index(text[start:end])) for start, end in kept]
    return [_filled(source) for source in sources]


def _finding(finding: Finding, context: bool, note: str | None) -> dict[str, Any]:
    evidence = dict(finding.evidence) if context else {}
    evidence.pop("look_for", None)
    if isinstance(passage := evidence.get("nearest"), Passage):
        evidence["nearest"] = (-1 if passage.context is None else passage.context, passage.start, passage.end)
    text = finding.text if finding.start is None else None  # the page cuts it from the answer
    changes = {"text": text, "evidence": _filled(evidence), "note": note, "position": None}
    return _filled(msgspec.structs.asdict(finding) | changes)


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, [], {})}
