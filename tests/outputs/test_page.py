"""The status page in headless Chromium."""

import re
import time

import pytest
from msgspec import structs

from tests.support import logs
from tests.support.browser import chromium, expect, opened
from tests.support.exporter import exporter
from tests.support.outputs import build, served
from trtexporter.records.report import InputHealth
from trtexporter.records.results import (
    Benchmark,
    EngineLoad,
    Error,
    ModelLoad,
    ModelState,
    Phase,
    ServerCrash,
    ServerStart,
    ServerState,
)

MARKUP = "<img src=x onerror=alert(1)><b>bold"
PANELS = ("failures", "running", "builds", "starts", "servers", "models", "inputs")


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def in_pod(pod, model, tool="triton"):
    return {"source": f"{pod}/0.log", "labels": {"pod": pod}, "tool": tool, "model": model}


def everything(text):
    """A report with this text wherever a log can put some."""
    now, where = time.time(), in_pod(text, text)

    def failed(reason):
        return where | {"reason": reason, "evidence": text, "ended_at": now}

    timeline = {
        "started_at": now - 90,
        "phases": (Phase("parse", now - 90, 20), Phase("tactic_selection", now - 70, None)),
        "gpu_memory": ((now - 85, 500), (now - 40, 2048)),
        "gpu_model": text,
    }
    return {
        "in_progress": (build(**where, **timeline, outcome="in_progress"),),
        "builds": (
            build(**failed("out_of_memory"), **timeline, outcome="failed", trt_version=text),
            build(**where, build_id=f"{text}2", seconds=5, ended_at=now - 5, gpu_model=text),
        ),
        "failed_loads": (EngineLoad(**failed("file_io"), outcome="failed"),),
        "models": (ModelState(**where, reason="model_code", evidence=text, version=text, ready=False),),
        "servers": (ServerState(**where, ready=True),),
        "server_starts": (ServerStart(**where, start_id=text, outcome="succeeded", ended_at=now),),
        "server_crashes": (ServerCrash(**failed("crashed")),),
        "errors": (Error(**failed("cuda_error"), kind="runtime", count=2),),
        "inputs": (InputHealth(name=text, kind="file", problem=text),),
    }


def open_first_build(page):
    page.get_by_role("button", name="Details of").first.click()


def test_a_client_from_elsewhere_gets_the_advice_and_is_told_how_to_see_the_line(browser):
    elsewhere = {"extra_http_headers": {"X-Forwarded-For": "192.0.2.1"}}
    with served(everything("some text")) as site:
        with opened(browser, site.url, **elsewhere) as page:
            expect(page.locator("#notices")).to_contain_text("kubectl port-forward")
            expect(page.locator("#failures")).to_contain_text("Try: Free the GPU")
            expect(page.locator("samp")).to_have_count(0)
        with opened(browser, site.url) as page:
            expect(page.locator("#failures samp").first).to_have_text("some text")
            expect(page.locator("#notices")).not_to_contain_text("port-forward")


def test_a_build_is_followed_from_start_to_cause_without_a_reload(browser, tmp_path):
    error, *verdicts, banner = logs.build_failure().splitlines(keepends=True)
    with (
        exporter(tmp_path, logs.build_start(), f"--model={MARKUP}") as daemon,
        opened(browser, daemon.url) as page,
    ):
        expect(page.locator("#running .name")).to_have_text(MARKUP)
        expect(page.locator("#running .elapsed")).to_have_text(re.compile(r"\ds"))
        expect(page.locator("#inputs")).to_contain_text("caught up")
        daemon.append(error)
        expect(page.locator("#running samp")).to_contain_text("OutOfMemory")
        daemon.append("".join(verdicts) + banner)
        for text in (MARKUP, "out_of_memory", "OutOfMemory (no further information)", "Try: Free the GPU"):
            expect(page.locator("#failures")).to_contain_text(text)
        expect(page.locator("#running")).to_be_hidden()
        page.get_by_role("link", name="the build").click()
        expect(page.locator("tbody.failed .details")).to_contain_text("OutOfMemory")


def test_a_build_that_waits_to_be_counted_is_listed(browser):
    with served({"settling": (build("bert"),)}) as site, opened(browser, site.url) as page:
        expect(page.locator("#builds tbody.succeeded")).to_contain_text("not counted yet")


def test_a_run_whose_benchmark_failed_gets_no_green_tick(browser):
    failure = Benchmark(
        **in_pod("p", "bert"), build_id="bert", precision="fp16", outcome="failed", reason="cuda_error"
    )
    records = {"builds": (build("bert"), build("yolo")), "failed_benchmarks": (failure,)}
    with served(records) as site, opened(browser, f"{site.url}/?failed=1") as page:
        expect(page.locator("#builds .name")).to_have_text(["bert"])
        expect(page.locator("#builds .note")).to_have_text("Built, but its benchmark failed: cuda_error")
        expect(page.locator("#builds .mark.good")).to_have_count(0)
        expect(page.locator("#failures .where")).to_contain_text("failed benchmark")


def test_log_text_stays_text(browser):
    with served(everything(MARKUP)) as site, opened(browser, site.url) as page:
        page.locator("#builds .name").first.click()
        open_first_build(page)
        for part in (*PANELS, "builds .cause", "builds .facts", "trends", "model", "notices"):
            expect(page.locator(f"#{part}")).to_contain_text(MARKUP)
        assert page.locator("#page img").count() == 0


@pytest.mark.parametrize("width", [320, 390, 700, 1280])
def test_long_names_are_shown_whole_and_do_not_push_the_page_sideways(browser, width):
    viewport = {"width": width, "height": 800}
    with served(everything("long" * 100)) as site, opened(browser, site.url, viewport=viewport) as page:
        page.locator("#builds .name").first.click()
        open_first_build(page)
        assert page.evaluate("() => document.documentElement.scrollWidth") == width
        fits = "all => all.every(each => each.scrollWidth <= each.clientWidth)"
        assert page.locator(".card, .name, .where").evaluate_all(fits)


def test_a_build_in_progress_shows_its_phase_time_and_memory(browser):
    with served(everything("bert")) as site, opened(browser, site.url) as page:
        expect(page.locator("#running .phase")).to_contain_text("Tactic selection for 1m")
        expect(page.locator("#running .readout")).to_have_text("highest 2 GiB")
        open_first_build(page)
        page.locator("#builds .canvas").hover(position={"x": 100, "y": 10})
        expect(page.locator("#builds .readout")).to_contain_text("500 MiB at")


def test_an_open_row_stays_in_sight_and_keeps_the_focus_as_newer_builds_come(browser):
    first = build("first", ended_at=10)
    with served({"builds": (first,), "kept": 500}) as site, opened(browser, site.url) as page:
        opener = page.get_by_role("button", name="Details of first")
        opener.press("Enter")
        newer = (build(f"net{n}", ended_at=20) for n in range(30))
        site.records["builds"] = (*newer, structs.replace(first, throughput_qps=12.5))
        expect(page.locator("#builds .facts")).to_contain_text("12.5 qps")
        expect(page.locator("#builds .more")).to_have_text("18 more")
        expect(opener).to_be_focused()
        opener.press("Enter")
        expect(page.locator("#builds .facts")).to_have_count(0)
        expect(opener).to_be_focused()
        expect(page.locator("#limit")).to_contain_text("the newest 500 builds")


def test_the_address_holds_the_filter_and_what_is_open(browser):
    builds = (
        *(build(f"net{n}", ended_at=20, outcome="failed", reason="crashed") for n in range(30)),
        build("bert & co", ended_at=10, outcome="failed", reason="crashed"),
        build("crash dummy", ended_at=10),
    )
    with served({"builds": builds}) as site:
        with opened(browser, site.url) as page:
            page.get_by_label("Filter").fill("CRASH &")
            expect(page.locator("#builds .name")).to_have_text(["bert & co"])
            open_first_build(page)
            page.get_by_label("Filter").fill("crash")
            page.get_by_label("Failed only").check()
            address = page.url
        with opened(browser, address) as page:
            expect(page.get_by_label("Filter")).to_have_value("crash")
            expect(page.get_by_label("Failed only")).to_be_checked()
            expect(page.locator("#builds .more")).to_have_text("18 more")
            expect(page.locator("#builds .facts")).to_contain_text("bert & co")
            expect(page.locator("#builds .facts")).to_be_in_viewport()
            site.records = {}
            expect(page.locator("#notices")).to_contain_text("bert & co is not, or no longer, kept")


def test_the_filter_covers_every_panel(browser):
    one, other = everything("alpha"), everything("omega")
    with served({key: one[key] + other[key] for key in one}) as site, opened(browser, site.url) as page:
        page.get_by_label("Filter").fill("omega")
        for panel in PANELS:
            expect(page.locator(f"#{panel}")).to_contain_text("omega")
            expect(page.locator(f"#{panel}")).not_to_contain_text("alpha")
        page.get_by_label("Filter").fill("neither")
        expect(page.locator("section:visible")).to_have_count(0)
        expect(page.locator("#empty")).to_contain_text("matches")


def test_a_chosen_model_stands_alone_with_its_trend_until_back_is_pressed(browser):
    builds = (
        build("resnet50_v2", seconds=999, ended_at=400),
        build("resnet50", build_id="new", seconds=120, throughput_qps=50, ended_at=300),
        build("resnet50", build_id="old", seconds=60, throughput_qps=100, ended_at=100),
    )
    with served({"builds": builds}) as site, opened(browser, site.url) as page:
        page.get_by_label("Model", exact=True).select_option("resnet50")
        expect(page.locator("#builds .name")).to_have_text(["resnet50"] * 2)
        expect(page.locator("#trends .readout")).to_have_text(["latest 2m 00s", "latest 50 qps"])
        heights = page.locator("#trends circle").evaluate_all("all => all.map(c => c.getAttribute('cy'))")
        assert heights == ["50%", "0%", "0%", "50%"]
        page.go_back()
        expect(page.locator("#builds .name")).to_have_count(3)
        expect(page.locator("#trends")).to_be_hidden()


def test_with_only_servers_it_leads_with_each_replicas_failure(browser):
    now = time.time()

    def failed(pod, model, line, minutes):
        why = {"reason": "missing_dependency", "evidence": line, "ended_at": now - 60 * minutes}
        return in_pod(pod, model) | why | {"outcome": "failed"}

    tries = [("a", "no numpy", 2), ("a", "no numpy", 4), ("b", "no torch", 7)]
    phases = (Phase("download", now - 90, 70), Phase("weights", now - 20, None))
    records = {
        "failed_loads": [ModelLoad(**failed(pod, "ranker", *why), version="1") for pod, *why in tries],
        "server_starts": [ServerStart(**failed(pod, "", *why), start_id=pod) for pod, *why in tries],
        "starting": [
            ServerStart(
                **in_pod("c", "qwen", "vllm"),
                start_id="c",
                outcome="in_progress",
                started_at=now - 90,
                phases=phases,
            )
        ],
        "servers": [
            ServerState(**where, ready=False) for where in (in_pod("c", "qwen", "vllm"), in_pod("a", ""))
        ],
        "loading": [
            ModelLoad(**in_pod("d", "slow"), version="1", outcome="in_progress", started_at=now - 7200)
        ],
    }
    with served(records) as site, opened(browser, site.url) as page:
        expect(page.locator("main section:visible h2")).to_have_text(["What failed", "Server starts"])
        expect(page.locator("#totals")).to_have_text("Servers ready0 of 2")
        expect(page.locator("#failures samp")).to_have_text(["no numpy", "no torch"])
        expect(page.locator("#failures time")).to_have_text(["2m ago", "7m ago"])
        expect(page.locator("#failures .where").first).to_have_text(
            "2 failed model loads, 2 failed starts · triton · a"
        )
        expect(page.locator("#starts .keys").first.locator("span")).to_have_text(
            ["Download 1m 10s", "Weights"]
        )
        expect(page.locator("#servers .aside")).to_have_text(["down", "starting"])
        expect(page.locator("#models .entry")).to_contain_text("loadingd for 2h")


def test_replicas_share_an_entry_and_what_is_not_ready_comes_first(browser):
    models = tuple(
        ModelState(**in_pod(pod, model), version="1", ready=model == "bert")
        for model in ("bert", "yolo")
        for pod in "abcde"
    )
    with served({"models": models}) as site, opened(browser, site.url) as page:
        expect(page.locator("#models .name")).to_have_text(["yolo", "bert"])
        expect(page.locator("#models .entry").first.locator(".where")).to_have_text(
            ["a", "b", "c", "and 2 more"]
        )


def test_an_exporter_that_sees_too_little_does_not_look_healthy(browser, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.odd").symlink_to(f"{name}.odd")
    globs = (f"--file={tmp_path}/*.none", f"--file={tmp_path}/*.odd")
    with exporter(tmp_path, "", *globs) as daemon, opened(browser, daemon.url) as page:
        expect(page.locator("#notices")).to_contain_text(f"No file matches {tmp_path}/*.none")
        expect(page.locator("#inputs")).to_contain_text("3 files unreadable")
        for name in "abc":
            expect(page.locator("#inputs")).to_contain_text(f"{name}.odd: Too many levels of symbolic links")
        expect(page.locator("#empty")).to_contain_text("has shown in the logs yet")


def test_with_the_daemon_down_nothing_looks_live_wherever_one_has_scrolled(browser, tmp_path):
    with exporter(tmp_path, logs.failed() * 20) as daemon, opened(browser, daemon.url) as page:
        expect(page.locator("#inputs .mark.good")).to_have_count(1)
        page.clock.install()
        daemon.process.terminate()
        expect(page.locator("#connection")).to_contain_text("No answer. This is how things stood at")
        page.clock.fast_forward("05:00")
        expect(page.locator("#inputs .aside")).to_have_text("not known")
        expect(page.locator("#inputs time")).to_have_text(re.compile(r"\dm ago"))
        page.locator("#limit").scroll_into_view_if_needed()
        expect(page.locator("#totals")).not_to_be_in_viewport()
        expect(page.locator("#connection")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ({"status": 503, "json": {"message": "no healthy upstream"}}, "The server answered 503"),
        ({"status": 401, "body": "credentials needed"}, "Not allowed (401)"),
        ({"status": 200, "body": "<html>Log in"}, "not the exporter's"),
        ({"status": 200, "json": {"message": "fine"}}, "not the exporter's"),
    ],
)
def test_a_proxys_answer_is_told_for_what_it_is(browser, answer, told):
    with served(everything("bert")) as site, opened(browser, site.url) as page:
        page.route("**/api/builds", lambda route: route.fulfill(**answer))
        expect(page.locator("#connection")).to_contain_text(told)
        expect(page.locator("#builds")).to_contain_text("bert")
        expect(page.locator("#page")).not_to_contain_text("NaN")
        page.unroute("**/api/builds")
        expect(page.locator("#connection")).to_have_text("Live")


def test_the_page_works_behind_a_password_and_in_the_dark(browser, tmp_path):
    (tmp_path / "users").write_text("ann:secret\n")
    with (
        served(everything("bert"), basic_auth_file=str(tmp_path / "users")) as site,
        opened(browser, site.url.replace("//", "//ann:secret@"), color_scheme="dark") as page,
    ):
        expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 24)")
        for text, rows in (("neither", 0), ("", 2)):
            page.get_by_label("Filter").fill(text)
            expect(page.locator("#builds tbody")).to_have_count(rows)
