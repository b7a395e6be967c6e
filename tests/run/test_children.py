"""`run` around real children."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.support import logs
from tests.support.processes import TRTEXPORTER, events, eventually, free_port, running, trtexporter
from tests.support.scrape import Scrape

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


class Job:
    """Shell scripts under `run`, with $START, $SUCCESS and $FAILURE as parts of a log to print."""

    def __init__(self, folder):
        self._textfile = folder / "job.prom"
        self._arguments = ["run", "--listen=off", f"--textfile={self._textfile}"]
        self._env = {
            "START": logs.build_start(),
            "SUCCESS": logs.build_success(),
            "FAILURE": logs.build_failure(),
        }

    def run(self, script, *flags, **options):
        return trtexporter(*self._arguments, *flags, "--", "sh", "-c", script, env=self._env, **options)

    @contextmanager
    def started(self, script, *flags):
        """Yields once the script has printed `ready`."""
        command = [*TRTEXPORTER, *self._arguments, *flags, "--", "sh", "-c", script]
        with running(
            *command, env=self._env, stdin=subprocess.PIPE, start_new_session=True, **PIPES
        ) as process:
            assert "ready\n" in iter(process.stdout.readline, "")
            yield process

    @property
    def metrics(self):
        return Scrape(self._textfile.read_text())

    @property
    def outcomes(self):
        ends = self.metrics.select("trt_recent_build_end_timestamp_seconds")
        return [
            end.labels["reason"] if end.labels["outcome"] == "failed" else end.labels["outcome"]
            for end in ends
        ]


@pytest.fixture
def job(tmp_path):
    return Job(tmp_path)


def test_a_child_that_passes(job):
    done = job.run('printf %s "$START$SUCCESS"', "--model=mine", "--label=team=vision")
    assert (done.returncode, done.stdout, done.stderr) == (0, logs.passed(), "")
    assert job.metrics.total("engine_build_seconds_sum", model="mine", team="vision") == 42.5


def test_a_child_that_fails_with_its_cause_on_stderr(job):
    done = job.run(
        'printf %s "$START"; echo "$FAILURE" | grep -F [E] >&2; echo "$FAILURE" | grep FAILED; exit 1'
    )
    assert (done.returncode, job.outcomes) == (1, ["out_of_memory"])
    assert "OutOfMemory" in done.stderr
    assert "OutOfMemory" not in done.stdout


@pytest.mark.parametrize(
    ("end", "status", "outcome"),
    [
        ("ulimit -c 0; kill -SEGV $$", 139, "crashed"),
        ("kill -KILL $$", 137, "crashed"),
        ("exit 137", 137, "crashed"),
        ("exit 0", 0, "unfinished"),
        ('printf %s "$SUCCESS"; kill -KILL $$', 137, "succeeded"),
    ],
)
def test_a_child_that_ends_in_mid_build(job, end, status, outcome):
    assert job.run(f'printf %s "$START"; {end}').returncode == status
    assert job.outcomes == [outcome]


def test_a_python_child_that_segfaults_loses_no_output(job):
    program = "import ctypes, os; print(os.environ['START']); ctypes.string_at(0)"
    done = job.run(f'ulimit -c 0; exec "{sys.executable}" -c "{program}"')
    assert (done.returncode, job.outcomes) == (139, ["crashed"])


def test_sigterm_reaches_a_script_and_the_build_that_it_started(job):
    with job.started(
        'printf %s "$START"; sh -c \'trap "echo told; exit" TERM; echo ready; read _\'; true'
    ) as process:
        process.terminate()
        assert (process.wait(60), process.stdout.read()) == (-signal.SIGTERM, "told\n")
    assert job.outcomes == ["crashed"]


def test_a_child_that_ignores_sigterm_is_left_to_finish(job):
    script = 'trap "echo told" TERM; printf %s "$START"; echo ready; until read _; do :; done; printf %s "$SUCCESS"'
    with job.started(script) as process:
        process.terminate()
        assert process.stdout.readline() == "told\n"
        process.communicate("go on\n", timeout=60)
    assert (process.returncode, job.outcomes) == (0, ["succeeded"])


def test_a_grandchild_that_holds_the_pipe_does_not_hold_us(job):
    with job.started('printf %s "$START$SUCCESS"; exec 3<&0; cat <&3 & echo ready; exit 4') as process:
        assert process.wait(60) == 4
    assert job.outcomes == ["succeeded"]


def test_bytes_pass_through_unchanged(job):
    data = bytes(range(256)) * 4096 + b"no newline"
    done = job.run("tee /dev/stderr", input=data, text=False)
    assert done.stdout == done.stderr == data


def test_half_a_line_passes_through_at_once_and_is_not_mixed_with_stderr(job):
    first, rest = logs.passed().split("built in")
    script = f"printf %s '{first}'; echo ready >&2; echo noise >&2; read _; printf %s 'built in{rest}'"
    with job.started(f"echo ready; {script}") as process:
        assert process.stdout.read(len(first)) == first
        assert process.stderr.readline() == "ready\n"
        process.communicate("\n", timeout=60)
    assert job.metrics.total("engine_build_seconds_sum") == 42.5


def test_stdout_and_stderr_keep_their_order_when_they_share_a_destination():
    script = "for n in 1 2 3 4; do echo out$n; echo err$n >&2; done"
    command = [*TRTEXPORTER, "run", "--listen=off", "sh", "-c", script]
    output = subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)
    assert output.split() == [f"{name}{n}" for n in "1234" for name in ("out", "err")]


def test_a_reader_that_leaves_ends_the_child_as_it_would_without_us(job):
    with job.started("exec yes ready") as process:
        process.stdout.close()
        assert process.wait(60) == 128 + signal.SIGPIPE


@pytest.mark.parametrize(("redirection", "is_lost"), [(">/dev/full", True), ("<&- >&- 2>&-", False)])
def test_output_with_nowhere_to_go_fails_nothing_and_a_loss_is_told(tmp_path, redirection, is_lost):
    command = [
        *TRTEXPORTER,
        "run",
        "--listen=off",
        f"--textfile={tmp_path}/a.prom",
        "printf",
        "%s",
        logs.passed(),
    ]
    done = subprocess.run(["sh", "-c", f'exec "$@" {redirection}', "sh", *command], **PIPES)
    metrics = Scrape((tmp_path / "a.prom").read_text())
    assert (done.returncode, metrics.total("trt_builds_total")) == (0, 1)
    assert done.stderr.count("No space left on device") == is_lost
    assert bool(metrics.total("trtexporter_dropped_total", reason="output_lost")) == is_lost


@pytest.mark.parametrize("by_path", [True, False])
def test_a_script_with_no_interpreter_line_runs_as_in_a_shell(tmp_path, by_path):
    script = tmp_path / "build"
    script.write_text('printf "[%s]" "$@"; exit 3')
    script.chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = trtexporter("run", "--listen=off", "--", script if by_path else "build", "a b", "*", env=path)
    assert (done.returncode, done.stdout, done.stderr) == (3, "[a b][*]", "")


def test_a_program_for_another_machine_is_not_handed_to_a_shell(tmp_path):
    program = tmp_path / "trtexec"
    program.write_bytes(b"\x7fELF\2\1\1\0" + bytes(200))
    program.chmod(0o755)
    done = trtexporter("run", "--listen=off", "--", program)
    assert (done.returncode, "Exec format error" in done.stderr) == (126, True)


@pytest.mark.parametrize(
    "given", [{}, {"LC_CTYPE": "C"}, {"LANG": "C.UTF-8", "EMPTY": "", "ODD": "a=\udcff"}]
)
def test_the_environment_is_the_one_that_we_were_given(given):
    given |= {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    shown = subprocess.check_output([*TRTEXPORTER, "run", "--listen=off", "env"], env=given)
    assert dict(line.split("=", 1) for line in os.fsdecode(shown).splitlines()) == given | {
        "PYTHONUNBUFFERED": "1"
    }


def test_a_busy_port_fails_nothing_and_the_other_outputs_go_on(job):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = job.run('printf %s "$START$SUCCESS"', f"--listen=127.0.0.1:{busy.getsockname()[1]}")
    assert (done.returncode, done.stdout, job.outcomes) == (0, logs.passed(), ["succeeded"])
    assert "Address already in use" in done.stderr


def test_a_daemon_that_cannot_even_be_imported_fails_nothing(tmp_path):
    (tmp_path / "aiohttp.py").write_text("raise ImportError('a broken installation')")
    done = trtexporter(
        "run",
        "--listen=off",
        "sh",
        "-c",
        "head -c 40000000 /dev/zero; exit 5",
        env={"PYTHONPATH": str(tmp_path)},
    )
    assert (done.returncode, len(done.stdout)) == (5, 40_000_000)
    assert "a broken installation" in done.stderr


def test_linger_serves_the_result_until_a_signal_ends_it(job):
    port = free_port()
    script = 'printf %s "$START"; echo ready; kill -KILL $$'
    with job.started(script, f"--listen=127.0.0.1:{port}", "--linger=600") as process:
        eventually(lambda: Scrape.of(port).total("build_failures_total", reason="crashed"))
        os.kill(process.pid, signal.SIGTERM)
        output, own_log = process.communicate(timeout=60)
    assert (process.returncode, output, events(own_log)) == (137, "", ["build failed"])


@pytest.mark.parametrize(("command", "status"), [("no-such-command", 127), (os.devnull, 126), ("", 2)])
def test_a_command_that_cannot_start_is_reported_as_a_shell_would(command, status):
    done = trtexporter("run", "--listen=off", "--", command)
    assert (done.returncode, len(done.stderr.splitlines())) == (status, 1)
