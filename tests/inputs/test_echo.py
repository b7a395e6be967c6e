import asyncio
import os

from trtexporter.inputs.echo import MAX_QUEUED_BYTES, Echo
from trtexporter.inputs.shared_stdout import SharedStdout


def test_sources_do_not_cut_into_each_others_lines(tmp_path):
    with (tmp_path / "out").open("wb") as out:
        echo = Echo(SharedStdout(out.fileno()))
        for key, data in [("a", b"one\ntw"), ("b", b"other\nunfinished"), ("a", b"o\n")]:
            echo.write(key, data)
        asyncio.run(echo.flush())
    assert (tmp_path / "out").read_bytes() == b"one\nother\ntwo\nunfinished\n"


def test_a_source_that_cannot_wait_for_a_stuck_reader_costs_bounded_memory():
    reader, writer = os.pipe()
    echo, line = Echo(SharedStdout(writer)), b"x" * (1 << 20) + b"\n"
    accepted = sum(echo.write("a", line) for _ in range(50))
    assert accepted * len(line) <= MAX_QUEUED_BYTES + 2 * len(line)
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read(accepted * len(line)) == line * accepted
    os.close(writer)


def test_an_offer_says_exactly_how_many_whole_lines_a_full_pipe_took():
    reader, writer = os.pipe()
    stdout, lines = SharedStdout(writer), b"".join(b"line %d\n" % number for number in range(200_000))
    taken = stdout.offer("a", lines)
    assert (stdout.offer("b", b"more\n"), lines[taken - 1 : taken]) == (0, b"\n")
    assert os.read(reader, len(lines)) == lines[:taken]
    os.close(reader)
    os.close(writer)


def test_a_line_that_did_not_fit_is_finished_before_another_source_writes():
    reader, writer = os.pipe()
    stdout, line = SharedStdout(writer), b"x" * 100_000 + b"\n"
    taken = stdout.offer("a", line)
    assert os.read(reader, len(line)) == line[:taken] != line
    stdout.wait_for_room(0)
    offers = [("b", b"early\n"), ("a", line[taken:]), ("b", b"no newline"), ("a", b"last\n")]
    assert [stdout.offer(*each) for each in offers] == [0, len(line) - taken, 10, 5]
    assert os.read(reader, len(line)) == line[taken:] + b"no newline\nlast\n"
    os.close(reader)
    os.close(writer)
