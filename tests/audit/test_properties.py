"""Seeded properties of the whole pipeline."""

import json
import random
from pathlib import Path

import pytest
from records import chat, rag

from retrolint.auditing import workers
from retrolint.readers import limits

SAMPLES = Path(__file__).parents[2] / "samples"
ALPHABETS = [
    "abcdefghij ABC 0123456789.,",
    "éüñßİıǅﬁ\u0301\u00a0\u200b\u00ad",
    "Москваё 東京二〇 مرحبا",
    "😀👩‍🔬𝐀𝟗",
    '"\\/\n\r\t\x00\x1b\x7f\u2028<>&*_#[]()`$%',
]
WORDS = ["Okafor", "Lindqvist", "the", "bridge", "opened", "in", "1998", "$4.5", "million", "twelve", "May", "and"]


def noise(rng, pieces):
    def piece():
        if rng.random() < 0.5:
            return f" {rng.choice(WORDS)} "
        return "".join(rng.choices(rng.choice(ALPHABETS), k=rng.randint(1, 6)))

    return "".join(piece() for _ in range(pieces))


def recorded():
    return [json.loads(line) for line in (SAMPLES / "recorded/seed-1.jsonl").read_text("utf-8").splitlines()]


def by_item(result):
    return {
        (e["id"], e["scope"]): {k: v for k, v in e.items() if k not in ("line", "file")} for e in result["exchanges"]
    }


def test_bodies_come_back_byte_for_byte(cli):
    rng, bodies = random.Random(1), []
    for _ in range(200):
        record = chat(noise(rng, 40), noise(rng, 30))
        record["request"]["messages"][:0] = [{"role": "system", "content": noise(rng, 25)}] * rng.randint(0, 3)
        style = {"ensure_ascii": rng.random() < 0.5, "separators": rng.choice([(",", ":"), (" , ", " :\t")])}
        texts = [json.dumps(body, **style) for body in record.values()]
        bodies.append([text.replace("<", "\\u003c") for text in texts] if rng.random() < 0.2 else texts)
    Path("run.jsonl").write_bytes("".join(f'{{"request":{a},"response":{b}}}\n' for a, b in bodies).encode())
    lines = cli("export", "run.jsonl").out.split("\n")[:-1]
    assert all(request in line and response in line for line, (request, response) in zip(lines, bodies, strict=True))


def test_spans_index_the_answer_for_any_unicode(audit):
    rng = random.Random(2)
    records = [rag(f"q{n}", f"The weir is old. {noise(rng, 5)}", noise(rng, 25).strip()) for n in range(400)]
    result, spans = audit(records), 0
    for record, exchange in zip(records, result["exchanges"], strict=True):
        for finding in (finding for finding in exchange["findings"] if finding["start"] is not None):
            assert record["answer"][finding["start"] : finding["end"]] == finding["text"]
            spans += 1
    assert spans > 100
    assert result["runs"][0]["failures"] == {}


def test_an_answer_copied_from_its_context_has_no_grounding_finding(audit):
    rng = random.Random(3)
    passages = [
        line for path in sorted((SAMPLES / "corpus").iterdir()) for line in path.read_text("utf-8").splitlines()
    ]
    texts = [*filter(None, passages), *(noise(rng, 25).strip() for _ in range(300))]
    records = [
        rag(f"q{n}", f"{rng.choice(texts)}\n\n{text}\n\n{rng.choice(texts)}", text) for n, text in enumerate(texts)
    ]
    exchanges = audit(records, "--select", "grounding")["exchanges"]
    assert [(records[n]["answer"], e["findings"]) for n, e in enumerate(exchanges) if e["findings"]] == []


def test_results_do_not_depend_on_row_order(cli, write_log):
    records = recorded()
    first = cli("audit", write_log(records), "--format", "json").json
    random.Random(4).shuffle(records)
    shuffled = cli("audit", write_log(records), "--format", "json", "--db", "other.duckdb").json
    assert by_item(shuffled) == by_item(first)
    assert shuffled["runs"] == first["runs"]


def test_results_do_not_depend_on_batch_size_or_workers(cli, write_log, monkeypatch):
    log = write_log(recorded())
    alone = cli("audit", log, "--format", "json", "--jobs", "1").out
    monkeypatch.setattr(limits, "TASK_BYTES", 9_000)
    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0)
    assert cli("audit", log, "--format", "json", "--jobs", "3", "--db", "other.duckdb").out == alone
    cli("ingest", log, "--db", "stored.duckdb")
    assert cli("audit", "run", "--format", "json", "--jobs", "2", "--db", "stored.duckdb").out == alone


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*/*.jsonl")), ids=lambda path: path.stem)
def test_a_run_against_itself_is_the_same(cli, sample):
    Path("copy.jsonl").write_bytes(sample.read_bytes())
    result = cli("diff", sample, "copy.jsonl", "--format", "json").json
    assert result["verdict"] == "same"


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*/*.jsonl")), ids=lambda path: path.stem)
def test_mutated_samples_never_give_a_traceback(cli, sample):
    rng, lines = random.Random(5), sample.read_bytes().splitlines()
    mutated = []
    for _ in range(150):
        line = rng.choice(lines)
        at = rng.randrange(len(line))
        insert = rng.choice([b"", b"\xff", b'"', b"null", b"1e999", b"\\ud83d", b"[", b"-", b"9" * 30])
        mutated.append(line[:at] + insert + line[at + rng.choice([0, 1, 8]) :])
    Path("run.jsonl").write_bytes(b"\n".join([lines[0], *mutated]))
    done = cli("audit", "run.jsonl", "--format", "json", "-o", "report.html", status=(0, 1, 2))
    assert done.out, done.err
    assert done.json["runs"][0]["failures"] == {}
