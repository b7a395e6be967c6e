import pytest

from trtexporter.inputs.files.decision import GRACE_SECONDS, Facts, Step, Whereabouts, decide
from trtexporter.inputs.files.rotation_names import age_rank, copied_from, rotated_from

AT_PATH, RENAMED, AWAY, LOST = Whereabouts
LATE = GRACE_SECONDS + 1


@pytest.mark.parametrize(
    ("facts", "step"),
    [
        (Facts(AT_PATH, quiet_seconds=1e9), Step.WAIT),
        (Facts(AT_PATH, unread=True), Step.READ),
        (Facts(AT_PATH, intact=False, unread=True), Step.START_OVER),
        (Facts(AT_PATH, unread=True, container_restarted=True), Step.READ),
        (Facts(AT_PATH, container_restarted=True), Step.END),
        (Facts(RENAMED, unread=True, has_successor=True, successor_written=True), Step.READ),
        (Facts(RENAMED, has_successor=True, successor_written=True), Step.MOVE_ON),
        (Facts(RENAMED, has_successor=True, quiet_seconds=3600), Step.WAIT),
        (Facts(RENAMED, has_successor=True, container_restarted=True), Step.MOVE_ON),
        (Facts(AWAY), Step.WAIT),
        (Facts(AWAY, quiet_seconds=LATE), Step.END),
        (Facts(AWAY, has_successor=True, quiet_seconds=LATE), Step.MOVE_ON),
        (Facts(LOST, unread=True), Step.WAIT),
        (Facts(LOST, unread=True, quiet_seconds=LATE), Step.END),
    ],
)
def test_the_step_that_facts_call_for(facts, step):
    assert decide(facts) is step


@pytest.mark.parametrize(
    ("name", "rotated", "copied"),
    [
        ("a.log.1", "a.log", "a.log"),
        ("a.log-20260314", "a.log", "a.log"),
        ("0.log.20260314-090000", "0.log", "0.log"),
        ("a.log.2026-03-14", "a.log", "a.log"),
        ("a.log.bak", None, "a.log"),
        ("a.1.log", None, "a.log"),
        ("a-2.log", None, None),
        ("v1.2/a.log", None, None),
    ],
)
def test_what_a_name_derives_from(name, rotated, copied):
    assert (rotated_from(name), copied_from(name)) == (rotated, copied)


@pytest.mark.parametrize("names", [["a.10", "a.2", "a.1", "a"], ["a-20260101", "a-20260102", "a"]])
def test_rotations_sort_oldest_first(names):
    assert sorted(names[1:] + names[:1], key=age_rank) == names
