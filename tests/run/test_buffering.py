import asyncio
import os
from unittest.mock import AsyncMock, Mock

from trtexporter.inputs.child import input as child_input
from trtexporter.inputs.child import relay
from trtexporter.inputs.child.relay import in_likely_order
from trtexporter.records.sources import Ending, Origin


def test_errors_that_were_read_together_with_a_verdict_come_before_it():
    assert in_likely_order(b"start\n&&&& FAILED x\n", b"cause\n") == b"start\ncause\n&&&& FAILED x\n"
    assert in_likely_order(b"start\n", b"cause\n") == b"start\ncause\n"


def test_what_is_written_between_the_reads_of_the_two_pipes_keeps_its_order(capfd, monkeypatch):
    copier, seen = relay.Relay(), []
    stdout, stderr = map(os.dup, copier.descriptors.values())

    def command_goes_on(_destination, data):
        if data == b"start\n":
            for descriptor, line in (stdout, b"cause\n"), (stderr, b"verdict\n"):
                os.write(descriptor, line)
                os.close(descriptor)

    monkeypatch.setattr(relay, "write_all", command_goes_on)
    os.write(stdout, b"start\n")
    copier.run(seen.append, on_loss=Mock())
    assert b"".join(seen) == b"start\ncause\nverdict\n"


def test_a_stuck_daemon_costs_lines_and_not_the_command(monkeypatch):
    monkeypatch.setattr(child_input, "MAX_WAITING_BYTES", 4)
    monkeypatch.setattr(child_input, "PATIENCE_SECONDS", 0.01)
    output, sink = child_input.ChildInput(Origin("child")), Mock(pace=AsyncMock())
    for lines in (b"kept\n", b"lost\nlost\n", b"lost\n"):
        output.offer(lines)
    killed = Ending("crashed", "killed")
    output.end(killed)
    asyncio.run(output.read(sink, asyncio.Event()))
    assert [call.args[0].data for call in sink.feed.call_args_list] == [b"kept\n"]
    sink.drop.assert_called_once_with("queue_full", 3)
    sink.close.assert_called_once_with("child", killed)
