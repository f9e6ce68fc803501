"""Every test works in an empty folder, and so on a new store."""

import json
from dataclasses import dataclass

import pytest
from click.testing import CliRunner

from retrolint.cli import main


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RETROLINT_DB", raising=False)


@pytest.fixture
def cli():
    """Runs a command in this process. `status` is the exit status, or statuses, that it must end with."""

    def run(*args, status=(0, 1), stdin=None):
        result = CliRunner().invoke(main, [str(arg) for arg in args], input=stdin, catch_exceptions=False)
        assert result.exit_code in ([status] if isinstance(status, int) else status), result.output
        return Done(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def write_log(tmp_path):
    """Writes records as JSONL, and returns the path relative to the working folder."""

    def write(records, name="run.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return path.relative_to(tmp_path)

    return write


@pytest.fixture
def audit(cli, write_log):
    """The JSON audit of some native records."""
    return lambda records, *args: cli("audit", write_log(records), "--format", "json", *args).json
