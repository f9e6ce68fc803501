"""How the harness pack's matcher agrees with the grades of published logs, and how many planted faults it finds.

    python benchmarks/grader_agreement.py FILE.jsonl.gz...

A row has `gold`, and either `prompt`, `answer` and `score`, or `question`, `executed_result` and `correct`.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import polars as pl

import retrolint


def records(path):
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            yield {
                "question": row.get("question") or row["prompt"][-1]["content"],
                "answer": row.get("answer", row.get("executed_result")),
                "expected": row["gold"],
                "score": row.get("score", row.get("correct")),
            }


def audit(rows):
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "run.jsonl")
        log.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        result = retrolint.audit(log, db=Path(folder, "store.duckdb"), select=["harness"], jobs=1)
        return result.findings, result.values["run"].frame


def report(path):
    rows = [row for row in records(path) if row["score"] is not None]
    findings, values = audit(rows)
    graded = values.filter(pl.col("matches_gold").is_not_null())
    agreed = (graded["matches_gold"] == graded["score"]).sum()
    print(f"{Path(path).name}: {len(rows)} graded answers; the matcher decides {len(graded)} and agrees on {agreed}")
    for (rule, severity), found in sorted(findings.partition_by("rule", "severity", as_dict=True).items()):
        print(f"  {rule} {severity}: {len(found)}")
    flipped, _ = audit([row | {"score": 1 - row["score"]} for row in rows])
    for rule, score in (("harness/format-mismatch", 1), ("harness/false-pass", 0)):
        planted = {position for position, row in enumerate(rows) if row["score"] == score}
        found = planted.intersection(flipped.filter(rule=rule)["position"])
        print(f"  with every grade reversed, {rule} finds {len(found)} of {len(planted)}")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        report(argument)
