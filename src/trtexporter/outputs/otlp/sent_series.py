"""Remembers which series a receiver may hold, so that it can be told when one is gone."""

import threading
from itertools import islice

from trtexporter.records.metric import Metric, SeriesKey, Value, View

MAX_UNCERTAIN = 10_000

_Series = dict[tuple[Metric, SeriesKey], Value]


class SentSeries:
    """It has a lock, since a push that has timed out may still run beside the next."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._delivered: _Series = {}
        """Those of the latest push that arrived."""
        self._uncertain: _Series = {}
        """Those of failed pushes, which may have arrived all the same, and those whose mark has yet to."""

    def offer(self, view: View) -> View:
        """Note that the view is about to be sent. Returns what is gone from it, with the last values."""
        current = _flattened(view)
        gone: dict[Metric, dict[SeriesKey, Value]] = {}
        with self._lock:
            for series, value in current.items():
                if series in self._delivered:
                    self._delivered[series] = value
                elif series in self._uncertain or len(self._uncertain) < MAX_UNCERTAIN:
                    self._uncertain[series] = value
            for (metric, key), value in self._absent_from(current).items():
                gone.setdefault(metric, {})[key] = value
        return View(gone)

    def note_delivered(self, view: View) -> None:
        current = _flattened(view)
        with self._lock:
            self._uncertain = dict(islice(self._absent_from(current).items(), MAX_UNCERTAIN))
            self._delivered = current

    def forget(self, gone: View) -> None:
        with self._lock:
            for series in _flattened(gone):
                self._uncertain.pop(series, None)

    def _absent_from(self, current: _Series) -> _Series:
        known = self._delivered | self._uncertain
        return {series: value for series, value in known.items() if series not in current}


def _flattened(view: View) -> _Series:
    return {(metric, key): value for metric, series in view.families.items() for key, value in series.items()}
