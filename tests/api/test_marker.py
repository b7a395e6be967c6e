"""The marker line, and `trtexporter.build`, which writes it."""

import io
import sys
from contextlib import nullcontext

import pytest

import trtexporter
from tests.support import logs, server_logs
from tests.support import vocabulary as v
from tests.support.reading import Reading, read
from trtexporter.records.results import Benchmark, EngineLoad
from trtexporter.records.sources import Origin

BUILD = "".join(f"{line}\n" for line in (v.CREATED, v.TACTICS, v.GENERATED, v.PEAK))


def named(reading):
    return [(build.model, build.precision, build.reason or build.outcome) for build in reading.builds]


@pytest.mark.parametrize(
    ("line", "model", "precision"),
    [
        ("@trtexporter model=a precision=FP16", "a", "fp16"),
        (
            "2026-01-01 10:00:00 INFO app: @trtexporter precision=int8 model=acme/b-1.5 and more",
            "acme/b-1.5",
            "int8",
        ),
        ("@trtexporter precision=fp8", "unknown", "fp8"),
        ('@trtexporter model="my \\"big\\" net"', 'my "big" net', "unknown"),
        ("+ echo '@trtexporter model=模型'", "模型", "unknown"),
        ('{"message": "@trtexporter model=a"}', "a", "unknown"),
        ('echo "@trtexporter model=$NAME"', "unknown", "unknown"),
        ('    print(f"@trtexporter model={name}")', "unknown", "unknown"),
        ("Prompt: 'say @trtexporter model=a'", "unknown", "unknown"),
    ],
)
def test_the_forms_of_a_marker(line, model, precision):
    assert named(read(f"{line}\n{BUILD}")) == [(model, precision, "succeeded")]


def test_a_marker_holds_from_there_on_key_by_key_and_beats_the_log():
    log = f"{BUILD}@trtexporter model=a precision=int8\n{BUILD}{logs.passed()}@trtexporter model=b\n{BUILD}@trtexporter model= precision=\n{logs.passed()}"
    reading = read(log)
    assert [each[:2] for each in named(reading)] == [
        ("unknown", "unknown"),
        ("a", "int8"),
        ("a", "int8"),
        ("b", "int8"),
        ("resnet", "fp16"),
    ]
    assert [run.model for run in reading.of(Benchmark)] == ["a", "resnet"]


def test_a_run_that_died_without_a_word_keeps_its_name():
    reading = read(f"{logs.build_start('dead')}@trtexporter model=a\n{logs.passed()}")
    assert {build.outcome: build.model for build in reading.builds} == {
        "unfinished": "dead",
        "succeeded": "a",
    }


def test_it_names_loads_errors_and_starts_but_not_tritons_models():
    marker = "@trtexporter model=a\n"
    assert [load.model for load in read(f"{marker}{v.LOADED}\n{v.WRONG_VERSION}\n").of(EngineLoad)] == ["a"]
    assert read(f"{marker}{v.NO_MEMORY}\n").errors == [("a", "out_of_memory", 1)]
    assert read(marker + server_logs.vllm_ready()).start.model == "a"
    assert read(marker + server_logs.triton_ready()).model_loads == [("ranker", "succeeded")]


def test_the_model_setting_beats_it_and_another_stream_is_not_named():
    reading = Reading().feed(f"@trtexporter model=a\n{BUILD}", Origin("one", model="mine")).feed(BUILD).end()
    assert [build.model for build in reading.builds] == ["mine", "unknown"]


def block(log, lines="", error=None, name="net", precision="fp16"):
    with (
        pytest.raises(type(error)) if error else nullcontext(),
        trtexporter.build(name, precision=precision, file=log),
    ):
        log.write(lines)
        if error:
            raise error
    if error:
        log.write(f"Traceback (most recent call last):\n{type(error).__name__}: {error}\n")


@pytest.mark.parametrize(
    ("lines", "error", "outcomes"),
    [
        (BUILD, None, ["succeeded"]),
        (BUILD * 2, None, ["succeeded"] * 2),
        ("", None, []),
        (f"{v.CREATED}\n{v.parsing('a')}\n", None, []),
        ("", ValueError("two\nlines"), ["unknown"]),
        ("", FileNotFoundError(2, "No such file or directory", "a.onnx"), ["file_io"]),
        ("", SystemExit("no parse"), ["unknown"]),
        ("", SystemExit(0), []),
        (f"{v.TACTICS}\n", KeyboardInterrupt(), ["unfinished"]),
        (f"{v.TACTICS}\n", ValueError(), ["unknown"]),
        (f"{v.TACTICS}\n{v.NO_KERNEL}\n{v.PEAK}\n", TypeError("'NoneType'"), ["no_implementation"]),
        (f"{v.TACTICS}\n{v.NO_KERNEL}\n", None, ["no_implementation"]),
        (f"{v.LOADED}\n{v.WRONG_VERSION}\n", AttributeError("'NoneType'"), ["version_mismatch"]),
        (f"{v.LOADED}\n{v.CONTEXT}\n", ValueError("later"), []),
        (BUILD, ValueError("later"), ["succeeded"]),
        (f"{BUILD}{v.TACTICS}\n", ValueError(), ["succeeded", "unknown"]),
        (logs.failed(), RuntimeError("trtexec returned 1"), ["out_of_memory"]),
    ],
)
@pytest.mark.parametrize(
    "before", ["", BUILD, f"{v.TACTICS}\n", logs.failed()], ids=["first", "built", "open", "failed"]
)
def test_what_a_block_counts(before, lines, error, outcomes):
    log = io.StringIO()
    block(log, lines, error)
    found = named(read(before + log.getvalue() + BUILD))
    assert found[bool(before) : -1] == [("net", "fp16", outcome) for outcome in outcomes]
    assert found[-1] == ("unknown", "unknown", "succeeded")


def test_a_crash_fails_the_block_but_not_what_follows_it():
    log = io.StringIO()
    block(log)
    began, left = log.getvalue().splitlines(keepends=True)
    assert read(f"{began}Killed\n").outcomes == ["crashed"]
    assert read(f"{began}{left}Killed\n").outcomes == []


def test_a_marker_line_holds_again_after_a_block_or_a_death_in_one():
    log = io.StringIO()
    block(log, BUILD)
    for lines in (log.getvalue(), log.getvalue().splitlines()[0] + "\nKilled\n"):
        reading = read(f"@trtexporter model=shell\n{lines}{BUILD}")
        assert [each[:2] for each in named(reading)] == [("net", "fp16"), ("shell", "unknown")]


def test_blocks_nest_and_a_failure_counts_once():
    log = io.StringIO()
    with pytest.raises(KeyError), trtexporter.build("outer", precision="fp8", file=log):  # noqa: PT012
        block(log, BUILD, name="inner", precision=None)
        log.write(BUILD)
        with trtexporter.build("last", file=log):
            raise KeyError("weights")
    reading = read(log.getvalue())
    assert named(reading) == [
        ("inner", "unknown", "succeeded"),
        ("outer", "fp8", "succeeded"),
        ("last", "unknown", "unknown"),
    ]
    assert reading.builds[-1].evidence == "KeyError: 'weights'"


@pytest.mark.parametrize("name", ['a "b" \\ c', "x block=raised", "$HOME {a}", "a\nb"])
def test_any_name_comes_through_as_a_name(name):
    log = io.StringIO()
    block(log, BUILD, name=name)
    assert named(read(log.getvalue())) == [(" ".join(name.split()), "fp16", "succeeded")]


def test_it_writes_to_standard_output_and_outlives_a_closed_one(capsys, monkeypatch):
    with trtexporter.build("a"):
        assert capsys.readouterr().out.startswith("@trtexporter model=a ")
    closed = io.StringIO()
    closed.close()
    monkeypatch.setattr(sys, "stdout", closed)
    with pytest.raises(KeyError), trtexporter.build("a"):
        raise KeyError
