"""Filtering, searching and deciding in the audit report."""

import json
from pathlib import Path

import pytest
from records import rag

expect = pytest.importorskip("playwright.sync_api").expect

HARBOUR = "The harbour light was built by Okafor in 1871. It stands 31 metres tall."
RECORDS = [
    rag("builder", HARBOUR, "The harbour light was built by Wendeline Okafor.", tags=["people"]),
    rag("again", HARBOUR, "It was built in 1871 by Wendeline Okafor.", tags=["people"]),
    rag("height", HARBOUR, "The harbour light stands 47 metres tall.", tags=["sizes"]),
    rag("clean", HARBOUR + " Puffins nest below it.", "It stands 31 metres tall.", tags=["sizes"]),
    {"id": "down", "question": "How tall is it?", "error": "connection refused"},
]
GROUNDING = ("--select", "grounding/entity", "--select", "grounding/number")


def expect_listed(page, *ids):
    expect(page.locator(".row")).to_have_count(len(ids))
    assert sorted(page.locator(".row b").all_text_contents()) == sorted(ids)


def expect_decided(page, count, of=3):
    expect(page.locator("#progress")).to_have_text(f"{count} of {of} decided")


def export(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
    download.value.save_as("exported.jsonl")
    return [json.loads(line) for line in Path("exported.jsonl").read_text(encoding="utf-8").splitlines()]


def test_filters_and_search_narrow_the_list_and_live_in_the_url(report):
    page = report(RECORDS, *GROUNDING)
    for name, value, ids in [
        ("Rule", "grounding/number", ["height"]),
        ("Severity", "warning", ["builder", "again", "height"]),
        ("Outcome", "error", ["down"]),
        ("Tag", "sizes", ["height", "clean"]),
        ("Review", "dismissed", []),
    ]:
        page.get_by_label(name, exact=True).select_option(value)
        expect_listed(page, *ids)
        page.get_by_role("link", name="Clear").click()
        expect(page.locator(".row")).to_have_count(5)
    page.get_by_label("Tag", exact=True).select_option("sizes")
    page.get_by_label("Search").fill("PUFFINS")
    page.wait_for_url("**/*tag=sizes&q=PUFFINS")
    page.reload()
    expect_listed(page, "clean")
    expect(page.locator(".given .searched")).to_have_text("Puffins")


def test_the_summary_leads_to_the_answers_with_a_leaked_name(report):
    page = report(RECORDS, *GROUNDING, fragment="")
    expect(page.locator("h1")).to_have_text("3 of 5 exchanges need a closer look.")
    page.locator(".bars a", has_text="Wendeline").click()
    expect_listed(page, "builder", "again")
    page.go_back()
    expect(page.locator("h1")).to_be_visible()


def test_runs_filter_the_list_and_switch_the_summary(cli, write_log, visit):
    logs = write_log(RECORDS[:3], "may.jsonl"), write_log(RECORDS[3:], "july.jsonl")
    cli("audit", *logs, "-o", "report.html")
    page = visit()
    rate = page.locator(".folding:visible tr", has_text="invented_rate")
    expect(rate).to_contain_text("0.000")
    page.locator(".run-picker").first.select_option("may")
    expect(rate).to_contain_text("1.000")
    page.get_by_role("link", name="Browse all").click()
    page.locator("#filters").get_by_label("Run").select_option("july")
    expect_listed(page, "clean", "down")


def test_decisions_survive_a_reload_and_reach_review(report, cli):
    page = report(RECORDS, *GROUNDING, fragment="view=exchanges&rule=grounding/number")
    page.keyboard.press("n")
    page.keyboard.type("checked on a chart")
    page.keyboard.press("Enter")
    page.keyboard.press("d")
    page.reload()
    expect_decided(page, 1)
    expect(page.get_by_label("Note")).to_have_value("checked on a chart")
    [line] = export(page)
    assert (line["decision"], line["text"], line["id"], line["note"]) == (
        "dismissed",
        "47",
        "height",
        "checked on a chart",
    )
    assert set(line) == {"v", "decision", "key", "rule", "text", "id", "note", "time"}

    cli("review", "--import", "exported.jsonl", status=0)
    page = report(RECORDS, *GROUNDING, fragment="view=exchanges&review=dismissed")
    expect_listed(page, "height")
    expect(page.get_by_label("Note")).to_have_value("checked on a chart")


def test_the_teams_file_can_be_imported_and_a_broken_one_changes_nothing(report, cli):
    page = report(RECORDS, *GROUNDING)
    cli("review", "run", "--confirm", "47", "--allow", "Wendeline", *GROUNDING, status=0)
    good = Path("retrolint-decisions.jsonl").read_text(encoding="utf-8")
    Path("broken.jsonl").write_text(good + "{half a line", encoding="utf-8")
    page.locator("#import-file").set_input_files("broken.jsonl")
    expect(page.locator("#toast")).to_contain_text("Nothing was imported")
    expect_decided(page, 0)
    Path("merged.jsonl").write_bytes(f"\ufeff<<<<<<< ours\n{good}\n=======\n".replace("\n", "\r\n").encode())
    page.locator("#import-file").set_input_files("merged.jsonl")
    expect_decided(page, 3)
    page.get_by_label("Review", exact=True).select_option("confirmed")
    expect_listed(page, "height")


@pytest.mark.parametrize(("key", "decision", "lines"), [("Shift+D", "dismissed", 2), ("a", "allowed", 1)])
def test_a_term_is_decided_in_all_answers_and_undone(report, key, decision, lines):
    page = report(RECORDS, *GROUNDING, fragment="view=exchanges&rule=grounding/entity")
    page.keyboard.press(key)
    expect_decided(page, 2)
    assert [line["decision"] for line in export(page)] == [decision] * lines
    page.keyboard.press("u")
    expect_decided(page, 0)
    assert [line["decision"] for line in export(page)] == ["open"] * lines


def test_an_allowed_term_does_not_silence_another_report(report, cli, write_log, tmp_path):
    page = report(RECORDS, *GROUNDING, fragment="view=exchanges&rule=grounding/entity")
    page.keyboard.press("a")
    page.reload()
    expect_decided(page, 2)
    cli("audit", write_log(RECORDS[:1], "other.jsonl"), *GROUNDING, "-o", "report.html.other.html")
    page.goto(f"{(tmp_path / 'report.html.other.html').as_uri()}#view=exchanges")
    expect_decided(page, 0, of=1)


def test_one_key_for_each_candidate_and_none_comes_twice(report):
    twice = rag("twice", HARBOUR, "It was built by Wendeline Okafor. Later, Wendeline Okafor left.")
    page = report([RECORDS[2], RECORDS[2], twice], *GROUNDING)
    page.keyboard.press("c")
    page.keyboard.press("c")
    expect(page.locator("#toast")).to_contain_text("No candidate is left")
    assert len({line["key"] for line in export(page)}) == len(export(page))


def test_a_browser_without_storage_says_so_and_still_exports(report):
    full = "Storage.prototype.setItem = () => { throw new DOMException('full', 'QuotaExceededError'); }"
    page = report(RECORDS, *GROUNDING, script=full)
    page.keyboard.press("c")
    expect(page.locator("#toast")).to_contain_text("not keeping your decisions")
    assert len(export(page)) == 1


def test_a_phone_shows_the_list_or_one_exchange(report):
    page = report(RECORDS, *GROUNDING, viewport={"width": 375, "height": 700})
    expect(page.locator("#exchange")).to_be_hidden()
    page.locator(".row", has_text="height").click()
    page.get_by_role("button", name="Dismiss", exact=True).click()
    expect_decided(page, 1)
    page.get_by_role("link", name="List").click()
    expect(page.locator("#list")).to_be_visible()


def test_a_filter_can_be_cleared_before_the_url_has_caught_up_with_it(report):
    page = report(RECORDS, *GROUNDING)
    page.evaluate("""() => {
        review.filter({ tag: "" });
        review.filter({ tag: "sizes" });
        document.querySelector("#filters a").click();
    }""")
    expect(page.locator(".row")).to_have_count(5)
    assert "tag=" not in page.url
