"""Small numbers that count things which are listed, in the answer or in a record."""

import re
from collections import Counter
from itertools import islice

from retrolint.checks.grounding.reading import Reading
from retrolint.text.number import Number
from retrolint.text.number_words import number_words

_MOST = 12
_REACH = 6000  # characters of a record, from the key of its list
_ENUMERATION = re.compile(r"[^\n.:(—]{0,60}(?:[:(—]|, namely)([^\n.)]{1,400})")
_ITEM_BREAK = re.compile(r",? (?:and|or) |[,;] ")
_LIST_LINE = re.compile(r"\n {2,4}(?=\S)")  # once its marker is blanked
_STRUCTURE = re.compile(r"""[\[\]{},]|"(?:[^"\\]|\\.){0,4000}"|'(?:[^'\\]|\\.){0,4000}'""")
_LIST_OPENS = re.compile(r"""\w{0,20}["']: ?(?=\[)""")


def is_a_count(reading: Reading, number: Number) -> bool:
    if number.kind != "cardinal" or number.unit or not 2 <= number.value <= _MOST:
        return False
    return number.value in _listed_in_answer(reading, number) or number.value in _listed_in_source(reading, number)


def is_counted_otherwise(reading: Reading, one: Number) -> bool:
    """ "One" is mostly an article or a pronoun, but "one boat" is a count if the source only has "four boats"."""
    noun, folded = b"".join(reading.words_after(one.end, 1)), reading.source.folded
    if not reading.terms.term[noun] or noun in reading.language.words("discourse") or folded.has(noun):
        return False
    counts = (folded.bytes[max(at - 12, 0) : at].split()[-1:] for at in islice(folded.starts(noun + b"s "), _MOST))
    return any(word.isdigit() or word in number_words(reading.language).cardinals for count in counts for word in count)


def _listed_in_answer(reading: Reading, number: Number) -> list[int]:
    """ "Three cities: Oslo, Bergen and Bodø", or a sentence that ends in a colon above three lines."""
    end = reading.sentence_at(number.start)[1]
    if reading.text[end - 1] == ":":
        return [len(_LIST_LINE.findall(reading.text, end, end + _REACH))]
    match = _ENUMERATION.match(reading.text, number.end)
    return [len(_ITEM_BREAK.split(match[1]))] if match else []


def _listed_in_source(reading: Reading, number: Number) -> list[int]:
    """The lengths of the lists whose key is one of the words after the number."""
    source, table = reading.source, reading.terms
    if "[" not in source.text or not source.is_short:
        return []
    keys = (
        hit for word in reading.words_after(number.end, 2) for hit in source.some_hits(table.prefix[table.stem[word]])
    )
    openings = filter(None, (_LIST_OPENS.match(source.text, hit + 1) for hit in keys))
    return [_length(source.text, opening.end()) for opening in openings]


def _length(text: str, start: int) -> int:
    seen: Counter[str] = Counter()
    for match in _STRUCTURE.finditer(text, start, start + _REACH):
        depth = seen["["] + seen["{"] - seen["]"] - seen["}"]
        if match[0] == "]" and depth == 1:
            return seen[","] + 1
        seen[match[0][0]] += match[0] != "," or depth == 1
    return 0
