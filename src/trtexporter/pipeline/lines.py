"""One source's lines, each read into events, dated and handed to its writer's stream."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from msgspec import structs

from trtexporter.decode.envelopes import Envelope
from trtexporter.decode.reader import Found, Reader, shape_of
from trtexporter.decode.safe_text import plain, redact
from trtexporter.decode.text import decode_line
from trtexporter.dialects import continuation
from trtexporter.dialects.levels import NO_HANDLER, begins_message
from trtexporter.dialects.rulebook import Candidate, first_to_fit
from trtexporter.metrics.catalogue import DropReason
from trtexporter.pipeline.matchers import Matchers
from trtexporter.pipeline.messages import with_messages
from trtexporter.pipeline.observer import Observer
from trtexporter.pipeline.scrubbing import with_plain_text, without_evidence
from trtexporter.pipeline.stream import Stream, StreamState
from trtexporter.pipeline.streams import Streams
from trtexporter.records.events import Event, Lifetime, Trouble
from trtexporter.records.sources import Origin
from trtexporter.records.stamps import Place, Stamp, distance, find_stamp, read_stamp
from trtexporter.tracking.state import TrackerState

_OTHER_WRITERS_LINES = 1000
"""So many may come between two lines that an observer has asked for."""
_NO_ENVELOPE = Envelope()
_USERS_RULE = Candidate(re.compile("").match, 0, lambda _found: (), None, None, False, False, NO_HANDLER)


@dataclass(frozen=True, slots=True)
class Shared:
    """What every source of one pipeline uses."""

    matchers: Matchers
    streams: Streams
    wake: Callable[[str], None]
    """Tells that the source with this key has timers to run."""
    drop: Callable[[DropReason], None]
    observer: Observer | None
    evidence: bool

    def captured(self, events: tuple[Event, ...], text: str) -> tuple[Event, ...]:
        """The events that `text` gave, as they may be kept."""
        if not self.evidence:
            events = tuple(without_evidence(each) if hasattr(each, "cause") else each for each in events)
        # After the rules and not before, since they would take the backslash of `\\x1b` for a path's.
        return events if text.isprintable() else with_plain_text(events)


class Lines:
    """`now` is always the pipeline's own clock."""

    def __init__(self, origin: Origin, reader: Reader, shared: Shared, last_written_at: float) -> None:
        self.origin = origin
        self.last_written_at = self.read_at = last_written_at
        """In Unix seconds."""
        self.tail_stamp: Stamp | None = None
        """A backlog's last stamp."""
        self._reader = reader
        self._shared = shared
        _, self._plans, self._messages = shared.matchers
        self._has_short_way = not (shared.observer or self._messages.in_blocks)
        """False where every line must be shown, or be tried against the user's messages."""
        self._touched: dict[Stream, None] = {}
        self._stamp: tuple[str, Stamp] = ("", ("daily", 0))
        """The last one read, and its text."""
        self._dated: Stream | None = None
        self._time = 0.0
        """Of the last line in this block that was dated and had no envelope, and was `_dated`'s."""

    def read(self, lines: Iterable[Found], now: float) -> None:
        self._dated, lines = None, iter(lines)
        line = next(lines, None)
        while line:
            try:
                self._read_line(line, now)
                line = self._read_routine(self._dated, lines, now) if self._dated else next(lines, None)
            except Exception:  # One line that trips a rule must not cost the rest of the block.
                self._shared.drop("internal_error")
                line = next(lines, None)
        for stream in self._touched:
            stream.flush()
        self._touched.clear()

    def _read_routine(self, stream: Stream, lines: Iterator[Found], now: float) -> Found | None:
        """The short way, for as long as the lines are routine. Returns the first that is not."""
        state, rule_for, set_figure = stream.state, self._plans.routine.get, stream.tracker.set_figure
        if state.lines_to_follow:
            return next(lines, None)
        for found in lines:
            written, shape, _, envelope = found
            if envelope or not (rule := rule_for(shape)):
                return found
            if count := rule.count:
                state.last_handler = NO_HANDLER
                set_figure("build", count[0], int(written[count[1]]))
                continue
            if rule.handler[0] == state.last_handler[0] and rule.handler[1] != state.last_handler[1]:
                # The same wording under another prefix may be a second handler's.
                return found
            text = decode_line(written)
            if (events := rule.fixed) is None:
                if (
                    not (match := rule.match_after(text, rule.position))
                    or (given := rule.gives(match)) is None
                ):
                    return found
                events = given if isinstance(given, tuple) else (given,)
            state.last_handler, stream.last_text = rule.handler, text
            if rule.timeless:
                stream.note(events, rule.producer)
            elif place := rule.stamp_at:
                if text[place[0]] != self._stamp[0] or self._stamp[1] is not state.stamp:
                    self._date(stream, self._read_stamp(text, place), _NO_ENVELOPE)
                stream.follow(events, text, rule.producer, self._time, state.stamp, now)
            else:
                stream.follow(events, text, rule.producer, self._time, None, now)
        return None

    def _read_line(self, found: Found, now: float) -> None:
        written, shape, numbers, envelope = found
        shared, envelope, text = self._shared, envelope or _NO_ENVELOPE, decode_line(written)
        stream = shared.streams.of(self.origin.key).get(envelope.writer)
        awake = stream is not None and stream.state.awake
        plan = self._plans.of(shape, numbers, awake, envelope.header)
        if not (is_harmless := plan.is_harmless):
            # No rule sees a credential, so none can capture one.
            text = redact(text)
            plan = self._plans.of(shape_of(text.encode()), numbers, awake, envelope.header)
        fit = first_to_fit(plan.candidates, text)
        if self._messages.in_blocks and numbers and (messages := self._messages.on(written)):
            rule, events = fit or (_USERS_RULE, ())
            fit = structs.replace(rule, timeless=False), with_messages(events, messages, text)
        if fit is None:
            if stream and stream.state.lines_to_follow:
                self._continue_error(stream, text, envelope, now)
        elif not fit[0].wakes and (death := _anothers_death(fit[1])):
            if not self._tell_of_death(death, text, envelope, now) and stream and awake and fit[1][1:]:
                self._deliver(stream, fit[0], fit[1][1:], text, envelope, now)
        else:
            if (
                awake
                and is_harmless
                and envelope is _NO_ENVELOPE
                and self._has_short_way
                and fit[0] is plan.candidates[0]
            ):
                self._plans.learn(shape, *fit)
            self._deliver(stream or self._open_stream(envelope), *fit, text, envelope, now)
        if shared.observer:
            self._let_overhear(shared.observer, text, fit[1] if fit else (), envelope)

    def _let_overhear(
        self, observer: Observer, text: str, events: tuple[Event, ...], envelope: Envelope
    ) -> None:
        stream = self._shared.streams.of(self.origin.key).get(envelope.writer)
        if stream is None and any(literal in text for literal in observer.literals):
            stream = self._open_stream(envelope)
        if stream and observer.overhear(stream.tracker, plain(text), events):
            wanted = _OTHER_WRITERS_LINES if envelope.writer else 1
            self._reader.following = max(self._reader.following, wanted)

    def _deliver(
        self,
        stream: Stream,
        rule: Candidate,
        events: tuple[Event, ...],
        text: str,
        envelope: Envelope,
        now: float,
    ) -> None:
        state, stamp = stream.state, rule.stamp_at and self._read_stamp(text, rule.stamp_at)
        if not (stamp or envelope.aliases) and envelope.header:
            # A JSON record keeps its logger's stamp in a field of its own.
            stamp = find_stamp(envelope.header)
        if stream.is_second_handlers(rule.handler, text, stamp):
            return
        state.awake, self._touched[stream] = state.awake or rule.wakes, None
        if state.lines_to_follow and all(type(e) is Trouble and not e.runtime_error for e in events):
            events += continuation.complaint_in(text, state.topic)
        if rule.timeless:
            state.lines_to_follow, line = 0, stream.note(events, rule.producer, envelope.times)
        else:
            time, captured = self._date(stream, stamp, envelope), self._shared.captured(events, text)
            line = stream.handle(captured, text, rule.producer, time, stamp, now, envelope.times)
        if state.lines_to_follow:
            # Other writers' lines may come between.
            self._reader.following = continuation.MAX_LINES * 4 if envelope.writer else state.lines_to_follow
        if self._shared.observer:
            self._shared.observer.on_line(stream.writer.source, text, line.producer.name, events)

    def _read_stamp(self, text: str, place: Place) -> Stamp:
        if (written := text[place[0]]) != self._stamp[0]:
            self._stamp = written, read_stamp(text, place)
        return self._stamp[1]

    def _open_stream(self, envelope: Envelope) -> Stream:
        sender, self._dated = self.origin.sender, None
        aliases = envelope.aliases or (tuple(filter(None, (sender.program, sender.pid))) if sender else ())
        state = StreamState(TrackerState.new(), envelope.labels, aliases)
        return self._shared.streams.open(self.origin, envelope.writer, state)

    def _tell_of_death(self, death: Lifetime, text: str, envelope: Envelope, now: float) -> bool:
        """Whether the process that it names has a stream."""
        host = (envelope.labels | dict(self.origin.labels)).get("host", "")
        if found := self._shared.streams.known_as(host, death.known_as or ""):
            key, stream = found
            events = self._shared.captured((death,), text)
            line = stream.handle(events, "", None, self._date(stream, None, envelope), None, now)
            self._shared.wake(key)
            if self._shared.observer:
                self._shared.observer.on_line(stream.writer.source, text, line.producer.name, events)
        return found is not None

    def _continue_error(self, stream: Stream, text: str, envelope: Envelope, now: float) -> None:
        topic, remaining = stream.state.topic, 0 if begins_message(text) else stream.state.lines_to_follow - 1
        cause = () if begins_message(text) else continuation.cause_in(text, topic)
        if events := cause + continuation.complaint_in(text, topic):
            time = self._date(stream, None, envelope)
            line = stream.handle(self._shared.captured(events, text), text, None, time, None, now)
            if self._shared.observer:
                self._shared.observer.on_line(stream.writer.source, text, line.producer.name, events)
        stream.state.lines_to_follow, stream.state.topic = remaining, topic
        if not (remaining or envelope.writer):
            self._reader.following = 0

    def _date(self, stream: Stream, stamp: Stamp | None, envelope: Envelope) -> float:
        """A backlog's last stamp stands for the file's mtime, which dates the others without a time zone."""
        self._touched[stream] = None
        if envelope.time is not None:
            if envelope.time <= self.read_at:
                return envelope.time
            # Nothing has happened in the future. That clock is wrong, so only its distances are used.
            return self._before_last_write(("dated", envelope.time))
        state = stream.state
        state.stamp = (envelope.header and find_stamp(envelope.header)) or stamp or state.stamp
        time = self._before_last_write(state.stamp)
        if envelope is _NO_ENVELOPE and state.awake:
            self._dated, self._time = stream, time
        return time

    def _before_last_write(self, stamp: Stamp | None) -> float:
        return self.last_written_at - (distance(stamp, self.tail_stamp) or 0)


def _anothers_death(events: tuple[Event, ...]) -> Lifetime | None:
    return next((event for event in events if isinstance(event, Lifetime) and event.known_as), None)
