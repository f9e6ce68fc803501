"""Quoted words that the source lacks."""

import re
from collections.abc import Iterable
from itertools import islice

from rapidfuzz import fuzz

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.source import Source
from retrolint.model.finding import Finding
from retrolint.text.folding import words

_QUOTED = re.compile(
    r"[\"“„«'‘](?:(?<=\")(?<!\w.)([^\s\"][^\"\n]{0,600})\"|(?<=[“„])([^“”„\n]{1,600})[”“]|(?<=«)([^«»\n]{1,600})»"
    r"|(?<=['‘])(?<!\S.)((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300})['’](?!\w))"
)
_OMISSION = re.compile(r"\.\.\.|…|[.!?] |\[[^\]]{0,60}\]")
_MOST_HITS = 50


class QuoteOptions(Options):
    words: int
    similarity: float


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
            if not all(self._is_given(reading.source, piece) for piece in pieces if piece):
                yield self.finding("these quoted words are not in the context", analysis.answer, (start, end))

    def _is_given(self, source: Source, quoted: list[bytes]) -> bool:
        phrase = b" ".join(quoted)
        if source.folded.find(phrase) >= 0:
            return True
        negations = source.language.words("negations")
        for word in sorted(quoted, key=len)[-2:]:
            for hit in islice(source.folded.starts(word), _MOST_HITS):
                window = b" ".join(source.folded.bytes[max(hit - 2 * len(phrase), 0) : hit + 2 * len(phrase)].split())
                found = fuzz.partial_ratio_alignment(phrase, window, score_cutoff=self.options.similarity * 100)
                # A slip of the pen is forgiven, but not a "not" that was added or dropped.
                if found and len(window) >= len(phrase) * self.options.similarity:
                    original = window[found.dest_start : found.dest_end].split()
                    if negations.isdisjoint(original) == negations.isdisjoint(quoted):
                        return True
        return False
