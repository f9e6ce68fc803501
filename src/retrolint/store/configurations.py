"""How a run was set up, worked out in SQL from settings and hashes. No prompt is read."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:  # workers import this module, and have no use for DuckDB
    from retrolint.store.database import Store


# Parameters that say how a call is delivered or billed, or that name it. They do not shape the answer.
INCIDENTAL = (
    "stream", "stream_options", "store", "timeout", "request_timeout", "max_retries", "keep_alive", "headers",
    "extra_headers", "api_key", "request_id", "idempotency_key", "trace_id", "session_id", "safety_identifier",
    "prompt_cache_key", "litellm_call_id", "id", "timestamp",
)  # fmt: skip
_DROPPED = msgspec.json.encode(dict.fromkeys(("seed", *INCIDENTAL))).decode()

# Expressions over a row of `records`.
SETTINGS = f"json_merge_patch(params, '{_DROPPED}')::VARCHAR"
# Local servers take -1, or the same bits unsigned, to mean a new seed for each call.
SEED = "nullif(nullif(coalesce(params ->> 'seed', records.stamp ->> 'seed'), '-1'), '4294967295')"
INSTRUCTIONS = "hash([c.hash FOR c IN contexts IF c.role IN ('system', 'tools')])"
# What the model said earlier, and what tools or a search on the server made of it, differs between true repeats.
# Tool definitions are left out too, as their hash depends on the order of their keys.
GIVEN = """[c.hash FOR c IN contexts IF c.role IN ('system', 'user')
            OR (c.role = 'document' AND (hidden IS NULL OR request IS NULL))]"""
MEDIA = "if(hidden IS NULL, NULL, hash(regexp_extract_all(request, 'sha256 \\w+|https?:[^\"]+')))"
# What a retriever found is its reply, not its request.
RETRIEVES = "(answer IS NULL AND request IS NULL AND expected_ids IS NOT NULL)"
INPUT = f"hash(question_hash, {GIVEN})"


class Setup(msgspec.Struct):
    """The exchanges of a run that share a model and parameters."""

    model: str | None
    revision: str | None
    params: dict[str, Any]  # without the seed
    exchanges: int
    requests: int  # how many have a request that shows its parameters; a logger's rendering may leave them all out
    seeded: int


def setups(store: "Store", run_id: int) -> list[Setup]:
    """Commonest first."""
    rows = store.rows(
        f"""SELECT model, revision, {SETTINGS}, count(*),
                   count(request_sha256) FILTER (request_wire OR params::VARCHAR != '{{}}'), count({SEED})
            FROM records WHERE run_id = $run GROUP BY ALL ORDER BY ALL""",
        run=run_id,
    )
    merged: dict[tuple[str | None, str | None, str], Setup] = {}
    for model, revision, settings, exchanges, requests, seeded in rows:
        key = (model, revision, canonical(settings))
        setup = merged.setdefault(key, Setup(model, revision, msgspec.json.decode(key[2]), 0, 0, 0))
        setup.exchanges += exchanges
        setup.requests += requests
        setup.seeded += seeded
    return sorted(merged.values(), key=lambda setup: -setup.exchanges)


def canonical(settings: str) -> str:
    """The same text for the same parameters, whatever their order, and whether 0 was written as 0.0."""
    return msgspec.json.encode(_decode(settings), order="sorted").decode()


def as_shown(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value, order="sorted").decode()


def parameter_values(found: list[Setup]) -> dict[str, list[str]]:
    """The values of each parameter, commonest first."""
    counts: dict[str, Counter[str]] = {}
    for setup in found:
        for name, value in setup.params.items():
            counts.setdefault(name, Counter())[as_shown(value)] += setup.exchanges
    return {name: [value for value, _ in counts[name].most_common()] for name in sorted(counts)}


def _number(text: str) -> float | int:
    value = float(text)
    return int(value) if value.is_integer() else value


_decode = msgspec.json.Decoder(float_hook=_number).decode
