"""From `scan`'s arguments to the files that they name."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from trtexporter.inputs.files.discovery import Discovery, Match, discover
from trtexporter.inputs.files.globs import Glob
from trtexporter.inputs.files.logfile import Identity, identity
from trtexporter.inputs.files.patterns import PathPattern, file_origin
from trtexporter.inputs.files.rotation_names import container_run
from trtexporter.inputs.finished.log import STDIN, FinishedLog
from trtexporter.inputs.finished.members import GitHubJobs, is_named_as_no_log
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Settings
from trtexporter.records.sources import Origin, as_labels, printable, restarted


def find_logs(names: Sequence[str], settings: Settings) -> list[FinishedLog]:
    """The logs that `scan`'s arguments name, each once. A name that is no file or folder is a glob."""
    patterns = [
        PathPattern(one.file, one.model or settings.model, settings.label | one.label)
        for one in settings.inputs
        if one.file
    ]
    logs: dict[object, FinishedLog] = {}
    for name in names:
        if name == STDIN:
            logs[STDIN] = FinishedLog(STDIN, Origin("stdin", as_labels(settings.label), settings.model), 0)
            continue
        paths, own = _paths_for(name, settings)
        for path in paths:
            status = _status(path)
            pattern = next((pattern for pattern in (*own, *patterns) if pattern.matches(path)), None)
            origin = pattern.origin(path) if pattern else file_origin(path, settings.model, settings.label)
            log = FinishedLog(path, origin, status.st_size, is_named=path == name)
            logs.setdefault((status.st_dev, status.st_ino), log)
    return _with_restarts(list(logs.values()))


def _with_restarts(logs: list[FinishedLog]) -> list[FinishedLog]:
    """Put each container's logs in the order of its restarts, and end all but the last with a restart."""
    places: dict[str, list[int]] = {}
    for place, log in enumerate(logs):
        if run := container_run(log.path):
            places.setdefault(run[0], []).append(place)
    for same_container in places.values():
        *earlier, last = sorted(
            (logs[place] for place in same_container), key=lambda log: container_run(log.path) or ()
        )
        ended = [replace(log, ending=restarted(_status(log.path).st_mtime)) for log in earlier]
        for place, log in zip(same_container, (*ended, last), strict=True):
            logs[place] = log
    return logs


def _paths_for(name: str, settings: Settings) -> tuple[list[str], list[PathPattern]]:
    """The paths that a name stands for; and if it is a glob, the pattern that gives them their labels."""
    if glob := Glob.beneath(name):
        found = discover([glob], ())
        if paths := _logs_among(_files(found)):
            return paths, []
        problem = next((cause for _, cause in found.problems.values()), "this folder holds no logs")
        raise SetupError(f"cannot read {printable(name)}: {problem}")
    if os.path.lexists(name):
        return [name], []
    glob = Glob(name, (), settings.model, settings.label, with_archives=True)
    found = discover([glob], ())
    if not (matches := sorted([*_files(found), *found.fifos])):
        return [name], []
    if paths := _logs_among(matches):
        return paths, [glob.pattern]
    raise SetupError(f"{glob.name} matches only engines, models or other files that are no logs")


def _files(found: Discovery) -> list[str]:
    """The files' paths, sorted. Of several names for one file, one that is no link is kept."""
    by_identity: dict[Identity, str] = {}
    for match in sorted(found.files, key=Match.preference):
        by_identity.setdefault(identity(match.status), match.path)
    # A file that cannot be looked at is kept, to be reported. A folder that cannot be searched is not.
    unreadable = [path for path in found.problems if not path.endswith("/") and os.path.lexists(path)]
    return sorted([*by_identity.values(), *unreadable])


def _logs_among(paths: list[str]) -> list[str]:
    jobs = GitHubJobs(paths)
    return [path for path in paths if not (is_named_as_no_log(path) or jobs.is_repeat(path))]


def _status(path: str) -> os.stat_result:
    try:
        return Path(path).stat()
    except OSError as error:
        raise SetupError(f"cannot read {printable(path)}: {error.strerror}") from None
