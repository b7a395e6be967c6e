"""Starting the command, passing signals on to it, and learning how it ended.

Signals are blocked and then taken with sigwaitinfo, which tells who sent each one and works for PID 1 too.
Create the process before any thread, since threads inherit the mask.
"""

import errno
import fcntl
import os
import resource
import shutil
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from trtexporter.records.sources import CLOSED, Ending

_ENDING = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT}
_WATCHED = {*_ENDING, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM, signal.SIGWINCH, signal.SIGCHLD}
# Python ignores these for itself, and the command would inherit that.
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)
_STOPS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
# A shell reports these as 128 + N. Other such statuses may be a program's own.
_FATAL = {
    signal.SIGILL,
    signal.SIGABRT,
    signal.SIGBUS,
    signal.SIGFPE,
    signal.SIGKILL,
    signal.SIGSEGV,
    *_ENDING,
}
_SI_KERNEL = 0x80


class Exit(NamedTuple):
    status: int
    """As a shell would report it."""
    ending: Ending


def exit_of(returncode: int) -> Exit:
    """How the command ended, from its return code, which is negative if a signal killed it."""
    if returncode < 0:
        return Exit(128 - returncode, _killed_by(-returncode))
    if returncode - 128 in _FATAL:
        return Exit(returncode, _killed_by(returncode - 128, f"exit status {returncode}: "))
    return Exit(returncode, CLOSED)


def _killed_by(number: int, prefix: str = "") -> Ending:
    names = {each.value: each.name for each in signal.Signals}
    evidence = f"{prefix}killed by {names.get(number, f'signal {number}')}"
    return Ending("stopped" if number in _STOPS else "crashed", evidence)


class _KillSwitch:
    """Has the kernel kill a process, or with a negative number a group, if we die.

    SIGKILL cannot be forwarded, and a command in a group of its own would run on and hold its GPU. We hold
    both ends of a pipe: whichever is closed first signals the owner of the other.
    """

    def __init__(self, owner: int) -> None:
        self._ends = os.pipe()
        with suppress(OSError):  # The command has been started, so nothing may fail any more.
            for end in self._ends:
                fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(end, fcntl.F_SETOWN, owner)
                fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def release(self) -> None:
        """Disarm it, so that what the command left running may outlive us as it would the command."""
        for end in self._ends:
            fcntl.fcntl(end, fcntl.F_SETFL, 0)


class ChildProcess:
    def __init__(self, command: Sequence[str], descriptors: Mapping[int, int]) -> None:
        """Start the command, or raise OSError. `descriptors` maps its descriptors to ours."""
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # If it is ignored, the status is thrown away.
        inherited_mask = signal.pthread_sigmask(signal.SIG_BLOCK, _WATCHED)
        # On a terminal the command shares our process group, so that it can read keys and be suspended.
        # Elsewhere it has its own, or a signal to our group would reach it twice.
        self._shares_group = _has_terminal()
        own_group: dict[str, Any] = {} if self._shares_group else {"setpgroup": 0}
        spawn = partial(
            os.posix_spawnp,
            file_actions=[(os.POSIX_SPAWN_DUP2, ours, theirs) for theirs, ours in descriptors.items()],
            setsigmask=inherited_mask,
            setsigdef=_IGNORED_BY_PYTHON,
            **own_group,
        )
        # On a pipe, Python holds its output back and loses it in a crash.
        environment = {b"PYTHONUNBUFFERED": b"1"} | _environment_as_given()
        try:
            self.pid = spawn(command[0], list(command), environment)
        except OSError as error:
            if error.errno != errno.ENOEXEC or not (script := _script_without_interpreter(command[0])):
                raise
            self.pid = spawn("/bin/sh", ["sh", script, *command[1:]], environment)
        self._kill_switch = _KillSwitch(self.pid if self._shares_group else -self.pid)
        self._received: set[int] = set()
        self._fatal_signal: int | None = None

    def wait(self, on_resize: Callable[[], None]) -> Exit:
        while True:
            received = signal.sigwaitinfo(_WATCHED)
            self._received.add(received.si_signo)
            if received.si_signo == signal.SIGCHLD:
                if (returncode := self._reap()) is not None:
                    self._kill_switch.release()
                    self._fatal_signal = -returncode if -returncode in self._received else None
                    return exit_of(returncode)
            elif received.si_signo == signal.SIGWINCH:
                on_resize()
                self._forward(received.si_signo)
            elif not self._has_reached_command(received):
                self._forward(received.si_signo)

    def die_by_same_signal(self) -> None:
        """Die by the signal that killed the command, if we were sent it too. PID 1 cannot, and returns.

        A shell ends its loop on Ctrl-C only if the program died by SIGINT, and not if it exited with 130.
        """
        if self._fatal_signal:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.signal(self._fatal_signal, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [self._fatal_signal])
            signal.raise_signal(self._fatal_signal)

    def asked_to_end(self, timeout: float) -> bool:
        """Wait for a signal to exit, once the command has ended, and return whether one came."""
        return signal.sigtimedwait(_ENDING, timeout) is not None

    def _has_reached_command(self, received: signal.struct_siginfo) -> bool:
        """Whether the command got this signal too.

        A terminal sends its keys to the whole group, but a hang-up only to the session's leader.
        """
        hang_up_for_us = received.si_signo == signal.SIGHUP and os.getsid(0) == os.getpid()
        from_terminal = received.si_code == _SI_KERNEL and received.si_signo in _ENDING
        return self._shares_group and from_terminal and not hang_up_for_us

    def _forward(self, number: int) -> None:
        # A script would end and leave its build running, unless the whole group is told.
        send = os.killpg if number in _ENDING and os.getpgid(self.pid) == self.pid else os.kill
        with suppress(OSError):  # It has changed its user.
            send(self.pid, number)

    def _reap(self) -> int | None:
        """Reap ended children, orphans included as PID 1 must. Returns the command's code if it ended."""
        while True:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if pid == self.pid:
                return os.waitstatus_to_exitcode(status)
            if not pid:
                return None


def _environment_as_given() -> dict[bytes, bytes]:
    """Our environment as it was at the start, without the LC_CTYPE that Python adds in the C locale."""
    try:
        entries = Path("/proc/self/environ").read_bytes().split(b"\0")
    except OSError:
        return dict(os.environb)
    return {
        name: value for name, equals, value in (each.partition(b"=") for each in entries) if name and equals
    }


def _script_without_interpreter(name: str) -> str | None:
    """The path of `name` if it is a text file, which a shell would run even with no `#!` line."""
    if path := shutil.which(name):
        with Path(path).open("rb") as file:
            if b"\0" not in file.readline(256):
                return str(Path(path).absolute()) if path.startswith("-") else path
    return None


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True
