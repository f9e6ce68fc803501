"""Takes an answer out of the markup, labels and reasoning around it."""

import re

_WRAPPERS = re.compile(
    r"""  ```(?:[\w+-]*[ \t]*\n)?((?:(?!```).)+)```
        | \*\*([^*]+)\*\* | \*([^*]+)\* | `([^`]+)`
        | "([^"]+)" | '([^']+)' | “([^“”]+)” | ‘([^‘’]+)’ | «([^«»]+)»
        | \$\$?([^$]+)\$\$? | \\\((.+)\\\) | \\\[(.+)\\\]
        | \\(?:boxed|text|textbf|mathrm)\{((?:[^{}]|\{[^{}]*\})+)\}
        | <[a-z_]+>([^<>]+)</[a-z_]+>
        | \{\s*"(?i:(?:final.?)?answer|result|output|label|choice)"\s*:([^:]+)\}
        | (?i:\**(?:(?:the\s)?(?:final\s|correct\s)?(?:answer|result)|output)
              (?:\*\*)?(?:\s?:(?:\*\*)?|\sis\b:?) | \#{4})(.+)
        | (.*[^.])[.。] | (.*[^\W\d])!""",
    re.VERBOSE | re.DOTALL,
)
_FINAL = re.compile(
    r"""  \\boxed\{((?:[^{}]|\{[^{}]*\})+)\}
        | <answer>([^<>]+)</answer>
        | "(?:final.?)?answer"\s*:\s*("[^"]*"|\[[^\]]*\]|[\w.-]+)
        | (?:\banswer(?:\*\*)?(?:\s?:(?:\*\*)?|\sis\b:?)|^\#{4}(?=\s*[-$\d]))\s*([^\n]+?)(?=\.\s|\.?$)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_MOST_LAYERS = 6
_CONCLUSION_CHARS = 1500


def unwrap(text: str) -> str:
    """The text without fences, emphasis, quotes, tags, an "Answer:" label or a full stop."""
    text = text.strip()
    for _ in range(_MOST_LAYERS):
        if not (wrapped := _WRAPPERS.fullmatch(text)) or not (inner := wrapped[wrapped.lastindex or 0].strip()):
            break
        text = inner
    return text


def final_answer(text: str) -> tuple[int, int] | None:
    """The span of what a long reply last calls its answer."""
    stated = list(_FINAL.finditer(text, max(len(text) - _CONCLUSION_CHARS, 0)))
    return stated[-1].span(stated[-1].lastindex or 0) if stated else None
