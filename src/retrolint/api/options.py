"""The options that every API call shares. Each is the command-line flag of the same name."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from retrolint.auditing.progress import Progress, silent
from retrolint.auditing.workspace import Workspace
from retrolint.model.errors import RetrolintError
from retrolint.model.settings import SETTINGS_FILE, Settings
from retrolint.model.toml import read_toml
from retrolint.readers.base import ReadOptions
from retrolint.store.database import Store
from retrolint.store.files import locate


class Options(TypedDict, total=False):
    db: str | Path | None
    map: Mapping[str, str]
    labels: str | Path | None
    rules: Sequence[str | Path]
    select: Sequence[str]
    ignore: Sequence[str]
    corpus: str | Path | None
    language: str | None
    jobs: int | None
    progress: Progress


def open_workspace(options: Options) -> Workspace:
    """Options override `retrolint.toml`, except `rules` and `ignore`, which add to it."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
    settings = read_toml(SETTINGS_FILE, Settings) if SETTINGS_FILE.exists() else Settings()
    folders = [*settings.rule_folders, *several(options.get("rules", ()))]
    settings.rule_folders = [_existing(folder, "rules") for folder in folders]
    settings.select = several(options.get("select", ())) or settings.select
    settings.ignore += several(options.get("ignore", ()))
    settings.language = options.get("language") or settings.language
    if corpus := options.get("corpus") or settings.corpus:
        settings.corpus = _existing(corpus, "corpus")
    labels = options.get("labels")
    reading = ReadOptions(mapping=dict(options.get("map", {})), labels=_existing(labels, "labels") if labels else None)
    store = Store(locate(options.get("db")))
    return Workspace(store, settings, reading, options.get("jobs"), options.get("progress", silent))


def several(values: Sequence[str | Path] | str | Path) -> list[str]:
    """A lone string is one value, and not a sequence of letters."""
    return [str(values)] if isinstance(values, str | Path) else [str(value) for value in values]


def _existing(path: str | Path, flag: str) -> str:
    if not Path(path).exists():
        raise RetrolintError(f"--{flag}: {path} does not exist.")
    return str(Path(path).resolve())
