"""An inference server's models: which are loading, which are ready, and why the others are not."""

import re

from msgspec import Struct

from trtexporter.records import events as ev
from trtexporter.records.events import Cause, Line, Weight
from trtexporter.records.results import ModelLoad, ModelState
from trtexporter.tracking.context import SAME_MOMENT_SECONDS, Context, Moment, heavier, seconds_since
from trtexporter.tracking.loads import Loads

MAX_MODELS = 5000
_MAX_VERSIONS = 64
_NO_VERSION = ""
_RANKS_SECONDS = 30
"""How far apart the ranks of one server may report one failure."""
_INSTANCE_SUFFIX = re.compile(r"_\d+$")


class Version(Struct, omit_defaults=True):
    ready: bool = False
    loading_since: float | None = None
    replacing: bool = False
    """It was loaded again while ready, so the next unload is the old copy's."""
    failure: Moment | None = None
    failed_in: str | None = None
    """The process that told of the failure."""


class Models:
    def __init__(self, context: Context, loads: Loads, models: dict[str, dict[str, Version]]) -> None:
        self._context = context
        self._loads = loads
        self.models = models
        self._loading = {name for name in models if self._versions_loading(name)}

    def loading(self, event: ev.ModelLoading, line: Line) -> None:
        version = self._version(event.model, event.version)
        version.loading_since, version.replacing = line.time, version.ready
        self._update_loading(event.model)

    def initializing(self, name: str) -> None:
        subject, shorter = self._context.subject, _INSTANCE_SUFFIX.sub("", name)
        names = (name, shorter, _INSTANCE_SUFFIX.sub("", shorter))
        known = (each for each in names if each in self.models or each == subject.served_model)
        subject.served_model = next(known, shorter)

    def loaded(self, event: ev.ModelLoaded, line: Line) -> None:
        known = self.models.get(event.model, {})
        numbers = [event.version] if event.version else self._versions_loading(event.model)
        if not numbers and any(version.ready for version in known.values()):
            return
        for number in numbers or [_NO_VERSION]:
            self._conclude(event.model, number, line, None)
        self._loads.model_ready(event.model if self._loading else None, line)

    def failed(self, event: ev.ModelFailed, line: Line) -> None:
        number = event.version or _NO_VERSION
        alone = self._loading <= {event.model}
        if self._is_echo(event, line):
            if alone and event.in_engine:
                self._loads.forget_failures(line)
            self._version(event.model, number).loading_since = None
            self._update_loading(event.model)
            return
        behind = None
        if event.in_engine:
            behind = self._loads.claim_failure(event.model, line, every=alone)
            if behind is None:
                self._loads.fail(event.cause, line)
                behind = self._loads.claim_failure(event.model, line, every=False)
        elif event.cause.weight < Weight.SPECIFIC:
            behind = self._context.claim_errors(line)
        self._version(event.model, number).failed_in = event.process
        self._conclude(event.model, number, line, heavier(behind, event.cause))

    def status(self, event: ev.ModelStatus, line: Line) -> None:
        """A row of the status table. It is news only where the log began after the load."""
        number = event.version or _NO_VERSION
        known = self.models.get(event.model, {})
        version = known.get(number)
        if event.cause is None:
            if version and version.loading_since is not None:
                self._conclude(event.model, number, line, None)
            elif not (version and version.ready):
                self._publish(event.model, number, line, None)
        elif not (version.failure if version else not number and any(v.failure for v in known.values())):
            self._conclude(event.model, number, line, event.cause)

    def unloading(self, event: ev.ModelUnloading) -> None:
        if (version := self.models.get(event.model, {}).get(event.version)) and version.loading_since is None:
            version.replacing = False

    def unloaded(self, event: ev.ModelUnloaded) -> None:
        for number, version in list(self.models.get(event.model, {}).items()):
            if event.version in (number, None) or not number:
                if version.replacing:
                    version.replacing = False
                elif version.ready:
                    self._forget(event.model, number)

    def started(self, line: Line) -> None:
        """Ranks start together; a start that comes well after a failure is a new server."""
        for versions in self.models.values():
            for version in versions.values():
                if version.failure and seconds_since(version.failure, line) >= 1:
                    version.failed_in = None
        self.writer_gone()

    def stopping(self) -> None:
        for versions in self.models.values():
            for version in versions.values():
                version.replacing, version.failed_in = False, None

    def crashed(self, cause: Cause, line: Line) -> None:
        if model := self._context.subject.served_model:
            load = self._loads.just_failed(line)
            behind = load.cause if load else self._context.held.cause
            for number in self._versions_loading(model):
                self.models[model][number].ready = False
                self._conclude(model, number, line, heavier(behind, cause))
        self.writer_gone()

    def writer_gone(self) -> None:
        """What was ready is unknown now. A failure stands until the model loads."""
        for model, versions in list(self.models.items()):
            for number, version in list(versions.items()):
                if version.ready:
                    self._forget(model, number)
                else:
                    version.loading_since = None
        self._loading.clear()
        self._context.subject.served_model = None

    def _is_echo(self, event: ev.ModelFailed, line: Line) -> bool:
        version = self.models.get(event.model, {}).get(event.version or _NO_VERSION)
        if version is None or version.failure is None or version.failed_in is None:
            return False
        seconds = seconds_since(version.failure, line)
        if event.process != version.failed_in:
            return seconds <= _RANKS_SECONDS
        return version.loading_since is None and seconds <= SAME_MOMENT_SECONDS

    def _conclude(self, model: str, number: str, line: Line, cause: Cause | None) -> None:
        version = self._version(model, number)
        started_at, version.loading_since = version.loading_since, None
        self._update_loading(model)
        self._context.ledger.result(
            ModelLoad(
                source=self._context.source,
                labels=self._context.labels,
                tool=line.producer.name,
                model=model,
                version=number,
                outcome="failed" if cause else "succeeded",
                reason=cause.reason if cause else None,
                evidence=cause.evidence if cause else None,
                started_at=started_at,
                ended_at=line.time,
            )
        )
        if cause:
            version.failure = (line.time, line.stamp)
        if cause and version.ready and version.replacing:
            # The old copy goes on serving.
            version.replacing = False
        elif not (cause and not number and any(other.ready for other in self.models[model].values())):
            self._publish(model, number, line, cause)

    def _publish(self, model: str, number: str, line: Line, cause: Cause | None) -> None:
        version = self._version(model, number)
        version.ready = cause is None
        if version.ready:
            version.failure = None
        if number and _NO_VERSION in self.models[model]:
            self._forget(model, _NO_VERSION)
        self._context.ledger.model_state(
            ModelState(
                source=self._context.source,
                labels=self._context.labels,
                tool=line.producer.name,
                model=model,
                version=number,
                ready=version.ready,
                reason=cause.reason if cause else None,
                evidence=cause.evidence if cause else None,
                since=line.time,
            )
        )

    def _version(self, model: str, number: str) -> Version:
        if model not in self.models and len(self.models) >= MAX_MODELS:
            self._context.ledger.limit_reached()
            oldest = next(iter(self.models))
            for each in list(self.models[oldest]):
                self._forget(oldest, each)
        versions = self.models.setdefault(model, {})
        if number not in versions and len(versions) >= _MAX_VERSIONS:
            self._forget(model, next(iter(versions)))
        return versions.setdefault(number, Version())

    def _forget(self, model: str, number: str) -> None:
        del self.models[model][number]
        if not self.models[model]:
            del self.models[model]
            self._loading.discard(model)
        self._context.ledger.model_gone(model, number)

    def _versions_loading(self, model: str) -> list[str]:
        return [number for number, v in self.models.get(model, {}).items() if v.loading_since is not None]

    def _update_loading(self, model: str) -> None:
        """TensorRT's lines name no model. They are the only loading model's, or the last to initialize."""
        subject = self._context.subject
        if self._versions_loading(model):
            self._loading.add(model)
            subject.served_model = None
        else:
            self._loading.discard(model)
        if len(self._loading) == 1:
            (subject.served_model,) = self._loading
        elif subject.served_model == model:
            subject.served_model = None
