"""The short way for lines of a shape that has proved routine, which are the bulk of any log.

`lines.py` has read such a line in full, and found no credential in it and no doubt about its rule. This must
give the same results as reading every line in full.
"""

from collections.abc import Iterator
from zlib import crc32

from trtexporter.decode.envelopes import Envelope
from trtexporter.decode.reader import Found, Reader
from trtexporter.decode.text import decode_line
from trtexporter.dialects.levels import NO_HANDLER
from trtexporter.dialects.repeats import LastReading, only_add_up
from trtexporter.dialects.rulebook import Candidate
from trtexporter.pipeline.dating import Dating
from trtexporter.pipeline.shared import Shared
from trtexporter.pipeline.stream import Stream
from trtexporter.records.events import Event


class ShortWay:
    """For the stream of a source's own lines. `now` is the pipeline's own clock."""

    def __init__(self, stream: Stream, reader: Reader, shared: Shared, dating: Dating, now: float) -> None:
        self._stream = stream
        self._reader = reader
        self._shared = shared
        self._dating = dating
        self._now = now

    def read(self, lines: Iterator[Found]) -> Found | None:
        """For as long as the lines are routine. Returns the first that is not."""
        stream, dating, (_, plans, messages) = self._stream, self._dating, self._shared.matchers
        state, rule_for, set_figure = stream.state, plans.routine.get, stream.tracker.set_figure
        users = messages.in_blocks and messages.on
        time: float | None = None
        """Of the last line, unless that had an envelope."""
        for found in lines:
            written, shape, _, envelope = found
            rule = rule_for(shape)
            if not rule or (envelope and not _tells_only_the_time(envelope)) or (users and users(written)):
                return found
            is_trouble = type(rule.gives) is LastReading
            if state.lines_to_follow and (not is_trouble or state.topic == "aborted_build"):
                return found
            if count := rule.count:
                state.last_handler = NO_HANDLER
                set_figure("build", count[0], int(written[count[1]]))
                continue
            text, handler = decode_line(written), rule.handler
            given = rule.fixed or ((match := rule.match_after(text, rule.position)) and rule.gives(match))
            # The same wording under another prefix may be a second handler's.
            if given is None or (handler[0] == state.last_handler[0] and handler[1] != state.last_handler[1]):
                return found
            events = given if isinstance(given, tuple) else (given,)
            state.last_handler = handler
            if is_trouble and text == stream.last_text and self._may_fold(rule, events, envelope):
                return self._read_repeats(rule, events, found, lines)
            stream.last_text = text
            if rule.timeless:
                stream.note(events, rule.producer)
            elif is_trouble:
                time = None
                self._read_trouble(rule, events, text, envelope)
            else:
                stamp = rule.stamp_at and dating.read_stamp(text, rule.stamp_at)
                if envelope or time is None or (stamp and stamp is not state.stamp):
                    time = dating.time_of(state, stamp, envelope)
                stream.follow(events, text, rule.producer, time, stamp, self._now)
                time = None if envelope else time
        return None

    def _read_trouble(
        self, rule: Candidate, events: tuple[Event, ...], text: str, envelope: Envelope | None, times: int = 1
    ) -> None:
        stream, stamp = self._stream, rule.stamp_at and self._dating.read_stamp(text, rule.stamp_at)
        time = self._dating.time_of(stream.state, stamp, envelope)
        stream.handle(self._shared.captured(events, text), text, rule.producer, time, stamp, self._now, times)
        self._reader.following = stream.state.lines_to_follow or self._reader.following

    def _may_fold(self, rule: Candidate, events: tuple[Event, ...], envelope: Envelope | None) -> bool:
        """Whether more of this line are of one moment, and can only add to a count."""
        is_one_moment = not envelope or bool(rule.stamp_at)
        return is_one_moment and only_add_up(events) and not self._stream.tracker.has_open_attempts

    def _read_repeats(
        self, rule: Candidate, events: tuple[Event, ...], first: Found, lines: Iterator[Found]
    ) -> Found | None:
        """Read all the copies of a line as one. Returns the next other line."""
        written, text, reader, times = first[0], decode_line(first[0]), self._reader, 0
        self._read_trouble(rule, events, text, first[3])
        following, last, other = reader.following, first, None
        for found in lines:
            if found[0] != written or bool(found[3]) != bool(first[3]) or not _tells_only_the_time(found[3]):
                other = found
                break
            reader.following, last, times = following, found, times + 1
        if times:
            state = self._stream.state
            state.digest = crc32(text.encode() * (times - 1), state.digest)
            self._read_trouble(rule, events, text, last[3], times)
        return other


def _tells_only_the_time(envelope: Envelope | None) -> bool:
    return not (envelope and (envelope.writer or envelope.header or envelope.times > 1))
