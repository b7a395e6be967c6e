"""When one source's lines were written, in Unix seconds."""

from trtexporter.decode.envelopes import Envelope
from trtexporter.pipeline.stream import StreamState
from trtexporter.records.stamps import Place, Stamp, distance, find_stamp, read_stamp


class Dating:
    """A backlog's last stamp stands for the file's mtime, which dates the others without a time zone."""

    def __init__(self, last_written_at: float) -> None:
        self.last_written_at = self.read_at = last_written_at
        self.tail_stamp: Stamp | None = None
        """A backlog's last stamp."""
        self._stamp_text = ""
        self._stamp: Stamp = ("daily", 0)

    def read_stamp(self, text: str, place: Place) -> Stamp:
        """Lines that follow one another with the same stamp get the same object."""
        if (written := text[place[0]]) != self._stamp_text:
            self._stamp, self._stamp_text = read_stamp(text, place), written
        return self._stamp

    def time_of(self, state: StreamState, stamp: Stamp | None, envelope: Envelope | None) -> float:
        """The stream's state keeps the stamp, which dates the next lines if they have none."""
        if envelope and envelope.time is not None:
            if envelope.time <= self.read_at:
                return envelope.time
            # Nothing has happened in the future. That clock is wrong, so only its distances are used.
            stamp = "dated", envelope.time
        else:
            in_header = envelope and envelope.header and find_stamp(envelope.header)
            stamp = state.stamp = in_header or stamp or state.stamp
        return self.last_written_at - (distance(stamp, self.tail_stamp) or 0)
