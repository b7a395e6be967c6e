"""What is known of a line once it is unwrapped, and what a source must remember to unwrap the next."""

from functools import lru_cache

from msgspec import Struct

from trtexporter.decode.pods import pod_labels
from trtexporter.decode.safe_text import safe

_LONGEST_LABEL = 255
_LONGEST_WRITER = 512
_safe_name = lru_cache(256)(safe)


class Envelope(Struct):
    writer: str = ""
    """Tells apart the writers of one file."""
    labels: dict[str, str] = {}
    aliases: tuple[str, ...] = ()
    """The writer's PID, and its program's or unit's name."""
    time: float | None = None
    header: str = ""
    """What it says of the time, logger and level, to be read like a logger's own prefix."""
    rewritten: bool = False
    """The text was unescaped, so it may hold several lines and must be searched again."""
    times: int = 1
    """How many errors or warnings the line stands for."""

    def name_writer(self, name: str, **labels: str) -> None:
        """Add to the writer's name and labels. Where envelopes are stacked, the outer one's labels win."""
        self.writer = f"{self.writer} {_safe_name(name[:_LONGEST_WRITER])}".strip()
        self.labels = {key: value[:_LONGEST_LABEL] for key, value in labels.items() if value} | self.labels

    def name_pod(self, namespace: str, pod: str, container: str, host: str = "") -> None:
        labels = pod_labels(namespace, pod[:_LONGEST_LABEL], container)
        self.name_writer("/".join(filter(None, (namespace, pod, container))), host=host, **labels)


class EnvelopeState(Struct):
    """Some envelopes cannot be told from one line alone."""

    stern_writers: tuple[int, ...] = ()
    """Checksums of the `pod container` prefixes that are known to be stern's."""
    has_microseconds: bool = False
    """A stamp was finer than CloudWatch's, so this is no output of `aws logs tail`."""
    has_bare_continuations: bool = False
    """This is the output of a viewer that puts nothing before the later lines of a record."""
    last_prefix: bytes = b""
    """The prefix of the latest record, which the next lines may continue."""
