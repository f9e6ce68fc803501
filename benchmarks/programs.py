"""Measures the programs pack on model-written programs with their questions and stored results.

    python benchmarks/programs.py programs.jsonl.gz [--half tuning|held-out] [--show]

A row has `question`, `program`, `executed_result`, `correct` and `dataset`. Programs with a correct result should pass.
Stale ones are made from them, by giving each a question that it was not written for.
"""

import argparse
import gzip
import json
import random
import re
import time
import zlib
from itertools import pairwise
from pathlib import Path

from retrolint.checks.engine import Checker
from retrolint.checks.ruleset import Ruleset
from retrolint.model.exchange import Exchange, Program
from retrolint.model.settings import Settings


def half_of(row):
    """By the question's opening words, as many problems come in variants that share them."""
    opening = row["question"][-60:] if row["dataset"].startswith("mp-") else row["question"].strip()[:25]
    return "tuning" if zlib.crc32(opening.encode()) % 2 else "held-out"


def with_another_number(row, rng):
    """Changes a number of the question that the program assigns to a variable."""
    question, code = row["question"], re.sub(r"#.*", "", row["program"])
    whole_numbers = re.findall(r"(?<![\d.,/:])\d+(?![\d/:%]|[.,]\d)", question)
    assigned = set(re.findall(r"= (\d+)\b(?!\.)", code))
    choices = [n for n in whole_numbers if n in assigned and int(n) > 2 and re.findall(r"\d+", question).count(n) == 1]
    if not choices:
        return None
    old = rng.choice(choices)
    taken = set(re.findall(r"\d+", question + code))
    new = rng.choice([n for n in range(int(old) + 1, int(old) + 25) if str(n) not in taken])
    return row | {"question": re.sub(rf"(?<!\d){old}(?!\d)", str(new), question)}


def with_the_next_question(rows):
    ordered = sorted(rows, key=lambda row: row["dataset"])
    return [
        row | {"question": other["question"]}
        for row, other in pairwise(ordered)
        if row["dataset"] == other["dataset"] and row["executed_result"] != other["executed_result"]
    ]


def with_another_result(row):
    result = row["executed_result"]
    if re.fullmatch(r"-?\d+(\.\d+)?", result):
        return row | {"answer": f"That comes to {float(result) * 1.1 + 1:g}."}
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--show", action="store_true", help="print each false alarm and miss")
    arguments = parser.parse_args()
    with gzip.open(arguments.data) as lines:
        rows = [row for row in map(json.loads, lines) if half_of(row) == arguments.half]
    correct, rng = [row for row in rows if row["correct"]], random.Random(0)
    puzzles = [row for row in rows if row["dataset"] == "mp-game24"]
    lists = [row for row in correct if row["dataset"] == "mp-word-sorting"]
    problems = [row for row in correct if row["dataset"].startswith("pot-")]
    trials = [
        ("stale", "correct programs", False, correct),
        ("stale", "game-of-24 solvers", False, puzzles),
        ("stale", "one number changed", True, [with_another_number(row, rng) for row in correct]),
        ("stale", "another word problem", True, with_the_next_question(problems)),
        ("stale", "another word list", True, with_the_next_question(lists)),
        ("stale", "another game of 24", True, with_the_next_question(puzzles)),
        ("result-mismatch", "the result as printed", False, correct),
        ("result-mismatch", "another result", True, [with_another_result(row) for row in correct]),
    ]
    checker = Checker(Ruleset(Settings(select=["programs"])))
    started, checked = time.process_time(), 0
    for rule, name, should_flag, trial in trials:
        cases, flagged = [row for row in trial if row], 0
        for row in cases:
            program = Program(row["program"], row["executed_result"], exit_code=0, verified=True)
            answer = row.get("answer", row["executed_result"])
            result = checker.check(Exchange(question=row["question"], answer=answer, programs=[program]))
            assert not result.failures, result.failures
            findings = [finding for finding in result.findings if finding.rule == f"programs/{rule}"]
            flagged += bool(findings)
            if arguments.show and bool(findings) != should_flag:
                code = re.sub(r"(?m)^\s*(#.*|import .*)?\n", "", row["program"])
                print(f"--- {name}\n{row['question']}\n{code}\n{answer}", *(f.evidence["details"] for f in findings))
        checked += len(cases)
        print(f"programs/{rule}: {name}: {flagged} of {len(cases)} flagged ({flagged / len(cases):.1%})")
    print(f"{(time.process_time() - started) / checked * 1e3:.2f} ms of CPU a program")


if __name__ == "__main__":
    main()
