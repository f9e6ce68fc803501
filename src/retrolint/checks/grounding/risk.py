"""How likely it is that an answer says something unsupported: a logistic formula over the rules' evidence."""

import math
from collections import Counter

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Options
from retrolint.checks.grounding.reading import Reading
from retrolint.model.finding import Finding


class RiskOptions(Options):
    suspect: float
    bias: float
    weights: dict[str, float]


def signals(analysis: Analysis, findings: list[Finding]) -> dict[str, float]:
    reading = analysis.part(Reading)
    return {"terms": math.log1p(len(reading.absent)), "findings": len(findings)}


def risk_of(values: dict[str, float], findings: list[Finding], options: RiskOptions) -> float:
    score = options.bias + sum(weight * values.get(name, 0) for name, weight in options.weights.items())
    return round(1 / (1 + math.exp(-max(score, -30))), 4)
