"""The content of a snapshot file, without a state folder."""

from io import BytesIO
from zlib import crc32

from trtexporter.state import snapshot


def encode_snapshot(saved):
    snapshot.write(snapshot.frozen(saved), file := BytesIO())
    return file.getvalue()


def seal_snapshot(state, version=snapshot.VERSION):
    """Give any bytes the right checksum."""
    return b'{"version":%d,"state":%b,"crc32":%d}' % (version, state, crc32(state))
