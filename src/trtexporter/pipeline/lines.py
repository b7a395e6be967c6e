"""One source's lines, each read into events, dated and handed to its writer's stream."""

import re
from collections.abc import Iterable, Iterator

from msgspec import structs

from trtexporter.decode.envelopes import Envelope
from trtexporter.decode.reader import Found, Reader
from trtexporter.decode.safe_text import plain, redact
from trtexporter.decode.shapes import shape_of
from trtexporter.decode.text import decode_line
from trtexporter.dialects import continuation
from trtexporter.dialects.levels import NO_HANDLER, begins_message
from trtexporter.dialects.rulebook import Candidate, first_to_fit
from trtexporter.pipeline.dating import Dating
from trtexporter.pipeline.messages import with_messages
from trtexporter.pipeline.observer import Observer
from trtexporter.pipeline.shared import Shared
from trtexporter.pipeline.short_way import ShortWay
from trtexporter.pipeline.stream import Stream, StreamState
from trtexporter.records.events import Event, Lifetime, Trouble
from trtexporter.records.sources import Origin
from trtexporter.records.stamps import Stamp, find_stamp
from trtexporter.tracking.state import TrackerState

_OTHER_WRITERS_LINES = 1000
"""So many may come between two lines that an observer has asked for."""
_NO_ENVELOPE = Envelope()
_USERS_RULE = Candidate(re.compile("").match, 0, lambda _found: (), None, None, False, False, NO_HANDLER)


class Lines:
    """`now` is always the pipeline's own clock."""

    def __init__(self, origin: Origin, reader: Reader, shared: Shared, dating: Dating) -> None:
        self.origin = origin
        self._dating = dating
        self._reader = reader
        self._shared = shared
        _, self._plans, self._messages = shared.matchers
        self._touched: dict[Stream, None] = {}

    def read(self, lines: Iterable[Found], now: float) -> None:
        lines = iter(lines)
        line = next(lines, None)
        while line:
            try:
                self._read_line(line, now)
                line = self._next_to_read(lines, now)
            except Exception:  # One line that trips a rule must not cost the rest of the block.
                self._shared.drop("internal_error")
                line = next(lines, None)
        for stream in self._touched:
            stream.flush()
        self._touched.clear()

    def _next_to_read(self, lines: Iterator[Found], now: float) -> Found | None:
        """The next line that cannot take the short way. An observer must be shown every line."""
        shared = self._shared
        stream = None if shared.observer else shared.streams.of(self.origin.key).get("")
        if not (stream and stream.state.awake):
            return next(lines, None)
        self._touched[stream] = None
        return ShortWay(stream, self._reader, shared, self._dating, now).read(lines)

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
        if self._messages.in_blocks and (messages := self._messages.on(written)):
            rule, events = fit or (_USERS_RULE, ())
            fit = structs.replace(rule, timeless=False), with_messages(events, messages, text)
        if fit is None:
            if stream and stream.state.lines_to_follow:
                self._continue_error(stream, text, envelope, now)
        elif not fit[0].wakes and (death := _death_of_another_process(fit[1])):
            if not self._tell_of_death(death, text, envelope, now) and stream and awake and fit[1][1:]:
                self._deliver(stream, fit[0], fit[1][1:], text, envelope, now)
        else:
            may_take_short_way = awake and is_harmless and not (envelope.header or shared.observer)
            if may_take_short_way and fit[0] in plan.candidates[:1]:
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
        state, stamp = stream.state, rule.stamp_at and self._dating.read_stamp(text, rule.stamp_at)
        if not (stamp or envelope.aliases) and envelope.header:
            # A JSON record keeps its logger's stamp in a field of its own.
            stamp = find_stamp(envelope.header)
        if stream.repeats_under_another_handler(rule.handler, text, stamp):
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

    def _open_stream(self, envelope: Envelope) -> Stream:
        sender = self.origin.sender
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
        self._touched[stream] = None
        return self._dating.time_of(stream.state, stamp, envelope)


def _death_of_another_process(events: tuple[Event, ...]) -> Lifetime | None:
    return next((event for event in events if isinstance(event, Lifetime) and event.known_as), None)
