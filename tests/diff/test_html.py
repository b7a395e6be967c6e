"""The HTML report, in a real browser."""

import pytest

from tests.support import logs
from tests.support.browser import chromium
from tests.support.runs import Layer, trtexec

NAME = "<script>document.title='run'</script> q || k \"><img src=x>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.mark.parametrize("width", [1280, 390])
def test_the_report_is_one_file_with_true_bars_and_names_as_text(commands, browser, width):
    old = trtexec(layers=[Layer(NAME, 0.1), Layer("head", 0.1)])
    new = trtexec(qps=300, layers=[Layer(NAME, 0.9), Layer("head", 0.3)]) + logs.failed("bert")
    commands.save("report.html", commands.diff(old, new, "--format=html").stdout)
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((commands.folder / "report.html").as_uri())
    assert (page.title(), len(requests), page.locator("script, img").count()) == ("trtexporter diff", 1, 0)
    assert NAME in page.locator("td").all_inner_texts()
    longer, shorter = (
        bar.bounding_box()["width"] for bar in page.locator("figure").last.locator("rect").all()
    )
    assert longer / shorter == pytest.approx(4, rel=0.02)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.close()
