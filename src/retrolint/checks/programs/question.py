"""What a question hands to a program: quoted text, lists, arithmetic, and the words that it asks about."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from retrolint.checks.programs.tokens import DECIMAL
from retrolint.text.markup import blanked

Item = float | str

_NUMBER = f"[-−]?{DECIMAL}"
_QUOTED = re.compile(
    r"""(?<!\w)(?: "([^"\n]{1,2000})" | “([^“”\n]{1,2000})” | «([^«»\n]{1,2000})» | `([^`\n]{1,2000})`
              | ['‘]((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,2000}+)['’](?!\w{2}) )""",
    re.VERBOSE,
)
_BRACKETED = re.compile(r"\[([^\[\]]*+)\]|\{([^{}:]*+)\}")
_NUMBER_RUN = re.compile(rf"(?<![\w.,$]){_NUMBER}(?:(?:,? and |, ?| ){_NUMBER}(?![\d%]|\.\d)){{2,}}+")
_WORD_RUN = re.compile(r"\b[^\W\d_]++(?:(?:,? and |, )[^\W\d_]++){2,}+")
_AFTER_A_COLON = re.compile(r"(?m):[ \t]*\n?([^:\n?]{3,}+)\??$")
_SUM = re.compile(
    r"(?<![\w.,$/:-])[-(]*+\d[\d.]*+\)*+(?: *+(?:\*\*|[-+*/×÷^−]|x(?= ?\d)) *+[-(]*+\d[\d.]*+\)*+)++(?![\w%/:]|,\d)"
)
_EXAMPLE = re.compile(r"(?i)\b(?:for (?:example|instance)|e\.g\.|such as|example:)(?:[^.\n]|\.(?=\S))*+")
_TURN = re.compile(r"(?m)^(?:Q|Question|Problem|Input):")
_LETTER = re.compile(
    r"(?i)\b(?:letter ['\"‘“]?([a-z])\b"
    r"|(?:how many|number of|count(?: all)?(?: the)?) ['\"‘“]?([a-z])['\"’”]{0,2}s\b(?<! is)(?<!count as)(?<! us))"
)


class Listing(NamedTuple):
    text: str
    items: list[Item]
    exact: bool  # in brackets, so nothing near it can belong to it


@dataclass
class Question:
    text: str  # without the worked examples that come before it in the same prompt
    asked: str  # the text with its examples blanked
    quoted: list[str]
    letters: list[str]  # the r of "how many r's"
    lists: list[Listing]
    sums: list[str]


def read_question(prompt: str, text_operations: re.Pattern[str]) -> Question:
    turns = [turn.start() for turn in _TURN.finditer(prompt)]
    start = turns[-1] if len(turns) > 1 else 0
    text = prompt[start:]
    asked = blanked(text, [example.span() for example in _EXAMPLE.finditer(text)])
    brackets = list(_BRACKETED.finditer(asked))
    rest = blanked(asked, [match.span() for match in brackets])
    lists = [Listing(match[0], _items(match[1] or match[2] or "", ","), True) for match in brackets]
    lists += [
        Listing(run[0], _items(run[0], r",? and |[, ]"), False)
        for run in _NUMBER_RUN.finditer(rest)
        if not _has_thousands(run[0])
    ]
    if text_operations.search(rest):
        runs = [run for run in _AFTER_A_COLON.findall(rest) if not re.search(r"\d", run)] or _WORD_RUN.findall(rest)
        lists += [
            Listing(run.strip(), _items(run.rstrip(". "), r",? and |," if "," in run else " "), False) for run in runs
        ]
    quoted = [match[match.lastindex or 0] for match in _QUOTED.finditer(rest)]
    letters = [(first or second).lower() for first, second in _LETTER.findall(rest)]
    return Question(
        text=text,
        asked=asked,
        quoted=[quote for quote in quoted if len(quote) > 1],
        letters=letters + [quote.lower() for quote in quoted if len(quote) == 1 and quote.isalpha()],
        lists=[listing for listing in lists if len(listing.items) > 1],
        sums=[match[0].rstrip(".") for match in _SUM.finditer(rest) if re.search(r"[ +*×÷^]", match[0])],
    )


def _has_thousands(run: str) -> bool:
    return bool(re.search(r"\d,\d{3}\b| 000\b", run))


def _items(text: str, separator: str) -> list[Item]:
    pieces = (piece.strip(" \t\n\"'“”‘’`") for piece in re.split(separator, text))
    return [item(piece) for piece in pieces if piece]


def item(text: str) -> Item:
    return float(text.replace("−", "-")) if re.fullmatch(_NUMBER, text) else text.casefold()
