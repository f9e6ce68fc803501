"""The file that a user's rule came from."""

from pathlib import Path
from typing import Any

from retrolint.checks.base import Check
from retrolint.checks.rules import RuleFile
from retrolint.model.toml import read_toml


def path_of(check: Check[Any]) -> Path:
    return check.folder / f"{check.name.partition('/')[2]}.toml"


def message_of(check: Check[Any]) -> str:
    """Its `message`, or else its summary."""
    return str(check.options.message) or read_toml(path_of(check), RuleFile).summary.strip()
