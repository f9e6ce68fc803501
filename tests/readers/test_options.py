import pytest


@pytest.fixture
def log(write_log, chat):
    prompts = [f"Harbour {port}.\nQuestion: When is high tide?" for port in ("Oban", "Wick")]
    return write_log([{"id": "q1", **chat(prompt, "Six.")} for prompt in prompts], "may-7/run.jsonl")


def test_map_from_the_path_the_prompt_and_a_body(log, export):
    maps = [
        r"scope=@prompt:Harbour (\w+)",
        r"repeat=@path:may-(\d+)",
        "model=@text:tiny",
        "tags=request.messages[0].role",
    ]
    records = export(log, *(f"--map={entry}" for entry in maps))
    assert [(r["scope"], r["repeat"], r["model"], r["tags"]) for r in records] == [
        (port, 7, "tiny", ["user"]) for port in ("Oban", "Wick")
    ]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("anwser=x", "Did you mean 'answer'?"),
        ("answer=reply.text", "finds nothing. The fields are: id, request.model"),
        ("scope=@prompt:Book (", "not a valid pattern"),
        (r"scope=@prompt:Book (\d+)", "--map scope matches none"),
    ],
)
def test_a_wrong_map_is_reported(log, cli, entry, message):
    assert message in cli("ingest", log, "--map", entry, status=2).err


def test_labels_by_id_and_scope(log, save, export):
    labels = save("labels.csv", "id,scope,answer,answerable,score\nq1,Oban,Six.,true,1\nq1,Wick,,false,0\n")
    records = export(log, "--map", r"scope=@prompt:Harbour (\w+)", "--labels", labels)
    assert [(r.get("expected"), r["answerable"], r["score"]) for r in records] == [("Six.", True, 1), (None, False, 0)]


@pytest.mark.parametrize(
    "labels", [[{"question": "when is  high tide?", "gold": "06:12"}], {"q1": "06:12"}, {"q1": {"expected": "06:12"}}]
)
def test_labels_by_question_or_as_a_map(log, save, export, labels):
    assert [record["expected"] for record in export(log, "--labels", save("gold.json", labels))] == ["06:12"] * 2


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("id,expected\nq9,Six.\n", "--labels matches none"),
        ("id,score\nq1,1\nq1,0\n", "labels.csv:3: 'q1' is labelled twice"),
        ("port,expected\nOban,Six.\n", "needs an id or a question"),
    ],
)
def test_labels_that_cannot_apply_are_reported(log, save, cli, labels, message):
    assert message in cli("ingest", log, "--labels", save("labels.csv", labels), status=2).err


def test_map_applies_to_a_log_of_chained_calls(write_log, export):
    request = {"model": "small", "input": "When?", "previous_response_id": "r1"}
    log = write_log([{"harbour": "Oban", "request": request, "answer": "Six."}])
    assert [record["scope"] for record in export(log, "--map", "scope=harbour", status=0)] == ["Oban"]


def test_options_apply_to_a_trec_run_too(save, export, cli):
    run = save("bm25.run", "q1 Q0 d1 1 2.0 mine\n")
    assert [record["model"] for record in export(run, "--map", "model=@path", status=0)] == ["bm25"]
    assert "--labels matches none" in cli("ingest", run, "--labels", save("qrels", "q9 0 d1 1\n"), status=2).err
