"""The console in Chromium, behind a proxy with a path prefix."""

import json
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_fits, open_page, shows, tables
from tests.support.events import rows
from tests.support.processes import LIVEQE, Process, free_port
from tests.support.proxy import behind_proxy
from tests.support.topics import flags

MARKUP = "<img src=x onerror=alert(1)>"
OPERATOR, ACME = "o" * 16, "a" * 16
JOB = """<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" datatype="plaintext" source-language="en" target-language="de"><body><trans-unit id="1">
<source>Open the layer.</source><target>Öffnen Sie die Schicht.</target></trans-unit></body></file></xliff>"""


@pytest.fixture(autouse=True)
def chromium(needs):
    needs("chromium", "chromium")
    expect.set_options(timeout=60_000)


def press(page, button, answer=None):
    page.get_by_role("button", name=button).click()
    if answer:
        page.get_by_role("button", name=answer).click()


def upload(page, form, name, text):
    page.locator(f"#{form} [type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )


@pytest.mark.parametrize("backend", ["folder", pytest.param("kafka", marks=pytest.mark.kafka)])
def test_a_manager_s_day(backend, request, serve, tmp_path):
    where = (
        ("--data", tmp_path / "data") if backend == "folder" else flags(request.getfixturevalue("cluster"))
    )
    server = serve(*where).ready()
    server.post("post-edits", *rows(400, engine=MARKUP))
    before = server.http.get("/v1/activity").json()
    with behind_proxy(server) as url, open_page(url) as page:
        expect(page.locator("#place")).to_have_text("1 to 4 of 4")
        for stream in server.streams():
            cells = tables(page)["Editor"][stream["user"]]
            errors = stream["mean_hter"], stream["mae"], stream["learners"]["mean"]
            assert shows(cells["Post-edits"], stream["post_edits"])
            assert shows(cells["Checked"], stream["accepted"])
            for column, value in zip(
                ("Edits in 100 words", "Our error", "Running mean's error"), errors, strict=True
            ):
                assert shows(cells[column], 100 * value)
        page.get_by_label("One row for each").select_option("engine")
        accepted = sum(each["accepted"] for each in before if each["type"] == "day")
        assert shows(tables(page)["Engine"][MARKUP]["Accepted"], accepted / 400)
        expect(page.locator("#charts title").first).to_contain_text(": 400")

        page.get_by_label("Allowed risk, %").fill("25")
        expect(page.locator("#preview")).to_contain_text("risk of 25%")
        (preview,) = server.http.get("/v1/policy/preview?risk=0.25").json()
        assert shows(
            tables(page)["Language pair"]["en-de"]["Would have been accepted"], preview["accepted_share"]
        )
        assert server.http.get("/v1/policy").json()["risk"] == 0.1
        press(page, "Apply", "Yes")
        expect(page.locator("#limits .message")).to_contain_text("in force")
        assert server.http.get("/v1/policy").json()["risk"] == 0.25

        upload(page, "upload-glossary", "terms.csv", "en,de\nlayer,Ebene\n")
        press(page, "Set the glossary", "Yes")
        expect(page.locator("#upload-glossary .message")).to_contain_text("Entries: 1")
        upload(page, "upload-memory", "tm.csv", "source,target,pair\nClose it.,Schließen Sie es.,en-de\n")
        press(page, "Teach the memory", "Yes")
        expect(page.locator("#upload-memory .message")).to_contain_text("Pairs learned: 1")
        press(page, "Propose terms")
        expect(page.locator("#proposals")).to_contain_text("layerSchichtEbene")

        page.get_by_label("Rate a word").fill("2")
        dropped = page.evaluate_handle(
            "text => { const d = new DataTransfer(); d.items.add(new File([text], 'job.xlf')); return d }",
            JOB,
        )
        page.dispatch_event("#upload-job .drop", "drop", {"dataTransfer": dropped})
        expect(page.locator("#quote")).to_contain_text("6.00cost")
        for link, expected in (
            ("Save the marked file", r"Öffnen Sie die Schicht.*liveqe.*Ebene"),
            ("Save the quote", "job.xlf"),
        ):
            with page.expect_download() as saving:
                page.get_by_role("link", name=link).click()
            assert re.search(expected, saving.value.path().read_text(), re.DOTALL)
        assert_fits(page)

        page.goto(f"{url}docs")
        expect(page.locator("main")).to_contain_text("POST /v1/score")
        expect(page.locator("#Prediction")).to_contain_text("expected_hter")
        assert_fits(page)
    server.end(signal.SIGKILL if backend == "folder" else signal.SIGTERM)  # Kafka is slow to miss a worker
    assert serve(*where).ready().http.get("/v1/activity").json() == before


def test_trying_and_teaching_on_a_phone(serve, tmp_path):
    server = serve("--data", tmp_path / "data", "--token", OPERATOR, "--tenant-token", f"acme={ACME}").ready()
    server.http.headers["authorization"] = f"Bearer {OPERATOR}"
    with open_page(server.url, PHONE) as page:
        mt, post_edit = page.get_by_label("Machine translation"), page.get_by_label("Your post-edit")
        message, lesson = page.locator("#segment .message"), page.locator("#lesson .message")

        def score(language="de"):
            page.get_by_label("Into", exact=True).fill(language)
            press(page, "Score")

        for token, text in ("", "needs an API token"), ("x" * 16, "token is not valid"):
            page.get_by_label("API token").fill(token)
            score()
            expect(message).to_contain_text(text)
            expect(message).to_be_in_viewport()
        page.get_by_label("API token").fill(ACME)
        for language in "cz", "xx":
            score(language)
            expect(message).to_contain_text(re.compile(f"“{language}”.*“cs”"))

        post_edit.fill("Speichern Sie die Tabelle.")
        mt.fill(arabic := f"😀 {MARKUP} PDF احفظ الجدول")
        score("ar")
        expect(page.locator("#result dd[dir=rtl]")).to_have_text(arabic)
        expect(page.locator("#result bdi[dir=ltr]")).to_have_text(MARKUP)
        expect(post_edit).to_have_value("Speichern Sie die Tabelle.")
        assert server.http.get("/v1/activity").json() == []

        score()
        mt.fill("Speichern Sie den Tisch.")
        for _ in range(2):
            with page.expect_response(re.compile("post-edits")):
                press(page, "Teach…", "Yes")
            expect(page.locator("#lesson")).to_have_attribute("aria-busy", "false")
        expect(lesson).to_contain_text("you made 40.0 edits")
        post_edit.fill("")
        press(page, "Teach…")
        expect(page.locator("dialog")).to_contain_text("The post-edit is empty")
        page.keyboard.press("Escape")
        assert [(each["tenant"], each["post_edits"], each["mean_hter"]) for each in server.streams()] == [
            ("acme", 1, 0.4)
        ]
        assert_fits(page)

        acme = {"authorization": f"Bearer {ACME}"}
        for path in "activity", "policy/preview", "glossary/proposals":
            assert server.http.get(f"/v1/{path}?tenant=rival", headers=acme).status_code == 403
        row = json.dumps({"source": "a", "mt": "b", "target": "b", "pair": "en-de", "tenant": "rival"})
        for path in "jobs", "memory/file":
            assert (
                "another tenant"
                in server.http.post(f"/v1/{path}?name=a.jsonl", content=row, headers=acme).text
            )
        assert server.http.post("/v1/jobs?name=../a.jsonl", content=row).status_code == 400

        server.end(signal.SIGKILL)
        page.emulate_media(media="screen")
        score()
        expect(message).to_contain_text("The server does not answer")


def test_the_demo_opens_the_console_which_pages_through_10_000_streams(tmp_path):
    command = LIVEQE, "demo", "--serve", "--rows", 30, "--listen", f"127.0.0.1:{free_port()}"
    demo = Process(command, tmp_path / "log", {"BROWSER": "true"})
    try:
        url = demo.wait_until(lambda: re.search(r"http://\S+", demo.log.read_text()), "its page")[0]
        with open_page(url) as page:
            expect(page.locator("#groups")).to_contain_text("thorough")
            group = page.request.get(url.partition("?")[0] + "v1/activity").json()[0]
            many = [group | {"user": f"editor-{n}", "post_edits": n + 1} for n in range(10_000)]
            page.route("**/v1/activity*", lambda route: route.fulfill(json=many))
            press(page, "Show")
            expect(page.locator("#place")).to_have_text("1 to 25 of 10,000")
            first = page.locator("#groups tbody th").first
            press(page, "Next")
            expect(first).to_have_text("editor-9974")
            page.get_by_role("button", name="Post-edits").press("Enter")
            expect(first).to_have_text("editor-0")
            page.get_by_label("Filter").fill("EDITOR-777")
            expect(page.locator("#place")).to_have_text("1 to 11 of 11")
    finally:
        assert demo.end() == 0
