"""`scan` and `serve` find the same files for a glob."""

import os
from pathlib import Path

import pytest

from tests.support.following import Clock, Follower
from trtexporter.inputs.finished import find_logs
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings

FILES = "a.log b.txt [x].log .hidden.log half.tmp .cache/c.log deep/d.log deep/er/e.log ../outside/f.log"
LINKS = {
    "0-link.log": "a.log",
    "broken.log": "nowhere",
    "linked": "../outside",
    "deep/loop": "..",
    "knot": "knot",
}


@pytest.fixture(autouse=True)
def _tree(tmp_path, monkeypatch):
    (tmp_path / "logs/folder.log").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "logs")
    for path in map(Path, FILES.split()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{path}\n")
    for name, target in LINKS.items():
        Path(name).symlink_to(target)


def scanned(glob):
    return [log.origin for log in find_logs([glob], Settings())]


def served(glob):
    follower = Follower(Clock(), glob)
    blocks = follower.catch_up().blocks
    follower.stop()
    return sorted((block.origin for block in blocks), key=lambda origin: origin.key)


@pytest.mark.parametrize(
    ("glob", "names"),
    [
        ("*.log", "[x].log a.log"),
        ("*.*", "[x].log a.log b.txt"),
        (".*.log", ".hidden.log"),
        ("**/*.log", "[x].log a.log deep/d.log deep/er/e.log"),
        ("deep/**", "deep/d.log deep/er/e.log"),
        ("*/*.log", "deep/d.log linked/f.log"),
        ("linked/**/*.log", "linked/f.log"),
        (".cache/**/?.log", ".cache/c.log"),
        ("./deep//[!x].log", "deep/d.log"),
        ("[[]x].*", "[x].log"),
        ("d**/*.log", "deep/d.log"),
        ("{team}/{model}.log", "deep/d.log linked/f.log"),
        ("{team}{model}/d.log", "deep/d.log"),
    ],
)
def test_both_find_the_same_files_under_the_same_names_and_labels(glob, names):
    assert scanned(glob) == served(glob)
    assert [origin.key for origin in scanned(glob)] == names.split()


@pytest.mark.parametrize("suffix", ["gz", "zst", "xz", "bz2", "zip"])
def test_only_scan_matches_packed_files(suffix):
    Path(f"a.log.1.{suffix}").touch()
    assert [origin.key for origin in scanned("a.*")] == ["a.log", f"a.log.1.{suffix}"]
    assert [origin.key for origin in scanned(f"a*.{suffix}")] == [f"a.log.1.{suffix}"]
    assert [origin.key for origin in served("a.*")] == ["a.log"]


def test_scan_reads_a_file_that_is_named_outright_and_a_fifo_that_matches():
    os.mkfifo("pipe")
    logs = find_logs([".hidden.log", "half.tmp", "[x].log", "pip?"], Settings())
    assert [log.path for log in logs] == [".hidden.log", "half.tmp", "[x].log", "pipe"]


@pytest.mark.parametrize(
    ("glob", "cause"),
    [("*.none", "No such file"), ("*.plan", "matches only engines"), ("kno?", "Too many levels")],
)
def test_scan_says_why_a_glob_gives_nothing_to_read(glob, cause):
    Path("resnet.plan").touch()
    with pytest.raises(SetupError, match=cause):
        scanned(glob)


@pytest.mark.parametrize("name", ["run", "run [1]", "{a,b} *?", "${HOME}", "[", ".hidden", "old.zip", "**"])
def test_a_folder_is_all_the_files_beneath_it_whatever_its_name(name):
    Path("deep").rename(name)
    Path(name, "er/resnet.onnx").touch()
    Path(name, "f.tar.zst").touch()
    os.mkfifo(f"{name}/pipe")
    for spelling in name, f"./{name}/":
        assert [origin.key for origin in scanned(spelling)] == [
            f"{name}/{file}" for file in ("d.log", "er/e.log", "f.tar.zst")
        ]


def test_the_working_folder_and_an_absolute_one(monkeypatch):
    monkeypatch.chdir("deep")
    assert scanned(".") == scanned("**/*")
    assert [origin.key for origin in scanned(str(Path.cwd() / "er"))] == [str(Path.cwd() / "er/e.log")]


def test_a_folder_without_logs_is_refused():
    with pytest.raises(SetupError, match=r"folder\.log: this folder holds no logs"):
        scanned("folder.log")
