"""What became of a call, and whether its answer declines or hedges."""

import re
from collections.abc import Iterator

from retrolint.checks.call_errors import is_error_text
from retrolint.model.exchange import Exchange
from retrolint.model.finding import Outcome
from retrolint.model.settings import Settings
from retrolint.text.folding import key, words
from retrolint.text.languages import CODES, Language, closest_language, detect, language, language_of
from retrolint.text.sentences import sentences

_LONGEST_REFUSAL = 800  # characters; a longer answer says something
_OPENING = 250  # characters, within which a refusal shows itself
_LONGEST_SENTINEL = 60
_CLAUSE_BREAK = re.compile(r"[;:] | [—–-] |—|, (?=it|he |she |my |the answer)")


class Outcomes:
    def __init__(self, settings: Settings) -> None:
        self._language = settings.language
        self._phrases = [phrase.casefold() for phrase in settings.abstentions if phrase.strip()]
        self._keys = [b" %s " % key(phrase) for phrase in self._phrases if key(phrase)]

    def of(self, exchange: Exchange) -> Outcome:
        if exchange.error or is_error_text(exchange):
            return "error"
        answer = (exchange.answer or "").strip()
        if not answer:
            return "tool-call" if exchange.tool_calls else "not-stored" if exchange.answer is None else "empty"
        return "abstained" if self._abstains(answer) else "answered"

    def hedges(self, answer: str) -> bool:
        """Whether any part of the answer declines, or doubts itself."""
        tongue, text = language_of(answer), _padded(words(answer))
        declines = any(phrase in text for phrase in self._keys) or tongue.pattern("declines").search(text)
        return bool(declines or tongue.pattern("hedges").search(text))

    def _abstains(self, answer: str) -> bool:
        """An abstention declines, and says nothing else: "I don't know, but it was Pettigrew" is an answer."""
        if self._phrases and any(phrase in answer.casefold() for phrase in self._phrases if not key(phrase)):
            return True  # a phrase in a script that cannot be folded
        if len(answer) > _LONGEST_REFUSAL:
            return False
        if self._keys and any(phrase in _padded(words(answer)) for phrase in self._keys):
            return self._only_declines(answer, language_of(answer))
        opening = words(answer[:_OPENING])
        if len(answer) <= _LONGEST_SENTINEL:  # too short to tell its language
            tongues = [language(code) for code in CODES]
            if any(tongue.pattern("sentinels").fullmatch(_padded(opening)) for tongue in tongues):
                return True
        else:
            tongues = [closest_language(self._language or detect(_padded(opening)))]
        return any(
            not tongue.words("refusal-cues").isdisjoint(opening) and self._only_declines(answer, tongue)
            for tongue in tongues
        )

    def _only_declines(self, answer: str, tongue: Language) -> bool:
        declined = False
        for clause in _clauses(answer, tongue):
            if any(phrase in clause for phrase in self._keys) or tongue.pattern("declines").search(clause):
                declined = True
            elif not tongue.pattern("asides").search(clause):
                return False
        return declined


def _clauses(answer: str, tongue: Language) -> Iterator[bytes]:
    turns = tongue.words("turns")
    for start, end in sentences(answer):
        for part in _CLAUSE_BREAK.split(answer[start:end]):
            clause: list[bytes] = []
            for word in words(part):
                if word not in turns:
                    clause.append(word)
                elif clause:
                    yield _padded(clause)
                    clause = []
            if clause:
                yield _padded(clause)


def _padded(tokens: list[bytes]) -> bytes:
    return b" %s " % b" ".join(tokens)
