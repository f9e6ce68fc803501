"""The languages that have word lists, and telling which one a text is in."""

import re
import runpy
import tomllib
from collections import Counter
from collections.abc import Callable
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import Stemmer

from retrolint.model.errors import RetrolintError
from retrolint.model.resources import RULES
from retrolint.text.folding import ENCODING, fold, key, words

WORD_LISTS = RULES / "grounding" / "words"
CODES = ("en", "de", "es", "fr", "ru")
_FEW_WORDS = 80  # characters
_ALTERNATIVES = re.compile(r"(\S*)\((\S*)\)")
_PATTERN_LETTERS = re.compile(r"[^\x00-\x7f]+")


@cache
def word_list(name: str) -> dict[str, Any]:
    return tomllib.loads((WORD_LISTS / f"{name}.toml").read_text("utf-8"))


def forms(listed: str) -> list[bytes]:
    """The folded words of a list, in which `walk(|s|ed)` stands for three."""
    return words(_ALTERNATIVES.sub(lambda match: " ".join(match[1] + end for end in match[2].split("|")), listed))


class Language:
    """One file of `rules/grounding/words`, with its words folded."""

    def __init__(self, code: str) -> None:
        self.code = code
        self.lists = word_list(code)
        self.decimal_comma: bool = self.lists["decimal-comma"]
        self.capitalises_nouns: bool = self.lists.get("capitalises-nouns", False)
        self._stemmer = Stemmer.Stemmer(code, 0)
        self.words: Callable[[str], frozenset[bytes]] = cache(self._words)
        self._patterns: dict[str, re.Pattern[bytes]] = {}

    def stem(self, word: bytes) -> bytes:
        return str(self._stemmer.stemWord(word.decode(ENCODING))).encode(ENCODING)

    def _words(self, name: str) -> frozenset[bytes]:
        return frozenset(forms(self.lists["words"].get(name, "")))

    def pattern(self, name: str) -> re.Pattern[bytes]:
        """Matches any of a list of phrases in folded words that have one space on either side."""
        if name not in self._patterns:
            phrases = self.lists["phrases"]
            either = "|".join(phrases[name]).format_map(_Parts(self.lists.get("parts", {})))
            folded = _PATTERN_LETTERS.sub(lambda match: key(match[0]).decode(ENCODING), either)
            # The spaces at either end are matched outside the phrases, so "^ " and " $" must only look at them.
            anchored = re.sub(r"(?<!\[)\^ ", "(?<=^ )", folded).replace(" $", "(?= $)")
            self._patterns[name] = re.compile(f" (?:{anchored}) ".encode(ENCODING))
        return self._patterns[name]

    def values(self, name: str) -> dict[bytes, float]:
        """A table whose keys are numbers and whose values are their words, turned round."""
        return {word: float(value) for value, listed in self.lists.get(name, {}).items() for word in forms(listed)}

    @cached_property
    def stop_words(self) -> frozenset[bytes]:
        # Importing spaCy takes over a second, and this module of it is plain data.
        spec = find_spec("spacy")
        assert spec and spec.origin
        package = Path(spec.origin).parent
        listed = runpy.run_path(str(package / "lang" / self.code / "stop_words.py"))["STOP_WORDS"]
        return frozenset(words(" ".join(listed))) | self.words("stop")


class _Parts(dict[str, str]):
    """Fills `{source}` in a phrase, and leaves `{0,3}` as it is."""

    def __getitem__(self, name: str) -> str:
        return f"(?:{self.get(name)})" if name in self else f"{{{name}}}"


@cache
def language(code: str) -> Language:
    if code not in CODES:
        raise RetrolintError(f"language: there are no word lists for '{code}'. Choose from: {', '.join(CODES)}.")
    return Language(code)


def closest_language(code: str | None) -> Language:
    return language(code if code in CODES else "ru" if code == "uk" else "en")


def language_of(text: str) -> Language:
    """The best of the supported languages for a text, judged by its opening."""
    return closest_language(detect(fold(text[:1000])))


def detect(folded: bytes) -> str | None:
    """The code of the language whose commonest words a fold has, which may be one without word lists."""
    if folded.isascii() and folded.count(b" the ") > len(folded) // 400:
        return "en"
    markers, vocabulary = _markers(), set(folded.split())
    votes = Counter(code for word in markers.keys() & vocabulary for code in markers[word])
    if not folded.isascii() and sum(word[0] > 127 for word in vocabulary) * 3 > len(vocabulary):
        return "uk" if votes["uk"] > votes["ru"] + 1 else "ru"
    # One or two words prove little: "die" and "los" also occur in English.
    ranked = [(votes[code] - (code != "en") / 2 - (code not in CODES), code) for code in votes if code != "ru"]
    margin, code = max(ranked, default=(0, ""))
    return code if margin > 0.5 or (margin > 0 and len(vocabulary) < 8) else None


def detect_beside(folded: bytes, neighbour: str) -> str | None:
    """A few words say little, so a language of the text beside them wins if it has as many of them."""
    code = detect(folded)
    if len(folded) > _FEW_WORDS or code not in (*CODES, None) or b" the " in b" " + folded:
        return code
    own, beside = set(folded.split()), set(fold(neighbour).split())
    scores = {
        each: (len(own & commonest), len(beside & commonest), len(own & known), len(beside & known))
        for each, (commonest, known) in _function_words().items()
        if each == code or not (own.isdisjoint(known) or beside.isdisjoint(known))
    }
    return max(scores, key=lambda each: (scores[each], each == code), default=None)


@cache
def _function_words() -> dict[str, tuple[frozenset[bytes], frozenset[bytes]]]:
    """For each language, its commonest words, and all that hint at it."""
    return {
        tongue.code: (
            frozenset(forms(word_list("markers")[tongue.code])),
            tongue.stop_words.union(tongue.values("cardinals"), tongue.words("weekdays")),
        )
        for tongue in map(language, CODES)
    }


@cache
def _markers() -> dict[bytes, list[str]]:
    markers: dict[bytes, list[str]] = {}
    for code, listed in word_list("markers").items():
        for word in set(forms(listed)):
            markers.setdefault(word, []).append(code)
    return markers
