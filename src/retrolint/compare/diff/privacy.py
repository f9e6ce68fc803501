"""A diff without the text that the model was given, for reports that get passed around."""

from typing import Any, TypeVar, cast

from msgspec.structs import replace

from retrolint.compare.diff.result import Change, Diff, Pairs

Result = TypeVar("Result", bound=Diff | Pairs)

WITHHELD = "…"
_LONGEST_SETTING = 24


def without_context(result: Result) -> Result:
    if isinstance(result, Diff):
        return cast(Result, replace(result, changes=[public(change) for change in result.changes]))
    pairs = [replace(pair, parts=[], changes=[public(change) for change in pair.changes]) for pair in result.pairs]
    return cast(Result, replace(result, pairs=pairs))


def public(change: Change) -> Change:
    """A parameter can hold prompt text too: a predicted output, a grammar, a schema's descriptions."""
    if change.cause not in ("parameter", "other"):
        return replace(change, edits=[], more_edits=0)
    words = change.cause == "parameter"
    return replace(change, a=_setting(change.a, words), b=_setting(change.b, words))


def _setting(value: Any, words: bool) -> Any:
    if isinstance(value, list):
        return [_setting(item, words) for item in value]
    if isinstance(value, dict):
        return {key: _setting(item, words) for key, item in value.items()}
    is_word = isinstance(value, str) and words and len(value) <= _LONGEST_SETTING and " " not in value
    return WITHHELD if isinstance(value, str) and not is_word else value
