"""The fuzzer's checks, on inputs that tend to break a parser or the saving of its state."""

import pytest

from tests.support import logs
from tests.support.parsers import check_envelopes
from trtexporter.inputs.journal.journalctl import entry_of


@pytest.mark.parametrize(
    "text",
    [
        logs.passed().replace("42.5", "9" * 400),
        logs.passed().replace("42.5", "1e999"),
        logs.passed().replace("950.5", "inf"),
        logs.passed().replace("512", "9" * 5000),
        logs.passed().replace("48 MiB", "9" * 400 + " MiB"),
        logs.passed().replace("03/14/2026", "99/99/0000"),
        '{"log": "&&&& RUNNING TensorRT.trtexec # trtexec --onnx=\\ud800.onnx\\n", "time": "0000-00-00T00:00:00Z"}\n',
        '{"MESSAGE":[300, -1, "x"]}\n{"message": ' + "[" * 5000 + '"&&&& FAILED TensorRT.trtexec"\n',
        "9999-99-99T99:99:99Z stdout P &&&& RUNNING TensorRT.trtexec\n",
    ],
    ids=range(9),
)
def test_odd_log_text_trips_nothing_and_leaves_a_state_that_loads(text):
    check_envelopes(b"x" + text.encode())


def test_a_journal_entry_whose_time_is_no_number_has_none():
    assert entry_of(b'{"__CURSOR":"s","__REALTIME_TIMESTAMP":"17x"}').microseconds == 0
