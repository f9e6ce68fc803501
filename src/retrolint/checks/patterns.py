"""The word patterns that the built-in rule files hold."""

import re


def compiled(pattern: str) -> re.Pattern[str]:
    """Case is ignored, and so are line breaks with the space around them, so that a long pattern can be wrapped."""
    try:
        return re.compile(re.sub(r"\s*\n\s*", "", pattern.strip()), re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"'{pattern.strip()[:60]}' is not a valid pattern: {error}") from error
