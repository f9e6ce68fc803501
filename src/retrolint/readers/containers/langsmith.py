"""LangSmith runs, whole or as the SDK's `post` and `patch` operations."""

from collections.abc import Iterator
from typing import Any

from retrolint.readers.containers.base import PLACE, Container, Records, has_row
from retrolint.readers.containers.traces import as_request, missing_prompt, wrappers
from retrolint.readers.dialects import langchain
from retrolint.readers.dialects.response import is_response
from retrolint.readers.values import Json, as_dict, dicts, dig, first, milliseconds_between, parsed


def _operations(document: Any) -> Iterator[Json]:
    for item in dicts(document):
        if "id" in item:
            yield item
        for name in ("post", "patch", "runs", "child_runs"):
            yield from _operations(item.get(name))


def recognises(document: Any) -> bool:
    return has_row(list(_operations(document)), "run_type", "inputs")


def read(document: Any) -> Records:
    runs: dict[Any, Json] = {}
    for operation in _operations(document):
        runs.setdefault(operation["id"], {}).update({name: value for name, value in operation.items() if value})
    calls = {name: run for name, run in runs.items() if run.get("run_type") == "llm"}
    repeated = wrappers(calls, {name: run.get("parent_run_id") for name, run in runs.items()})
    for run in sorted(runs.values(), key=lambda run: str(first(run, "dotted_order", "start_time"))):
        yield _record(run) if run.get("run_type") == "llm" and run.get("id") not in repeated else None


def _record(run: Json) -> Json:
    extra, outputs = parsed(run.get("extra")), parsed(run.get("outputs"))
    parameters = dig(extra, "invocation_params")
    model = first(parameters, "model", "model_name", "model_id") or dig(extra, "metadata", "ls_model_name")
    request = as_request(run.get("inputs"), model, parameters)
    served = langchain.response_metadata(dig(langchain.generations(as_dict(outputs)), 0))
    feedback = as_dict(parsed(run.get("feedback_stats")))
    return {
        "call_id": run.get("id"),
        "request": request,
        "response": outputs if is_response(outputs) else first(outputs, "output", "messages", "message") or outputs,
        "hidden": missing_prompt(request),
        "revision": first(served, "model_name", "model"),
        "fingerprint": served.get("system_fingerprint"),
        "error": run.get("error"),
        "scores": {name: dig(statistics, "avg") for name, statistics in feedback.items()},
        "time": run.get("start_time"),
        "latency_ms": milliseconds_between(run.get("start_time"), run.get("end_time")),
        PLACE: run.get(PLACE),
    }


CONTAINER = Container("langsmith", recognises, read)
