"""Small numbers that count things which are listed, in the answer or in a record."""

import re
from collections import Counter

from retrolint.checks.grounding.reading import Reading
from retrolint.text.number import Number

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
