"""How likely it is that an answer says something unsupported: a logistic formula over the rules' evidence."""

import math

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Options
from retrolint.checks.grounding.claims import weak_claims
from retrolint.checks.grounding.reading import Reading
from retrolint.model.finding import Finding

# What a finding counts towards: by the kind of leak where it has one of these, else by its rule.
_COUNTS = {
    "completion": "completions",
    "expansion": "expansions",
    "grounding/entity": "names",
    "grounding/number": "numbers",
    "grounding/field-conflict": "conflicts",
    "grounding/quote": "quotes",
    "grounding/garbled": "garbled",
}
SIGNALS = (*_COUNTS.values(), "weakest-sentence", "weak-sentences", "absent-share")


class RiskOptions(Options):
    bias: float
    weights: dict[str, float]


def signals(analysis: Analysis, findings: list[Finding]) -> dict[str, float]:
    counted = [_COUNTS.get(found.evidence.get("kind", "")) or _COUNTS.get(found.rule) for found in findings]
    values = {name: math.log2(1 + counted.count(name)) for name in _COUNTS.values() if name in counted}
    reading = analysis.part(Reading)
    if reading.compares_words:
        claims = analysis.part(weak_claims)
        values["weakest-sentence"] = max((claim.weakness for claim in claims), default=0)
        values["weak-sentences"] = math.log2(1 + sum(claim.absent * claim.weakness for claim in claims))
        values["absent-share"] = len(reading.absent) / (len(reading.stems) + 3)
    return values


def risk_of(values: dict[str, float], options: RiskOptions) -> float:
    score = options.bias + sum(options.weights.get(name, 0) * value for name, value in values.items())
    return round(1 / (1 + math.exp(-max(score, -30))), 4)
