"""When each machine last sent any message, over syslog or through the journal.

The times are worked out for each report and are not in the store, where each change would be saved at once.
"""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import lru_cache

from msgspec import Struct

from trtexporter.decode.safe_text import plain
from trtexporter.metrics.store import Store
from trtexporter.records.metric import SeriesKey, Value
from trtexporter.records.sources import JOURNAL, JOURNAL_KEY_PREFIX, Block, Labels, Origin, Sender, as_labels

KEPT_SECONDS = 7 * 24 * 3600
KNOWN_AFTER_SECONDS = 600
"""A host that is still heard this long after its first message is known."""
STRANGER_KEPT_SECONDS = 3600
"""At the limit, a host that is not known gives way to another such after this much silence."""
_SHARE_OF_SERIES = 0.1
# The last one. Inside a message, these quotes would be escaped.
_JOURNALS_HOST = re.compile(rb'.*"_HOSTNAME": ?"([\w.-]{1,255})"', re.DOTALL)

_Key = tuple[str, str]


class Host(Struct):
    input: str
    """A listener's URL, or JOURNAL."""
    name: str
    last_message: float
    """In Unix seconds. The other times are by the pipeline's clock, which stands still while we are away."""
    first_heard_at: float
    heard_at: float
    is_known: bool = False
    """It has stayed, or has shown a known producer. No flood of made-up names can push it out."""


class Hosts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._limit = max(1, int(store.max_series * _SHARE_OF_SERIES))
        # Both least recently heard first.
        self._known: OrderedDict[_Key, Host] = OrderedDict()
        self._strangers: OrderedDict[_Key, Host] = OrderedDict()
        self._origins: dict[_Key, Origin] = {}
        """Of each host's last message, for its labels."""
        self._labels_of = lru_cache(2 * self._limit)(_labels_of)
        self._refused = 0

    def hear(self, block: Block, clock: float, is_active: Callable[[str], bool]) -> None:
        """`is_active` says whether a source has shown a known producer."""
        if not (heard := _input_and_host(block)):
            return
        key = _key_of(*heard)
        host = self._known.pop(key, None) or self._strangers.pop(key, None)
        is_known = bool(host and host.is_known) or is_active(block.origin.key)
        if not host and not self._make_room(clock if is_known else clock - STRANGER_KEPT_SECONDS):
            self._refused += 1
            return
        host = host or Host(*heard, block.time, clock, clock)
        host.name, host.last_message, host.heard_at = heard[1], block.time, clock
        host.is_known = is_known or clock - host.first_heard_at >= KNOWN_AFTER_SECONDS
        self._keep(host, block.origin)

    def relabel(self, origin_of: Callable[[Origin], Origin]) -> None:
        self._origins = {key: origin_of(origin) for key, origin in self._origins.items()}

    def expire(self, clock: float) -> bool:
        """Forget the hosts that are long silent, and say whether there were any."""
        if self._refused:
            # Counted here, so that a flood does not have the state saved for each of its messages.
            self._store.drop("host_limit", self._refused)
            self._refused = 0
        before = len(self._origins)
        for hosts in self._known, self._strangers:
            while self._forget_one(hosts, clock - KEPT_SECONDS):
                pass
        return len(self._origins) < before

    def series(self) -> dict[SeriesKey, Value]:
        """A `host` of the user's own gives many hosts one series, which has their latest message."""
        latest: dict[SeriesKey, float] = {}
        for host in self.dump():
            key = self._labels(host), (host.input,)
            if latest.setdefault(key, host.last_message) < host.last_message:
                latest[key] = host.last_message
        return dict(latest)

    def names(self) -> set[str]:
        """The value of each host's `host` label."""
        return {dict(self._labels(host))["host"] for host in self.dump()}

    def dump(self) -> list[Host]:
        return [*self._known.values(), *self._strangers.values()]

    def restore(
        self, hosts: Iterable[Host], saved_by: float, origin_of: Callable[[str, Sender | None], Origin]
    ) -> None:
        """Hosts with a known producer are saved first, so they keep their room if there is less of it."""
        for host in hosts:
            if self._take_room():
                host.last_message = min(host.last_message, saved_by)
                sender = None if host.input == JOURNAL else Sender(host.input, host.name)
                self._keep(host, origin_of(host.input if sender else JOURNAL_KEY_PREFIX, sender))

    def _labels(self, host: Host) -> Labels:
        return self._labels_of(host.name, self._origins[_key_of(host.input, host.name)].labels)

    def _keep(self, host: Host, origin: Origin) -> None:
        key = _key_of(host.input, host.name)
        (self._known if host.is_known else self._strangers)[key] = host
        self._origins[key] = origin

    def _take_room(self) -> bool:
        if has_room := len(self._origins) < self._limit:
            self._store.reserve()
        return has_room

    def _make_room(self, silent_since: float) -> bool:
        """A stranger gives way if it has not been heard after that time."""
        if self._take_room():
            return True
        return self._forget_one(self._strangers, silent_since) and self._take_room()

    def _forget_one(self, hosts: OrderedDict[_Key, Host], silent_since: float) -> bool:
        if not hosts or next(iter(hosts.values())).heard_at > silent_since:
            return False
        del self._origins[hosts.popitem(last=False)[0]]
        self._store.unreserve()
        return True


def _input_and_host(block: Block) -> tuple[str, str] | None:
    if sender := block.origin.sender:
        return sender.listener, sender.host
    if block.origin.key.startswith(JOURNAL_KEY_PREFIX) and (found := _JOURNALS_HOST.match(block.data)):
        return JOURNAL, found[1].decode()
    return None


def _key_of(input_name: str, host: str) -> _Key:
    """The journal is one machine's, whatever that was called before."""
    return input_name, "" if input_name == JOURNAL else host


def _labels_of(host: str, of_its_source: Labels) -> Labels:
    labels = {"host": host, **dict(of_its_source)}
    return as_labels(
        {name: plain(value) for name, value in labels.items() if name not in ("program", "input")}
    )
