"""Settings as flags and TRTEXPORTER_* variables, layered over the config file."""

import functools
import os
import re
from collections.abc import Callable
from typing import Any, NamedTuple, get_origin, get_type_hints

import click
import msgspec

from trtexporter.cli import values
from trtexporter.records.settings import Settings
from trtexporter.records.sources import printable

_HINTS = get_type_hints(Settings, include_extras=True)
# A comma inside braces is part of a glob, and one inside a label's value is not followed by `name=`.
_ITEM_SEPARATOR = re.compile(r"\n|,(?![^{}]*\})")
_LABEL_SEPARATOR = re.compile(r"\n|,(?=\s*[^\s,=]+=)")


class Option(NamedTuple):
    metavar: str | None
    """None for a switch."""
    help: str


OPTIONS = {
    "file": Option(
        "GLOB", "Follow these files, and those that appear later. {model} or {LABEL} matches like *."
    ),
    "exclude": Option("GLOB", "Leave out files whose path, or name, matches."),
    "from_end": Option(None, "Skip what files and the journal hold at the first start."),
    "stdin": Option(None, "Read standard input."),
    "journal": Option(None, "Read the systemd journal, through journalctl."),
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


class SettingsReader(NamedTuple):
    """Where a command's settings come from. Only the file can change while it runs."""

    names: tuple[str, ...]
    """The settings that the command takes."""
    config: str | None
    given: dict[str, Any]
    """The values that flags and variables give."""

    def read(self) -> Settings:
        """Read the file, and lay flags and variables over it: labels key by key, everything else whole."""
        from_file = {}
        if self.config:
            from trtexporter.cli import config  # PyYAML is slow to import.

            from_file = {
                name: value for name, value in config.load(self.config).items() if name in self.names
            }
        labels = from_file.get("label", {}) | self.given.get("label", {})
        return Settings(**from_file | self.given | {"label": labels})


def with_settings_reader(*names: str) -> Callable[[_Command], _Command]:
    """Add these settings and --config as options, and hand the command one `reader` argument.

    One config file can serve several commands: each takes from it the settings that it names here
    (`inputs` has no flag, but can be named), and `messages`.
    """
    flagged = [name for name in names if name in OPTIONS]

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def gathering(*arguments: Any, config: str | None, **others: Any) -> Any:
            given = {name: value for name in flagged if (value := others.pop(name)) is not None}
            return command(*arguments, reader=SettingsReader((*names, "messages"), config, given), **others)

        decorated: _Command = click.option(
            "--config", metavar="FILE", envvar=variable("config"), help="Read settings from this YAML file."
        )(gathering)
        for name in reversed(flagged):
            decorated = _click_option(name)(decorated)
        return decorated

    return decorate


def with_settings(*names: str) -> Callable[[_Command], _Command]:
    """As `with_settings_reader`, for a command that reads them once: it is handed `settings`."""

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def merging(*arguments: Any, reader: SettingsReader, **others: Any) -> Any:
            return command(*arguments, settings=reader.read(), **others)

        return with_settings_reader(*names)(merging)

    return decorate


def _click_option(name: str) -> Callable[[_Command], _Command]:
    metavar, help_text = OPTIONS[name]
    repeats = get_origin(_HINTS[name]) in (tuple, dict)
    if repeats:
        help_text += " Repeatable."
    elif metavar and (default := getattr(Settings(), name)) is not None:
        help_text += f"  [default: {default}]"
    # A switch's negative form lets a flag overrule a variable or the file.
    flags = flag(name) if metavar else f"{flag(name)}/{flag('no_' + name)}"
    return click.option(
        flags, name, default=None, metavar=metavar, multiple=repeats, help=help_text, callback=_given
    )


def _given(_context: click.Context, option: click.Parameter, flagged: Any) -> Any:
    """A setting's value by its flag, or else by its variable. None if it has neither."""
    name = option.name or ""
    with values.blaming(flag(name)):
        by_flag = _value(name, flagged)
    with values.blaming(variable(name)):
        text = os.environ.get(variable(name), "").strip()
        by_variable = _value(name, _items(name, text) if option.multiple else text) if text else None
    if name == "label":
        return (by_variable or {}) | (by_flag or {})
    return by_variable if flagged in (None, ()) else by_flag


def _value(name: str, typed: str | tuple[str, ...] | bool | None) -> Any:
    if isinstance(typed, str):
        return values.scalar(name, _HINTS[name], typed)
    if not isinstance(typed, tuple):
        return typed
    if name == "label":
        return values.labels(map(values.label_pair, typed))
    return tuple(values.scalar(name, str, item) for item in typed)


def _items(name: str, text: str) -> tuple[str, ...]:
    """A variable's list is split at commas and line breaks, never at spaces; or it is a JSON array."""
    if re.match(r'\[\s*["\]]', text):
        with values.blaming("not a JSON array of strings"):
            return msgspec.json.decode(printable(text), type=tuple[str, ...])
    items = (_LABEL_SEPARATOR if name == "label" else _ITEM_SEPARATOR).split(text)
    return tuple(filter(None, map(str.strip, items)))
