"""The pages in headless Chromium."""

import pytest
from nightly_runs import index_of_a_year
from report_samples import laid_out, presented, sample

from audit.report import document

pytestmark = pytest.mark.slow
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-sync",
    "--disable-background-networking",
    "--disable-component-update",
]
PAGES = {
    "review": lambda: laid_out("compared").html(),
    "long_names": lambda: laid_out("long_names").html(),
    "multiclass": lambda: laid_out("multiclass").html(),
    "diff": lambda: document.diff(sample("compared")).html(),
    "index": index_of_a_year,
}
# Wide tables scroll inside their own frame, and so may pass the screen's edge.
OVERFLOWING = """() => [...document.querySelectorAll("body *:not(.scroll *)")]
    .filter(element => element.getBoundingClientRect().right > innerWidth + 0.5).map(element => element.outerHTML)"""
CLIPPED = """() => [...document.querySelectorAll("svg text")].filter(text => {
    const own = text.getBoundingClientRect(), chart = text.ownerSVGElement.getBoundingClientRect();
    return own.width && (own.left < chart.left - 2 || own.right > chart.right + 2);
}).map(text => text.textContent)"""


@pytest.fixture(scope="module")
def browser(program):
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and gives it with its requests and errors."""

    def open_page(html, width=1200, scripts=True):
        page = browser.new_page(viewport={"width": width, "height": 800}, java_script_enabled=scripts)
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        return page, [url for url in requests[1:] if not url.startswith("data:")], errors

    yield open_page
    for context in browser.contexts:
        context.close()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_asks_for_nothing_and_fits_a_phone(visit, name):
    page, requests, errors = visit(PAGES[name](), width=360)
    assert (requests, errors) == ([], [])
    assert (
        page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))")
        == ["loaded"] * 3
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(OVERFLOWING) == []
    assert page.evaluate(CLIPPED) == []
    assert (
        min(page.evaluate("[...document.querySelectorAll('svg')].map(chart => chart.getScreenCTM().a)")) >= 1
    )


def test_every_contents_link_lands_with_scripts_off(visit):
    page, _, _ = visit(PAGES["review"](), scripts=False)
    links = page.locator("nav a").all()
    assert len(links) >= 16
    for link in links:
        link.click()
        heading = page.locator("section:target > h2")
        assert heading.inner_text() == link.inner_text()
        assert -1 <= heading.bounding_box()["y"] < 800


def test_a_stored_override_runs_no_script(visit):
    results = presented(
        sample("regression"), templates={"signoff.html": "<script>document.title = 'ran'</script>"}
    )
    page, _, errors = visit(document.report(results).html())
    assert page.title() == results.title
    assert "Content Security Policy" in errors[0]


def test_a_cut_table_opens_by_keyboard_and_the_contents_stay_in_view(visit):
    page, _, _ = visit(PAGES["long_names"](), width=1280, scripts=False)
    table = page.locator("#data .table", has=page.locator("details"))
    assert table.locator("tbody tr:visible").count() < 14 and table.locator(".cut").is_visible()
    table.locator("summary").focus()
    page.keyboard.press("Enter")
    assert table.locator("tbody tr:visible").count() == 14 and not table.locator(".cut").is_visible()
    page.locator("#provenance").scroll_into_view_if_needed()
    link = page.locator("nav a[href='#data']").bounding_box()
    assert 0 <= link["y"] < 800 and link["x"] + link["width"] < page.locator("main").bounding_box()["x"]
