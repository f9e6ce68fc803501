"""Times the review loop and the reports for CI on a log, in CPU seconds. Usage: review_speed.py LOG [STORE]"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import retrolint
from retrolint.review.walk import Walk

DECISIONS = 200


@contextmanager
def timed(label: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{label:24}{time.process_time() - start:7.2f} s")


def measure(log: Path, store: Path | None) -> None:
    retrolint.audit(log, db=store)
    with timed("first candidate"):
        walk = Walk(retrolint.review_queue(log, db=store))
        card = walk.next_card()
    print(f"{len(walk.queue.audit.exchanges):,} exchanges, {card.left if card else 0:,} candidates")
    with timed(f"up to {DECISIONS} decisions"):
        while card and len(walk.steps) < DECISIONS:
            walk.decide("dismissed")
            card = walk.next_card()
    for name in ("report.md", "report.csv", "report.parquet", "report.xml", "report.sarif"):
        with timed(name):
            retrolint.write_report(retrolint.audit(log, db=store), name)
        print(f"{Path(name).stat().st_size / 1e6:31.2f} MB")


if __name__ == "__main__":
    log, *store = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder, chdir(folder):  # so that no real decisions file is touched
        measure(log, store[0] if store else None)
