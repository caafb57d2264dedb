"""Debian's Chromium, headless."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def open_page(url, width=1_200):
    """Fails if the page reports an error or asks anything of another host."""
    faults = []

    def route(request):
        if request.request.url.startswith(url.partition("/?")[0]):
            request.continue_()
        else:
            faults.append(request.request.url)
            request.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.route("**/*", route)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(url)
        yield page
        browser.close()
    assert not faults


def overflows(page):
    return page.locator("html").evaluate("root => root.scrollWidth > root.clientWidth")
