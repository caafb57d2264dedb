"""Debian's Chromium, headless."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PHONE, PAPER = 360, 688  # pixels; the second is A4 inside its margins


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


def tables(page):
    """The page's tables by the heading of their first column: each row's cells, by the columns' headings."""
    found = {}
    for table in page.locator("table").all():
        (first, *headings), *rows = table.evaluate(
            "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent.trim()))"
        )
        for name, *cells in rows:
            found.setdefault(first, {}).setdefault(name, {}).update(zip(headings, cells, strict=True))
    return found


def shows(text, value):
    """Whether a figure on a page is the value, to the digits that it has."""
    if value is None or isinstance(value, str):
        return text == ("–" if value is None else value)
    number = text.split()[0].replace(",", "")
    digits = number.removesuffix("%")
    return abs(float(digits) - value * (100 if digits != number else 1)) <= 0.5001 / 10 ** len(
        digits.partition(".")[2]
    )


def cut_off(page):
    """The cells and texts that reach past the edge of their section."""
    return page.locator("th, td, dd, svg").evaluate_all(
        """all => all.filter(each => each.getBoundingClientRect().right
            > each.closest('section').getBoundingClientRect().right).map(each => each.textContent)"""
    )


def assert_fits(page):
    """On a phone, just above its layout, and on paper."""
    for width, media in (PHONE, "screen"), (770, "screen"), (PAPER, "print"):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert (overflows(page), cut_off(page)) == (False, [])
