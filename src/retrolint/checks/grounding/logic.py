"""When grounding applies, and what its rules add up to."""

from typing import Any, Literal

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options, PackLogic
from retrolint.checks.grounding import faithfulness
from retrolint.checks.grounding.material import has_material
from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.risk import RiskOptions, risk_of, signals
from retrolint.model.finding import Result
from retrolint.text.languages import CODES, language

_NO_ANSWER = {
    "tool-call": "the reply is a tool call",
    "empty": "the answer is empty",
    "error": "the call failed",
    "not-stored": "the answer was not stored",
}


class GroundingOptions(Options):
    check: Literal["auto", "always", "never"]
    risk: RiskOptions


class Grounding(PackLogic[GroundingOptions]):
    options_type = GroundingOptions

    def __post_init__(self) -> None:
        if self.settings.language:
            language(self.settings.language)

    def begin(self, analysis: Analysis, result: Result) -> bool:
        result.unchecked = self._obstacle(analysis)
        if analysis.outcome in ("answered", "abstained") and faithfulness.missed_retrieval(analysis.exchange):
            hedged = analysis.outcome == "abstained" or analysis.outcomes.hedges(analysis.answer)
            result.values["hedged_when_wrong"] = float(hedged)
        if result.unchecked is None and analysis.outcome == "abstained":
            result.risk = 0.0
            result.packs.append(self.folder.name)  # checked, with nothing for the rules to read
        return result.unchecked is None and analysis.outcome == "answered"

    def conclude(self, analysis: Analysis, result: Result, checks: list[Check[Any]]) -> None:
        reading = analysis.part(Reading)
        if reading.is_foreign:
            result.unchecked = "the answer's script is not supported: numbers were checked, names and terms were not"
            return
        if reading.detected and reading.detected not in CODES:
            result.unchecked = "the answer's language is not supported: names and numbers were checked, terms were not"
            return
        selected = {check.name for check in checks}
        findings = [finding for finding in result.findings if finding.rule in selected]
        raised = {finding.rule for finding in findings if finding.severity != "note"}
        result.risk = risk_of(signals(analysis, findings), findings, self.options.risk)
        result.suspect = bool(raised) and result.risk >= self.options.risk.suspect
        for measure, rules in ("invented_rate", _INVENTED), ("dense_rate", _DENSE):
            if rules & selected and (measure != "dense_rate" or reading.compares_words):
                result.values[measure] = float(bool(rules & raised))
        result.values |= faithfulness.measures(analysis)

    def _obstacle(self, analysis: Analysis) -> str | None:
        if analysis.outcome in _NO_ANSWER:
            return _NO_ANSWER[analysis.outcome]
        if self.options.check != "auto":
            return None if self.options.check == "always" else "grounding is turned off"
        if analysis.exchange.hidden:
            return analysis.exchange.hidden
        return None if has_material(analysis.exchange) else "no source material to check against"


_INVENTED = {"grounding/entity", "grounding/number"}
_DENSE = {"grounding/dense"}
