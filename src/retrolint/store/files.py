"""Finds, creates and opens the store's file."""

import logging
import os
import tempfile
import time
from pathlib import Path

import duckdb

from retrolint.model.errors import RetrolintError

FORMAT_VERSION = 1
DEFAULT_FOLDER = Path(".retrolint")
FILE_NAME = "store.duckdb"
LOCK_WAIT_SECONDS = 120

_log = logging.getLogger(__name__)
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    # Beyond this DuckDB spills to disk, which keeps an audit of any size in bounded memory.
    "memory_limit": "700MB",
    "write_buffer_row_group_count": 1,
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}
# A row group is compressed and written as soon as it is full. The default, 122,880 rows, is gigabytes of prompts.
_ROW_GROUP_SIZE = 2048


def locate(db: str | Path | None) -> Path:
    """The store's file, given `--db`: a file, or an existing folder."""
    given = db or os.environ.get("RETROLINT_DB")
    path = Path(given).expanduser() if given else DEFAULT_FOLDER / FILE_NAME
    return (path / FILE_NAME if path.is_dir() else path).absolute()


def create(path: Path) -> None:
    """Builds the store beside its place and then moves it in, so that a kill leaves no half-made store."""
    try:
        if not path.parent.exists() or path.parent.name == DEFAULT_FOLDER.name:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            (path.parent / ".gitignore").write_text("*\n")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".new-") as folder:
            draft = Path(folder, FILE_NAME)
            with duckdb.connect(draft, config=_CONFIG) as connection:
                _create_tables(connection)
            draft.chmod(0o600)
            _move_unless_taken(draft, path)
    except (OSError, duckdb.Error) as error:
        raise RetrolintError(f"Cannot create the store at {path}: {error}. Put it elsewhere with --db.") from error


def _move_unless_taken(draft: Path, path: Path) -> None:
    try:
        path.hardlink_to(draft)  # unlike a rename, fails if another command has just made the store
    except OSError:
        if not path.exists():  # a file system without links
            draft.rename(path)


def _create_tables(connection: duckdb.DuckDBPyConnection) -> None:
    schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
    connection.execute(f"BEGIN; {schema}; INSERT INTO store_info VALUES ({FORMAT_VERSION}); COMMIT")


def connect(path: Path | None) -> duckdb.DuckDBPyConnection:
    """A connection that can reach the store and no other file. With no path, an empty store in memory."""
    connection = duckdb.connect(config=_CONFIG | {"temp_directory": f"{path}.tmp" if path else ""})
    try:
        if path:
            _attach(connection, path)
            _check_format(connection, path)
        else:
            _create_tables(connection)
        connection.execute("SET enable_progress_bar = false; SET enable_external_access = false")
        connection.execute("SET lock_configuration = true")
    except BaseException:
        connection.close()
        raise
    return connection


def _attach(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    mode = f"ROW_GROUP_SIZE {_ROW_GROUP_SIZE}" if writable else "READ_ONLY"
    literal = str(path).replace("'", "''")
    for attempt in range(LOCK_WAIT_SECONDS * 10):
        try:
            connection.execute(f"ATTACH '{literal}' AS store (TYPE duckdb, {mode}); USE store")
            return
        except duckdb.Error as error:
            if not any(sign in str(error) for sign in ("set lock", "handle conflict", "used by another process")):
                raise RetrolintError(
                    f"The store at {path} cannot be opened: {error}\n"
                    "It was left as it is. If it is damaged, move it away and ingest the logs again, or use --db."
                ) from error
        if attempt == 10:
            _log.warning("Waiting for another program to finish with %s", path)
        time.sleep(0.1)
    raise RetrolintError(f"Another program has held {path} for {LOCK_WAIT_SECONDS} s. Close it, or use --db.")


def _check_format(connection: duckdb.DuckDBPyConnection, path: Path) -> None:
    try:
        [(version,)] = connection.execute("SELECT format_version FROM store_info").fetchall()
    except duckdb.CatalogException as error:
        raise RetrolintError(f"{path} is a database, but not a retrolint store. Give --db another path.") from error
    if version > FORMAT_VERSION:
        raise RetrolintError(
            f"The store at {path} has format {version}, from a newer retrolint; this one reads format "
            f"{FORMAT_VERSION}. Upgrade retrolint, or use another store with --db."
        )
