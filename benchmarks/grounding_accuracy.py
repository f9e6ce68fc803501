"""How well `suspect` and `risk` agree with people's labels, on groups that the weights were not fitted to.

Usage: grounding_accuracy.py LABELLED... [--unseen LABELLED]

Each fifth of the groups is audited under weights fitted to the other four. The files after --unseen take no part in
the fit, and are audited under the pack's own weights. labelled.py describes the format.
"""

import argparse
from pathlib import Path

from labelled import FOLDS, Answer, audit, fit, load
from scipy.stats import mannwhitneyu

from retrolint.model.finding import Result

DENSE = 8  # absent stems, for the baseline that only counts them
NAMES_AND_NUMBERS = ("grounding/entity", "grounding/number")


def f1(labels: list[bool], flags: list[bool]) -> float:
    return 200 * sum(map(min, labels, flags)) / (sum(labels) + sum(flags))


def auroc(labels: list[bool], scores: list[float]) -> float:
    wrong, clean = ([score for score, label in zip(scores, labels, strict=True) if label == side] for side in (1, 0))
    return mannwhitneyu(wrong, clean).statistic / len(wrong) / len(clean)


def row(name: str, pairs: list[tuple[Answer, Result]]) -> str:
    labels = [answer.hallucinated for answer, _ in pairs]
    flags = [result.suspect for _, result in pairs]
    warnings = [
        {finding.rule for finding in result.findings if finding.severity != "note"}
        for answer, result in pairs
        if not answer.hallucinated
    ]
    hits = sum(map(min, labels, flags))
    cells = [
        f"{f1(labels, flags):.1f}",
        f"{hits / max(sum(flags), 1):.2f}",
        f"{hits / sum(labels):.2f}",
        f"{auroc(labels, [result.risk or 0 for _, result in pairs]):.3f}",
        f"{f1(labels, [True] * len(pairs)):.1f}",
        f"{f1(labels, [answer.absent >= DENSE for answer, _ in pairs]):.1f}",
        f"{sum(map(bool, warnings)) / len(warnings):.0%}",
        f"{sum(not rules.isdisjoint(NAMES_AND_NUMBERS) for rules in warnings) / len(warnings):.0%}",
    ]
    return f"| {name} | {len(pairs)} | {' | '.join(cells)} |"


def report(path: Path, pairs: list[tuple[Answer, Result]]) -> None:
    tasks = sorted({answer.task for answer, _ in pairs})
    name = path.name.partition(".")[0]
    print(row(name, pairs))
    for task in tasks if len(tasks) > 1 else ():
        print(row(f"{name}: {task}", [pair for pair in pairs if pair[0].task == task]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--unseen", type=Path, nargs="+", default=[])
    arguments = parser.parse_args()
    answers, pairs = load(arguments.files), []
    for fold in range(FOLDS):
        held_out = [answer for answer in answers if answer.fold == fold]
        risk = fit([answer for answer in answers if answer.fold != fold])
        pairs += zip(held_out, audit(held_out, risk), strict=True)
    print(
        "| Data | Answers | F1 | Precision | Recall | AUROC | F1, flag everything | F1, count absent words "
        "| Clean answers with a warning | with a name or number warning |\n|---|" + "--:|" * 9
    )
    for index, path in enumerate(arguments.files):
        report(path, [pair for pair in pairs if pair[0].file == index])
    for path in arguments.unseen:
        unseen = load([path])
        report(path, list(zip(unseen, audit(unseen), strict=True)))


if __name__ == "__main__":
    main()
