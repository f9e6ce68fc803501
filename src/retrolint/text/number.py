"""A number as a text states it."""

from typing import Literal

from msgspec import Struct

from retrolint.text.units import Unit

# A `vague` number is "thousands" or "decades"; a `code` is "3.11.2", which has digits but no value.
Kind = Literal["cardinal", "ordinal", "fraction", "decade", "vague", "code"]


class Number(Struct, gc=False):
    start: int
    end: int
    value: float  # with its sign and scale word; 40% is 40
    step: float = 1  # the place of its last written digit: 100,000 for "1.2 million"
    kind: Kind = "cardinal"
    unit: Unit | None = None
    spelled: bool = False
    others: tuple[float, ...] = ()  # what else it may mean: "1.500" in German, the 5 of "5 to 10 million"

    @property
    def is_percent(self) -> bool:
        return self.unit is not None and self.unit.name == "percent"

    @property
    def is_year(self) -> bool:
        return self.end - self.start == 4 and 1000 <= self.value <= 2100 and not self.unit and not self.spelled

    @property
    def readings(self) -> tuple[float, ...]:
        """Every value that it may stand for, its own first: 40% is also 0.4, and a half also 50."""
        if self.is_percent:
            return (self.value, *self.others, self.value / 100)
        if self.kind == "fraction":
            return (self.value, *self.others, self.value * 100)
        return (self.value, *self.others)
