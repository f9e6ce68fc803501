import pytest
from records import leaky_run


@pytest.fixture
def log(write_log):
    return write_log(leaky_run())


@pytest.fixture
def open_terms(cli, log):
    """The id and text of each open name."""

    def listed(*args, source=log):
        rows = cli("review", source, "--list", "--only", "grounding/entity", "--format", "json", *args, status=0).json
        return sorted((row["id"], row["text"]) for row in rows)

    return listed
