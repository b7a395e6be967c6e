"""The file reader, stepped by hand, with a sink that records what it is given."""

from collections import Counter, defaultdict
from pathlib import Path

from trtexporter.inputs.files.globs import Glob
from trtexporter.inputs.files.reader import Reader
from trtexporter.records.sources import CLOSED
from trtexporter.state.positions import FilePositions, PositionBook


def open_descriptors():
    return len(list(Path("/proc/self/fd").iterdir()))


class Clock:
    def __init__(self):
        self.now = 1_700_000_000.0

    def advance(self, seconds):
        self.now += seconds
        return self.now


class Recorder:
    """A Sink. Sources whose text holds `TensorRT` count as active."""

    def __init__(self):
        self.data = defaultdict(bytes)
        self.blocks = []
        self.closed = []
        self.restarted = []
        self.endings = []
        self.working = set()
        self.drops = Counter()

    def text(self, key):
        """Without NULs, which the pipeline skips."""
        return self.data[str(key)].replace(b"\0", b"").decode()

    def texts(self):
        return {key: self.text(key) for key, data in self.data.items() if data}

    def feed(self, block):
        self.data[block.origin.key] += block.data
        self.blocks.append(block)

    def rewind(self, key):
        pass

    def close(self, key, ending=CLOSED):
        self.closed.append(key)
        self.endings.append(ending)
        if ending.how == "restarted":
            self.restarted.append(key)

    def relabel(self, origin_of):
        pass

    def drop(self, reason, amount=1):
        self.drops[reason] += amount

    def has_work(self, key):
        return key in self.working

    def is_active(self, key):
        return b"TensorRT" in self.data.get(key, b"")

    async def pace(self):
        pass


class Follower:
    def __init__(self, clock, *globs, exclude=(), sink=None, **options):
        self.clock = clock
        self.sink = sink or Recorder()
        self._globs = [Glob(str(glob), exclude) for glob in globs]
        self._options = options
        self.book = PositionBook(FilePositions())
        self._reader = Reader(self._globs, FilePositions(), **options)

    def step(self, budget=1 << 20, sweep=True):
        batch = self._reader.run(self.clock.advance(0.25), budget, sweep=sweep, search=sweep)
        batch.play(self.sink)
        self.book.update(batch.followed, batch.finished, batch.searched_at)
        if batch.health:
            self.health = batch.health[self._globs[0]]
        return batch

    def catch_up(self, after=0):
        self.clock.advance(after)
        for _ in range(1000):
            if not self.step().more:
                return self.sink
        raise AssertionError("the reader never came to rest")

    def reload(self, *globs):
        self._globs = self._reader.wanted_globs = [Glob(str(glob)) for glob in globs]

    def stop(self):
        self._reader.close()

    def restart(self, saved=None):
        """Call `stop` first to have things happen while it is down."""
        self.stop()
        saved = saved or self.book.positions()
        self.book = PositionBook(saved)
        self._reader = Reader(self._globs, saved, **self._options | {"from_end": False})
