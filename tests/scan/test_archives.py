"""Compressed files and archives: their streams, their damage and their limits."""

import bz2
import gzip
import json
import lzma
import random
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.support import logs
from tests.support.components import require
from tests.support.processes import trtexporter
from tests.support.saved import as_bytes, scan, streams, tarred, text_of, verdicts, zipped
from trtexporter.inputs.finished import find_logs, limits
from trtexporter.records.settings import Settings

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GOOD, BAD = logs.passed("good").encode(), logs.failed("bad").encode()
BOTH = [("bad", "out_of_memory"), ("good", "succeeded")]
NOISE = random.Random(0).randbytes(400_000).hex("\n", 40).encode()
COMPRESSIONS = {"gzip": gzip.compress, "zstd": zstd.compress, "xz": lzma.compress, "bzip2": bz2.compress}
ARCHIVES = {
    "zip": zipped,
    "stored zip": lambda members: zipped(members, zipfile.ZIP_STORED),
    "bzip2 zip": lambda members: zipped(members, zipfile.ZIP_BZIP2),
    "lzma zip": lambda members: zipped(members, zipfile.ZIP_LZMA),
    "tar": tarred,
    "tar.gz": lambda members: gzip.compress(tarred(members)),
    "tar.zst": lambda members: zstd.compress(tarred(members)),
    "zip.xz": lambda members: lzma.compress(zipped(members)),
}
each_compression = pytest.mark.parametrize("compress", COMPRESSIONS.values(), ids=COMPRESSIONS)
each_archive = pytest.mark.parametrize("pack", ARCHIVES.values(), ids=ARCHIVES)


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="saved"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(as_bytes(content))
    return name


def in_folder(members):
    for name, content in members.items():
        saved(content, f"folder/{name}")
    return "folder"


PLACES = {"zip": lambda m: saved(zipped(m)), "tar": lambda m: saved(tarred(m)), "folder": in_folder}
each_place = pytest.mark.parametrize("put", PLACES.values(), ids=PLACES)


@each_compression
def test_frames_are_joined_wherever_they_were_cut(compress):
    parts = [GOOD[:99], b"", GOOD[99:] + b"x" * 900_000, NOISE, BAD]
    assert text_of(saved(b"".join(map(compress, parts)) + bytes(8))) == b"".join(parts)


def test_zstd_may_begin_with_a_frame_to_skip():
    assert text_of(saved(b"\x50\x2a\x4d\x18\x04\0\0\0size" + zstd.compress(GOOD))) == GOOD


@each_compression
@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:20] + b"damage" + data[26:]])
def test_a_damaged_later_frame_is_told_and_costs_no_earlier_one(compress, damage):
    reading = scan(saved(compress(GOOD) + damage(compress(NOISE))))
    (problem,) = reading.problems
    assert (reading.outcomes, "cut short or damaged" in problem) == (["succeeded"], True)


@each_archive
def test_each_member_is_a_stream_even_if_it_is_packed_itself(pack):
    inner = tarred({"./c.log.xz": lzma.compress(BAD), "d.zip": zipped({"e": logs.build_start("open")})})
    reading = scan(
        saved(pack({"a/größe.txt": NOISE + b"\n" + GOOD, "empty": "", "b.tgz": gzip.compress(inner)}))
    )
    assert reading.names == [
        "saved:a/größe.txt",
        "saved:empty",
        "saved:b.tgz:c.log.xz",
        "saved:b.tgz:d.zip:e",
    ]
    assert (verdicts(reading), reading.problems) == ([*BOTH, ("open", "unfinished")], [])


@pytest.mark.parametrize(
    "data", [zstd.compress(GOOD), zipped({"a": GOOD}), bz2.compress(tarred({"a": GOOD}))], ids=len
)
def test_standard_input(data):
    done = trtexporter("scan", "-", "--format=json", input=data, text=False)
    assert [build["model"] for build in json.loads(done.stdout)["builds"]] == ["good"]


def test_a_member_of_a_tar_has_its_own_time_and_its_pods_labels():
    path = "var/log/pods/ml_api-0_0a1b2c3d/main/0.log"
    build = scan(saved(tarred({path: GOOD}, mtime=1_700_000_000))).build
    assert (build.ended_at, build.labels["pod"]) == (1_700_000_000, "api-0")


def test_the_real_tar_with_holes_links_and_a_second_archive_after_it():
    with Path("holes.log").open("wb") as file:
        file.seek(1 << 24)
        file.write(GOOD)
    Path("link").symlink_to("holes.log")
    for form in "gnu", "posix":
        command = [
            require("tar", "--sparse"),
            "--create",
            "--sparse",
            f"--format={form}",
            "holes.log",
            "link",
        ]
        first = subprocess.run(command, check=True, capture_output=True).stdout
        reading = scan(saved(first + tarred({"../b": BAD})))
        assert (verdicts(reading), reading.problems) == (BOTH, [])


@each_place
@pytest.mark.parametrize("direction", [1, -1])
def test_a_github_job_counts_once(put, direction):
    members = {
        "0_build (a).txt": GOOD,
        "build (a)/1_Set up job.txt": "",
        "build (a)/system.txt": "",
        "build (a)/2_Run trtexec.txt": GOOD,
        "only steps/1_Run trtexec.txt": BAD,
    }
    assert verdicts(scan(put(dict(list(members.items())[::direction])))) == BOTH


@each_place
def test_engines_programs_and_litter_count_nothing(put):
    program = Path(sys.executable).resolve().read_bytes()[:4096] + b"\n" + BAD
    no_logs = ["__MACOSX/a.log", "b/._a.log", "a.plan", "a.engine", "A.ONNX", "a.onnx.gz"]
    members = dict.fromkeys(no_logs, BAD) | {
        "trtexec": program,
        "cache": random.Random(0).randbytes(2000) + BAD,
    }
    members |= {"holes": bytes(5000) + GOOD, "windows": ("│━┃ 模型\n" * 99 + BAD.decode()).encode("utf-16")}
    assert verdicts(scan(put(members))) == BOTH


def test_a_file_that_is_named_is_read_whatever_it_looks_like():
    assert scan(saved(b"\1\2\3\n" * 999 + GOOD, "a.plan")).outcomes == ["succeeded"]


@each_archive
def test_an_archive_that_is_cut_or_changed_anywhere_raises_only_from_blocks(pack):
    data, rng = pack({"a": GOOD, "b.gz": gzip.compress(BAD)}), random.Random(0)
    for _ in range(150):
        at = rng.randrange(min(len(data), 4000))
        changed = data[:at] + rng.randbytes(2) + data[at + 2 :]
        for stream in streams(saved(rng.choice([data[:at], changed, changed]))):
            try:
                list(stream.blocks)
            except Exception as error:
                assert type(error).__name__ == "UnreadableLogError"  # noqa: PT017


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (tarred({"a": GOOD, "b": NOISE})[:9000], "saved:b"),
        (tarred({"a": GOOD, "b": NOISE}).replace(b"b\0\0\0", b"c\0\0\0"), "saved"),
        (gzip.compress(tarred({"a": GOOD, "b": NOISE, "c": BAD}))[:99_000], "saved:b"),
        (gzip.compress(tarred({"a": GOOD}))[:-4], "saved"),
        (
            zipped({"b": "unchanged", "a": GOOD}, zipfile.ZIP_STORED).replace(b"unchanged", b"different"),
            "saved:b",
        ),
    ],
    ids=range(5),
)
def test_damage_is_told_once_and_the_rest_counts(data, name):
    reading = scan(saved(data))
    (problem,) = reading.problems
    assert (reading.outcomes, problem.startswith(f"cannot read {name}: its ")) == (["succeeded"], True)


def test_an_encrypted_member_is_refused():
    data = bytearray(zipped({"a": BAD, "b": GOOD}))
    data[data.index(b"PK\1\2") + 8] |= 1
    reading = scan(saved(bytes(data)))
    assert reading.problems == ["cannot read saved:a: it is encrypted; unpack it first"]
    assert reading.outcomes == ["succeeded"]


@each_archive
def test_too_many_members_end_the_file(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 3)
    reading = scan(saved(pack({"a": GOOD, "b": zipped(dict.fromkeys("cdef", "")), "g": BAD})))
    (problem,) = reading.problems
    assert (reading.outcomes, "more than 3 members" in problem) == (["succeeded"], True)


@pytest.mark.parametrize("pack", ["zip", "bzip2 zip", "tar.gz"])
def test_too_much_text_ends_the_file_unless_the_file_is_large_itself(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1 << 19)
    reading = scan(saved(ARCHIVES[pack]({"a": GOOD, "b": "\n" * (4 << 20), "c": BAD})))
    (problem,) = reading.problems
    assert (reading.outcomes, "unpacks to more than" in problem) == (["succeeded"], True)
    assert not scan(saved(ARCHIVES[pack]({"a": NOISE}))).problems


def test_the_limit_on_layers():
    data = GOOD
    for number in range(limits.MAX_LAYERS):
        data = gzip.compress(data) if number % 2 else zipped({"a": data})
    assert scan(saved(data)).outcomes == ["succeeded"]
    assert "more than 8 layers deep" in scan(saved(gzip.compress(data))).problems[0]


def test_an_index_or_header_too_long_to_hold_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_INDEX_BYTES", 1 << 20)
    assert "list of members" in scan(saved(zipped({f"{n:60000}": "" for n in range(20)}))).problems[0]
    header = tarfile.TarInfo("a" * (1 << 20)).tobuf()
    assert "header is longer" in scan(saved(header)).problems[0]


@pytest.mark.parametrize(
    "pack", [bytes, *COMPRESSIONS.values(), *(lambda d, p=p: p({"a": d}) for p in ARCHIVES.values())]
)
def test_a_report_comes_unchanged_with_a_first_block_to_know_it_by(pack):
    report = json.dumps(
        {"version": "1", "builds": [{"cells": [], "MESSAGE": n} for n in range(99)]}, indent=2
    ).encode()
    blocks = [block.data for stream in streams(saved(pack(report))) for block in stream.blocks]
    assert (b"".join(blocks), len(blocks[0]) >= 1024) == (report, True)


@each_archive
def test_streams_may_be_left_unread_and_progress_adds_up_to_the_size(pack):
    (log,), steps = find_logs([saved(pack({"a": NOISE, "b": GOOD}))], Settings()), []
    firsts = [next(stream.blocks).data[:99] for stream in log.streams(0, steps.append)]
    assert (firsts, sum(steps)) == ([NOISE[:99], GOOD[:99]], log.size)


def test_a_file_that_has_gone_raises_from_its_blocks():
    (log,) = find_logs([saved(GOOD)], Settings())
    Path("saved").unlink()
    (stream,) = log.streams(0, int)
    with pytest.raises(Exception, match="cannot read saved: No such file"):
        list(stream.blocks)
