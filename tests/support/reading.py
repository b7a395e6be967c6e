"""Running the pipeline over text, with a clock that the test steps."""

import textwrap

from tests.support.scrape import Scrape
from tests.support.snapshots import encode_snapshot
from trtexporter.metrics.store import Store
from trtexporter.outputs.exposition import as_text
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.results import Benchmark, Build, EngineLoad, ModelLoad, ServerCrash, ServerStart
from trtexporter.records.sources import Block, Origin
from trtexporter.state import snapshot
from trtexporter.state.conversion import PACKERS

START = 1_800_000_000.0


class Reading:
    def __init__(self, max_series=20_000, **options):
        self.now = START
        self.uptime = 0.0
        self.origins = {}
        """What the settings would say of each source after a restart."""
        self.results = []
        self._max_series, self._options = max_series, options
        self.pipeline = self._new_pipeline()

    def _new_pipeline(self):
        return Pipeline(
            Store(self._max_series),
            monotonic=lambda: self.uptime,
            on_result=self.results.append,
            packers=PACKERS,
            **self._options,
        )

    def feed(self, text, origin=Origin("build.log"), time=None, tail=None):  # noqa: B008 - it is frozen
        data = text if isinstance(text, bytes) else text.encode()
        self.origins[origin.key] = origin
        self.pipeline.feed(Block(origin, data, time or self.now, tail), self.now)
        return self

    def wait(self, seconds, behind=()):
        for _ in range(4):
            self.now += seconds / 4
            self.uptime += seconds / 4
            self.pipeline.tick(self.now, behind)
        return self

    def restart(self, content=None):
        content = content or encode_snapshot(snapshot.Snapshot(pipeline=self.pipeline.dump()))
        self.uptime = 0.0
        self.pipeline = self._new_pipeline()
        self.pipeline.restore(
            snapshot.decode(content).pipeline, self.now, lambda key, _: self.origins.get(key, Origin(key))
        )
        # As the daemon's first save does. The next must not be misled by what this one keeps.
        self.pipeline.dump()
        return self

    def end(self):
        self.pipeline.close_all(self.now)
        assert self.total("trtexporter_dropped_total", reason="internal_error") == 0
        return self

    @property
    def report(self):
        return self.pipeline.report(self.now)

    @property
    def scrape(self):
        return Scrape(as_text(self.report.metrics).decode())

    def total(self, name, /, **labels):
        return self.scrape.total(name, **labels)

    def of(self, kind):
        return [result for result in self.results if isinstance(result, kind)]

    @property
    def builds(self):
        return self.of(Build)

    @property
    def build(self):
        (build,) = self.builds
        return build

    @property
    def outcomes(self):
        """Of builds: the reason of a failure, else the outcome."""
        return _outcomes(self.builds)

    @property
    def loads(self):
        return _outcomes(self.of(EngineLoad))

    @property
    def model_loads(self):
        return [(load.model, load.reason or load.outcome) for load in self.of(ModelLoad)]

    @property
    def benchmarks(self):
        return _outcomes(self.of(Benchmark))

    @property
    def start(self):
        (start,) = self.of(ServerStart)
        return start

    @property
    def starts(self):
        return _outcomes(self.of(ServerStart))

    @property
    def crashes(self):
        return _outcomes(self.of(ServerCrash))

    @property
    def errors(self):
        """Runtime errors and fallbacks, oldest first."""
        return [(error.model, error.reason, error.count) for error in reversed(self.report.errors)]

    @property
    def servers(self):
        return {server.model: server.ready for server in self.report.servers}

    @property
    def readiness(self):
        return {(model.model, model.version): model.ready for model in self.report.models}


def _outcomes(results):
    return [result.reason or result.outcome for result in results]


def read(log, **options):
    """Read a finished log whole, and check that small pieces with a restart after each line agree."""
    data = log if isinstance(log, bytes) else textwrap.dedent(log).lstrip("\n").encode()
    whole, pieces = Reading(**options).feed(data).end(), Reading(**options)
    for line in data.splitlines(keepends=True):
        for start in range(0, len(line), 7):
            pieces.feed(line[start : start + 7])
        pieces.restart()
    assert pieces.end().results == whole.results
    assert pieces.report.errors == whole.report.errors
    assert sorted(pieces.scrape.text.splitlines()) == sorted(whole.scrape.text.splitlines())
    return whole
