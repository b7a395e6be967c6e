"""Which models and servers are ready, over all streams.

Servers with the same labels share a series, which is 1 only if it is 1 for each of them. A server keeps its
*seat* across restarts, though each restart may be a new stream, and a seat has only its latest word.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import lru_cache

from msgspec import Struct, structs

from trtexporter.decode.pods import parse_pod_log
from trtexporter.metrics.catalogue import LAST_MODEL_LOAD_FAILURE, MODEL_READY, SERVER_READY
from trtexporter.metrics.store import Store
from trtexporter.records.metric import Metric, SeriesKey
from trtexporter.records.results import ModelGone, ModelState, ServerState, ServerStates
from trtexporter.records.sources import Labels, as_labels

MAX_SERIES = 5000
# As in `program[12]`, and in the journal's `(host/program/12)`.
_PID = re.compile(r"\[\d+\](?=\)?$)|/\d+(?=\)$)")

_State = ModelState | ServerState
_Series = tuple[Metric, SeriesKey]


class ReadinessState(Struct):
    models: list[ModelState]
    servers: list[ServerState]


class Readiness:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._states: dict[_Series, dict[str, list[_State]]] = {}
        """By series, then by seat. Replicas that write to one stream share a seat."""
        self._series_of_seat: dict[str, set[_Series]] = {}

    def update(self, news: ModelState | ModelGone | ServerStates, labels: Labels) -> None:
        seat = _seat_of(news.source)
        if isinstance(news, ModelState):
            self._replace(_series_of(news), seat, [news])
        elif isinstance(news, ModelGone):
            series = MODEL_READY, (labels, (news.model, news.version))
            if any(state.source == news.source for state in self._states.get(series, {}).get(seat, ())):
                self._replace(series, seat, [])
        else:
            self._replace_servers(seat, news)

    def forget(self, sources: Iterable[str], still_read: Container[str]) -> None:
        """These logs are gone, and with them all that was known of their seats."""
        for seat in set(map(_seat_of, sources)):
            for series, states in self._of_seat(seat):
                self._replace(series, seat, [state for state in states if state.source in still_read])

    def is_superseded(self, source: str) -> bool:
        """Whether a later stream has the server of its seat, as when a program comes back under a new PID."""
        states = self._of_seat(_seat_of(source))
        return any(series[0] is SERVER_READY and each[0].source != source for series, each in states)

    def forget_expired(self) -> None:
        for series in [series for series in self._states if not self._store.has(*series)]:
            self._drop(series)

    def relabel(self, labels_by_source: Mapping[str, dict[str, str]]) -> None:
        for seat in list(self._series_of_seat):
            for series, states in self._of_seat(seat):
                labels = labels_by_source.get(states[0].source, states[0].labels)
                if labels != states[0].labels:
                    moved = [structs.replace(state, labels=labels) for state in states]
                    self._replace(series, seat, [])
                    self._replace(_series_of(moved[0]), seat, moved)
                    if isinstance(states[0], ModelState) and not states[0].ready:
                        self._copy_failures(states[0], as_labels(labels))

    def dump(self) -> ReadinessState:
        """Those whose series has neither expired nor found the store full."""
        shown = (seats for series, seats in self._states.items() if self._store.has(*series))
        states = [state for seats in shown for states in seats.values() for state in states]
        return ReadinessState(
            [state for state in states if isinstance(state, ModelState)],
            [state for state in states if isinstance(state, ServerState)],
        )

    def restore(self, saved: ReadinessState) -> None:
        states: list[_State] = [*saved.models, *saved.servers]
        for state in states:
            series, seat = _series_of(state), _seat_of(state.source)
            if self._store.has(*series):
                self._replace(series, seat, [*self._states.get(series, {}).get(seat, ()), state])

    def _copy_failures(self, state: ModelState, labels: Labels) -> None:
        """The alert on a model that is not ready looks for its failure under the same labels."""
        for values, time in self._store.series_at(LAST_MODEL_LOAD_FAILURE, as_labels(state.labels)).items():
            if values[0] == state.model and not isinstance(time, tuple):
                self._store.set_latest(LAST_MODEL_LOAD_FAILURE, values, time, labels)

    def _of_seat(self, seat: str) -> Iterator[tuple[_Series, list[_State]]]:
        for series in list(self._series_of_seat.get(seat, ())):
            if states := self._states.get(series, {}).get(seat):
                yield series, states

    def _replace_servers(self, seat: str, news: ServerStates) -> None:
        present: dict[_Series, list[_State]] = {
            series: []
            for series, states in self._of_seat(seat)
            # A stream that has no server any more has nothing to say of its successor's.
            if series[0] is SERVER_READY and (news.states or states[0].source == news.source)
        }
        for state in news.states:
            present.setdefault(_series_of(state), []).append(state)
        for series, states in present.items():
            self._replace(series, seat, states)

    def _replace(self, series: _Series, seat: str, states: list[_State]) -> None:
        seats, (metric, (labels, values)) = self._states.setdefault(series, {}), series
        if states:
            seats[seat] = states
            self._series_of_seat.setdefault(seat, set()).add(series)
        elif seats.pop(seat, None):
            self._leave(seat, series)
        if not seats:
            self._drop(series)
            return
        self._store.set(metric, values, int(all(s.ready for each in seats.values() for s in each)), labels)
        if len(self._states) > MAX_SERIES:
            self._store.drop("series_limit")
            self._drop(next(iter(self._states)))

    def _drop(self, series: _Series) -> None:
        metric, (labels, values) = series
        self._store.remove(metric, values, labels)
        for seat in self._states.pop(series):
            self._leave(seat, series)

    def _leave(self, seat: str, series: _Series) -> None:
        self._series_of_seat[seat].discard(series)
        if not self._series_of_seat[seat]:
            del self._series_of_seat[seat]


def _series_of(state: _State) -> _Series:
    if isinstance(state, ModelState):
        return MODEL_READY, (as_labels(state.labels), (state.model, state.version))
    return SERVER_READY, (as_labels(state.labels), (state.tool, state.model))


@lru_cache(256)
def _seat_of(source: str) -> str:
    """A pod's container, whichever of its logs this is; or a host's program, whatever its PID."""
    log = parse_pod_log(source)
    return f"{log.namespace} {log.pod} {log.container}" if log else _PID.sub("", source)
