"""Remembers which series a receiver may hold, so that it can be told when one is gone."""

import threading
from collections.abc import Iterator
from itertools import chain, islice

from trtexporter.records.metric import Metric, SeriesKey, Value, View

MAX_UNCERTAIN = 10_000

_Series = tuple[Metric, SeriesKey]


class SentSeries:
    """It has a lock, since a push that has timed out may still run beside the next."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._delivered: dict[Metric, dict[SeriesKey, Value]] = {}
        """Those of the latest push that arrived."""
        self._uncertain: dict[_Series, Value] = {}
        """Those of failed pushes, which may have arrived all the same, and those whose mark has yet to."""

    def offer(self, view: View) -> View:
        """Note that the view is about to be sent. Returns what is gone from it, with the last values."""
        gone: dict[Metric, dict[SeriesKey, Value]] = {}
        with self._lock:
            for (metric, key), value in _each_in(view):
                if key in self._delivered.get(metric, ()):
                    self._delivered[metric][key] = value
                elif (metric, key) in self._uncertain or len(self._uncertain) < MAX_UNCERTAIN:
                    self._uncertain[metric, key] = value
            for (metric, key), value in self._absent_from(view):
                gone.setdefault(metric, {})[key] = value
        return View(gone)

    def note_delivered(self, view: View) -> None:
        with self._lock:
            self._uncertain = dict(islice(self._absent_from(view), MAX_UNCERTAIN))
            self._delivered = {metric: dict(series) for metric, series in view.families.items()}

    def forget(self, gone: View) -> None:
        with self._lock:
            for series, _ in _each_in(gone):
                self._uncertain.pop(series, None)

    def _absent_from(self, view: View) -> Iterator[tuple[_Series, Value]]:
        for (metric, key), value in chain(_each_in(View(self._delivered)), self._uncertain.items()):
            if key not in view.families.get(metric, ()):
                yield (metric, key), value


def _each_in(view: View) -> Iterator[tuple[_Series, Value]]:
    for metric, series in view.families.items():
        for key, value in series.items():
            yield (metric, key), value
