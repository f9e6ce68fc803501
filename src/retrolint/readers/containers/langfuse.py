"""Langfuse traces, as the UI downloads them or the API returns them, and exports of observations."""

from typing import Any

from retrolint.readers.containers.base import PLACE, Container, Records
from retrolint.readers.containers.traces import as_request, missing_prompt, wrappers
from retrolint.readers.values import Json, as_dict, as_list, dicts, dig, first, milliseconds_between, parsed


def _items(document: Any) -> list[Json]:
    return dicts(first(document, "data") or document)


def _observations(document: Any) -> list[Json]:
    found: list[Json] = []
    for item in _items(document):
        nested = dicts(dig(item, "trace", "observations")) + dicts(item.get("observations"))
        found += nested or [item]
    return [item for item in found if "type" in item and "id" in item and _trace(item)]


def _trace(observation: Json) -> Any:
    return first(observation, "traceId", "trace_id")


def _start(observation: Json) -> Any:
    return first(observation, "startTime", "start_time")


def recognises(document: Any) -> bool:
    return any(item["type"] in ("GENERATION", "SPAN", "EVENT", "AGENT", "CHAIN") for item in _observations(document))


def read(document: Any) -> Records:
    observations = {item["id"]: item for item in _observations(document)}
    parents = {name: first(item, "parentObservationId", "parent_observation_id") for name, item in observations.items()}
    generations = {name: item for name, item in observations.items() if item["type"] == "GENERATION"}
    repeated = wrappers(generations, parents)
    calls = sorted((item for name, item in generations.items() if name not in repeated), key=lambda o: str(_start(o)))
    yield from [None] * (len(observations) - len(calls))

    # A score on a whole trace grades its final answer.
    last_call = {_trace(call): call["id"] for call in calls}
    scores: dict[Any, list[Json]] = {}
    for item in _items(document):
        trace = as_dict(item.get("trace")) or item
        for score in dicts(trace.get("scores")):
            scores.setdefault(score.get("observationId") or last_call.get(trace.get("id")), []).append(score)
    for call in calls:
        yield _record(call) | {"scores": scores.get(call["id"])}


def _record(call: Json) -> Json:
    model = first(call, "model", "providedModelName", "provided_model_name")
    parameters = parsed(first(call, "modelParameters", "model_parameters"))
    request = as_request(call.get("input"), model, parameters)
    return {
        "call_id": call["id"],
        "request": request,
        "response": parsed(call.get("output")),
        "finish_reason": first(parameters, "finishReason"),
        "hidden": missing_prompt(request),
        "error": (call.get("level") == "ERROR" and (first(call, "statusMessage", "status_message") or True)) or None,
        "time": _start(call),
        "latency_ms": milliseconds_between(_start(call), first(call, "endTime", "end_time")),
        "tags": as_list(call.get("tags")),
        PLACE: call.get(PLACE),
    }


CONTAINER = Container("langfuse", recognises, read)
