"""How closely an answer keeps to its source."""

import re

from retrolint.checks.analysis import Analysis
from retrolint.checks.grounding.figures import Figures
from retrolint.checks.grounding.leaks import Names
from retrolint.checks.grounding.reading import Reading
from retrolint.model.exchange import Exchange

_CLAIM = 3  # words in the shortest claim
_PIECE = 30  # characters
_WHOLE_PIECE = re.compile(b".{%d}" % _PIECE)
_SEARCHED = 1_000_000  # characters for all the pieces of an answer; beyond that, they are sampled
_FEWEST_PIECES = 16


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
    anchored = set(map(reading.sentence_index, [name.start for name in names.all] + figures.starts))
    claims = {index for index in anchored if _is_claim(reading, index)}
    missing = [leak.start for leak in names.leaks] + [figure.start for figure in figures.invented]
    unsupported = claims & set(map(reading.sentence_index, missing))
    return 1 - len(unsupported) / len(claims) if claims else None


def _is_claim(reading: Reading, index: int) -> bool:
    start, end = reading.sentences[index]
    return len(reading.text[start:end].split(None, _CLAIM)) >= _CLAIM or len({*reading.sentence_terms[index]}) >= _CLAIM


def _verbatim(reading: Reading) -> float | None:
    """Cuts each sentence into pieces of about five words, and looks each one up."""
    pieces = []
    for start, end in reading.sentences:
        if sentence := reading.folded[start:end].strip():
            pieces += _WHOLE_PIECE.findall(sentence, 0, len(sentence) - _PIECE // 2 - 1)
            pieces.append(sentence[-_PIECE:])
    most = max(_SEARCHED // len(reading.source.text), _FEWEST_PIECES)
    found = list(map(reading.source.folded.find, pieces[:: len(pieces) // most + 1]))
    return 1 - found.count(-1) / len(found) if found else None
