"""The fuzzer's checks of saved state, on inputs that must get past the parser."""

import pytest

from tests.support import logs
from tests.support.saved_state import SAMPLES, check_changes, check_snapshot, state_in


@pytest.mark.parametrize(
    "sample", sorted(SAMPLES.glob("*/*.json")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_each_sample_opens_both_whole_and_as_a_bare_state(sample):
    assert check_snapshot(sample.read_bytes()) == 1
    assert check_snapshot(state_in(sample.read_bytes())) >= 1


@pytest.mark.parametrize("name", [b"%00", b"%ff/%2F", b"x" * 5000, b""], ids=range(4))
def test_odd_paths_in_a_snapshot_trip_nothing(name):
    before, followed, after = state_in((SAMPLES / "v1/snapshot.json").read_bytes()).partition(
        b'"followed":{"logs/build.log"'
    )
    assert followed
    assert check_snapshot(before + b'"followed":{"%b"' % name + after) == 1


@pytest.mark.parametrize("name", [b"dropped", b"unheard_of"])
def test_an_attempt_in_no_state_that_it_can_go_on_from_is_refused(name):
    state = state_in((SAMPLES / "v2/snapshot.json").read_bytes())
    assert check_snapshot(state.replace(b'"state":"running"', b'"state":"%b"' % name)) == 0


@pytest.mark.parametrize("log", ["", logs.passed() * 3, logs.failed() + logs.build_start()], ids=range(3))
def test_the_changes_from_a_log_open(log):
    check_changes(log.encode())


@pytest.mark.parametrize(
    ("edit", "fits"),
    [
        (b'{"fields":{"clock":{"value":5}}}', True),
        (b'{"fields":{"inputs":{"fields":{"echo":{"value":{}}}}}}', True),
        (b'{"fields":{"clock":{"value":"noon"}}}', False),
        (b'{"fields":{"clock":{"items":[]}}}', False),
        (b'{"fields":{"clock":null}}', False),
        (b'{"fields":{"sources":{"items":[[0,99,[]]]}}}', False),
        (b'{"fields":{"sources":{"items":[[0,0,[]]]}}}', False),
        (b'{"fields":{"hosts":{"items":[]}}}\n{"fields":{"hosts":{"fields":{}}}}', False),
        (b"{}", False),
        pytest.param(b'{"fields":{"a":' * 100_000, False, id="deep"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(edit, fits):
    assert check_changes(edit) is fits
