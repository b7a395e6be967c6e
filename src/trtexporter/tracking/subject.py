"""Which run or build a line is about, for `analysis`, which reads more from the lines than tracking does."""

from trtexporter.records.results import UNKNOWN
from trtexporter.tracking.attempt import Attempt
from trtexporter.tracking.conclusions import Conclusions
from trtexporter.tracking.process import Process


class Subject:
    """A run with a banner, or else one build. Its names and ids are final once its stream has ended."""

    def __init__(self, conclusions: Conclusions, process: Process, marked: dict[str, str]) -> None:
        self.source = conclusions.writer.source
        self._conclusions = conclusions
        self._process = process
        self._model = marked.get("model") or process.model()
        self._build: Attempt | None = None
        self._benchmark: Attempt | None = None
        self.follow(process)

    def follow(self, process: Process) -> bool:
        """Take note of the attempts of the process that writes now. False if they are another subject's."""
        build = process.current.get("build")
        is_next_build = process.tasks is None and build and self._build and build is not self._build
        if process is not self._process or is_next_build:
            return False
        self._build = build or self._build
        self._benchmark = process.current.get("benchmark") or self._benchmark
        self._model = self._model or process.model()
        return True

    @property
    def is_certain(self) -> bool:
        """False while several runs write at once, so that a line could be any of theirs."""
        return self._process.status != "interleaved"

    @property
    def has_build(self) -> bool:
        return self._build is not None

    @property
    def build_id(self) -> str | None:
        """The id of its build, or of its benchmark if the engine was only loaded."""
        is_build = self._build and self._build.state != "dropped"
        attempt = self._build if is_build else self._benchmark
        return self._conclusions.identify(attempt) if attempt else None

    @property
    def model(self) -> str:
        attempt = self._build or self._benchmark
        return self._conclusions.model((attempt and attempt.model) or self._model)

    @property
    def precision(self) -> str:
        return self._build.precision if self._build else UNKNOWN

    @property
    def trt_version(self) -> str | None:
        return self._process.device.get("trt_version")
