# SPDX-License-Identifier: MIT
"""The HTML report, in a headless Chromium that has no network."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

WIDTH = 1280


@pytest.fixture(scope="module")
def opened(profiled, tmp_path_factory):
    """The page, moved away from its folder; what it has requested; and its errors."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "chromium is missing: ./run_tests.sh installs it"
    alone = tmp_path_factory.mktemp("alone") / "report.html"
    shutil.copy(profiled.folder / "report.html", alone)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(offline=True, viewport={"width": WIDTH, "height": 900})
        page.set_default_timeout(120_000)
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.goto(alone.as_uri())
        yield page, [url for url in requests if url != alone.as_uri()], errors
        browser.close()


@pytest.fixture
def page(opened):
    return opened[0]


def test_it_loads_nothing_else_and_has_no_errors(opened):
    assert opened[1:] == ([], [])


def test_it_shows_the_results_figures(page, profiled):
    for name, workload in profiled.workloads.items():
        section = page.locator(f"#{name}")
        rows = [row.split()[:2] for row in section.locator(".phases tbody tr").all_inner_texts()]
        assert rows == [
            *(
                [each["name"], f"{each['cycles'] / workload['frames']:.0f}"]
                for each in workload["phases"]
            ),
            ["total", f"{workload['cycles_per_frame']:.0f}"],
        ]
        widths = section.locator("svg path.rx").evaluate_all(
            "all => all.map(p => p.getBBox().width)"
        )
        assert len(widths) == 2
        assert min(widths) > 300
    assert "%" in page.locator("#accuracy p").inner_text()
    assert "dram.cas" in page.locator("#parameters").inner_text()
    assert page.locator("#findings").is_visible()


def test_the_guests_text_stays_text(page):
    assert page.evaluate("[window.broken, document.scripts.length]") == [None, 1]
    assert "\n</pre><script>window.broken = 1</script>" in page.locator("pre").inner_text()


def test_the_flame_graph_zooms_and_finds(page):
    graph = page.locator("#tcp-tx .flame")
    box = graph.locator("[title^='tcp_write_xmit:']").first
    whole = graph.bounding_box()["width"]
    assert box.bounding_box()["width"] < whole / 2
    box.dispatch_event("click")
    assert box.bounding_box()["width"] == pytest.approx(whole, abs=1)
    graph.locator("[title^='all:']").click()
    assert box.bounding_box()["width"] < whole / 2
    page.locator("#tcp-tx input").fill("e_start_xmit")
    assert set(graph.locator("> :not(.dim)").all_text_contents()) == {"rtl8196e_start_xmit"}
    page.locator("#tcp-tx input").fill("")


@pytest.mark.parametrize("width", [420, WIDTH])
def test_it_is_legible(page, width):
    page.set_viewport_size({"width": width, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    sizes = page.locator("td, th, p, .legend").evaluate_all(
        "all => all.map(each => parseFloat(getComputedStyle(each).fontSize))"
    )
    assert min(sizes) >= 12
    cut = page.locator("td, th").evaluate_all(
        "all => all.filter(cell => cell.scrollWidth > cell.clientWidth + 1).length"
    )
    assert cut == 0
    # An empty page of this size takes under 10 kB.
    assert len(page.screenshot()) > 30_000
