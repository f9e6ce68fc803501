"""Reports are opened from disk in headless Chromium. Any console message, error or request fails the test."""

import shutil

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("there is no Chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report in a browser profile of its own."""
    profiles, complaints = [], []

    def open_report(name="report.html", fragment="", script=None, **options):
        address = (tmp_path / name).as_uri()
        profiles.append(browser.new_context(**options))
        page = profiles[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda request: request.url.startswith(address) or complaints.append(request.url))
        if script:
            page.add_init_script(script)
        page.goto(f"{address}#{fragment}")
        return page

    yield open_report
    for profile in profiles:
        profile.close()
    assert complaints == []


@pytest.fixture
def report(browser, cli, write_log, visit):
    """Audits some records, and opens the list of exchanges."""

    def audit_and_open(records, *args, fragment="view=exchanges", **options):
        cli("audit", write_log(records), "-o", "report.html", *args, status=(0, 1, 2))
        return visit(fragment=fragment, **options)

    return audit_and_open
