"""Which signals the standard OTEL_* variables ask for. The SDK's exporters read the rest themselves."""

import os
from typing import Literal

from trtexporter.outputs.push.urls import check_url
from trtexporter.records.errors import SetupError

Signal = Literal["METRICS", "TRACES", "LOGS"]


def is_wanted(signal: Signal) -> bool:
    """Whether to send this signal. Only an endpoint turns it on: nothing goes to a default address."""
    default = "none" if signal == "LOGS" else "otlp"
    exporters = (_value(f"OTEL_{signal}_EXPORTER") or default).replace(",", " ").split()
    enabled = "otlp" in exporters and _value("OTEL_SDK_DISABLED") != "true"
    return enabled and bool(_value(_variable(signal, "ENDPOINT")))


def checked_protocol(signal: Signal) -> Literal["grpc", "http/protobuf"]:
    """The signal's protocol. Raises SetupError for mistakes that the SDK would report only at each push."""
    variable = _variable(signal, "PROTOCOL")
    protocol = _value(variable) or "http/protobuf"
    if protocol not in ("grpc", "http/protobuf"):
        raise SetupError(f"{variable} is {protocol!r}; use http/protobuf or grpc")
    variable = _variable(signal, "ENDPOINT")
    if endpoint := os.environ.get(variable):
        bare_grpc_address = protocol == "grpc" and "://" not in endpoint
        check_url(variable, f"https://{endpoint}" if bare_grpc_address else endpoint)
    for suffix in ("CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"):
        variable = _variable(signal, suffix)
        if (path := os.environ.get(variable)) and not os.access(path, os.R_OK):
            raise SetupError(f"{variable} names {path}, which is missing or unreadable")
    return "grpc" if protocol == "grpc" else "http/protobuf"


def seconds(variable: str, default: float) -> float:
    if not (milliseconds := _value(variable)):
        return default
    if not milliseconds.isdecimal() or not 0 < float(milliseconds) < 2**31:
        raise SetupError(f"{variable} is {milliseconds!r}, not a positive number of milliseconds")
    return int(milliseconds) / 1000


def push_seconds() -> float:
    """How long a whole push may take."""
    return seconds("OTEL_METRIC_EXPORT_TIMEOUT", 30)


def request_seconds(signal: Signal) -> float:
    """How long one request may take.

    The specification means milliseconds and Python's SDK seconds, so it is capped at `push_seconds`.
    """
    variable = _variable(signal, "TIMEOUT")
    try:
        wanted = float(_value(variable) or 10)
    except ValueError:
        raise SetupError(f"{variable} is {_value(variable)!r}, not a number of seconds") from None
    # Zero stands for no limit.
    return min(wanted, push_seconds()) if wanted > 0 else push_seconds()


def _variable(signal: Signal, suffix: str) -> str:
    specific = f"OTEL_EXPORTER_OTLP_{signal}_{suffix}"
    return specific if _value(specific) else f"OTEL_EXPORTER_OTLP_{suffix}"


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip().lower()
