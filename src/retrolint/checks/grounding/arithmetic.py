"""Numbers that an answer works out from others that it states."""

from collections.abc import Iterator
from itertools import permutations

from retrolint.checks.grounding.rounding import Qualifier, any_rounds_to, conversion_range
from retrolint.text.number import Number

OPERANDS = 7  # how many of the nearest numbers are tried
# What a calculation may bring in unasked: per cent, and the parts of a year, a week, a day and an hour.
CONSTANTS = frozenset({1, 2, 7, 12, 24, 52, 60, 100, 365, 1000})


def is_worked_out(number: Number, operands: list[Number], qualifiers: frozenset[Qualifier]) -> bool:
    values = [operand.value / 100 if operand.is_percent else operand.value for operand in operands]
    results = [*_results(values), *_results([operand.value for operand in operands if operand.is_percent])]
    if number.is_percent:
        results += [result * 100 for result in results]
    return any_rounds_to(results, number, qualifiers)


def is_converted(number: Number, operands: list[Number]) -> bool:
    if number.unit is None or not number.unit.factor:
        return False
    low, high = conversion_range(number)
    return any(
        low <= unit.convert(operand.value, number.unit) <= high
        for operand in operands
        if (unit := operand.unit) and unit.measures == number.unit.measures and unit != number.unit
    )


def _results(values: list[float]) -> Iterator[float]:
    for one, other in permutations(values, 2):
        yield from (one + other, one - other, one * other)
        if other:
            yield from (one / other, abs(one - other) / other)
        if 0 < other < 1:
            yield from (one * (1 + other), one * (1 - other))
    for first in range(len(values) - 1):
        total, product = values[first], values[first]
        for count, value in enumerate(values[first + 1 :], 2):
            yield from (product + value, product - value, total * value)
            total, product = total + value, product * value
            yield from (total, total / count, product)
