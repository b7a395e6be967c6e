"""The clocks that logs carry. They rarely name a time zone, so only distances between them are trusted."""

import re
from datetime import date
from functools import lru_cache
from typing import Literal

Clock = Literal["dated", "yearless", "daily", "uptime"]
Stamp = tuple[Clock, float]
"""The kind of clock, and its reading in seconds."""
Moment = tuple[float, Stamp | None]
"""When a line was written, in Unix seconds, and its own stamp."""
Place = tuple[slice, slice, slice, Clock]
"""Where a stamp is in a line: the whole, the part before the seconds, the seconds; its clock if undated."""

_DAY = 86400
_PERIODS = {"yearless": 366 * _DAY, "daily": _DAY}
_WALL_CLOCKS = ("dated", "yearless", "daily")
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
_EPOCH = date(1970, 1, 1).toordinal()
_LEAP_YEAR = 2000
_DATE_LENGTH = 11

# Not the end of a name: NCCL writes host:pid:thread.
_CLOCK = re.compile(r"(?<![\d:a-z])(?<![a-z]-)\d\d?:\d\d:(\d\d)(?:[.,](\d{1,9}))?", re.ASCII)
_DATE_BEFORE_CLOCK = re.compile(
    r"(?:(?P<month>\d\d)/(?P<day>\d\d)/(?P<year>\d{4})"
    r"|(?P<iso_year>\d{4})[-/](?P<iso_month>\d\d)[-/](?P<iso_day>\d\d)"
    r"|[IWEF](?P<glog_month>\d\d)(?P<glog_day>\d\d)"
    r"|(?P<month_name>[A-Z][a-z][a-z]) +(?P<named_day>\d\d?))[-T ]$",
    re.ASCII,
)
_RFC3339 = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d):(\d\d(?:\.\d{1,9})?)(Z|[-+]\d\d:?\d\d)", re.ASCII)


def locate_stamp(text: str) -> Place | None:
    """Where the first stamp is. Only the places of the digits matter."""
    clock = _CLOCK.search(text)
    if clock is None:
        return None
    # GStreamer counts from the start of the process, in nanoseconds.
    undated: Clock = "uptime" if len(clock[2] or "") == 9 else "daily"
    start, seconds, end = max(0, clock.start() - _DATE_LENGTH), clock.start(1), clock.end()
    return slice(start, end), slice(start, seconds), slice(seconds, end), undated


def read_stamp(text: str, place: Place) -> Stamp:
    _, up_to_seconds, seconds, undated = place
    clock, minute = _read_minute(text[up_to_seconds], undated)
    return clock, minute + float(text[seconds].replace(",", "."))


def find_stamp(text: str) -> Stamp | None:
    place = locate_stamp(text)
    return place and read_stamp(text, place)


def unix_time(rfc3339: str) -> float | None:
    found = _RFC3339.fullmatch(rfc3339)
    return _unix_minute(found[1], found[3]) + float(found[2]) if found else None


def distance(start: Stamp | None, end: Stamp | None) -> float | None:
    """Seconds from one stamp to a later one, or None if their clocks cannot be compared."""
    if start is None or end is None:
        return None
    seconds = end[1] - start[1]
    if start[0] == end[0]:
        period = _PERIODS.get(start[0])
    elif start[0] in _WALL_CLOCKS and end[0] in _WALL_CLOCKS:
        period = _DAY
    else:
        return None
    if period:
        # A small step back is stdout arriving after stderr, not a clock that wrapped.
        seconds = (seconds + 60) % period - 60
    return seconds if seconds >= 0 else 0.0 if seconds > -60 else None


def signed_distance(start: Stamp | None, end: Stamp | None) -> float | None:
    """Seconds from `start` to `end`, negative if `end` is earlier. A clock that wraps goes the short way."""
    if start is None or end is None or start[0] != end[0]:
        return None
    seconds, period = end[1] - start[1], _PERIODS.get(start[0])
    return seconds - period * round(seconds / period) if period else seconds


def seconds_between(start: Moment, end: Moment) -> float:
    """Seconds between two lines, by their stamps if possible, so that a replay reads like a live log."""
    seconds = 0.0 if start[1] == end[1] is not None else distance(start[1], end[1])
    return abs(end[0] - start[0]) if seconds is None else seconds


@lru_cache(maxsize=64)
def _unix_minute(minute: str, zone: str) -> int:
    year, month, day, hours, minutes = map(int, re.split("[-T :]", minute))
    offset = 0 if zone == "Z" else int(f"{zone[0]}1") * (int(zone[1:3]) * 3600 + int(zone[-2:]) * 60)
    return _midnight(year, month, day) + hours * 3600 + minutes * 60 - offset


@lru_cache(maxsize=64)
def _read_minute(text: str, undated: Clock) -> Stamp:
    before, minutes, _ = text.rsplit(":", 2)
    hours = before[len(before.rstrip("0123456789")) :]
    clock, midnight = _find_day(before[: -len(hours)]) or (undated, 0)
    return clock, midnight + int(hours) * 3600 + int(minutes) * 60


def _find_day(text: str) -> Stamp | None:
    found = _DATE_BEFORE_CLOCK.search(text)
    if found is None:
        return None
    if found["year"]:
        return "dated", _midnight(*map(int, found.group("year", "month", "day")))
    if found["iso_year"]:
        return "dated", _midnight(*map(int, found.group("iso_year", "iso_month", "iso_day")))
    if found["glog_month"]:
        return "yearless", _midnight(_LEAP_YEAR, *map(int, found.group("glog_month", "glog_day")))
    month = _MONTHS.find(found["month_name"]) // 3 + 1
    return ("yearless", _midnight(_LEAP_YEAR, month, int(found["named_day"]))) if month else None


def _midnight(year: int, month: int, day: int) -> int:
    # Never refuses a date: old trtexec counts months from 00.
    first = date(max(year, 1), min(max(month, 1), 12), 1)
    return (first.toordinal() - _EPOCH + day - 1) * _DAY
