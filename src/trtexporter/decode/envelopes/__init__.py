"""What runtimes, collectors and log viewers wrap around a line: who wrote it, and when."""

from trtexporter.decode.envelopes.envelope import Envelope

__all__ = ["Envelope"]
