"""Which of a server's models are ready."""

from typing import Literal

from trtexporter.records.reasons import Cause
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.conclusions import Conclusions

MAX_MODELS = 5000
_MAX_VERSIONS = 64
NO_VERSION = ""

Standing = Literal["ready", "replacing", "failed"]
"""`replacing`: it is loaded again while ready, so the next unload is the old copy's."""


class Models:
    def __init__(self, standings: dict[str, dict[str, Standing]], conclusions: Conclusions) -> None:
        self.standings = standings
        """By model, then by version."""
        self._conclusions = conclusions

    def has(self, model: str, version: str | None, *wanted: Standing) -> bool:
        """Whether this version of the model, or with None any version, has one of these standings."""
        versions = self.standings.get(model, {})
        return versions.get(version) in wanted if version else any(s in wanted for s in versions.values())

    def loading(self, model: str, version: str) -> None:
        if self.has(model, version, "ready"):
            self.standings[model][version] = "replacing"

    def concluded(self, load: Attempt) -> None:
        """Take a load's outcome. If it failed, a copy that was ready before goes on serving."""
        model, version = load.key or "", load.version or NO_VERSION
        is_replacing = version and self.has(model, version, "replacing")
        tool, time = load.producer.name, load.latest[0]
        if load.state == "counted_success":
            self.show(model, version, "replacing" if is_replacing else "ready", tool, time)
        elif is_replacing:
            self.standings[model][version] = "ready"
        elif version or not self.has(model, None, "ready", "replacing"):
            self.show(model, version, "failed", tool, time, load.cause)

    def unloading(self, model: str, version: str) -> None:
        if version and self.has(model, version, "replacing"):
            self.standings[model][version] = "ready"

    def unloaded(self, model: str, version: str | None) -> None:
        for number, standing in list(self.standings.get(model, {}).items()):
            if version in (number, None) or not number:
                if standing == "replacing":
                    self.standings[model][number] = "ready"
                elif standing == "ready":
                    self._forget(model, number)

    def absent(self, model: str) -> None:
        """Forget a model that was asked for but does not exist, since it could never be ready."""
        if NO_VERSION in self.standings.get(model, ()):
            self._forget(model, NO_VERSION)

    def stopping(self) -> None:
        for model, versions in self.standings.items():
            for version in versions:
                self.unloading(model, version)

    def server_gone(self) -> None:
        """Forget the models that were ready. A failure stands until the model loads."""
        for model, versions in list(self.standings.items()):
            for version in [number for number, standing in versions.items() if standing != "failed"]:
                self._forget(model, version)

    def show(
        self, model: str, version: str, standing: Standing, tool: str, time: float, cause: Cause | None = None
    ) -> None:
        versions = self.standings.setdefault(model, {})
        versions[version] = standing
        self._conclusions.model_state(tool, model, version, standing != "failed", cause, time)
        if version and NO_VERSION in versions:
            self._forget(model, NO_VERSION)
        if len(versions) > _MAX_VERSIONS:
            self._forget(model, next(iter(versions)))
        if len(self.standings) > MAX_MODELS:
            self._conclusions.tally("dropped", "build_limit")
            oldest = next(iter(self.standings))
            for each in list(self.standings[oldest]):
                self._forget(oldest, each)

    def _forget(self, model: str, version: str) -> None:
        del self.standings[model][version]
        if not self.standings[model]:
            del self.standings[model]
        self._conclusions.model_gone(model, version)
