"""Parses Python and JavaScript, with one tolerant parser for both."""

import re
import textwrap
from functools import cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Language = Literal["python", "javascript"]

_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("python", "python3", "py", "py3", "pycon", "ipython", "tool_code"), "python"),
    **dict.fromkeys(("javascript", "js", "node", "nodejs", "mjs", "typescript", "ts"), "javascript"),
}
_LOOKS_LIKE_JAVASCRIPT = re.compile(r"console\.log\(|\b(?:const|let|var) [\w\[{]|\) ?=> |\bfunction\b[ \w]{0,60}\(")
_IN_A_SHELL = re.compile(
    r"""\b(?P<runner>python3?|node)\ (?:-[ce]\ (?P<quote>["'])(?P<inline>.*)(?P=quote)
                                     | (?:-\ )?<<-?\ ?["']?(?P<end>\w+)["']?\n(?P<document>.*?)\n(?P=end)\b)""",
    re.VERBOSE | re.DOTALL,
)
_LONGEST_CODE = 200_000  # characters; a longer text is data rather than a program


@cache
def _parser(language: Language) -> "Parser":
    import tree_sitter
    import tree_sitter_javascript
    import tree_sitter_python

    grammar = tree_sitter_python if language == "python" else tree_sitter_javascript
    return tree_sitter.Parser(tree_sitter.Language(grammar.language()))


def is_supported(language: str) -> bool:
    return language.lower() in _LANGUAGES


def parse(code: str, language: str | None) -> "Node | None":
    """None for another language. Code that does not say what it is has to parse without an error."""
    if len(code) > _LONGEST_CODE:
        return None
    declared = _LANGUAGES.get((language or "").lower())
    if declared is None and (call := _IN_A_SHELL.match(code, _runner_at(code))):
        code = call["document"] or (call["inline"] or "").replace('\\"', '"')
        declared = _LANGUAGES[call["runner"]]
    if language and declared is None:
        return None
    if code.lstrip().startswith(">>> "):
        code = "\n".join(line.lstrip()[4:] for line in code.splitlines() if line.lstrip().startswith((">>> ", "... ")))
    source = textwrap.dedent(code).encode()
    if declared:
        return _parser(declared).parse(source).root_node
    order: list[Language] = (
        ["javascript", "python"] if _LOOKS_LIKE_JAVASCRIPT.search(code) else ["python", "javascript"]
    )
    roots = (_parser(guess).parse(source).root_node for guess in order)
    return next((root for root in roots if not root.has_error), None)


def _runner_at(code: str) -> int:
    runner = re.search(r"(?m)(?:^|&& |; )(?=(?:python3?|node) [-<])", code)
    return runner.end() if runner else 0
