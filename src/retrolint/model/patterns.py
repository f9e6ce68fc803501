"""Regular expressions that a user or a log supplied. RE2 searches in linear time, so none can hang a command."""

import re
from functools import lru_cache
from typing import cast

import re2

_NOT_IN_RE2 = re.compile(r"\(\?<?[=!]|\\[1-9]|\(\?P=")


@lru_cache(maxsize=1024)
def user_pattern(source: str, ignore_case: bool = False) -> re.Pattern[str]:
    """Has the methods of a `re` pattern. Raises ValueError, with what to fix, where `source` is not valid."""
    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not ignore_case
    try:
        return cast(re.Pattern[str], re2.compile(source, options))
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        hint = " Patterns are RE2, which has no look-around or back-references." if _NOT_IN_RE2.search(source) else ""
        raise ValueError(f"'{source}' is not a valid pattern: {cause}.{hint}") from error
