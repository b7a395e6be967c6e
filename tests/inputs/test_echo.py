import asyncio
import os
import select

from trtexporter.inputs.echo import MAX_QUEUED_BYTES, Echo
from trtexporter.inputs.outlet import Outlet


def test_sources_do_not_cut_into_each_others_lines(tmp_path):
    with (tmp_path / "out").open("wb") as out:
        echo = Echo(Outlet(out.fileno()))
        for key, data in [("a", b"one\ntw"), ("b", b"other\nunfinished"), ("a", b"o\n")]:
            echo.write(key, data)
        asyncio.run(echo.flush())
    assert (tmp_path / "out").read_bytes() == b"one\nother\ntwo\nunfinished\n"


def test_a_source_that_cannot_wait_for_a_stuck_reader_costs_bounded_memory():
    reader, writer = os.pipe()
    echo, line = Echo(Outlet(writer)), b"x" * (1 << 20) + b"\n"
    accepted = sum(echo.write("a", line) for _ in range(50))
    assert accepted * len(line) <= MAX_QUEUED_BYTES + 2 * len(line)
    with os.fdopen(reader, "rb") as pipe:
        assert pipe.read(accepted * len(line)) == line * accepted
    os.close(writer)


def test_an_offer_says_exactly_how_many_whole_lines_a_full_pipe_took():
    reader, writer = os.pipe()
    outlet, lines = Outlet(writer), b"".join(b"line %d\n" % number for number in range(200_000))
    taken = outlet.offer("a", lines)
    assert (outlet.offer("b", b"more\n"), lines[taken - 1 : taken]) == (0, b"\n")
    assert os.read(reader, len(lines)) == lines[:taken]
    outlet.wait_for_room(0)
    long_line = b"x" * 2 * select.PIPE_BUF
    assert (outlet.offer("a", long_line), outlet.offer("b", b"more\n")) == (len(long_line), 5)
    assert os.read(reader, len(lines)) == long_line + b"\nmore\n"
    os.close(reader)
    os.close(writer)
