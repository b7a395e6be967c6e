"""Who tells that a process died, and in which words."""

import json

import pytest

from tests.support import logs
from tests.support.reading import Reading, read
from trtexporter.records.sources import Origin, Sender


@pytest.mark.parametrize(
    "line",
    [
        "Speicherzugriffsfehler (Speicherabzug geschrieben)",
        "bau.sh: Zeile 3:  4711 Getötet                trtexec --onnx=a.onnx",
        "Violación de segmento (`core' generado)",
        "Terminado (killed)",
        "./a.sh : ligne 3 :  4711 Erreur de segmentation  trtexec",
        "Abandon",
        "a.sh: 3 行:  4711 強制終了            trtexec",
        "中止 (コアダンプ)",
        "세그멘테이션 오류 (코어 덤프됨)",
        "a.sh: 줄 3:  4711 죽었음               trtexec",
        "a.sh, linha 3:  4711 Falha de segmentação   (imagem do núcleo gravada) trtexec",
        "Morto",
        "Ошибка сегментирования (образ памяти сброшен на диск)",
        "Убито",
        "已杀死",
        "a.sh: 第 3 行\uff1a 4711 段错误               \uff08核心已转储\uff09trtexec",
        "程式記憶體區段錯誤 (核心已傾印)",
        "[1]+  Killed                  trtexec",
        "#12 95.31 Killed",
        '#12 ERROR: process "/bin/sh -c ./build.sh" did not complete successfully: exit code: 139',
        "The command '/bin/sh -c ./build.sh' returned a non-zero code: 137",
        "make: *** [Makefile:9: engine] Error 137",
        "make[2]: *** [Makefile:9: engine] Killed",
        "make: *** [Makefile:9: engine] Getötet",
        "make: *** [Makefile:9: engine] Segmentation fault",
        "command terminated with exit code 137",
        "builder-1 exited with code 134",
        "srun: error: node7: task 0: Killed",
        "srun: error: node7: tasks 0-3: Exited with exit code 139",
        "2026-03-14T09:00:09.1234567Z ##[error]Process completed with exit code 137.",
        "ERROR: Job failed: exit code 137",
        "ERROR: Job failed: command terminated with exit code 139",
    ],
)
def test_a_crash_fails_only_a_build_that_is_open(line):
    assert read(f"{logs.build_start()}{line}\n").outcomes == ["crashed"]
    assert read(f"{logs.passed()}{line}\n").outcomes == ["succeeded"]


@pytest.mark.parametrize(
    "line",
    [
        "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0. Some of the step tasks have been OOM Killed.",
        "slurmstepd-node7: error: Detected 2 oom-kill event(s) in StepId=7.batch.",
        "srun: error: node7: task 0: Out Of Memory",
        "pod ml/builder terminated (OOMKilled)",
    ],
)
def test_a_runner_that_names_memory(line):
    assert read(f"{logs.build_start()}Killed\n{line}\n").outcomes == ["out_of_memory"]


@pytest.mark.parametrize(
    "line",
    [
        "make: *** [Makefile:9: lint] Error 1",
        "##[error]Process completed with exit code 130.",
        "ERROR: Job failed: exit code 1370",
        "Abandoned a slow tactic",
        "Abandon the old cache",
        "Terminado",
        "step 3: 12 Aborted runs were retried",
    ],
)
def test_look_alikes(line):
    assert read(f"{logs.build_start()}{line}\n").outcomes == ["unfinished"]


OUT_OF_MEMORY = "Memory cgroup out of memory: Killed process {} (trtexec) total-vm:9kB"
UNIT_KILLED = "{}.service: Main process exited, code=killed, status=9/KILL"


def as_file(reading, host, program, pid, text):
    reading.feed("".join(f"Mar 14 09:00:00 {host} {program}[{pid}]: {line}\n" for line in text.splitlines()))


def as_journal(reading, host, program, pid, text):
    fields = {
        "_HOSTNAME": host,
        "SYSLOG_IDENTIFIER": "bash",
        "_SYSTEMD_UNIT": f"{program}.service",
        "_PID": pid,
    }
    reading.feed("".join(json.dumps({**fields, "MESSAGE": line}) + "\n" for line in text.splitlines()))


def as_syslog(reading, host, program, pid, text):
    sender = Sender("udp://127.0.0.1:514", host, program, pid)
    reading.feed(f"{text}\n", Origin(f"syslog {host} {program}[{pid}]", (("host", host),), None, sender))


@pytest.mark.parametrize("write", [as_file, as_journal, as_syslog])
@pytest.mark.parametrize(
    ("host", "message", "outcomes"),
    [
        ("orin", OUT_OF_MEMORY.format(900), ["out_of_memory"]),
        ("orin", UNIT_KILLED.format("builder"), ["crashed"]),
        ("orin", OUT_OF_MEMORY.format(901), []),
        ("orin", UNIT_KILLED.format("camera"), []),
        ("xavier", OUT_OF_MEMORY.format(900), []),
    ],
)
def test_the_kernel_and_systemd_tell_of_one_process_of_their_host(write, host, message, outcomes):
    reading = Reading()
    write(reading, "orin", "builder", "900", logs.build_start())
    write(reading.restart().wait(60), host, "kernel", "0", message)
    assert reading.wait(5).outcomes == outcomes
    assert reading.total("trtexporter_streams", state="active") == 1


@pytest.mark.parametrize(("service", "outcome"), [("builder-1", "crashed"), ("web-1", "unfinished")])
def test_compose_tells_of_one_service(service, outcome):
    log = "".join(f"builder-1  | {line}\n" for line in logs.build_start().splitlines())
    assert read(f"{log}{service} exited with code 137\n").outcomes == [outcome]
