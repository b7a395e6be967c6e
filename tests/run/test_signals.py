"""`run` on a terminal, in a process group and as PID 1."""

import fcntl
import os
import select
import signal
import struct
import subprocess
import sys
import termios
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.components import require, require_success
from tests.support.processes import TRTEXPORTER, eventually, running

RUN = [*TRTEXPORTER, "run", "--listen=off", "--"]

# Signals are taken in order of their number, so a repeated one would show before the SIGUSR1 that follows it.
REPORT_SIGNALS = """
import os, signal
watched = {signal.SIGHUP, signal.SIGINT, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, watched)
print("ready")
while (got := signal.sigwaitinfo(watched)).si_signo != signal.SIGUSR1:
    print(signal.Signals(got.si_signo).name, "forwarded" if got.si_pid == os.getppid() else "direct")
print("done")
"""


class Terminal:
    def __init__(self):
        self.master, self.slave = os.openpty()
        self.resize(100)

    def resize(self, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", 30, columns, 0, 0))

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
        self.master = None

    def type(self, keys):
        os.write(self.master, keys)

    def read_until(self, end):
        screen = b""
        while not screen.endswith(end):
            assert select.select([self.master], [], [], 60)[0], screen
            screen += os.read(self.master, 1)
        return screen


def new_session():
    return require("setsid", "--ctty"), "--ctty"


def interruptible():
    """A shell starts background jobs with SIGINT ignored, and the tests may be one."""
    return require("env", "--default-signal"), "--default-signal=INT"


@contextmanager
def on_terminal(program):
    terminal = Terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.slave)
    with running(*new_session(), *RUN, sys.executable, "-c", program, **streams) as process:
        yield terminal, process
    os.close(terminal.slave)
    terminal.hang_up()


def test_the_child_has_a_terminal_that_it_can_read_and_that_follows_ours_in_size():
    program = """
import os, signal
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
print(os.get_terminal_size(1).columns, os.isatty(2))
print(input().upper())
while os.get_terminal_size(1).columns != 60:
    signal.sigwait([signal.SIGWINCH])
"""
    with on_terminal(program) as (terminal, process):
        assert terminal.read_until(b"\n") == b"100 True\r\n"
        terminal.type(b"typed\n")
        terminal.read_until(b"TYPED\r\n")
        terminal.resize(60)
        assert process.wait(60) == 0


def test_ctrl_c_reaches_the_child_once_and_kill_reaches_it_too():
    with on_terminal(REPORT_SIGNALS) as (terminal, process):
        terminal.read_until(b"ready\r\n")
        terminal.type(b"\x03")
        terminal.read_until(b"SIGINT direct\r\n")
        process.send_signal(signal.SIGHUP)
        assert terminal.read_until(b"\n") == b"SIGHUP forwarded\r\n"
        process.send_signal(signal.SIGUSR1)
        assert terminal.read_until(b"\n") == b"done\r\n"
        assert process.wait(60) == 0


def test_a_terminal_that_hangs_up_ends_the_child():
    with on_terminal("import signal; print('ready'); signal.pause()") as (terminal, process):
        terminal.read_until(b"ready\r\n")
        terminal.hang_up()
        assert process.wait(60) == -signal.SIGHUP


def test_a_signal_to_our_whole_group_reaches_the_child_once():
    options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with running(*RUN, sys.executable, "-c", REPORT_SIGNALS, **options) as process:
        assert process.stdout.readline() == "ready\n"
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.readline() == "SIGINT forwarded\n"
        process.send_signal(signal.SIGUSR1)
        assert process.stdout.read() == "done\n"


def is_alive(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def test_ctrl_c_ends_a_shells_loop():
    terminal = Terminal()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal.slave)
    loop = 'for model in a b c; do "$@" sh -c "echo building $model; [ $model != a ] || exec cat"; done'
    with running(
        *interruptible(), *new_session(), require("bash"), "-c", loop, "bash", *RUN, **streams
    ) as shell:
        terminal.read_until(b"building a\r\n")
        terminal.type(b"\x03")
        assert shell.wait(60) == -signal.SIGINT
    os.close(terminal.slave)
    terminal.hang_up()


@pytest.mark.parametrize(("script", "status"), [("trap 'exit 130' INT", 130), ("true", -signal.SIGINT)])
def test_we_die_by_a_signal_only_if_the_child_did(script, status):
    command = [*interruptible(), *RUN, "sh", "-c", f"{script}; echo ready; while :; do read _; done"]
    with running(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == status


@pytest.mark.parametrize("kill", [os.killpg, os.kill])
def test_sigkill_takes_a_script_and_its_build_with_us(kill):
    command = [*RUN, "sh", "-c", "sleep 600 & echo $$ $!; wait"]
    with running(*command, stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        children = list(map(int, process.stdout.readline().split()))
        assert list(map(is_alive, children)) == [True, True]
        kill(process.pid, signal.SIGKILL)
        eventually(lambda: not any(map(is_alive, children)))


def test_what_the_command_left_running_outlives_us():
    command = [*RUN, "sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!"]
    left = int(subprocess.check_output(command, start_new_session=True))
    assert is_alive(left)
    os.kill(left, signal.SIGKILL)


def test_as_pid_1_orphans_are_reaped_and_sigterm_is_forwarded():
    namespace = [require("unshare"), "--user", "--map-root-user", "--pid", "--fork", "--kill-child"]
    require_success("the right to make a PID namespace", *namespace, "true")
    # `kill -0` succeeds for as long as the orphan is a zombie.
    script = """
        orphan=$(sh -c 'true & echo $!')
        while kill -0 "$orphan" 2>/dev/null; do :; done
        echo "parent $PPID"
        kill -TERM 1
        exec sleep 600
    """
    done = subprocess.run([*namespace, *RUN, "sh", "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (128 + signal.SIGTERM, "parent 1\n", "")
