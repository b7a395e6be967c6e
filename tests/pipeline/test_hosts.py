"""When each host was last heard, and which TensorRT it runs."""

import json

import pytest

from tests.support import logs
from tests.support.reading import START, Reading, read
from tests.support.snapshots import encode_snapshot
from trtexporter.inputs.origins import origins
from trtexporter.inputs.syslog.senders import sender_origin
from trtexporter.records.settings import InputSettings, Settings
from trtexporter.records.sources import Origin, Sender
from trtexporter.state import snapshot

HOUR, DAY = 3600, 86_400
LISTENER = "tcp://:601"
LAST_MESSAGE = "trtexporter_host_last_message_timestamp_seconds"
VERSION = "trt_version_seen_timestamp_seconds"


def send(reading, host, text="-- MARK --\n", program="rsyslogd", **label):
    """The sender's stream ends at once, as it would after its silence."""
    origin = sender_origin(
        f"syslog {host} {program}", Sender(LISTENER, host, program), InputSettings(label=label)
    )
    reading.feed(text, origin).pipeline.close(origin.key, reading.now)
    return reading


def heard(reading):
    return {s.labels["host"]: s.value - START for s in reading.scrape.select(LAST_MESSAGE)}


def restarted(reading, max_series=20_000, **settings):
    saved = snapshot.decode(encode_snapshot(snapshot.Snapshot(pipeline=reading.pipeline.dump())))
    after = Reading(max_series)
    after.now = reading.now
    after.pipeline.restore(saved.pipeline, after.now, origins(Settings(syslog=(LISTENER,), **settings)))
    return after


def test_any_message_of_any_program_counts_for_a_week_and_across_a_restart():
    reading = send(send(Reading(), "a"), "b").wait(HOUR)
    reading = restarted(send(reading, "b", program="cron"))
    assert heard(reading.wait(6 * DAY)) == {"a": 0, "b": HOUR}
    assert heard(reading.wait(DAY - 600)) == {"b": HOUR}


def test_a_silent_host_gets_todays_labels():
    reading = restarted(send(Reading(), "a", site="old"), label={"site": "new"})
    (sample,) = reading.scrape.select(LAST_MESSAGE)
    assert sample.labels == {"host": "a", "input": LISTENER, "site": "new"}


def test_a_users_own_host_label_gives_one_series_with_the_latest_time():
    reading = Reading()
    for name in ("a", "b"):
        settings = InputSettings(label={"host": "rack"})
        reading.wait(4).feed("hello\n", sender_origin(name, Sender(LISTENER, name), settings))
    assert heard(reading) == {"rack": 8}


def test_the_journal_has_one_host_which_no_message_or_saved_file_can_name():
    def entry(host):
        return json.dumps({"_HOSTNAME": host, "MESSAGE": '"_HOSTNAME":"quoted"'}) + "\n"

    reading = Reading().feed(entry("ubuntu"), Origin("journal:a.service"))
    reading.feed(entry("localhost") + entry("orin"), Origin("journal:")).feed(
        entry("old"), Origin("saved.json")
    )
    (sample,) = restarted(reading, label={"site": "dock"}).scrape.select(LAST_MESSAGE)
    assert sample.labels == {"host": "orin", "input": "journal", "site": "dock"}


def test_a_flood_of_names_is_bounded_and_pushes_out_no_device():
    reading = send(Reading(max_series=1000), "stays")
    send(send(reading, "builds", logs.passed()).wait(HOUR), "stays").wait(2 * HOUR)
    send(reading, "new")
    for number in range(500):
        send(reading, f"made-up-{number}")
    assert len(heard(reading)) == 100
    assert heard(reading).keys() >= {"stays", "builds", "new"}
    assert reading.wait(60).total("trtexporter_dropped_total", reason="host_limit") == 403
    assert "later" in heard(send(reading.wait(HOUR), "later"))
    assert heard(restarted(reading, max_series=500)).keys() >= {"stays", "builds"}


def test_a_device_that_builds_takes_the_place_of_a_made_up_name_at_once():
    reading = Reading(max_series=1000)
    for number in range(200):
        send(reading, f"made-up-{number}")
    assert "orin" in heard(send(reading, "orin", logs.passed()))


def test_a_full_store_makes_room_for_a_new_host():
    reading = Reading(max_series=1000).feed("".join(logs.failed(f"bad{number}") for number in range(400)))
    for number in range(100):
        send(reading, f"host-{number}")
    assert len(heard(reading)) == 100
    assert reading.total("trtexporter_series") <= reading.total("trtexporter_series_limit")


def test_hosts_take_their_room_from_the_series_limit_and_give_it_back():
    reading = Reading(max_series=1000)
    for number in range(300):
        send(reading, f"host-{number}")
    for number in range(300):
        reading.feed(logs.passed(f"good{number}") + logs.failed(f"bad{number}"))
    assert len(reading.scrape.samples) < 1000
    before = reading.wait(HOUR).total("trtexporter_series")
    assert reading.wait(7 * DAY).total("trtexporter_series") == before - 100


def test_a_message_is_no_change_to_the_store_which_would_be_saved_at_once():
    reading = Reading(max_series=1000)
    revision = reading.pipeline._store.revision
    for number in range(200):
        send(reading, f"host-{number}")
    assert (len(heard(reading)), reading.pipeline._store.revision) == (100, revision)


MISMATCH = (
    "[TRT] [E] IRuntime::deserializeCudaEngine: Error Code 6: API Usage Error (The engine plan file is not "
    "compatible with this version of TensorRT, expecting library version 10.4.0.26 got 8.6.1.6, please rebuild.)"
)


@pytest.mark.parametrize(
    ("line", "versions"),
    [
        ("&&&& RUNNING TensorRT.trtexec [TensorRT v8602] # trtexec --loadEngine=a.plan", ["8.6.2"]),
        (MISMATCH, ["10.4.0"]),
        ("INFO:detector:TensorRT version: 10.3.0.30", ["10.3.0"]),
        ("TensorRT: starting export with TensorRT 10.14.1.48.post1...", ["10.14.1"]),
        ("2026-03-14 09:00:00,120 - detector - INFO - TensorRT version: 10.3.0", ["10.3.0"]),
        ("[INFO] [1773478800.1] [detector]: TensorRT version: 10.3.0", ["10.3.0"]),
        ("Torch-TensorRT version: 2.4.0", []),
        ("INFO:detector:ONNX-TensorRT version: 8.2.1", []),
        ("Required: TensorRT version 8.6.1", []),
        ("utils.cc:100] Linked TensorRT version: 8.2.4", []),
        ("RuntimeError: TensorRT version 8.6.1 or later is needed", []),
    ],
)
def test_the_version_is_known_without_a_build(line, versions):
    samples = read(line + "\n").scrape.select(VERSION)
    assert [(s.labels["trt_version"], s.value) for s in samples] == [(each, START) for each in versions]


def test_a_version_stays_for_as_long_as_its_host_is_heard():
    reading = send(Reading(), "orin", logs.passed(), "trtexec")
    for _ in range(10):
        send(reading.wait(DAY), "orin")
    assert (len(reading.scrape.select(VERSION)), reading.total("trt_builds_total")) == (1, 0)
    assert reading.wait(7 * DAY).wait(2 * DAY).scrape.select(VERSION) == []


def test_only_the_latest_of_a_hosts_programs_keeps_a_version():
    reading = Reading()
    for program in ("happy_curie", "sad_turing", "cool_bohr"):
        send(reading.wait(60), "orin", logs.passed(), program)
    for _ in range(3):
        send(reading.wait(DAY), "orin")
    assert [sample.labels["program"] for sample in reading.scrape.select(VERSION)] == ["cool_bohr"]
