"""Figures in words."""

NOTHING = "-"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOTHING
    if seconds < 59.95:
        return f"{seconds:.1f} s" if seconds >= 1 or not seconds else f"{seconds:.2g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def milliseconds(ms: float | None) -> str:
    return NOTHING if ms is None else f"{ms:,.0f} ms" if ms >= 100 else f"{ms:.3g} ms"


def mebibytes(mib: float | None) -> str:
    return NOTHING if mib is None else f"{mib:,.0f} MiB" if mib >= 100 else f"{mib:.3g} MiB"


def size(count: float | None) -> str:
    """Of bytes."""
    if count is None or count >= 2**20:
        return mebibytes(count and count / 2**20)
    return f"{count:,.0f} B" if count < 10_000 else f"{count / 1024:,.0f} KiB"


def rate(qps: float | None) -> str:
    return NOTHING if qps is None else f"{qps:,.1f} qps"


def share(part: float | None, whole: float) -> str:
    return f"{part / whole:.1%}" if part is not None and whole else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
