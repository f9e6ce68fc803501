"""Writes the command and rule references from the code and the rule files. Run it with `make docs`."""

from pathlib import Path

import click

from retrolint.checks.rules import load_packs
from retrolint.cli import main
from retrolint.model.settings import Settings
from retrolint.render.rule_docs import describe

NOTICE = "<!-- Written by `make docs`. Change the source, not this page. -->"


def commands() -> str:
    root = click.Context(main, info_name="retrolint", terminal_width=100, **main.context_settings)
    parts = ["# Commands", NOTICE, f"```text\n{main.get_help(root)}\n```"]
    for name, command in main.commands.items():
        usage = command.get_help(click.Context(command, root, name))
        parts += [f"## {name}", f"```text\n{usage}\n```"]
    return "\n\n".join(parts) + "\n"


def rules() -> str:
    parts = ["# Rules", NOTICE]
    for pack in load_packs(Settings()):
        parts += [f"## {pack.name}", pack.spec.summary.strip()]
        if measures := [f"| `{name}` | {m.better} | {m.summary.strip()} |" for name, m in pack.spec.measures.items()]:
            parts.append("\n".join(["| Measure | Better | Meaning |", "|---|---|---|", *measures]))
        parts += [describe(rule).strip() for rule in pack.rules]
    return "\n\n".join(parts) + "\n"


PAGES = {"commands.md": commands, "rules.md": rules}

if __name__ == "__main__":
    for page, write in PAGES.items():
        Path(__file__).with_name(page).write_text(write(), "utf-8")
