"""The graph in headless Chromium. It needs `chromium` on the PATH and the `browser` extra.

Screenshots of each test's last state are left in its temporary folder.
"""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from graphs import MARKUP, fill, graph_of, multiply
from memtui.core.exporters.graph.write import write_graph

SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
expect.set_options(timeout=60_000)


@pytest.fixture
def opened(store, tmp_path):
    """Opens the store's graph offline, and insists that it fetched nothing and raised no error."""
    pages, trouble = [], []

    def open_graph(flags=SOFTWARE_WEBGL):
        write_graph(graph_of(store), path := tmp_path / "graph.html")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        pages.append(page := browser.new_page(offline=True, reduced_motion="reduce"))
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and trouble.append(line))
        page.on("request", lambda sent: sent.url == path.as_uri() or trouble.append(sent.url))
        page.goto(path.as_uri())
        return page

    with sync_playwright() as playwright:
        yield open_graph
        pages[0].screenshot(path=tmp_path / "graph.png")
    assert trouble == []


def click_node(page, node_id):
    """With the mouse, where the view has drawn it, once it has come to rest."""
    where = "(id) => !scene.view.afterLayout && scene.view.spots([NODES.get(id)])[0]"
    last, spot = None, None
    while not spot or spot != last:
        page.wait_for_timeout(500)
        last, found = spot, page.evaluate(where, node_id)
        spot = found and (round(found["x"]), round(found["y"]))
    corner = page.locator("main").bounding_box()
    page.mouse.move(corner["x"] + spot[0], corner["y"] + spot[1])
    while page.evaluate("() => scene.hovered?.id") != node_id:
        page.wait_for_timeout(100)
    page.mouse.down()
    page.mouse.up()


@pytest.mark.parametrize("view", ["2D", "3D"])
def test_a_click_shows_receipts_as_text(store, shop, logs, opened, view):
    marked, *_ = fill(store, shop, logs)
    page = opened()
    page.get_by_role("button", name=view, exact=True).click()
    expect(page.locator(f"#view-{view.lower()} canvas")).to_be_visible()
    click_node(page, marked)
    expect(page.locator("blockquote")).to_contain_text(MARKUP)
    page.locator("blockquote button").click()
    expect(page.locator("#panel")).to_contain_text("Facts said here")
    assert page.locator("img").count() == 0 and page.title() == "memtui · All projects"


def test_search_and_filters(store, shop, logs, opened):
    fill(store, shop, logs)
    page = opened()
    page.keyboard.type("/CAFE nine")
    expect(page.locator("#panel .row")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("#panel")).to_contain_text("WeasyPrint")
    page.fill("#search", "tea")
    expect(page.locator("#panel .row")).to_have_count(2)
    page.get_by_label("Disputed").uncheck()
    expect(page.locator("#panel")).to_have_text("Nothing matches.")


def test_a_large_store_draws_a_part_and_searches_all(store, shop, logs, opened):
    fill(store, shop, logs)
    multiply(store, facts=12_000, sessions=6_000)
    page = opened()
    expect(page.locator("#count")).to_contain_text("Drawing 499 of 15,000")
    expect(page.locator("#panel")).to_contain_text("2,005 facts and 1,001 sessions did not fit")
    page.fill("#search", "ticket-9000.")
    expect(page.locator("#panel .row")).to_have_count(1)
    click_node(page, "m9005")
    expect(page.locator("#panel h2")).to_contain_text("Service 9000")


def test_an_empty_store_and_no_webgl(opened):
    page = opened(["--disable-3d-apis"])
    expect(page.locator("#notice")).to_have_text("There is no memory here yet.")
    page.click("#show-3d")
    expect(page.locator("#notice")).to_contain_text("no WebGL")
