"""A TREC run as a log. Each query is an exchange, and its hits are contexts with no text."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from retrolint.model.exchange import Context, Exchange
from retrolint.readers.base import Batch, Log, Task
from retrolint.readers.label_files import load_labels
from retrolint.readers.labels import apply_labels
from retrolint.readers.sources.trec import Hits, read_run

_HITS_IN_BATCH = 50_000


def trec_log(path: Path, labels: str | None) -> Log:
    return Log(path, [path], "trec", partial(_tasks, path, labels))


def _tasks(path: Path, labels: str | None) -> Iterator[Task]:
    queries, problems = read_run(path)
    notes = []
    if labels and (missing := load_labels(labels).by_id.keys() - queries.keys()):
        notes.append(f"judged queries that are not in the run are left out, as trec_eval leaves them: {len(missing):,}")
    pending, size = [], 0
    for count, (query, (line, hits)) in enumerate(queries.items(), 1):
        pending.append((query, line, hits))
        size += len(hits)
        if size >= _HITS_IN_BATCH and count < len(queries):
            yield partial(_fill, Batch(progress=len(pending) / len(queries)), str(path), pending, labels)
            pending, size = [], 0
    last = Batch(problems=problems, notes=notes, progress=len(pending) / max(len(queries), 1))
    yield partial(_fill, last, str(path), pending, labels)


def _fill(batch: Batch, file: str, queries: list[tuple[str, int, Hits]], labels: str | None) -> Batch:
    for query, line, hits in queries:
        # As in trec_eval, the rank column is ignored, and a tie goes to the later document id.
        ranked = sorted(((score, document) for document, score in hits.items()), reverse=True)
        contexts = [Context("", id=document, score=score) for score, document in ranked]
        batch.exchanges.append(Exchange(id=query, file=file, line=line, contexts=contexts, answerable=True))
    if labels:
        apply_labels(batch.exchanges, labels)
    return batch
