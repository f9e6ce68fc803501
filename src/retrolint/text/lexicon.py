"""Whether a word is a name, where its capital letter does not say."""

from functools import cache, lru_cache

from retrolint.text.folding import ENCODING, key
from retrolint.text.languages import WORD_LISTS, Language, language

_COMMON = 3.0  # Zipf frequency: once in a million words
_ENGLISH_PREFIXES = (b"re", b"un", b"pre", b"non", b"over", b"under", b"de", b"mis", b"multi", b"sub", b"auto", b"co")
_ENGLISH_ENDINGS = (b"ally", b"ously", b"ation", b"ations", b"ness", b"izing", b"ize", b"ized", b"able", b"ivity")
_RUSSIAN_ENDINGS = tuple(
    "ть ться тся лся лась лись йте ите ный ная ное ные ние ния ость щий щие ют ет".encode(ENCODING).split()
)


@lru_cache(maxsize=1 << 15)
def is_known_name(word: str, tongue: Language, is_likely: bool = False) -> bool:
    """`is_likely` where the word stands as a name would."""
    folded = key(word)
    if tongue.code == "en" or folded in tongue.words("names"):
        return folded in _english("names") or folded in tongue.words("names")
    if folded not in _english("names") or folded in tongue.stop_words:
        return False
    # Names cross borders, but "Hay" and "Mira" are far commoner as Spanish words.
    return _frequency(word, tongue.code) < _frequency(word, "en") + (1.8 if is_likely else 0.8)


@lru_cache(maxsize=1 << 15)
def is_common_word(word: str, tongue: Language) -> bool:
    folded = key(word)
    if folded in tongue.stop_words or folded in tongue.words("framing"):
        return True
    if is_known_name(word, tongue):
        return False
    if tongue.code == "en":
        return _is_english(folded)
    if (frequency := _frequency(word, tongue.code)) >= _COMMON:
        # "Flaubert" is nearly as frequent in English, yet no English word. In German, so are nouns like "Bauer".
        travels = tongue.code in ("es", "fr") and len(folded) > 4 and not _is_english(folded)
        return not travels or frequency >= _frequency(word, "en", "large") + 1
    if tongue.code == "ru" and folded.endswith(_RUSSIAN_ENDINGS):
        return True
    if tongue.capitalises_nouns and _is_compound(word.lower(), tongue):
        return True
    # A rare word that English lacks, yet this language knows, is no name.
    return _frequency(word, tongue.code, "large") >= 2 and _frequency(word, "en", "large") < 1.2 and tongue.code != "ru"


def unknown_stems(stems: set[bytes], tongue: Language) -> set[bytes]:
    """Those that may not be common words. Only English has a list to rule most of them out."""
    return stems - _english("common") if tongue.code == "en" else stems


def _is_english(word: bytes) -> bool:
    stem, stems = language("en").stem(word), _english("common")
    if stem in stems or word.endswith(_ENGLISH_ENDINGS):
        return True
    rests = (word.removeprefix(prefix) for prefix in _ENGLISH_PREFIXES if word.startswith(prefix))
    return any(len(rest) > 4 and language("en").stem(rest) in stems for rest in rests)


def _is_compound(word: str, tongue: Language) -> bool:
    if key(word).endswith(tuple(tongue.words("noun-endings"))):
        return True
    splits = range(4, len(word) - 3) if 9 < len(word) < 50 else ()
    return any(
        _frequency(word[at:], tongue.code)
        and any(_frequency(word[:at].removesuffix(link), tongue.code) for link in "sn")
        for at in splits
    )


def _frequency(word: str, code: str, size: str = "small") -> float:
    from wordfreq import zipf_frequency

    return float(zipf_frequency(word, code, size))


@cache
def _english(name: str) -> frozenset[bytes]:
    return frozenset((WORD_LISTS / f"english-{name}.txt").read_bytes().split())
