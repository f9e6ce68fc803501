import base64
import hashlib
import json
import random

import pytest

from retrolint.readers.native import from_native, read_record, to_native
from retrolint.readers.values import load_record

KEY = "sk-proj-" + "a1B2" * 10
PICTURE = base64.b64encode(b"\x89PNG\r\n\x1a\n" + random.Random(0).randbytes(3000)).decode()


def test_bodies_come_back_byte_for_byte(save, cli, chat):
    chance, lines, bodies = random.Random(0), [], []
    words = [
        "tide",
        "é",
        "潮",
        "🌊",
        "\n",
        '"',
        "\\",
        "\u2028",
        "risk-adjusted-return-on-capital",
        "ACGT" * 100,
        "a@b.example",
    ]
    for number in range(50):
        request = chat(" ".join(chance.choices(words, k=20)), "")["request"] | {"temperature": 0.1}
        style = {"ensure_ascii": chance.random() < 0.5, "separators": chance.choice([(",", ":"), (" , ", " : ")])}
        bodies.append(json.dumps(request, **style).replace("0.1", "1.0e-1"))
        lines.append(
            f'{{"id": {number}, "request": {bodies[-1]}, "answer": "Six.", "score": {chance.choice(["1", "NaN"])}}}\n'
        )
    exported = cli("export", save("run.jsonl", "".join(lines))).out.split("\n")
    for body, line in zip(bodies, exported, strict=False):
        assert f'"request":{body}' in line
        assert json.loads(line)["stored"]["request"]["sha256"] == hashlib.sha256(body.encode()).hexdigest()
    assert len(exported) == len(bodies) + 1


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"My key is\n{KEY}.", KEY),
        ("Authorization: Bearer 0123456789abcdef01234567", "0123456789abcdef"),
        ("See https://g.example/v1?key=hunter22&alt=sse", "hunter22"),
        ("postgres://app:hunter2@db.example/tides", "hunter2"),
        (f"data:image/png;base64,{PICTURE}", PICTURE[100:140]),
    ],
    ids=range(5),
)
def test_secrets_and_media_are_replaced_everywhere(chat, text, secret):
    pair = chat(text, text)
    for record in (pair, {"question": text, "contexts": [text], "error": text, "params": {"note": text}}):
        assert secret not in to_native(from_native(record)[0]).decode()
    original = json.dumps(pair["request"])
    body = from_native({"request": original})[0].request
    assert (body.redacted, body.sha256) == (True, hashlib.sha256(original.encode()).hexdigest())
    assert json.loads(body.content)["model"] == "small"


def test_logged_credentials_go_and_schemas_stay(chat):
    schema = {"type": "object", "properties": {"password": {"type": "string"}}}
    settings = {
        "apiKey": "short",
        "extra_headers": {"Cookie": ["crumb"]},
        "response_format": {"json_schema": {"schema": schema}},
    }
    [exchange] = from_native(chat("When?", "Six.", **settings))
    assert not any(secret in to_native(exchange) for secret in (b"short", b"crumb"))
    assert exchange.output_schema == schema
    assert json.loads(exchange.request.content)["response_format"] == settings["response_format"]


def test_half_surrogates_and_nan_do_not_get_through(save, export):
    [record] = export(save("run.jsonl", '{"answer": "Six \\ud83c", "score": NaN, "params": {"top_p": Infinity}}\n'))
    assert (record["answer"], record["score"], record.get("params")) == ("Six \ufffd", None, None)


def test_an_export_reads_back_as_the_same_exchanges(chat):
    pair = chat(f"data:image/png;base64,{PICTURE}", "<think>Hm.</think>Six.", response_format={"type": "json_object"})
    pair["response"]["choices"].append(
        {"index": 1, "message": {"tool_calls": [{"function": {"name": "tides", "arguments": "{}"}}]}}
    )
    extras = {"id": "a", "repeat": 1, "expected": ["6", "six"], "expected_ids": [], "answerable": False, "score": None}
    exchanges = from_native(pair | extras | {"program": {"code": "print(6)", "exit_code": 0, "verified": False}})
    assert [exchange.repeat for exchange in exchanges] == [2, 3]
    assert [read for exchange in exchanges for read in read_record(load_record(to_native(exchange)))] == exchanges
