"""A real browser, which is given local files only."""

import shutil

import pytest

from takeforge_maya.report.html.page import as_html


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. The test fails if the page logs an error or asks for anything but itself."""
    page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True, color_scheme="light")
    path, faults = tmp_path / "report.html", []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))

    def open_report(*summaries, address=""):
        path.write_text(as_html(summaries), encoding="utf-8")
        page.goto("about:blank")
        page.goto(path.as_uri() + address)
        page.wait_for_selector("main .card" if summaries else "main")
        return page

    yield open_report
    page.close()
    assert faults == []
