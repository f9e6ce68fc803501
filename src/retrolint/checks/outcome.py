"""What became of a call."""

from retrolint.model.exchange import Exchange
from retrolint.model.finding import Outcome
from retrolint.model.settings import Settings


class Outcomes:
    def __init__(self, settings: Settings) -> None:
        self._phrases = [phrase.casefold() for phrase in settings.abstentions]

    def of(self, exchange: Exchange) -> Outcome:
        if exchange.error:
            return "error"
        if not (exchange.answer or "").strip():
            return "tool-call" if exchange.tool_calls else "not-stored" if exchange.answer is None else "empty"
        answer = (exchange.answer or "").casefold()
        return "abstained" if any(phrase in answer for phrase in self._phrases) else "answered"
