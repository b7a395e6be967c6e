"""What today's settings say of each source: its labels and its model."""

from collections.abc import Callable

from trtexporter.inputs import stdin
from trtexporter.inputs.files.globs import Glob, first_to_match
from trtexporter.inputs.files.patterns import file_origin
from trtexporter.inputs.input import top_level_origin
from trtexporter.inputs.syslog.senders import sender_origin
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import InputSettings, Settings
from trtexporter.records.sources import JOURNAL_KEY_PREFIX, Origin, Sender


def origins(settings: Settings) -> Callable[[str, Sender | None], Origin]:
    """For saved sources, which must have their labels before they write again."""
    each = each_input(settings)
    globs = file_globs(each)
    listeners = {one.syslog: one for one in each if one.syslog}
    any_listener = next(iter(listeners.values()), InputSettings(model=settings.model, label=settings.label))

    def origin_of(key: str, sender: Sender | None) -> Origin:
        if sender:
            return sender_origin(key, sender, listeners.get(sender.listener, any_listener))
        if key == stdin.KEY or key.startswith(JOURNAL_KEY_PREFIX):
            return top_level_origin(key, settings)
        glob = first_to_match(globs, key)
        return glob.pattern.origin(key) if glob else file_origin(key, settings.model, settings.label)

    return origin_of


def file_globs(each: list[InputSettings]) -> list[Glob]:
    return [Glob(one.file, one.exclude, one.model, one.label) for one in each if one.file]


def each_input(settings: Settings) -> list[InputSettings]:
    """Each input's settings, merged with the top-level ones.

    Those under `inputs` come first, since the first glob to match a file gives it its labels.
    """
    names = [one.file or one.syslog for one in settings.inputs]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise SetupError(f"inputs: {repeated!r} is given twice")
    plain = [
        *(InputSettings(file=text) for text in dict.fromkeys(settings.file) if text not in names),
        *(InputSettings(syslog=url) for url in dict.fromkeys(settings.syslog) if url not in names),
    ]
    return [
        InputSettings(
            one.file,
            one.syslog,
            settings.exclude + one.exclude,
            one.model or settings.model,
            settings.label | one.label,
        )
        for one in (*settings.inputs, *plain)
    ]
