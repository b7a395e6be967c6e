"""`serve --journal`, with the real journalctl on real journal files."""

import os
import random
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from tests.support import logs, server_logs
from tests.support.journal import RUNNING_BOOT, START, Journal
from tests.support.processes import eventually, trtexporter
from tests.support.saved import in_turns
from tests.support.serving import serving
from trtexporter.inputs.journal.journalctl import entry_of

EARLIER_BOOT, EARLIEST_BOOT = "b" * 32, "a" * 32


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path)


@pytest.fixture
def serve(tmp_path, journal):
    return partial(serving, tmp_path, "--journal", "--state-dir", tmp_path / "state", env=journal.on_path())


def counted(server):
    """The number of builds of each model and outcome."""
    samples = server.scrape().select("trt_builds_total")
    found = {(s.labels["model"], s.labels["outcome"]): 0 for s in samples}
    return {(m, o): server.total("trt_builds_total", model=m, outcome=o) for m, o in found}


def once_each(*models):
    return {(model, "succeeded"): 1 for model in models}


def children(server):
    tasks = Path(f"/proc/{server.process.pid}/task").glob("*/children")
    return [int(pid) for task in tasks for pid in task.read_text().split()]


def follower(server):
    return next((p for p in children(server) if b"--follow" in Path(f"/proc/{p}/cmdline").read_bytes()), None)


@pytest.mark.parametrize("boot", [RUNNING_BOOT, EARLIER_BOOT], ids=["of this machine", "copied"])
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL], ids=lambda stop: stop.name)
def test_each_build_counts_once_across_restarts(journal, serve, boot, stop):
    journal.boot(boot)
    journal.log(logs.passed("before")).write()
    with serve() as server:
        server.wait_for_builds(1)
        journal.log(logs.failed("live"), pid=101).log(logs.build_start("open"), pid=102).write()
        server.wait_for("trt_builds_in_progress", 1, model="open")
        server.stop(stop)
    journal.log(logs.build_success("open"), pid=102).log(logs.passed("meanwhile"), pid=103).write()
    for _ in range(2):
        with serve() as server:
            server.wait_for_builds(4, host="orin")
            assert counted(server) == once_each("before", "open", "meanwhile") | {("live", "failed"): 1}
            assert (server.dropped(), server.problems()) == ({}, [])


def test_kills_in_the_middle_of_a_backlog_lose_and_repeat_nothing(tmp_path, journal, serve):
    chance, builds = random.Random(1), 1500
    for number in range(builds):
        journal.log(logs.passed(), pid=1000 + number, _SYSTEMD_INVOCATION_ID=f"{number + 1:032x}")
    journal.write()

    def last_save():
        return max((path.stat().st_mtime_ns for path in tmp_path.glob("state/*")), default=0)

    for _ in range(4):
        with serve(ready=False) as server:
            for _ in range(chance.randint(1, 3)):
                last = eventually(last_save)
                eventually(lambda last=last: last_save() != last or follower(server))
            server.stop(signal.SIGKILL)
    with serve() as server:
        eventually(lambda: follower(server))
        scrape = server.wait_for_builds(builds, outcome="succeeded")
        assert scrape.total("trt_builds_total") == builds
        assert scrape.total("trtexporter_streams", state="active") == 1


@pytest.mark.parametrize("clock", [START + 3600, START - 3600], ids=["clock kept", "clock behind"])
@pytest.mark.parametrize("kept", [True, False], ids=["journal kept", "journal in memory"])
def test_a_reboot(journal, serve, clock, kept):
    journal.boot(EARLIER_BOOT)
    journal.log(logs.passed("read")).log(logs.build_start("cut_off"), pid=101).write("earlier")
    with serve() as server:
        server.wait_for("trt_builds_in_progress", 1, model="cut_off")
    if kept:
        journal.log(logs.passed("unread"), pid=102).write("earlier")
    else:
        (journal.folder / "earlier.journal").unlink()
    journal.boot(RUNNING_BOOT, clock)
    journal.log(logs.passed("after"), pid=101).write()
    expected = once_each("read", "after", *["unread"] * kept) | {("cut_off", "unfinished"): 1}
    for start in ("first", "second"):
        with serve() as server:
            eventually(lambda: follower(server))
            journal.log(logs.passed(start), pid=103).write()
            expected |= once_each(start)
            server.wait_for_builds(1, model=start)
            assert counted(server) == expected


def test_earlier_boots_are_read_oldest_first_and_leave_no_server_ready(journal, serve):
    for boot, clock, seconds in (EARLIEST_BOOT, START - 7200, 10), (EARLIER_BOOT, START - 3600, 20):
        journal.boot(boot, clock)
        journal.log(logs.passed(seconds=seconds)).log(server_logs.triton_ready(), "tritonserver", 7).write(
            boot
        )
    journal.boot(RUNNING_BOOT)
    journal.add("Linux version 5.15", "kernel", None, None).write()
    with serve() as server:
        server.wait_for("trt_server_starts_total", 2)
        assert [build["seconds"] for build in server.status()["builds"]] == [20, 10]
        assert not server.scrape().select("trt_server_ready") + server.scrape().select("trt_model_ready")


def test_a_file_that_a_power_cut_has_damaged_hides_nothing_new_and_repeats_nothing(journal, serve):
    journal.boot(EARLIEST_BOOT).log("noise\n" * 60).write("damaged")
    journal.boot("c" * 32, START + 1000).add("Linux version 5.15").write("damaged")
    damaged = journal.folder / "damaged.journal"
    whole = damaged.read_bytes()
    damaged.write_bytes(whole[: whole.index(b"_BOOT_ID=ccc") // 4096 * 4096].ljust(len(whole), b"\0"))
    journal.boot(EARLIER_BOOT, START + 2000).add("Linux version 5.15").write("earlier")
    journal.boot(RUNNING_BOOT, START - 3600).log(logs.passed("before")).write()
    with serve() as server:
        server.wait_for_builds(1)
        journal.log(logs.passed("live"), pid=101).write()
        server.wait_for_builds(1, model="live")
    damaged.unlink()
    journal.log(logs.passed("after"), pid=102).write()
    with serve() as server:
        server.wait_for_builds(1, model="after")
        assert counted(server) == once_each("before", "live", "after")


def test_a_boot_that_is_away_for_a_while_goes_on_where_it_was_left(tmp_path, journal, serve):
    journal.boot(EARLIEST_BOOT).log(logs.passed("first")).write("earliest")
    with serve() as server:
        server.wait_for_builds(1)
    journal.log(logs.passed("unread"), pid=101).write("earliest")
    (journal.folder / "earliest.journal").rename(tmp_path / "unmounted")
    journal.boot(EARLIER_BOOT, START + 3600).log(logs.passed("second")).write("earlier")
    with serve() as server:
        server.wait_for_builds(2)
    (tmp_path / "unmounted").rename(journal.folder / "earliest.journal")
    journal.boot(RUNNING_BOOT, START + 7200).log(logs.passed("third")).write()
    with serve() as server:
        server.wait_for_builds(1, model="third")
        assert counted(server) == once_each("first", "unread", "second", "third")


def test_the_running_boot_is_found_when_it_shows_late(journal, serve):
    journal.boot(EARLIER_BOOT).log(logs.passed("earlier")).write("earlier")
    with serve() as server:
        server.wait_for_builds(1)
        journal.boot(RUNNING_BOOT, START - 3600).log(logs.passed("running")).write()
        server.wait_for_builds(1, model="running")
        assert counted(server) == once_each("earlier", "running")


def test_an_earlier_boot_that_journalctl_fails_on_holds_up_nothing(journal, serve):
    journal.on_path(f'case "$*" in *--all*{EARLIER_BOOT}) exit 1; esac')
    journal.boot(EARLIER_BOOT).log(logs.passed("earlier")).write("earlier")
    journal.boot(RUNNING_BOOT, START + 3600).log(logs.passed("running")).write()
    with serve() as server:
        server.wait_for_builds(1, model="running")
        eventually(lambda: [line["boot"] for line in server.logged("warning")] == [EARLIER_BOOT])


def test_a_burst_that_ends_in_a_long_entry_does_not_stop_the_timers(journal, serve):
    journal.add("started").write()
    with serve() as server:
        eventually(lambda: follower(server))
        journal.log(logs.passed().rpartition("&&&& PASSED")[0]).add("y" * 100_000, "other", 9).write()
        server.wait_for_builds(1, outcome="succeeded")


def test_bytes_that_are_not_utf8_lose_no_entry():
    assert entry_of(b'{"__CURSOR":"s=1","MESSAGE":"caf\xe9"}').field("MESSAGE") == "caf\ufffd"


def test_the_entry_after_a_deleted_file_is_not_passed_over(journal, serve):
    journal.log(logs.passed("first")).write("archived")
    with serve() as server:
        server.wait_for_builds(1)
    journal.add(logs.passed("in_one_entry"), pid=101).write()
    (journal.folder / "archived.journal").unlink()
    with serve() as server:
        server.wait_for_builds(1, model="in_one_entry")
        assert counted(server) == once_each("first", "in_one_entry")


def test_from_end_skips_only_what_the_first_start_finds(journal, serve):
    journal.boot(EARLIER_BOOT, START - 3600)
    journal.log(logs.passed("older")).write("earlier")
    journal.boot(RUNNING_BOOT)
    journal.log(logs.passed("old")).write()
    with serve("--from-end"):
        pass
    journal.log(logs.passed("new"), pid=101).write()
    with serve("--from-end") as server:
        server.wait_for_builds(1, model="new")
        assert counted(server) == once_each("new")


def test_the_cursor_is_kept_while_the_journal_is_not_read(journal, serve):
    journal.log(logs.passed("first")).write()
    with serve() as server:
        server.wait_for_builds(1)
    with serve("--no-journal", "--stdin"):
        journal.log(logs.passed("second"), pid=101).write()
    with serve() as server:
        server.wait_for_builds(1, model="second")
        assert counted(server) == once_each("first", "second")


def test_processes_are_told_apart_and_long_coloured_and_unattributed_lines_count(journal, serve):
    long_error = "[03/14/2026-09:00:09] [E] Error[2]: Error Code 2: OutOfMemory (" + "x " * 9000 + ")"
    for number, line in in_turns(logs.failed("bad"), logs.passed("good")):
        journal.add(line.rstrip().replace("[E]", "\x1b[31m[E]\x1b[0m"), pid=100 + number)
    journal.add("y" * 400_000, pid=50)
    journal.log(logs.build_start("long"), pid=200).add(long_error, pid=200)
    journal.add(logs.failed("long").splitlines()[-1], pid=200, unit=None)
    journal.log(logs.build_start("killed"), pid=300, unit="other.service")
    journal.add("Out of memory: Killed process 300 (trtexec) total-vm:9kB", "kernel", None, None).write()
    with serve() as server:
        server.wait_for("build_failures_total", 3, reason="out_of_memory")
        assert counted(server) == once_each("good") | {(m, "failed"): 1 for m in ("bad", "long", "killed")}
        assert server.dropped() == {"long_line": 1}


def test_a_server_that_comes_back_is_ready_and_another_of_its_kind_is_left_alone(journal, serve):
    def run(unit, model, pid):
        fields = {"unit": unit, "_SYSTEMD_INVOCATION_ID": f"{pid:032x}"}
        journal.log(server_logs.triton_ready(model), "tritonserver", pid, **fields)

    run("a.service", "ranker", 10)
    run("b.service", "detector", 20)
    journal.add(
        "a.service: Main process exited, code=killed, status=9/KILL", "systemd", 1, "init.scope"
    ).write()
    with serve() as server:
        server.wait_for("trt_server_crashes_total", 1)
        assert 0 in [sample.value for sample in server.scrape().select("trt_server_ready")]
        run("a.service", "ranker", 30)
        journal.write()
        scrape = server.wait_for("trt_server_starts_total", 3)
        assert {sample.value for sample in scrape.select("trt_server_ready")} == {1}
        ready = {sample.labels["model"]: sample.value for sample in scrape.select("trt_model_ready")}
        assert ready == {"ranker": 1, "detector": 1}


def test_a_journalctl_that_dies_is_started_again_and_none_outlives_us(journal, serve):
    journal.log(logs.passed("first")).write()
    with serve() as server:
        os.kill(eventually(lambda: follower(server)), signal.SIGKILL)
        journal.log(logs.passed("second"), pid=101).write()
        server.wait_for_builds(1, model="second")
        assert counted(server) == once_each("first", "second")
        eventually(lambda: not server.problems())
        last = eventually(lambda: follower(server))
        server.stop(signal.SIGKILL)

    def is_gone():
        with suppress(FileNotFoundError, ProcessLookupError):
            return not Path(f"/proc/{last}/cmdline").read_bytes()
        return True

    eventually(is_gone)


def test_its_complaint_is_shown_and_holds_up_nothing(tmp_path, journal, serve):
    (tmp_path / "denied").touch()
    refusal = "No journal files were opened due to insufficient permissions."
    journal.on_path(f"[ -e {tmp_path}/denied ] && echo {refusal} >&2 && exit 1")
    journal.log(logs.passed()).write()
    with serve() as server:
        assert server.problems() == [refusal]
        (tmp_path / "denied").unlink()
        server.wait_for_builds(1)
        eventually(lambda: not server.problems())


def test_a_hint_that_only_the_first_journalctl_gives_stays_on_the_page(journal, serve):
    hint = "Hint: You are currently not seeing messages from other users and the system."
    journal.on_path(f'case "$*" in --field*) echo {hint} >&2; esac')
    journal.add("started").write()
    with serve() as server:
        eventually(lambda: follower(server))
        assert server.problems() == [hint]


def test_our_own_log_counts_nothing_when_it_is_read_back(journal, serve):
    journal.log(logs.failed()).write()
    with serve() as server:
        server.wait_for_builds(1)
        eventually(lambda: server.logged("warning"))
        journal.log(server.log.read_text(), "trtexporter", 9, "trtexporter.service")
        journal.log(logs.passed(), pid=101).write()
        scrape = server.wait_for_builds(1, outcome="succeeded")
        assert (scrape.total("build_failures_total"), scrape.total("trt_runtime_errors_total")) == (1, 0)


def test_labels_are_reloaded(tmp_path, journal, serve):
    config = tmp_path / "config.yaml"
    config.write_text("label: {site: old}")
    journal.log(server_logs.triton_ready(), "tritonserver", 7, "triton.service").write()
    with serve("--config", config) as server:
        server.wait_for("trt_model_ready", 1, site="old")
        config.write_text("label: {site: new}")
        server.wait_for("trt_model_ready", 1, site="new")
        journal.log(logs.passed()).write()
        server.wait_for_builds(1, site="new")


def test_without_journalctl_it_refuses_to_start(tmp_path):
    refused = trtexporter("serve", "--journal", env={"PATH": str(tmp_path)})
    assert (refused.returncode, "needs journalctl" in refused.stderr) == (2, True)
