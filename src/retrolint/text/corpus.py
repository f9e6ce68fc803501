"""The whole body of text that contexts were drawn from, by scope."""

from pathlib import Path
from typing import TYPE_CHECKING

from retrolint.model.errors import RetrolintError

if TYPE_CHECKING:
    import polars as pl

_TEXT = {".txt", ".md", ".markdown", ".rst", ".text", ""}
_TABLES = {".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".json"}


def load_corpus(path: str | Path) -> dict[str, str]:
    """The text of each scope: a row's `scope`, else the folder below `path` that a file is in, else the file's name."""
    root = Path(path)
    if not root.exists():
        raise RetrolintError(
            f"{root}: no such file or folder. --corpus takes text files, or a table of scope and text."
        )
    files = [root] if root.is_file() else sorted(file for file in root.rglob("*") if _belongs(file, root))
    scopes: dict[str, list[str]] = {}
    for file in files:
        name = file.stem if root in (file, file.parent) else file.relative_to(root).parts[0]
        for scope, text in _table(file, name) if file.suffix.lower() in _TABLES else [(name, _text(file))]:
            scopes.setdefault(scope, []).append(text)
    if not any(text.strip() for texts in scopes.values() for text in texts):
        raise RetrolintError(f"{root}: no text here. --corpus takes .txt or .md files, or a table of scope and text.")
    return {scope: "\n".join(texts) for scope, texts in scopes.items()}


def _belongs(file: Path, root: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in file.relative_to(root).parts)
    return file.is_file() and not is_hidden and file.suffix.lower() in _TEXT | _TABLES


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise RetrolintError(f"{file}: cannot be read as UTF-8 text for --corpus: {error}") from error


def _table(file: Path, default_scope: str) -> list[tuple[str, str]]:
    import polars as pl

    try:
        table = _read_table(file).rename(lambda column: column.strip().lower())
        if "text" not in table.columns:
            raise RetrolintError(f"{file}: a --corpus table needs a `text` column. It has: {', '.join(table.columns)}.")
        scope = pl.col("scope").cast(pl.String) if "scope" in table.columns else pl.lit(None, pl.String)
        return table.select(scope.fill_null(default_scope), pl.col("text").cast(pl.String).fill_null("")).rows()
    except (OSError, pl.exceptions.PolarsError) as error:
        raise RetrolintError(f"{file}: cannot be read as a table for --corpus: {error}") from error


def _read_table(file: Path) -> "pl.DataFrame":
    import polars as pl

    match file.suffix.lower():
        case ".parquet":
            return pl.read_parquet(file)
        case ".json":
            return pl.read_json(file)
        case ".csv" | ".tsv" as suffix:
            return pl.read_csv(file, separator="," if suffix == ".csv" else "\t", infer_schema=False)
    return pl.read_ndjson(file, infer_schema_length=None)
