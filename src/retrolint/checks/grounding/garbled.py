"""Misspelt names, and words that have run together."""

from collections.abc import Iterable

from retrolint.checks.analysis import Analysis
from retrolint.checks.base import Check, Options
from retrolint.checks.grounding.leaks import Names
from retrolint.checks.grounding.reading import Reading
from retrolint.model.finding import Finding
from retrolint.text.folding import ENCODING
from retrolint.text.lexicon import is_common_word, unknown_stems

_SHORTEST = 8  # letters
_VERY_LONG = 11
_LONGEST = 200
_LONGEST_PART = 20


class Garbled(Check[Options]):
    def check(self, analysis: Analysis) -> Iterable[Finding]:
        answer, seen = analysis.answer, set()
        for start, end, kind, known in analysis.part(Names).leaks:
            if kind == "misspelling" and answer[start:end] not in seen:
                seen.add(answer[start:end])
                message = f'"{answer[start:end]}" is a near miss of a name in the context'
                yield self.finding(message, answer, (start, end), kind=kind, look_for=known)
        reading = analysis.part(Reading)
        # A stem counts as given if its first letters are, so a very long one is looked at in any case.
        long = {stem for stem in reading.stems if len(stem) >= _VERY_LONG}
        long.update([stem for stem in reading.absent if len(stem) >= _SHORTEST])
        if not (odd := unknown_stems(long, reading.language)):
            return
        sentences = [index for index, own in enumerate(reading.sentence_terms) if not odd.isdisjoint(own)]
        for word in sorted({word for index in sentences for word in reading.word_by_stem(odd, index).values()}):
            if parts := _run_together(reading, word):
                start = reading.find_all(word)[0]
                span, spaced = (start, start + len(word)), b" ".join(parts).decode(ENCODING)
                message = f'"{answer[start : span[1]]}" is {len(parts)} words run together'
                yield self.finding(message, answer, span, kind="run-together", look_for=spaced)


def _run_together(reading: Reading, word: bytes) -> list[bytes]:
    """The words of the source, or stop words, that an unknown word is made of."""
    language, source = reading.language, reading.source
    if len(word) > _LONGEST or source.words.has(word) or is_common_word(word.decode(ENCODING), language):
        return []
    if not reading.text[reading.find_all(word)[0] + 1].islower():
        return []
    splits: dict[int, list[bytes]] = {0: []}
    for start in range(len(word)):
        for end in range(start + 1, min(start + _LONGEST_PART, len(word)) + 1) if start in splits else ():
            part = word[start:end]
            is_word = part in language.words("glue") or (len(part) > 2 and source.words.has(part))
            if is_word and (end not in splits or len(splits[start]) + 1 < len(splits[end])):
                splits[end] = [*splits[start], part]
    parts = splits.get(len(word), [])
    if len(parts) < 2 or len(parts) * 2.5 > len(word):
        return []
    # "Sunscreen" and "Stadtrat" are compounds, and "Darwinian" is not "Darwin I an". A phrase of the source that
    # holds "the" or "of" is neither.
    has_glue = not language.words("glue").isdisjoint(parts)
    is_long = len(parts) > (3 if language.capitalises_nouns else 2)
    if source.folded.has(b" ".join(parts)):
        return parts if has_glue or is_long else []
    return parts if has_glue and is_long and len(parts[-1]) > 2 else []
