import hashlib
import json

import pytest
from diff_records import TOPICS, classes, fields, quiz, talk
from records import chat


def one(record):
    return [{"id": "x", **record}]


def edits(change):
    return [[segment for segment in edit["segments"] if segment[0] != "same"] for edit in change["edits"]]


def tool(name, **extra):
    return {"type": "function", "function": {"name": name, "parameters": {"type": "object"}, **extra}}


def tool_loop(call_id, arguments, result):
    call = {"id": call_id, "type": "function", "function": {"name": "look_up", "arguments": arguments}}
    turns = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": result}]
    return one(talk([("user", "How deep is the lake?"), *turns]))


def test_identical_shows_the_hash_and_length_of_the_bytes(diff):
    body = '{"model": "m",  "messages": [{"role": "user", "content": "Hello"}]}'
    requests = diff(one({"request": body, "answer": "Hi."}), one({"request": body, "answer": "Hi."}))["requests"]
    expected = (1, hashlib.sha256(body.encode()).hexdigest(), len(body), "wire")
    assert (requests["identical"], requests["sha256"], requests["size"], requests["bytes"]) == expected


def test_a_loggers_rendering_is_called_that(diff):
    records = [record | {"answer": "So.", "stored": {"request": {"wire": False}}} for record in quiz()]
    assert diff(records, records)["requests"]["bytes"] == "rendered"


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda body: json.dumps(body, indent=2, sort_keys=True),
        lambda body: json.dumps(body, ensure_ascii=False).replace("/", "\\/"),
        lambda body: body | {"user": "u-17", "metadata": {"trace": "f00"}, "request_id": "r-2"},
        lambda body: body | {"temperature": 1.0, "stop": None},
    ],
)
def test_what_cannot_matter_is_equivalent(diff, rewrite):
    record = chat("Is the café open 24/7? " * 9, "Yes.", temperature=1, tools=[tool("clock", description="Time.")])
    result = diff(one(record), one(record | {"request": rewrite(record["request"])}))
    assert (classes(result), result["changes"], result["verdict"]) == ({"equivalent": 1}, [], "same")


def test_tool_call_ids_are_per_call(diff):
    assert classes(diff(tool_loop("call_1", "{}", "40 m"), tool_loop("call_2", "{}", "40 m"))) == {"equivalent": 1}


def test_parameters_and_the_model_are_named_with_their_values(diff):
    result = diff(quiz(temperature=0, top_k=5), quiz(temperature=0.7, model="other", seed=3))
    values = {name: (change["a"], change["b"], change["exchanges"]) for name, change in fields(result).items()}
    assert values == {
        "model": ("test-model", "other", 10),
        "temperature": (0, 0.7, 10),
        "top_k": (5, None, 10),
        "seed": (None, 3, 10),
    }


def test_a_new_seed_alone_is_noise(diff):
    result = diff(quiz(seed=1), quiz(seed=2))
    assert (result["verdict"], result["requests"]["seed_only"]) == ("noise", 10)


def test_a_difference_that_no_field_holds_is_still_a_change(diff):
    def run(url):
        image = {"type": "image_url", "image_url": {"url": url}}
        return one(talk([("user", [{"type": "text", "text": "What is in this picture? " * 5}, image])], seed=len(url)))

    result = diff(run("https://example.org/cat.png"), run("https://example.org/horse.png"))
    assert result["verdict"] == "config-drift"
    assert "request.messages[].content[].image_url.url" in fields(result)


def test_a_system_prompt_is_one_text_diff(diff):
    def run(tone):
        system = ("system", f"Answer in a {tone} tone.\nCite nothing.")
        return [{"id": topic, **talk([system, ("user", topic)])} for topic in TOPICS]

    change = fields(diff(run("warm"), run("cold")))["system"]
    assert (change["exchanges"], edits(change)) == (10, [[["removed", "warm"], ["added", "cold"]]])


def test_a_template_is_one_edit_though_every_prompt_differs(diff):
    change = fields(diff(quiz("Explain {} in short."), quiz("Explain {} in verse.")))["prompt"]
    assert (change["edits"][0]["exchanges"], edits(change)) == (10, [[["removed", "short"], ["added", "verse"]]])


@pytest.mark.parametrize(
    ("after", "shown"),
    [
        ("Explain\u00a0{}.", "U+00A0 NO-BREAK SPACE"),
        ("Expl\u200bain {}.", "U+200B ZERO WIDTH SPACE"),
        ("Expl\u0430in {}.", "CYRILLIC SMALL LETTER A"),
        ("Explain {}. ", "{+·+}"),
        ("Explain {}.\r\n", "{+␍↵+}"),
    ],
)
def test_invisible_characters_are_made_visible(cli, write_log, after, shown):
    assert shown in cli("diff", write_log(quiz(), "a.jsonl"), write_log(quiz(after), "b.jsonl")).out


def passages(topic, order):
    return [
        f"Report {n} on {topic}: " + ["winds were calm all week", "two ships came in late", "fog lay over the bay"][n]
        for n in order
    ]


@pytest.mark.parametrize("pasted", [False, True])
@pytest.mark.parametrize(
    ("order", "way"), [((0, 1, 2), "passages_added"), ((1,), "passages_dropped"), ((1, 0), "passages_reordered")]
)
def test_passages_added_dropped_and_reordered(diff, pasted, order, way):
    def run(order):
        if not pasted:
            return [{"id": t, "question": "What happened?", "contexts": passages(t, order)} for t in TOPICS]
        lists = ("\n".join(f"[{n}] {text}" for n, text in enumerate(passages(t, order), 1)) for t in TOPICS)
        return [
            {"id": t, **chat(f"Notes:\n{notes}\nWhat happened?", "Little.")}
            for t, notes in zip(TOPICS, lists, strict=True)
        ]

    changes = fields(diff(run((0, 1)), run(order)))
    assert changes.keys() - {"context_chars"} == {way}
    assert changes[way]["exchanges"] == 10
    assert ("context_chars" in changes) == (way != "passages_reordered")


def test_a_line_that_grows_is_not_a_new_passage(diff):
    result = diff(
        quiz("Explain {} to a child.\nBe kind."), quiz("Explain {} to a child. Use no long words at all.\nBe kind.")
    )
    assert fields(result).keys() == {"prompt", "context_chars"}


def test_tools_are_named(diff):
    change = fields(diff(quiz(tools=[tool("search")]), quiz(tools=[tool("search"), tool("fetch")])))["tools"]
    assert (change["a"], change["b"]) == (["search"], ["fetch", "search"])


def conversation(reply, follow_up="And then?"):
    opening = ("user", "Start a story.")
    second = talk([opening, ("assistant", reply), ("user", follow_up)])
    return [{"id": "1", **talk([opening], reply)}, {"id": "2", **second}]


def test_a_turn_after_a_sampled_reply_is_downstream(diff):
    result = diff(conversation("A fox woke."), conversation("Rain fell."))
    assert (classes(result), result["verdict"], result["changes"]) == ({"identical": 1, "downstream": 1}, "noise", [])


def test_a_downstream_turn_that_was_also_edited_is_changed(diff):
    assert diff(conversation("A fox woke."), conversation("Rain fell.", "Go on."))["verdict"] == "config-drift"


def test_an_edited_few_shot_answer_is_not_downstream(diff):
    result = diff(conversation("A fox woke.")[1:], conversation("Rain fell.")[1:])
    assert (result["verdict"], classes(result)) == ("config-drift", {"changed": 1})


def test_a_tool_result_is_downstream_only_of_another_call(diff):
    before = tool_loop("c1", '{"q": "lake"}', "40 m")
    assert classes(diff(before, tool_loop("c2", '{"q": "lake depth"}', "41 m"))) == {"downstream": 1}
    assert "tool_results" in fields(diff(before, tool_loop("c2", '{"q": "lake"}', "41 m")))


def test_a_reply_pasted_into_the_next_prompt_is_downstream(diff):
    def chain(draft, verb="Shorten"):
        return [{"id": "1", **chat("Write a line.", draft)}, {"id": "2", **chat(f"{verb} this: {draft} Now.", "Done.")}]

    first = chain("The harbour slept under snow.")
    assert classes(diff(first, chain("The harbour woke to gulls."))) == {"identical": 1, "downstream": 1}
    assert classes(diff(first, chain("The harbour woke to gulls.", "Extend"))) == {"identical": 1, "changed": 1}


def clocked(hour):
    return [r | chat(f"Time: {hour}:{n:02}. Explain {TOPICS[n]}.", "So.") for n, r in enumerate(quiz())]


def test_volatile_text_is_suggested_and_then_disregarded(diff, tmp_path):
    assert "--volatile" in diff(clocked(9), clocked(14))["notes"][0]
    assert classes(diff(clocked(9), clocked(14), "--volatile", r"\d+:\d\d")) == {"equivalent": 10}
    (tmp_path / "retrolint.toml").write_text(r"volatile = ['Time: \S+']")
    assert diff(clocked(9), clocked(14))["verdict"] == "same"
    assert diff(clocked(9), quiz("Time: 1:00. Define {}."))["verdict"] == "config-drift"


def test_a_bad_pattern_is_refused(cli, write_log):
    assert "not a valid pattern" in cli("diff", write_log(quiz()), "run.jsonl", "--volatile", "(", status=2).err


def test_flat_records_are_unknown_but_still_compared(diff):
    def run(answer, **params):
        return [{"id": t, "question": t, "contexts": ["A note."], "answer": answer, "params": params} for t in TOPICS]

    result = diff(run("Yes.", top_p=1), run("No.", top_p=1))
    assert (result["verdict"], classes(result)) == ("unknown", {"unknown": 10})
    assert list(fields(diff(run("Yes.", top_p=1), run("No.", top_p=0.9)))) == ["top_p"]


def test_what_one_log_did_not_keep_is_not_a_change(diff):
    flat = [{"id": f"t{n}", "question": t, "answer": "So.", "params": {"top_p": 1}} for n, t in enumerate(TOPICS)]
    assert list(fields(diff(quiz(top_p=0.5, top_k=4), flat))) == ["top_p"]
    result = diff(quiz(top_p=1, top_k=4, seed=1), flat)
    assert (result["verdict"], result["changes"]) == ("unknown", [])


def test_stamps_are_compared_and_decide_nothing(diff):
    result = diff(*([record | {"stamp": {"commit": commit}} for record in quiz()] for commit in ("1a2b", "3c4d")))
    assert [(c["field"], c["a"], c["b"]) for c in result["stamps"]] == [("commit", "1a2b", "3c4d")]
    assert result["verdict"] == "same"
