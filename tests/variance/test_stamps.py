import pytest
from records import chat


def run(items=range(30), template="Answer briefly.\nQuestion {0}", **params):
    return [{"id": f"q{item}", **chat(template.format(item), "Yes.", **params)} for item in items]


@pytest.fixture
def history(cli, write_log):
    def ingest(*runs):
        for index, records in enumerate(runs):
            cli("ingest", write_log(records, f"run-{index}.jsonl"), status=0)
        return cli("runs", "--format", "json", status=0).json

    return ingest


def test_the_stamp_is_derived_from_the_exchanges(cli, write_log):
    records = [
        r | {"revision": "test-model-0613", "stamp": {"commit": "4f1c2ab"}} for r in run(temperature=0.3, seed=7)
    ]
    cli("ingest", write_log(records), "--stamp", "index=v2")
    [row] = cli("runs", "--format", "json").json
    expected = {"model": "test-model", "revision": "test-model-0613", "params": "temperature=0.3", "seed": "7"}
    assert row.items() >= (expected | {"commit": "4f1c2ab", "stamp": "index=v2", "context_chars": 27}).items()
    assert len(row["prompt"]) == 8 and row["changed"] is None


@pytest.mark.parametrize(
    ("later", "changed"),
    [
        (run(max_tokens=64), "max_tokens"),
        (run(model="other"), "model"),
        (run(template="Answer at once.\nQuestion {0}"), "prompt"),
        (run(template="Answer briefly.\nQuestion {0}, after a passage about {0}"), "context_chars"),
        (run(template="Answer briefly.\nQuestion_{0}"), "inputs"),
        (run(tools=[{"name": "look"}]), "prompt, context_chars"),
        (run(seed=9, stream=True), None),
        (run(range(29, -1, -1)), None),
        (run([3]), None),
        (run(range(100, 130)), None),
        ([{"id": "q1", "score": 1}], None),
    ],
)
def test_a_change_of_configuration_is_marked_and_nothing_else(history, later, changed):
    assert [row["changed"] for row in history(run(), later)] == [None, changed]


def test_a_system_prompt_that_the_flat_fields_leave_out_still_counts(history):
    def flat(template):
        return [record | {"question": record["id"], "contexts": ["A passage."]} for record in run(template=template)]

    assert history(flat("Be brief.\n{0}"), flat("Be exact.\n{0}"))[1]["changed"] == "prompt"


def test_the_text_marks_the_change(cli, history):
    assert "no runs" in cli("runs").out
    history(run(seed=1), run(seed=2), run(max_tokens=64))
    before, after = cli("runs").out.split("changed: max_tokens")
    assert "run-1" in before and "run-2" in after and "max_tokens=64" in after


def test_a_stamp_answers_the_findings_about_a_run(audit):
    def notes(*args):
        return {finding["rule"] for finding in audit(run(temperature=1), *args)["runs"][0]["findings"]}

    ours = {"reproducibility/unseeded", "reproducibility/unpinned"}
    assert ours <= notes()
    assert not ours & notes("--stamp", "seed=1", "--stamp", "revision=build-12")
