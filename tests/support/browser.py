"""Headless Chromium, on the status page."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.support.components import require


@contextmanager
def chromium():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"))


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
