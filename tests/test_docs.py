import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import retrolint
from retrolint.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "samples/README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "console")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[2:] for line in lines if line.startswith("$ retrolint ")]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_the_commands_shown_work(cli, page):
    shutil.copytree(ROOT / "samples", "samples")
    for arguments in commands(page):
        done = cli(*arguments)
        assert done.out or done.err


def test_the_api_examples_work(capsys):
    shutil.copytree(ROOT / "samples", "samples")
    exec("".join(blocks(ROOT / "docs/api.md", "python")), {})
    assert "invented_rate" in capsys.readouterr().out


def test_every_api_name_is_documented():
    page = (ROOT / "docs/api.md").read_text("utf-8")
    assert [name for name in dir(retrolint) if not re.search(rf"`{name}\b", page)] == []


@pytest.mark.parametrize("name", main.commands)
def test_every_command_has_an_example(cli, name):
    assert f"  retrolint {name}" in cli(name, "--help").out


@pytest.mark.parametrize("name", ["commands.md", "rules.md"])
def test_the_generated_references_are_current(name):
    write = runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"][name]
    assert (ROOT / "docs" / name).read_text("utf-8") == write(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^(`{3,}).*?^\1|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_store_page_has_every_column():
    page = (ROOT / "docs/store.md").read_text("utf-8")
    columns = retrolint.sql("SELECT DISTINCT column_name FROM duckdb_columns() WHERE NOT internal")["column_name"]
    assert [column for column in columns if f"`{column}`" not in page] == []
