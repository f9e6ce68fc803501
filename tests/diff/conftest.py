import pytest


@pytest.fixture
def diff(cli, write_log):
    """The JSON diff of two lists of native records."""

    def run(a, b, *args, status=0):
        return cli(
            "diff", write_log(a, "a.jsonl"), write_log(b, "b.jsonl"), "--format", "json", *args, status=status
        ).json

    return run
