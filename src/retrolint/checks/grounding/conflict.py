"""A statement that a field of a record does not bear out."""

from typing import Literal, NamedTuple

from retrolint.checks.grounding import records
from retrolint.checks.grounding.reading import Reading
from retrolint.checks.grounding.records import Field
from retrolint.text.folding import key

Kind = Literal["false", "true", "null", "null-denied", "value", "hours"]


class Conflict(NamedTuple):
    start: int
    end: int
    kind: Kind
    field: Field


def spoken_of(reading: Reading, position: int, fields: list[Field]) -> list[Field]:
    """Of the fields that several records have under one key, those of the record that the answer names last."""
    keys, values = {field.key for field in fields}, {field.value.lower() for field in fields}
    if len(keys) > 1 or len(values) < 2 or len(fields) > 30:
        return fields
    labels = [records.labels(reading.source, field) for field in fields]
    shared = set.intersection(*labels)
    start, end = reading.sentence_at(position)
    for low, high in (start, position), (position, end), (max(start - 300, 0), start):
        named = [
            max((reading.padded.rfind(b" %s " % key(label), low, high + 1) for label in own - shared), default=-1)
            for own in labels
        ]
        if max(named) >= 0:
            return [field for field, at in zip(fields, named, strict=True) if at == max(named)]
    return fields
