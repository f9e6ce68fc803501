"""When grounding applies, and what its rules add up to."""

from operator import attrgetter
from typing import Any, Literal

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options, PackLogic
from retrolint.checks.grounding import faithfulness
from retrolint.checks.grounding.claims import weak_claims
from retrolint.checks.grounding.material import asks_to_invent, has_material
from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.risk import SIGNALS, RiskOptions, risk_of, signals
from retrolint.checks.grounding.sentence import Sentence
from retrolint.model.finding import Finding, Result
from retrolint.model.settings import SETTINGS_FILE
from retrolint.model.toml import choices, error_at
from retrolint.text.languages import CODES, language

_INVENTED = {"grounding/entity", "grounding/number"}
_DENSE = "grounding/dense"
_WORDING = {_DENSE, "grounding/sentence"}
_NO_ANSWER = {
    "tool-call": "the reply is a tool call",
    "empty": "the answer is empty",
    "error": "the call failed",
    "not-stored": "the answer was not stored",
}


class GroundingOptions(Options):
    check: Literal["auto", "always", "never"]
    suspect: float
    long_answer: int
    risk: RiskOptions


class Grounding(PackLogic[GroundingOptions]):
    options_type = GroundingOptions

    def __post_init__(self) -> None:
        if self.settings.language:
            language(self.settings.language)
        for name in self.options.risk.weights.keys() - SIGNALS:
            raise error_at(SETTINGS_FILE, name, f"risk has no signal '{name}'.{choices(name, list(SIGNALS))}")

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
        reading, selected = analysis.part(Reading), {check.name for check in checks}
        if result.findings and reading.is_copied(0, len(analysis.answer)):
            result.findings[:] = [finding for finding in result.findings if finding.rule not in selected]
        if reading.is_foreign:
            result.unchecked = "the answer's script is not supported: numbers were checked, names and terms were not"
            return
        if reading.detected and reading.detected not in CODES:
            result.unchecked = "the answer's language is not supported: names and numbers were checked, terms were not"
            return
        findings = [finding for finding in result.findings if finding.rule in selected]
        self._rank(analysis, result, findings, checks)
        flagged = {finding.rule for finding in findings}
        if _INVENTED & selected:
            result.values["invented_rate"] = float(bool(_INVENTED & flagged))
        if _DENSE in selected and reading.compares_words:
            result.values["dense_rate"] = float(_DENSE in flagged)
        result.values |= faithfulness.measures(analysis)

    def _rank(self, analysis: Analysis, result: Result, findings: list[Finding], checks: list[Check[Any]]) -> None:
        """Every suspect gets a finding that explains it, and paraphrase in a sound answer raises no warning."""
        reading, threshold = analysis.part(Reading), self.options.suspect
        result.risk = risk_of(signals(analysis, findings), self.options.risk)
        is_free = bool(findings or result.risk >= threshold) and asks_to_invent(analysis.exchange)
        if is_free or (result.risk < threshold and len(reading.stems) >= self.options.long_answer):
            for finding in findings:
                if finding.rule in _WORDING:
                    finding.severity = "note"
        if result.risk < threshold:
            return
        result.suspect = any(finding.severity != "note" for finding in findings)
        if result.suspect:
            return
        weakest = None if is_free else max(analysis.part(weak_claims), key=attrgetter("weakness"), default=None)
        for check in checks:
            if (
                isinstance(check, Sentence)
                and check.severity != "note"
                and weakest
                and weakest.absent >= check.options.terms
            ):
                result.findings.append(check.about(analysis, weakest))
                result.suspect = True
        if not result.suspect:
            result.risk = round(threshold * (0.9 + 0.09 * result.risk), 4)  # just below every suspect

    def _obstacle(self, analysis: Analysis) -> str | None:
        if analysis.outcome in _NO_ANSWER:
            return _NO_ANSWER[analysis.outcome]
        if self.options.check != "auto":
            return None if self.options.check == "always" else "grounding is turned off"
        if analysis.exchange.hidden:
            return analysis.exchange.hidden
        return None if has_material(analysis.exchange) else "no source material to check against"
