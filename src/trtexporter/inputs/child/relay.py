"""Copying the command's output to ours, unchanged, and handing whole lines of it on."""

import fcntl
import os
import re
import select
import termios
import time
from collections.abc import Callable
from contextlib import suppress

import structlog

from trtexporter.system.descriptors import write_all

GRANDCHILD_SECONDS = 2
"""How long after the command's end we wait for others that hold its output open."""

_READ_BYTES = 64 * 1024
# Enough reads to empty the largest pipe, or a terminal, which gives 4 KiB at a time.
_LAST_READS = 32
_LEVELLING_READS = 4
_FAILURE_VERDICT = re.compile(rb"&&&& FAILED|FAILED \| Runtime: ")

log = structlog.get_logger()


class _Channel:
    """Copies one of the command's output descriptors to the same one of ours."""

    def __init__(self, destination: int) -> None:
        self.is_open = True
        self.on_loss: Callable[[], None] = lambda: None
        self._destination = destination
        self.is_mid_line = False
        self._has_failed = False
        self._unfinished_line = b""
        self.source, self.command_end = _pipe_like(destination)
        os.set_blocking(self.source, False)
        self.resize()

    def resize(self) -> None:
        with suppress(OSError):  # Not a terminal.
            size = fcntl.ioctl(self._destination, termios.TIOCGWINSZ, bytes(8))
            fcntl.ioctl(self.source, termios.TIOCSWINSZ, size)

    def copy(self) -> bytes:
        """Copies what is there, and returns the lines that it completes."""
        if not self.is_open:
            return b""
        try:
            data = os.read(self.source, _READ_BYTES)
        except BlockingIOError:
            return b""
        except OSError:  # A terminal ends with EIO.
            data = b""
        self._unfinished_line += data
        if not data or not self._write(data):
            return self.close()
        lines, newline, rest = self._unfinished_line.rpartition(b"\n")
        if len(rest) > _READ_BYTES:
            lines, newline, rest = self._unfinished_line, b"", b""
        self._unfinished_line = rest
        return lines + newline

    def close(self) -> bytes:
        if self.is_open:
            self.is_open = False
            os.close(self.source)
        rest, self._unfinished_line = self._unfinished_line, b""
        return rest if rest.endswith(b"\n") or not rest else rest + b"\n"

    def _write(self, data: bytes) -> bool:
        """Pass `data` on. False once our reader has left: the command then gets SIGPIPE, as without us."""
        self.is_mid_line = not data.endswith(b"\n")
        try:
            write_all(self._destination, data)
        except BrokenPipeError:
            return False
        except OSError as error:
            # The command would have seen this error itself, but its write to us has succeeded.
            if not self._has_failed:
                name = "stdout" if self._destination == 1 else "stderr"
                log.error("the command's output is being lost", stream=name, cause=error.strerror)
            self._has_failed = True
            self.on_loss()
        return True


def _pipe_like(destination: int) -> tuple[int, int]:
    """A pipe, or a terminal if `destination` is one, so the command keeps its colours and line buffering."""
    if os.isatty(destination):
        with suppress(OSError):
            source, command_end = os.openpty()
            attributes = termios.tcgetattr(command_end)
            attributes[1] &= ~termios.OPOST  # The real terminal adds the carriage returns.
            termios.tcsetattr(command_end, termios.TCSANOW, attributes)
            return source, command_end
    return os.pipe()


def in_likely_order(stdout: bytes, stderr: bytes) -> bytes:
    """Merge the two outputs, with stderr before the last line of a failed trtexec or Polygraphy.

    Two pipes do not say which was written first, but a failure's cause comes before its verdict.
    """
    verdict = _FAILURE_VERDICT.search(stdout)
    line_start = stdout.rfind(b"\n", 0, verdict.start()) + 1 if verdict else len(stdout)
    return stdout[:line_start] + stderr + stdout[line_start:]


class Relay:
    def __init__(self) -> None:
        self._stdout = _Channel(1)
        # When both go to one place, one channel keeps their order exact.
        self._stderr = self._stdout if os.path.sameopenfile(1, 2) else _Channel(2)
        self._channels = {self._stdout, self._stderr}
        self._wake_up, self._waker = os.pipe()
        self.descriptors = {1: self._stdout.command_end, 2: self._stderr.command_end}

    def resize(self) -> None:
        for channel in self._channels:
            if channel.is_open:
                channel.resize()

    def line_break(self) -> bytes:
        """What must come before a line of our own on stderr, as after a progress bar."""
        was_mid_line, self._stderr.is_mid_line = self._stderr.is_mid_line, False
        return b"\n" * was_mid_line

    def command_ended(self) -> None:
        os.close(self._waker)

    def run(self, on_lines: Callable[[bytes], None], on_loss: Callable[[], None]) -> None:
        """Copy the output until it ends. Call it once the command has started."""
        for channel in self._channels:
            channel.on_loss = on_loss
            os.close(channel.command_end)
        while self._open() and self._wake_up not in select.select([*self._open(), self._wake_up], [], [])[0]:
            on_lines(self._copy())
        deadline = time.monotonic() + GRANDCHILD_SECONDS
        while self._open() and (left := deadline - time.monotonic()) > 0:
            select.select(self._open(), [], [], left)
            on_lines(self._copy())
        # A slow reader of ours may have used up that time while the command's last lines waited.
        for _ in range(_LAST_READS):
            on_lines(self._copy())
        on_lines(in_likely_order(self._stdout.close(), self._stderr.close()))

    def _open(self) -> list[int]:
        return [channel.source for channel in self._channels if channel.is_open]

    def _copy(self) -> bytes:
        """Read both until they are level, so that no line comes a whole read before an earlier one."""
        stdout, stderr = self._stdout.copy(), b""
        for _ in range(0 if self._stderr is self._stdout else _LEVELLING_READS):
            if not (more := self._stderr.copy()):
                break
            stdout, stderr = stdout + self._stdout.copy(), stderr + more
        return in_likely_order(stdout, stderr)
