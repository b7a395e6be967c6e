"""Every setting, as the config file spells it. Flags and variables use the same names."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from trtexporter.records.reasons import Reason

_ABSURDLY_LARGE = 10**12


class InputSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """One input with a model or labels of its own. Exactly one of `file` and `syslog` is set."""

    file: str | None = None
    syslog: str | None = None
    exclude: tuple[str, ...] = ()
    model: str | None = None
    label: dict[str, str] = {}


class Message(Struct, frozen=True, forbid_unknown_fields=True):
    """A user's own message. It is counted by name; with a reason it also explains a failure."""

    name: str
    contains: str | None = None
    pattern: str | None = None
    reason: Reason | None = None


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    # What to read
    file: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    from_end: bool = False
    stdin: bool = False
    journal: bool = False
    syslog: tuple[str, ...] = ()
    syslog_tls_cert: str | None = None
    syslog_tls_key: str | None = None
    syslog_tls_client_ca: str | None = None
    inputs: tuple[InputSettings, ...] = ()

    # What it means
    model: str | None = None
    label: dict[str, str] = {}
    messages: tuple[Message, ...] = ()
    max_series: Annotated[int, Meta(ge=1000, lt=_ABSURDLY_LARGE)] = 20_000

    # Where it goes
    listen: str = "127.0.0.1:10480"
    tls_cert: str | None = None
    tls_key: str | None = None
    basic_auth_file: str | None = None
    bearer_token_file: str | None = None
    evidence: bool = True
    public_evidence: bool = False
    evidence_in_metrics: bool = False
    pushgateway: str | None = None
    pushgateway_job: str = "trtexporter"
    textfile: str | None = None

    # Living beside a workload
    state_dir: str | None = None
    linger: Annotated[float, Meta(ge=0, lt=_ABSURDLY_LARGE)] = 0
    echo: bool = False
    truncate_at_mib: Annotated[float, Meta(ge=0.1, lt=_ABSURDLY_LARGE)] | None = None
    exit_on_eof: bool = False
    log_level: Literal["debug", "info", "warning", "error"] = "info"
