"""Events that describe a build or its surroundings, and decide nothing."""

from msgspec import structs

from trtexporter.records import events as ev
from trtexporter.records.events import Line
from trtexporter.records.results import UNKNOWN
from trtexporter.tracking.builds import Builds
from trtexporter.tracking.context import Context


class Facts:
    def __init__(self, context: Context, builds: Builds) -> None:
        self._context = context
        self._builds = builds

    def described(self, event: ev.Described, line: Line) -> None:
        subject, build = self._context.subject, self._builds.latest
        if build is None or (build.has_result and not event.afterwards):
            subject.describe(event)
            subject.taken = event.afterwards
            return
        build.touch(line)
        renames = build.model is None or (build.tentative and not subject.served_model)
        build.model = (renames and event.model) or build.model
        build.precision = event.precision or build.precision
        subject.describe(structs.replace(event, model=event.model if event.lasting else build.model))
        subject.taken = not build.tentative

    def device(self, event: ev.Device, _line: Line) -> None:
        subject = self._context.subject
        told = {name: value for name, value in structs.asdict(event).items() if value is not None}
        subject.device = structs.replace(subject.device, **told)
        if event.capacity_mib:
            self._context.ledger.capacity(subject.device.gpu_model or UNKNOWN, event.capacity_mib)

    def memory_use(self, event: ev.MemoryUse, line: Line) -> None:
        self._context.ledger.memory(event, self._context.subject.device.gpu_model or UNKNOWN)
        if build := self._builds.latest:
            build.read_memory(event.managed, line.time, event.gpu_mib)

    def kv_cache(self, event: ev.KvCache, _line: Line) -> None:
        self._context.ledger.kv_cache(self._context.model(), event.size_bytes, event.tokens)

    def warned(self, event: ev.Warned, line: Line) -> None:
        build = self._builds.latest
        model = build.model if build and not build.has_result else None
        self._context.ledger.warning(line.producer.name, self._context.model(model), event.kind)

    def phase_began(self, event: ev.PhaseBegan, line: Line) -> None:
        if (build := self._builds.latest) and not build.has_result:
            build.touch(line)
            build.begin_phase(event.phase, line)

    def phase_timed(self, event: ev.PhaseTimed, line: Line) -> None:
        if build := self._builds.latest:
            build.time_phase(event.phase, event.seconds, line)

    def timing_cache(self, event: ev.TimingCache, _line: Line) -> None:
        for build in self._builds.builds:
            if build.stage >= ev.Stage.TACTICS and not build.has_result:
                build.timing_cache = event.mode

    def peak_memory(self, event: ev.PeakMemory, line: Line) -> None:
        if not self._builds.builds:
            self._builds.advance(ev.BuildProgress(ev.Stage.ASSEMBLE), line)
        # Side by side, it follows the duration line of its own build; failing that, it is the newest's.
        for build in self._builds.builds:
            if build.engine and build.peak_gpu_mib is None and not build.settled:
                break
        if build.peak_gpu_mib is None or event.gpu_mib > build.peak_gpu_mib:
            build.peak_gpu_mib = event.gpu_mib

    def engine_memory(self, event: ev.EngineMemory, _line: Line) -> None:
        if build := self._builds.latest:
            build.engine_memory[event.kind] = event.size_bytes

    def engine_size(self, event: ev.EngineSize, _line: Line) -> None:
        if (build := self._builds.latest) and event.size_bytes:
            build.engine_bytes = event.size_bytes

    def sparse_layers(self, event: ev.SparseLayers, _line: Line) -> None:
        if build := self._builds.latest:
            build.sparse_layers[event.state] = event.count
