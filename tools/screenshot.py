"""Retakes docs/status-page.png from `trtexporter demo`. Needs Chromium. Run it with `make screenshot`."""

import json
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.components import require
from tests.support.processes import TRTEXPORTER, eventually, free_port, http_get, running

PICTURE = Path(__file__).parent.parent / "docs" / "status-page.png"


def main():
    address = f"127.0.0.1:{free_port()}"
    with running(*TRTEXPORTER, "demo", "--listen", address), sync_playwright() as playwright:
        eventually(lambda: http_get(f"http://{address}/readyz"))
        # The last builds of the backlog settle after a short quiet.
        eventually(
            lambda: (
                "deepstream"
                in {b["tool"] for b in json.loads(http_get(f"http://{address}/api/builds"))["builds"]}
            )
        )
        browser = playwright.chromium.launch(executable_path=require("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 1010}, device_scale_factor=1.5)
        page.goto(f"http://{address}/")
        for part in ("#running .area", "tbody.failed", "#failures .entry"):
            page.wait_for_selector(part)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
