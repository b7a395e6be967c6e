"""Which models and servers are ready, over all streams.

Servers with the same labels share a series, which is 1 only if it is 1 for each of them. A server keeps its
*seat* across restarts, though each restart may be a new stream, and a seat has only its latest word.
"""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import lru_cache
from operator import itemgetter

from msgspec import Struct, structs

from trtexporter.decode.pods import parse_pod_log
from trtexporter.metrics.catalogue import LAST_MODEL_LOAD_FAILURE, MODEL_READY, SERVER_READY
from trtexporter.metrics.places import without_pod
from trtexporter.metrics.store import Store
from trtexporter.pipeline.turns import fair_share
from trtexporter.records.metric import Metric, SeriesKey
from trtexporter.records.results import ModelGone, ModelState, ServerState, ServerStates
from trtexporter.records.sources import Labels, as_labels

MAX_SERIES = 5000
# Past the limit some hundreds go at once, so that choosing them costs little for each.
_KEPT_SHARE = 0.9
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
        self._unready: dict[tuple[Labels, str], set[_Series]] = {}
        """The series of models that are at 0, by workload and model."""
        self._dumped: ReadinessState | None = None
        store.on_readiness_dropped = self._give_way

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
        seat = _seat_of(source)
        servers = (series for series in self._series_of_seat.get(seat, ()) if series[0] is SERVER_READY)
        return any(self._states[series][seat][0].source != source for series in servers)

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
        """The same object, for as long as nothing changes."""
        if self._dumped is None:
            states = [state for seats in self._states.values() for each in seats.values() for state in each]
            self._dumped = ReadinessState(
                [state for state in states if isinstance(state, ModelState)],
                [state for state in states if isinstance(state, ServerState)],
            )
        return self._dumped

    def restore(self, saved: ReadinessState) -> None:
        states: list[_State] = [*saved.models, *saved.servers]
        # A lower cap may have dropped some series. A model that has lost a 1 loses its 0s too.
        lost = (_series_of(state) for state in saved.models if state.ready)
        lost_ready = {_model_of(series) for series in lost if not self._store.has(*series)}
        for state in states:
            series, seat = _series_of(state), _seat_of(state.source)
            if isinstance(state, ModelState) and not state.ready and _model_of(series) in lost_ready:
                self._drop(series)
            elif self._store.has(*series):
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
        self._dumped = None
        is_ready = all(state.ready for each in seats.values() for state in each)
        if is_ready:
            self._clear_unready(series)
        elif metric is MODEL_READY:
            self._unready.setdefault(_model_of(series), set()).add(series)
        self._store.set(metric, values, int(is_ready), labels)
        if len(self._states) > MAX_SERIES:
            self._make_room()

    def _make_room(self) -> None:
        """Each stream keeps what is not ready, and then its newest."""
        newest_first = [
            (each, next(iter(seats.values()))[0]) for each, seats in reversed(self._states.items())
        ]
        best_first = sorted(newest_first, key=lambda each: each[1].ready)
        kept = dict(fair_share(best_first, int(MAX_SERIES * _KEPT_SHARE), itemgetter(1)))
        lost = [series for series in self._states if series not in kept]
        self._store.drop("series_limit", len(lost))
        self._give_way(lost)

    def _give_way(self, lost: list[_Series]) -> None:
        """A model that loses a 1 loses its 0s too. Alone, they would say that no version is ready."""
        for series in lost:
            if series[0] is MODEL_READY and series in self._states:
                unready = self._unready.get(_model_of(series), set())
                for other in [] if series in unready else list(unready):
                    self._store.drop("series_limit")
                    self._drop(other)
            self._drop(series)

    def _drop(self, series: _Series) -> None:
        metric, (labels, values) = series
        self._dumped = None
        self._store.remove(metric, values, labels)
        self._clear_unready(series)
        for seat in self._states.pop(series, ()):
            self._leave(seat, series)

    def _clear_unready(self, series: _Series) -> None:
        if self._unready and (unready := self._unready.get(model := _model_of(series))):
            unready.discard(series)
            if not unready:
                del self._unready[model]

    def _leave(self, seat: str, series: _Series) -> None:
        self._series_of_seat[seat].discard(series)
        if not self._series_of_seat[seat]:
            del self._series_of_seat[seat]


def _series_of(state: _State) -> _Series:
    if isinstance(state, ModelState):
        return MODEL_READY, (as_labels(state.labels), (state.model, state.version))
    return SERVER_READY, (as_labels(state.labels), (state.tool, state.model))


def _model_of(series: _Series) -> tuple[Labels, str]:
    _, (labels, values) = series
    return without_pod(labels), values[0]


@lru_cache(256)
def _seat_of(source: str) -> str:
    """A pod's container, whichever of its logs this is; or a host's program, whatever its PID."""
    log = parse_pod_log(source)
    return f"{log.namespace} {log.pod} {log.container}" if log else _PID.sub("", source)
