"""What a number may honestly stand for."""

import math
from typing import Literal

from retrolint.text.number import Number

Qualifier = Literal["about", "above", "below"]
Range = tuple[float, float]


def honest_range(number: Number, qualifiers: frozenset[Qualifier] = frozenset()) -> Range:
    """The values that may be written as this number: 49,000 for 48,912, and "over 60" for 64."""
    value, size = number.value, abs(number.value)
    if number.kind == "decade":
        return value, value + (99 if value % 100 == 0 and value != 2000 else 9)
    if number.kind == "fraction":
        return (value * 0.9, value * 1.1) if qualifiers else (value, value)
    if number.kind != "cardinal" or (number.is_year and not (qualifiers and value % 100 == 0)) or not size:
        return value, value
    place = number.step
    while size % (place * 10) == 0 and place >= 1:
        place *= 10
    slack = min(number.step / 2, size * 0.1)
    if number.unit and number.unit.measures == "temperature":
        slack = number.step / 2  # whose zero is arbitrary
    if size >= 1000:
        slack = max(slack, min(place / 2, size * 0.02))
    if "about" in qualifiers:
        slack = max(slack, min(place / 2, size * 0.15), size * 0.02, number.step / 2)
    below = max(slack, min(place, size * 0.2)) if "below" in qualifiers else slack
    above = max(slack, min(place * 0.99, size * 0.5)) if "above" in qualifiers else slack
    tight = min(number.step / 2, size * 0.005)
    return value - (tight if qualifiers == {"above"} else below), value + (tight if qualifiers == {"below"} else above)


def conversion_range(number: Number, qualifiers: frozenset[Qualifier] = frozenset()) -> Range:
    """Converted values are rounded freely, except times and sums: 350°F is given as 175°C or as 180°C."""
    low, high = honest_range(number, qualifiers)
    is_exact = number.unit is not None and number.unit.measures in ("time", "money", "share")
    slack = abs(number.value) * 0.005 if is_exact else abs(number.value) * 0.025 + number.step / 2
    return min(low, number.value - slack), max(high, number.value + slack)


def any_rounds_to(values: list[float], number: Number, qualifiers: frozenset[Qualifier] = frozenset()) -> bool:
    low, high = honest_range(number, qualifiers)
    if any(low <= value <= high for value in values):
        return True
    return any(math.isclose(value, reading) for reading in number.readings[1:] for value in values)
