"""When each machine last sent any message, over syslog or through the journal.

The times are worked out for each report and are not in the store, where each change would be saved at once.
"""

import re
from collections import OrderedDict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import chain

from msgspec import Struct

from trtexporter.decode.safe_text import plain
from trtexporter.metrics.store import Store
from trtexporter.records.metric import SeriesKey, Value
from trtexporter.records.sources import JOURNAL, Block, Labels, Origin, Sender, as_labels

KEPT_SECONDS = 7 * 24 * 3600
KNOWN_AFTER_SECONDS = 600
"""A host that is still heard this long after its first message is known."""
STRANGER_KEPT_SECONDS = 3600
"""At the limit, any other gives way to a new host once it has been silent for this long."""
_SHARE_OF_SERIES = 0.1
# A machine is `localhost` early in its boot. Inside a message, these quotes would be escaped.
_JOURNALS_HOST = re.compile(rb'"_HOSTNAME": ?"(?!localhost")([\w.-]{1,255})"')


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


_Hosts = OrderedDict[tuple[str, str], Host]


class Hosts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._limit = max(1, int(store.max_series * _SHARE_OF_SERIES))
        # Both least recently heard first.
        self._known: _Hosts = OrderedDict()
        self._strangers: _Hosts = OrderedDict()
        self._labels: dict[tuple[str, str], Labels] = {}
        self._refused = 0

    def hear(self, block: Block, clock: float, is_active: Callable[[str], bool]) -> None:
        """`is_active` says whether a source has shown a known producer."""
        origin = block.origin
        for key in _hosts_in(block):
            host = self._known.pop(key, None) or self._strangers.pop(key, None)
            if not host and not self._make_room(clock):
                self._refused += 1
                continue
            host = host or Host(*key, block.time, clock, clock)
            host.last_message, host.heard_at = block.time, clock
            has_stayed = clock - host.first_heard_at >= KNOWN_AFTER_SECONDS
            host.is_known = host.is_known or has_stayed or is_active(origin.key)
            self._keep(host, origin)

    def relabel(self, origin_of: Callable[[str, Sender | None], Origin]) -> None:
        """A silent host must get the labels of today's settings too."""
        self._labels = {key: _labels_of(key[1], _origin_of(*key, origin_of).labels) for key in self._labels}

    def expire(self, clock: float) -> bool:
        """Forget the hosts that are long silent, and say whether there were any."""
        if self._refused:
            # Counted here, so that a flood does not have the state saved for each of its messages.
            self._store.drop("host_limit", self._refused)
            self._refused = 0
        before = len(self._labels)
        for hosts in self._known, self._strangers:
            while self._forget_one(hosts, clock - KEPT_SECONDS):
                pass
        return len(self._labels) < before

    def series(self) -> dict[SeriesKey, Value]:
        """A `host` of the user's own gives many hosts one series, which has their latest message."""
        latest_last = sorted(self.dump(), key=lambda host: host.last_message)
        return {(self._labels[h.input, h.name], (h.input,)): h.last_message for h in latest_last}

    def names(self) -> set[str]:
        """As their `host` labels have them."""
        return {dict(labels)["host"] for labels in self._labels.values()}

    def dump(self) -> list[Host]:
        return list(chain(self._known.values(), self._strangers.values()))

    def restore(
        self, hosts: Iterable[Host], saved_by: float, origin_of: Callable[[str, Sender | None], Origin]
    ) -> None:
        """The known come first, in case there is less room than before."""
        for host in hosts:
            if len(self._labels) < self._limit and self._store.reserve():
                host.last_message = min(host.last_message, saved_by)
                self._keep(host, _origin_of(host.input, host.name, origin_of))

    def _keep(self, host: Host, origin: Origin) -> None:
        (self._known if host.is_known else self._strangers)[host.input, host.name] = host
        self._labels[host.input, host.name] = _labels_of(host.name, origin.labels)

    def _make_room(self, clock: float) -> bool:
        if len(self._labels) < self._limit and self._store.reserve():
            return True
        return self._forget_one(self._strangers, clock - STRANGER_KEPT_SECONDS) and self._store.reserve()

    def _forget_one(self, hosts: _Hosts, silent_since: float) -> bool:
        if not hosts or next(iter(hosts.values())).heard_at > silent_since:
            return False
        del self._labels[hosts.popitem(last=False)[0]]
        self._store.unreserve()
        return True


@lru_cache(4096)
def _labels_of(host: str, of_its_source: Labels) -> Labels:
    labels = {"host": host, **dict(of_its_source)}
    return as_labels(
        {name: plain(value) for name, value in labels.items() if name not in ("program", "input")}
    )


def _hosts_in(block: Block) -> Iterable[tuple[str, str]]:
    if sender := block.origin.sender:
        return ((sender.listener, sender.host),)
    if block.origin.key == JOURNAL:
        return [(JOURNAL, name.decode()) for name in dict.fromkeys(_JOURNALS_HOST.findall(block.data))]
    return ()


def _origin_of(input_name: str, host: str, origin_of: Callable[[str, Sender | None], Origin]) -> Origin:
    return origin_of(input_name, None if input_name == JOURNAL else Sender(input_name, host))
