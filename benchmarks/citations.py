"""Measures the citations pack on real answers.

    python benchmarks/citations.py searches citations.jsonl.gz   rows of `question`, `answer`, `urls` and `url_role`
    python benchmarks/citations.py passages ragtruth.jsonl.gz    rows of `prompt`, `answer` and `group`
    python benchmarks/citations.py hosts wiki-hosts.txt          one host of a wiki a line

Answers that cite a passage are also checked with the citation pointed elsewhere, to count what is caught.
"""

import argparse
import gzip
import json
import re
import zlib
from collections import Counter
from pathlib import Path

from retrolint.checks.engine import Checker
from retrolint.checks.ruleset import Ruleset
from retrolint.model.exchange import Citation, Exchange
from retrolint.model.settings import Settings

CHECKER = Checker(Ruleset(Settings(select=["citations"])))
ONE_PASSAGE = re.compile(r"(?<=\([Pp]assage )[123](?=\))")


def rows(path):
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def findings(exchange):
    result = CHECKER.check(exchange)
    assert not result.failures, result.failures
    return result.findings


def tally(name, exchanges, show):
    counts = Counter()
    for exchange in exchanges:
        found = findings(exchange)
        counts.update({f"{finding.rule} ({finding.severity})" for finding in found})
        for finding in found if show else ():
            if finding.severity != "note":
                question = (exchange.question or "")[:110]
                print(
                    f"{finding.rule} | {question!r} | {finding.text!r} | {finding.message}", finding.evidence["details"]
                )
    print(
        f"{name}: {len(exchanges)} answers;",
        "; ".join(f"{n} {what}" for what, n in sorted(counts.items())) or "no findings",
    )


def searches(arguments):
    data = rows(arguments.data)
    for role in ("cited", "retrieved"):
        exchanges = [
            Exchange(question=row["question"], answer=row["answer"], citations=list(map(Citation, row["urls"])))
            for row in data
            if row["url_role"] == role
        ]
        tally(f"with {role} URLs", exchanges, arguments.show)


def passages(arguments):
    data = [
        row for row in rows(arguments.data) if zlib.crc32(row["group"].encode()) % 2 == (arguments.half == "tuning")
    ]
    tally("as written", [Exchange(question=row["prompt"], answer=row["answer"]) for row in data], arguments.show)
    citing = [(row, marker) for row in data if (marker := ONE_PASSAGE.search(row["answer"]))]
    for name, renumber in (("past the last passage", lambda n: n + 3), ("to the next passage", lambda n: n % 3 + 1)):
        moved = [
            Exchange(
                question=row["prompt"], answer=ONE_PASSAGE.sub(lambda n, to=renumber: str(to(int(n[0]))), row["answer"])
            )
            for row, _ in citing
        ]
        tally(f"citations moved {name}", moved, show=False)


def hosts(arguments):
    urls = [f"https://{host}/wiki/Varnhold" for host in arguments.data.read_text().split()]
    question, answer = "How many people live in Varnhold?", "About 40,000."
    exchanges = [Exchange(question=question, answer=answer, citations=[Citation(url)]) for url in urls]
    tally("all hosts", exchanges, show=False)
    farms = ("miraheze.org", "wiki.gg", "paradoxwikis.com", "telepedia.net", "shoutwiki.com")
    tally(
        "off the big farms", [e for e in exchanges if not any(farm in e.citations[0].url for farm in farms)], show=False
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("kind", choices=["searches", "passages", "hosts"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out", help="of the passages' groups")
    parser.add_argument("--show", action="store_true", help="print each warning")
    chosen = parser.parse_args()
    {"searches": searches, "passages": passages, "hosts": hosts}[chosen.kind](chosen)
