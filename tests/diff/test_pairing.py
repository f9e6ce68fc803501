from diff_records import TOPICS, classes, fields, graded, quiz, talk, without_ids
from records import chat


def test_ids_pair_in_any_order_and_the_rest_is_named(diff):
    result = diff(quiz(), [*quiz()[:1:-1], {"id": "extra", **chat("Explain tides.", "On tides.")}])
    assert result["requests"]["paired_by"] == {"id": 8}
    assert (result["requests"]["only_a"], result["requests"]["only_b"]) == (2, 1)
    assert (result["a"]["unmatched_names"], result["b"]["unmatched_names"]) == (["t0", "t1"], ["extra"])
    assert result["verdict"] == "same"


def test_repeats_pair_by_their_number(diff):
    def repeats(answers):
        return [{"id": "x", "repeat": n, **chat("Pick one.", answer)} for n, answer in answers.items()]

    result = diff(repeats({0: "Red.", 1: "Blue.", 2: "Green."}), repeats({2: "Green.", 0: "Red."}))
    assert (result["answers"]["identical"], result["requests"]["only_a"], result["a"]["spare"]) == (2, 1, 1)


def test_duplicates_are_not_cross_joined(diff):
    result = diff(quiz() * 3, quiz() * 2)
    assert (result["requests"]["paired"], result["requests"]["only_a"]) == (20, 10)


def test_a_shuffled_copy_with_unnumbered_repeats_is_the_same(diff):
    records = graded([0, 1, 0]) + graded([1, 1, 1])
    assert diff(records, records[::-1])["verdict"] == "same"
    assert diff(without_ids(records, "a"), without_ids(records[::-1], "b"))["verdict"] == "same"


def test_steps_that_share_an_id_pair_by_what_they_ask(diff):
    def steps(**params):
        return [{"id": "x", **chat(f"Explain {topic}.", "So.", **params)} for topic in TOPICS]

    assert list(fields(diff(steps(top_p=1), steps(top_p=0.5)[::-1]))) == ["top_p"]


def test_provider_ids_give_way_to_the_request(diff):
    result = diff(without_ids(quiz(), "a"), without_ids(quiz()[::-1], "b"))
    assert (result["requests"]["paired_by"], classes(result)) == ({"request": 10}, {"identical": 10})


def test_own_ids_that_share_nothing_give_way_too(diff):
    result = diff(quiz(), [record | {"id": f"other-{record['id']}"} for record in quiz()])
    assert result["requests"]["paired_by"] == {"request": 10}


def test_then_the_question_pairs(diff):
    def run(system):
        return without_ids([talk([("system", system), ("user", f"Explain {t}.")], t) for t in TOPICS], system)

    result = diff(run("Be brief."), run("Be thorough.")[::-1])
    assert (result["requests"]["paired_by"], result["answers"]["identical"]) == ({"question": 10}, 10)


def test_last_similarity_pairs(diff):
    a, b = quiz("Explain {} to a child."), quiz("You are a patient teacher. In two lines, explain {} to a child.")
    result = diff(without_ids(a, "a"), without_ids(b[::-1], "b"))
    assert (result["requests"]["paired_by"], result["answers"]["identical"]) == ({"similarity": 10}, 10)
    assert result["verdict"] == "config-drift"


def test_similarity_sees_through_a_clock_and_a_wider_context(diff):
    def run(hour, notes):
        prompt = (
            "It is {}:{:02}:07.\n" + "The station log has nothing of note for this day. " * notes + "Who studies {}?"
        )
        return without_ids([chat(prompt.format(hour, n * 3, t), t) for n, t in enumerate(TOPICS)], hour)

    result = diff(run(9, 5), run(14, 12)[::-1])
    assert (result["requests"]["paired"], result["answers"]["identical"]) == (10, 10)


def test_similarity_tells_near_copies_apart(diff):
    def run(opening):
        reports = [" ".join(f"{word}{n}" for n in range(80)) for word in ("north", "south", "east")]
        return [chat(f"{opening} {report} Who studies {t}?", report[:4] + t) for report in reports for t in TOPICS[:3]]

    result = diff(run("Read."), run("Study this.")[::-1])
    assert (result["requests"]["paired"], result["answers"]["identical"]) == (9, 9)


def test_one_question_with_many_passages_pairs_by_the_passages(diff):
    def run(tail):
        return [
            {"question": "Summarise.", "contexts": [f"Field notes on {t} and more {t}{tail}"], "answer": t}
            for t in TOPICS
        ]

    result = diff(run("."), run(", revised.")[::-1])
    assert (result["requests"]["paired"], result["answers"]["identical"]) == (10, 10)


def test_a_shared_template_pairs_nothing_and_exits_2(diff):
    result = diff(quiz("Please explain {} briefly.")[:5], quiz("Please explain {} briefly.")[5:], status=2)
    assert (result["verdict"], result["requests"]["paired"], result["measures"]) == ("unknown", 0, {})


def test_a_shared_system_prompt_does_not_make_two_questions_alike(diff):
    system = ("system", "You answer questions about the museum's collection, in plain words and at no great length.")
    diff(
        [talk([system, ("user", "Who painted the storm?")])], [talk([system, ("user", "When do we close?")])], status=2
    )


def test_tables_without_ids_pair_by_order_only_at_one_length(diff):
    rows = [{"score": n % 2} for n in range(8)]
    assert diff(rows, rows)["requests"]["paired_by"] == {"order": 8}
    assert diff(rows, rows[1:], status=2)["requests"]["paired"] == 0


def test_every_repeat_of_a_side_counts_in_its_measures(cli, write_log):
    for seed, scores in enumerate([[1, 1, 1, 1], [0, 0, 1, 1], [0, 0, 0, 0]]):
        write_log(graded(scores, seed=seed), f"base/{seed}.jsonl")
    result = cli("diff", "base", write_log(graded([1, 0, 1, 1], seed=9)), "--format", "json").json
    score = result["measures"]["score"]
    assert (score["a"]["n"], score["a"]["mean"], score["paired"]["n"], score["paired"]["delta"]) == (12, 0.5, 4, 0.25)
    assert (result["verdict"], result["requests"]["paired"], result["a"]["spare"]) == ("noise", 4, 8)


def test_a_drifted_repeat_does_not_hide_behind_a_sound_one(cli, write_log):
    write_log(quiz(temperature=1), "new/1.jsonl")
    write_log(quiz(temperature=0), "new/2.jsonl")
    result = cli("diff", write_log(quiz(temperature=0)), "new", "--format", "json").json
    assert (result["verdict"], list(fields(result))) == ("config-drift", ["temperature"])
    assert "10 further repeats" in result["sentence"]


def test_one_cached_response_does_not_make_provider_ids_pair(diff):
    def logged(run):
        return [record | {"id": f"chatcmpl-{run if n else 'cached'}{n:020}"} for n, record in enumerate(quiz())]

    assert diff(logged("a"), logged("b"))["requests"]["paired_by"] == {"id": 1, "request": 9}
