"""A line's shape: the line with each digit as 0. A log has few, so they make good keys for caches."""

DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
MAX_CACHED = 2048
MAX_CACHED_BYTES = 512


def shape_of(line: bytes) -> bytes:
    return line.translate(DIGITS_AS_ZERO)
