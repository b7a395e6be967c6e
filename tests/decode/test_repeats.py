"""rsyslog's `message repeated N times` is N lines."""

import subprocess

import pytest

from tests.support import logs
from tests.support.processes import eventually, free_port, running
from tests.support.reading import Reading, read
from tests.support.rsyslog import logger_program, rsyslogd
from tests.support.serving import serving
from trtexporter.decode.rsyslog import MAX_READINGS

PREFIX = "Mar 14 09:00:00 orin detector[7]: "
ERROR = "[TRT] [E] IExecutionContext::enqueueV3: Error Code 1: Cuda Runtime (an illegal memory access was encountered)"
WARNING = "[TRT] [W] Using an engine plan file across different models of devices is not recommended"
BUILT = "[TRT] [I] Engine generation completed in 5 seconds."


def folded(text, times):
    return f"{PREFIX}{text}\n{PREFIX}message repeated {times} times: [ {text}]\n"


@pytest.mark.parametrize("times", [2, 49, MAX_READINGS, MAX_READINGS + 1, 1234])
@pytest.mark.parametrize("text", [ERROR, WARNING, f"{WARNING}#012{ERROR}"])
def test_it_counts_as_the_lines_written_out_do(text, times):
    expected = Reading().feed(f"{PREFIX}{text}\n" * (times + 1)).end()
    assert expected.total("trt_runtime_errors_total") + expected.total("trt_warnings_total") > times
    assert sorted(read(folded(text, times)).scrape.text.splitlines()) == sorted(
        expected.scrape.text.splitlines()
    )


def test_a_huge_count_is_exact_for_errors_and_warnings_and_capped_for_the_rest():
    reading = read(folded(ERROR, 2 * 10**9) + folded(WARNING, 2 * 10**9))
    assert reading.total("trt_runtime_errors_total") == reading.total("trt_warnings_total") == 2 * 10**9 + 1
    assert len(Reading().feed(folded(BUILT, 2 * 10**9)).end().builds) == MAX_READINGS + 1


def test_a_line_that_only_speaks_of_repeats_is_one_line():
    assert read(f"{ERROR} message repeated 9 times: [ x]\n").total("trt_runtime_errors_total") == 1


@pytest.mark.parametrize("template", ["RSYSLOG_TraditionalForwardFormat", "RSYSLOG_SyslogProtocol23Format"])
def test_the_real_rsyslog_in_a_file_and_over_the_listener(tmp_path_factory, template):
    folder, port = tmp_path_factory.mktemp("s"), free_port()
    inlet, file = folder / "in", folder / "messages"
    (folder / "conf").write_text(f"""
        global(workDirectory="{folder}")
        $RepeatedMsgReduction on
        module(load="imuxsock" SysSock.Use="off")
        input(type="imuxsock" socket="{inlet}")
        action(type="omfile" file="{file}")
        action(type="omfwd" target="127.0.0.1" port="{port}" protocol="tcp" template="{template}")
    """)
    logger = [logger_program(), "--socket", inlet, "--tag=detector", "--id=7"]
    with (
        serving(folder, "--syslog", f"tcp://127.0.0.1:{port}") as server,
        running(*rsyslogd(folder / "conf")),
    ):
        eventually(inlet.exists)
        for _ in range(5):
            subprocess.run([*logger, f"Retrying\n{WARNING}"], check=True)
        subprocess.run(logger, input=f"{ERROR}\n" * 150 + logs.passed(), text=True, check=True)
        scrape = server.wait_for_builds(1)
        eventually(lambda: "PASSED" in file.read_text())
    assert "message repeated 149 times" in file.read_text()
    for counts in scrape, read(file.read_bytes()):
        assert (counts.total("trt_warnings_total"), counts.total("trt_runtime_errors_total")) == (5, 150)
