"""Settings as flags and TRTEXPORTER_* variables, layered over the config file."""

import functools
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import click

from trtexporter.cli import values
from trtexporter.records.settings import Settings


class Option(NamedTuple):
    metavar: str | None
    """None for a switch."""
    help: str


OPTIONS = {
    "file": Option(
        "GLOB", "Follow these files, and those that appear later. {model} or {LABEL} matches like *."
    ),
    "exclude": Option("GLOB", "Leave out files whose path, or name, matches."),
    "from_end": Option(None, "Skip what files hold at the first start."),
    "stdin": Option(None, "Read standard input."),
    "syslog": Option(
        "URL", "Receive syslog on udp://, tcp:// or tls://HOST:PORT, or unix:// or unix-stream:///PATH."
    ),
    "syslog_tls_cert": Option("FILE", "Certificate chain for tls:// syslog, as PEM."),
    "syslog_tls_key": Option("FILE", "Its private key, unless the certificate's file holds it."),
    "syslog_tls_client_ca": Option("FILE", "Accept only syslog senders with a certificate from this CA."),
    "model": Option("NAME", "The model label, in place of any name in the log."),
    "label": Option("KEY=VALUE", "Add a label to every series that comes from a log."),
    "max_series": Option("N", "Keep /metrics under this many samples."),
    "listen": Option(
        "HOST:PORT", "Where to serve /metrics and the status page; :PORT for every interface, or off."
    ),
    "tls_cert": Option("FILE", "Serve HTTPS with this certificate chain, as PEM."),
    "tls_key": Option("FILE", "Its private key."),
    "basic_auth_file": Option(
        "FILE", "Ask for one of this file's USER:PASSWORD lines. The probes stay open."
    ),
    "bearer_token_file": Option(
        "FILE", "Ask for one of this file's tokens, one a line. The probes stay open."
    ),
    "evidence": Option(None, "Keep the log line behind each failure, and show it."),
    "public_evidence": Option(
        None, "Show those lines to every HTTP client, not only to local ones and those with credentials."
    ),
    "evidence_in_metrics": Option(
        None, "Put the latest failures' log lines into trt_failure_info, for alerts and dashboards."
    ),
    "pushgateway": Option("URL", "Push the metrics to this Pushgateway, every 15 s and at the end."),
    "pushgateway_job": Option("NAME", "The job label of that push."),
    "textfile": Option("FILE", "Write the metrics to this .prom file for node_exporter, as often."),
    "state_dir": Option("DIR", "Keep offsets, open builds and counters here across restarts."),
    "linger": Option("SECONDS", "Serve this much longer at the end, for a last scrape."),
    "echo": Option(None, "Copy what is read to standard output."),
    "truncate_at_mib": Option(
        "MIB", "Once a file takes this much disk, free what has been read, saved and echoed."
    ),
    "exit_on_eof": Option(None, "Shut down when standard input ends."),
    "log_level": Option("LEVEL", "Of our own log: debug, info, warning or error."),
}

_Command = Callable[..., Any]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def variable(name: str) -> str:
    return "TRTEXPORTER_" + name.upper()


def with_settings(*names: str) -> Callable[[_Command], _Command]:
    """Add these settings and --config as options, and hand the command one `settings` argument.

    One config file can serve several commands: each takes from it the settings that it names here
    (`inputs` has no flag, but can be named), and `messages`.
    """
    flagged = [name for name in names if name in OPTIONS]

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def with_layers(*arguments: Any, config: str | None, **given: Any) -> Any:
            layers = [
                {name: value for name, value in _from_file(config).items() if name in (*names, "messages")},
                _from_variables(flagged),
                _from_flags({name: given.pop(name) for name in flagged}),
            ]
            return command(*arguments, settings=_merge(layers), **given)

        decorated: _Command = click.option(
            "--config", metavar="FILE", envvar=variable("config"), help="Read settings from this YAML file."
        )(with_layers)
        for name in reversed(flagged):
            decorated = _click_option(name)(decorated)
        return decorated

    return decorate


def _click_option(name: str) -> Callable[[_Command], _Command]:
    metavar, help_text = OPTIONS[name]
    default = getattr(Settings(), name)
    if metavar is None:
        # The negative form lets a flag overrule a variable or the file.
        return click.option(f"{flag(name)}/{flag('no_' + name)}", name, default=None, help=help_text)
    repeats = isinstance(default, tuple | dict)
    if repeats:
        help_text += " Repeatable."
    elif default is not None:
        help_text += f"  [default: {default}]"
    return click.option(flag(name), name, metavar=metavar, multiple=repeats, help=help_text)


def _from_file(path: str | None) -> dict[str, Any]:
    if not path:
        return {}
    from trtexporter.cli import config  # PyYAML is slow to import.

    return config.load(path)


def _from_variables(names: list[str]) -> dict[str, Any]:
    """Other TRTEXPORTER_* variables are no mistake: Kubernetes sets some for a Service of that name."""
    found = {}
    for name in names:
        if text := os.environ.get(variable(name), "").strip():
            with values.blaming(variable(name)):
                found[name] = values.from_variable(name, text)
    return found


def _from_flags(given: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for name, value in given.items():
        if value not in (None, ()):
            with values.blaming(flag(name)):
                found[name] = value if isinstance(value, bool) else values.from_flag(name, value)
    return found


def _merge(layers: list[dict[str, Any]]) -> Settings:
    """Later layers win: labels key by key, everything else whole."""
    merged: dict[str, Any] = {}
    for layer in layers:
        merged |= layer | {"label": merged.get("label", {}) | layer.get("label", {})}
    return Settings(**merged)
