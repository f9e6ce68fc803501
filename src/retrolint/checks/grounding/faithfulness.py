"""How closely an answer keeps to its source."""

import re

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding.figures import Figures
from retrolint.checks.grounding.leaks import Names
from retrolint.checks.grounding.reading import Reading
from retrolint.model.exchange import Exchange

_CLAIM = 3  # words in the shortest claim
# Five words, and the one or two that would be left over at the end of a sentence.
_RUN = re.compile(rb"[^ ]+(?: +[^ ]+){0,4}(?:(?: +[^ ]+){1,2}(?= *$))?")
_MOST_RUNS = 400  # a longer answer is sampled


def measures(analysis: Analysis) -> dict[str, float]:
    values = {"anchored": _anchored(analysis), "verbatim": _verbatim(analysis.part(Reading))}
    return {name: value for name, value in values.items() if value is not None}


def missed_retrieval(exchange: Exchange) -> bool:
    """Whether the log names the contexts that were needed, and none of them was retrieved."""
    expected = exchange.expected_ids
    if not expected:
        return False
    documents = [context for context in exchange.contexts if context.role == "document"]
    can_tell = any(context.id for context in documents) or not (documents or exchange.request)
    return can_tell and not any(context.id in expected for context in exchange.contexts)


def _anchored(analysis: Analysis) -> float | None:
    reading, names, figures = analysis.part(Reading), analysis.part(Names), analysis.part(Figures)
    anchored = {reading.sentence_index(anchor.start) for anchor in (*names.all, *figures.all)}
    claims = {index for index in anchored if _is_claim(reading.text[slice(*reading.sentences[index])])}
    unsupported = claims & {reading.sentence_index(anchor.start) for anchor in (*names.leaks, *figures.invented)}
    return 1 - len(unsupported) / len(claims) if claims else None


def _is_claim(sentence: str) -> bool:
    return len(sentence.split(None, _CLAIM)) >= _CLAIM


def _verbatim(reading: Reading) -> float | None:
    """The share of the answer that is in runs of five words which the source has too."""
    runs = [run for start, end in reading.sentences for run in _RUN.findall(reading.folded, start, end)]
    runs = runs[:: len(runs) // _MOST_RUNS + 1]
    find = reading.source.folded.find
    return sum(len(run) for run in runs if find(run) >= 0) / sum(map(len, runs)) if runs else None
