"""Starting real processes and waiting on what they do."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager

TRTEXPORTER = [sys.executable, "-m", "trtexporter"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, timeout=60):
    """Poll another process until the condition holds, and return its value. The timeout only ends a hang."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if value := condition():
                return value
            problem = f"last value: {value!r}"
        except OSError as error:
            problem = repr(error)
        assert time.monotonic() < deadline, f"never came true; {problem}"
        time.sleep(0.05)


def http_get(url, headers=None, context=None):
    request = urllib.request.Request(url, headers=headers or {})
    with urllib.request.urlopen(request, timeout=30, context=context) as response:
        return response.read().decode()


@contextmanager
def running(*command, env=None, **options):
    """The process, stopped on the way out. `env` adds to the environment."""
    options.setdefault("stdin", subprocess.DEVNULL)
    with subprocess.Popen(list(map(str, command)), env=os.environ | (env or {}), **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


def trtexporter(*arguments, env=None, **options):
    """Run a command of ours to its end."""
    options.setdefault("text", True)
    command = [*TRTEXPORTER, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | (env or {}), capture_output=True, timeout=120, **options)


def events(own_log):
    """What each line of our own log tells of."""
    return [json.loads(line)["event"] for line in own_log.splitlines()]
