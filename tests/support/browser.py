"""Headless Chromium, on the status page."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.support.components import missing, require, require_module


def expect(subject):
    return require_module("playwright.sync_api").expect(subject)


@contextmanager
def chromium():
    api, program = require_module("playwright.sync_api"), require("chromium")
    api.expect.set_options(timeout=60_000)
    with api.sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=program)
        except api.Error as error:  # Ubuntu's is a script that needs a snap.
            missing(f"a chromium that starts ({error.message.splitlines()[0]})")
        yield browser


@contextmanager
def opened(browser, url, **options):
    """Also fails if a script does, or if the page asks any other server for anything."""
    errors, requests = [], []
    with browser.new_context(**options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        expect(page.locator("#connection")).to_have_text("Live")
        yield page
    assert not errors
    assert {urlsplit(request).port for request in requests} == {urlsplit(url).port}
