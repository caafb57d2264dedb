import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_page, overflows
from tests.support.processes import LIVEQE, Process, free_port


@pytest.fixture(autouse=True)
def chromium(needs):
    needs("chromium", "chromium")
    expect.set_options(timeout=60_000)


def test_a_post_edit_changes_the_next_prediction(serve, tmp_path):
    server = serve("--data", tmp_path / "data").ready()
    mt = "😀 <img src=x onerror=alert(1)> Retten Sie den Tisch."
    with open_page(server.url, width=360) as page:
        page.get_by_label("Machine translation").fill(mt)
        page.get_by_label("Editor").fill("<b>guest")
        page.get_by_role("button", name="Score").click()
        expect(page.locator("#words")).to_have_text(mt)
        page.get_by_label("Your post-edit").fill("😀 Speichern Sie die Tabelle.")
        page.get_by_role("button", name="Teach").click()
        expect(page.locator("#lesson")).to_contain_text("went from")
        before, after = map(int, re.findall(r"\d+", page.locator("#lesson").inner_text())[-2:])
        assert after > before
        expect(page.locator("#words mark", has_text="Tisch")).to_be_visible()
        expect(page.locator("#streams bdi")).to_have_text("<b>guest")
        assert not overflows(page)
    assert [stream["tenant"] for stream in server.streams()] == ["playground"]


def test_the_page_asks_for_a_token_where_one_is_needed(serve, tmp_path):
    with open_page(serve("--data", tmp_path / "data", "--token", "t" * 16).ready().url) as page:
        page.get_by_label("API token").fill("t" * 16)
        page.get_by_role("button", name="Score").click()
        expect(page.locator("#decision")).to_contain_text("edit")


def test_the_demo_serves_its_sample(tmp_path):
    command = LIVEQE, "demo", "--serve", "--rows", 90, "--listen", f"127.0.0.1:{free_port()}"
    demo = Process(command, tmp_path / "log", {"BROWSER": "true"})
    try:
        with open_page(
            demo.wait_until(lambda: re.search(r"http://\S+", demo.log.read_text()), "its page")[0]
        ) as page:
            expect(page.locator("#streams bdi").first).to_have_text("thorough")
    finally:
        assert demo.end() == 0
