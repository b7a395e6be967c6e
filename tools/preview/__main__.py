"""Draws each dashboard with the demo's live data, using Grafana's own components. Run `make preview`.

Needs npm, Chromium and Prometheus. It is not Grafana: see docs/dashboards.md for what it leaves out.
"""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from tests.support.components import TOOLS
from tests.support.dashboards import Viewer, dashboards, panels_of
from tests.support.demo import monitored_demo

HERE = Path(__file__).parent


@click.command()
@click.option("--seconds", default=120, show_default=True, help="How long to scrape the demo first.")
@click.option("--width", default=1600, show_default=True, help="Of the browser's window.")
@click.option("--out", default="dist/preview", show_default=True, type=Path, help="Folder for the pictures.")
@click.option("--evidence", is_flag=True, help="Run the demo with --evidence-in-metrics.")
def preview(seconds, width, out, evidence):
    if absent := [program for program in ("npm", "chromium", "prometheus") if not shutil.which(program)]:
        raise click.ClickException(f"install {' and '.join(absent)} first")
    with tempfile.TemporaryDirectory() as name:
        script = bundle(Path(name))
        # Grafana's components use localStorage, which about:blank lacks.
        blank = Path(name, "index.html")
        blank.write_text("<!doctype html><body>")
        with monitored_demo(Path(name), *["--evidence-in-metrics"] * evidence) as server:
            time.sleep(seconds)
            views = {name: view_of(board, server, seconds) for name, board in dashboards().items()}
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for board, view in views.items():
                page = browser.new_page(viewport={"width": width, "height": 600})
                page.goto(blank.as_uri())
                page.add_style_tag(path=script.with_suffix(".css"))
                page.add_script_tag(path=script)
                page.evaluate("view => draw(view)", view)
                page.wait_for_timeout(2000)
                if errors := page.page_errors():
                    raise click.ClickException(f"{board} could not be drawn: {errors[0].stack}")
                page.screenshot(path=out / f"{board}.png", full_page=True)
                click.echo(out / f"{board}.png")


def bundle(folder):
    prefix = TOOLS / "grafana-preview"
    prefix.mkdir(parents=True, exist_ok=True)
    shutil.copy(HERE / "package.json", prefix)
    install = "npm install --ignore-scripts --legacy-peer-deps --no-audit --no-fund --silent"
    subprocess.run(install.split(), cwd=prefix, check=True)
    modules, script = prefix / "node_modules", folder / "preview.js"
    flags = ["--bundle", "--define:global=window", "--loader:.ttf=empty", "--log-level=error"]
    # The ES module builds import some of their dependencies in a way that only webpack understands.
    flags += [
        f"--alias:@grafana/{name}={modules}/@grafana/{name}/dist/cjs/index.cjs" for name in ("ui", "data")
    ]
    subprocess.run(
        [modules / ".bin" / "esbuild", HERE / "dashboard.jsx", f"--outfile={script}", *flags],
        env=os.environ | {"NODE_PATH": str(modules)},
        check=True,
    )
    return script


def view_of(board, server, scraped_seconds):
    """The dashboard with Prometheus's answers in it."""
    now = time.time()
    whole_range = 3600 * int(board["time"]["from"].removeprefix("now-").removesuffix("h"))
    for panel in panels_of(board):
        # A graph of scraped samples is zoomed in to the minutes that were scraped.
        zoomed = panel["type"] == "timeseries" and "maxDataPoints" not in panel
        viewer = Viewer(server, scraped_seconds if zoomed else whole_range)
        panel["from"], panel["to"] = 1000 * (now - viewer.seconds), 1000 * now
        panel["step"] = viewer.step(panel)
        for target in panel["targets"]:
            target["result"] = viewer.ask(panel, target, now)
    return board


if __name__ == "__main__":
    preview()
