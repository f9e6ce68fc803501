import json
from pathlib import Path

import pytest


@pytest.fixture
def save():
    """Writes bytes or text as they are, and anything else as JSON."""

    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes | str):
            content = json.dumps(content, indent=1)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def export(cli):
    """The native records that a source is read into."""

    def run(source, *args, status=0):
        return [json.loads(line) for line in cli("export", source, *args, status=status).out.split("\n") if line]

    return run


@pytest.fixture
def given():
    """A record's contexts, as (role, text)."""
    return lambda record: [(context["role"], context["text"]) for context in record["contexts"]]


@pytest.fixture
def chat():
    def pair(question, answer, **settings):
        request = {"model": "small", "messages": [{"role": "user", "content": question}], **settings}
        choice = {"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
        return {"request": request, "response": {"model": "small-01", "choices": [choice]}}

    return pair
