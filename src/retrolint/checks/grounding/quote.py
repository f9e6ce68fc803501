"""Quoted words that the source lacks."""

import re
from collections.abc import Iterable
from itertools import islice

from rapidfuzz.distance import OSA

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.source import Source
from retrolint.model.finding import Finding
from retrolint.text.folding import words
from retrolint.text.languages import Language

_QUOTED = re.compile(
    r"[\"“„«'‘](?:(?<=\")(?<!\w.)([^\s\"][^\"\n]{0,600})\"|(?<=[“„])([^“”„\n]{1,600})[”“]|(?<=«)([^«»\n]{1,600})»"
    r"|(?<=['‘])(?<!\S.)((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300})['’](?!\w))"
)
_OMISSION = re.compile(r"\.\.\.|…|[.!?] |\[[^\]]{0,60}\]")
_MOST_HITS = 20
_LONGEST_INTERRUPTION = 4  # words


class QuoteOptions(Options):
    words: int


class Quote(Check[QuoteOptions]):
    options_type = QuoteOptions

    def check(self, analysis: Analysis) -> Iterable[Finding]:
        reading = analysis.part(Reading)
        if analysis.answer.lstrip("` \njson")[:1] in ("{", "["):
            return  # the quotation marks of JSON quote nobody
        for match in _QUOTED.finditer(reading.text):
            start, end = match.span(match.lastindex or 0)
            pieces = [words(piece) for piece in _OMISSION.split(reading.text[start:end])]
            if sum(map(len, pieces)) < self.options.words or not reading.compares_words or reading.allows(start, end):
                continue
            if reading.text[end - 1] == "?" and reading.absent.isdisjoint(
                reading.terms.term[word] for word in pieces[0]
            ):
                continue  # the question, restated
            if not all(_is_given(reading.source, piece) for piece in pieces if piece):
                yield self.finding("these quoted words are not in the context", analysis.answer, (start, end))


def _is_given(source: Source, quoted: list[bytes]) -> bool:
    phrase, folded = b" ".join(quoted), source.folded
    if folded.find(phrase) >= 0:
        return True
    reach = 2 * len(phrase) + 40
    for word in sorted(quoted, key=len)[-2:]:
        for hit in islice(folded.starts(word), _MOST_HITS):
            window = folded.bytes[max(hit - reach, 0) : hit + reach].split()
            starts = (at for at, first in enumerate(window) if _is_alike(first, quoted[0]))
            if any(_continues(quoted, window[at:], source.language) for at in starts):
                return True
    return False


def _continues(quoted: list[bytes], given: list[bytes], language: Language) -> bool:
    """Word for word, but for one interruption such as "she said"."""
    alike = next((at for at, pair in enumerate(zip(quoted, given, strict=False)) if not _is_alike(*pair)), len(given))
    rest = quoted[alike:]
    for gap in range(1, _LONGEST_INTERRUPTION + 1):
        skipped, resumed = given[alike : alike + gap], given[alike + gap : alike + gap + len(rest)]
        if len(resumed) == len(rest) and all(map(_is_alike, rest, resumed)):
            return not rest or language.words("negations").isdisjoint(skipped)
    return False


def _is_alike(one: bytes, other: bytes) -> bool:
    return one == other or (len(one) > 4 and one[0] == other[0] and OSA.distance(one, other, score_cutoff=1) <= 1)
