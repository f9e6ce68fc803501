from pathlib import Path

RECORD = {"question": "How big is Varnhold?", "answer": "It is huge."}


def configure(text):
    Path("retrolint.toml").write_text(f'[rules."citations/fiction-source"]\n{text}\n')


def severities(audit, *urls):
    audited = audit([{"id": url, **RECORD, "citations": [url]} for url in urls], "--select", "citations")
    return [[finding["severity"] for finding in exchange["findings"]] for exchange in audited["exchanges"]]


def test_settings_add_to_the_lists_and_win_over_them(audit):
    urls = [
        "https://example.org/jokes/a",
        "https://example.org/news/a",
        "https://trams.fandom.com/a",
        "https://theonion.com/a",
    ]
    assert severities(audit, *urls) == [[], [], ["warning"], ["warning"]]
    configure('satire = ["example.org/jokes"]\ntrusted = ["trams.fandom.com"]')
    assert severities(audit, *urls) == [["warning"], [], [], ["warning"]]


def test_an_entry_that_is_no_host_is_refused(cli, write_log):
    configure('satire = ["jokes"]')
    error = cli("audit", write_log([RECORD]), status=2).err
    assert "retrolint.toml" in error
    assert "'jokes' is not a host" in error
