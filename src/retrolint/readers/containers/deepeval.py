"""DeepEval test runs, as saved to its results folder or to `.deepeval/.latest_test_run.json`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from retrolint.readers.containers.base import Container, Records
from retrolint.readers.values import Json, as_dict, as_list, dicts, first, snake_case

_CASES = ("test_cases", "conversational_test_cases", "test_results")
_TURNS = ("turns", "test_cases", "messages")
_METRICS = ("metrics_data", "metrics_metadata")


def _snake_keys(fields: Any) -> Json:
    return {snake_case(name): value for name, value in as_dict(fields).items()}


def _run(document: Any) -> Json:
    if isinstance(document, list):  # the test results that `evaluate` returns
        return {"test_results": document}
    return _snake_keys(first(document, "testRunData") or document)


def _cases(run: Json) -> Iterator[Json]:
    return (_snake_keys(case) for name in _CASES for case in dicts(run.get(name)))


def recognises(document: Any) -> bool:
    cases = islice(_cases(_run(document)), 50)
    return any(case.keys() & _METRICS and case.keys() & ("actual_output", *_TURNS) for case in cases)


def read(document: Any) -> Records:
    run = _run(document)
    # `evaluationModel` is the judge. The answering model is known only if it was logged as a hyperparameter.
    logged = _snake_keys(run.get("hyperparameters"))
    header = {"model": logged.pop("model", None), "params": logged}
    cases = list(_cases(run))
    names = [case.get("name") for case in cases]
    unique = len(set(map(str, names))) == len(names)
    for case in cases:
        name = case.get("name") if unique else None  # a parametrised test gives all its cases one name
        if turns := dicts(first(case, *_TURNS)):
            *earlier, last = list(_conversation(turns, name)) or [{}]
            yield from (header | record for record in earlier)
            yield header | last | {"scores": last.get("scores", {}) | _scores(case)}
        else:
            yield header | _record(case) | {"id": name}


def _retrieved(case: Json) -> Any:
    """`context` is the ideal retrieval. It stands in only where the actual one was not logged."""
    if (retrieved := case.get("retrieval_context")) is not None:
        return retrieved
    return [text for text in as_list(case.get("context")) if text != case.get("expected_output")]


def _record(case: Json) -> Json:
    return {
        "question": case.get("input"),
        "contexts": _retrieved(case),
        "answer": case.get("actual_output"),
        "expected": case.get("expected_output"),
        "earlier_calls": case.get("tools_called"),
        "more_contexts": _tool_results(case),
        "scores": _scores(case),
        "tags": case.get("tags"),
    }


def _tool_results(case: Json) -> list[Json]:
    return [{"role": "tool", "text": call["output"]} for call in dicts(case.get("tools_called")) if call.get("output")]


def _conversation(turns: list[Json], name: Any) -> Iterator[Json]:
    """A turn is a message or, in older versions, a whole test case."""
    said: list[Json] = []
    given: list[Any] = []
    for number, turn in enumerate(map(_snake_keys, turns), 1):
        if "input" in turn:
            said.append({"role": "user", "content": turn["input"]})
        text = first(turn, "actual_output", "content")
        given = [*given, *as_list(turn.get("retrieval_context")), *_tool_results(turn)]
        if turn.get("role") != "user":
            fields = {"question": list(said), "contexts": given, "more_contexts": None, "answer": text}
            yield _record(turn) | fields | {"id": name and f"{name}#{number}"}
        said.append({"role": turn.get("role", "assistant"), "content": text})


def _scores(case: Json) -> Json:
    metrics = dicts(first(case, *_METRICS))
    scores = {str(first(metric, "name", "metric")): metric.get("score") for metric in metrics}
    return scores | ({"success": case["success"]} if case.get("success") is not None else {})


CONTAINER = Container("deepeval", recognises, read)
