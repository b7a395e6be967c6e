"""Which changes to the settings a running daemon can take up, and which wait for a restart."""

from msgspec.structs import replace

from trtexporter.inputs.origins import each_input
from trtexporter.records.settings import Settings

RELOADABLE = ("file", "exclude", "inputs", "model", "label", "messages", "log_level")


def reloaded(in_force: Settings, wanted: Settings) -> Settings:
    """The settings in force, with all that can change taken from those wanted.

    Syslog listeners stay as they are. One that is no longer wanted keeps its own labels until it goes.
    """
    listening, wanted_urls = _syslog_urls(in_force), _syslog_urls(wanted)
    inputs = [one for one in wanted.inputs if one.file or one.syslog in listening]
    inputs += [one for one in in_force.inputs if one.syslog and one.syslog not in wanted_urls]
    changes = {name: getattr(wanted, name) for name in RELOADABLE}
    return replace(in_force, **changes | {"inputs": tuple(inputs), "syslog": tuple(sorted(listening))})


def needing_restart(in_force: Settings, wanted: Settings) -> list[str]:
    def compared(settings: Settings, name: str) -> object:
        return _syslog_urls(settings) if name == "syslog" else getattr(settings, name)

    fixed = (name for name in Settings.__struct_fields__ if name not in RELOADABLE)
    return [name for name in fixed if compared(in_force, name) != compared(wanted, name)]


def _syslog_urls(settings: Settings) -> set[str]:
    return {one.syslog for one in each_input(settings) if one.syslog is not None}
