"""A seeded story of writes, rotations, saves and crashes, after which nothing may be lost or repeated.

The writers keep to what is promised: a file is overwritten or deleted only once it has been read and saved.
"""

import gzip
import random
import shutil
from collections import Counter
from itertools import count

from tests.support import logs
from tests.support.following import Clock, Follower, Recorder
from tests.support.snapshots import encode_snapshot
from tests.support.writers import Writer
from trtexporter.inputs.files.patterns import file_origin
from trtexporter.metrics import catalogue
from trtexporter.metrics.store import Store
from trtexporter.pipeline import pipeline
from trtexporter.records.sources import Block, Origin
from trtexporter.state import snapshot
from trtexporter.state.conversion import PACKERS
from trtexporter.state.snapshot import Snapshot

# Long enough to hold a numbered line: a rewrite that repeats every byte cannot be seen.
_SHORTEST_WRITE = 260


class Counting(Recorder):
    """Also feeds a real pipeline, whose timers never run."""

    def __init__(self):
        super().__init__()
        self.pipeline = pipeline.Pipeline(Store(), packers=PACKERS)

    def feed(self, block):
        super().feed(block)
        self.pipeline.feed(block, 0)

    def rewind(self, key):
        self.pipeline.rewind(key, 0)

    def close(self, key, ending):
        super().close(key, ending)
        self.pipeline.close(key, 0)

    def counts(self):
        self.pipeline.close_all(0)
        families = self.pipeline.report(0).metrics.families
        # A sum of seconds depends, in its last digits, on the order in which streams were read.
        seconds = {
            key: (*counts, round(total, 6))
            for key, (*counts, total) in families[catalogue.BUILD_SECONDS].items()
        }
        return families[catalogue.BUILDS], families[catalogue.BUILD_FAILURES], seconds


class Producer:
    """One writer's endless log, whose builds all begin with the same line."""

    def __init__(self, writer, style, rng):
        self.writer = writer
        self.style = style
        self.written = b""
        self.reopen_pending = False
        self._rng = rng
        self._numbers = count()
        self._rest = b""

    def write(self):
        size = self._rng.choice([_SHORTEST_WRITE, 700, 3000, 9000]) + self._rng.randrange(50)
        while len(self._rest) < size + _SHORTEST_WRITE:
            self._rest += self._build()
        self._emit(size)

    def finish_build(self):
        self._emit(len(self._rest))

    def rotate(self):
        self.reopen()
        kind, dated = self.style
        if kind == "copytruncate":
            self.writer.copytruncate(dated=dated)
        else:
            self.writer.rename(dated=dated, create=kind == "create")
            self.reopen_pending = True

    def reopen(self):
        if self.reopen_pending:
            self.writer.reopen()
        self.reopen_pending = False

    def _emit(self, size):
        data, self._rest = self._rest[:size], self._rest[size:]
        if data:
            self.written += data
            self.writer.write(data)

    def _build(self):
        text = logs.passed(seconds=self._rng.randrange(1, 900)) if self._rng.random() < 0.7 else logs.failed()
        name = self.writer.path.name
        return "".join(
            f"{line}\n{f'{name} {next(self._numbers)} ' * 30}\n" for line in text.splitlines()
        ).encode()


class Story:
    def __init__(self, seed, folder):
        rng = self._rng = random.Random(seed)
        self._clock = Clock()
        self._producers = [self._producer(folder / f"{name}.log") for name in "abc"[: rng.randint(1, 3)]]
        globs = rng.choice([["*.log"], ["*.log*"], ["*.log", "a.*"]])
        self._follower = Follower(
            self._clock, *(folder / glob for glob in globs), sink=Counting(), max_open=rng.choice([2, 256])
        )
        self.told = [f"seed {seed}, {globs}, {[each.style for each in self._producers]}"]
        self._catch_up_and_save()

    def tell(self, length=50):
        weights = Counter(write=10, rotate=4, reopen=3, read=5, save=2, crash=2, wait=1)
        weights.update(copy_read_cut=1, replace=1, clean_up=1)
        try:
            for name in self._rng.choices(list(weights), list(weights.values()), k=length):
                producer = self._rng.choice(self._producers)
                self.told.append(f"{name} {producer.writer.path.name}")
                getattr(self, f"_{name}")(producer)
            self._check()
        finally:
            self._follower.stop()
            for producer in self._producers:
                producer.writer.close()

    def _producer(self, path):
        style = self._rng.choice(["create", "nocreate", "copytruncate"]), self._rng.random() < 0.5
        writer = Writer(path, append=self._rng.random() < 0.6, clock=self._clock)
        return Producer(writer, style, self._rng)

    def _write(self, producer):
        producer.write()

    def _rotate(self, producer):
        producer.rotate()

    def _reopen(self, producer):
        producer.reopen()

    def _read(self, _):
        self._follower.step(budget=self._rng.choice([1, 20_000, 1 << 20]), sweep=self._rng.random() < 0.8)

    def _wait(self, _):
        self._clock.advance(self._rng.choice([3, 30, 600]))

    def _save(self, _=None):
        sink = self._follower.sink
        state = Snapshot(pipeline=sink.pipeline.dump(), files=self._follower.book.positions())
        self._saved = encode_snapshot(state), sink.data.copy(), list(sink.closed)

    def _crash(self, _):
        content, data, closed = self._saved
        state = snapshot.decode(content)
        self._follower.restart(state.files)
        sink = self._follower.sink = Counting()
        sink.pipeline.restore(state.pipeline, self._clock.now, lambda key, _: file_origin(key, None, {}))
        sink.data, sink.closed = data.copy(), list(closed)

    def _copy_read_cut(self, producer):
        if producer.style[0] == "copytruncate":
            producer.writer.copy(dated=producer.style[1])
            self._follower.step()
            producer.writer.truncate()

    def _replace(self, producer):
        producer.reopen()
        producer.write()
        producer.finish_build()
        self._catch_up_and_save()
        self._rng.choice([producer.writer.overwrite, producer.writer.recreate])()

    def _clean_up(self, producer):
        """Compressing old rotations frees their inodes for the next files."""
        producer.reopen()
        producer.write()
        self._catch_up_and_save()
        while producer.writer.rotations:
            old = producer.writer.rotations.pop()
            packed = old.with_name(f"{old.name}.gz")
            packed.write_bytes(gzip.compress(old.read_bytes()))
            shutil.copystat(old, packed)
            old.unlink()

    def _catch_up_and_save(self):
        for _ in range(3):
            self._follower.catch_up(after=3)
        self._save()

    def _check(self):
        self._catch_up_and_save()
        sink, story = self._follower.sink, "\n".join(self.told)
        written = {str(each.writer.path): each.written.decode() for each in self._producers if each.written}
        sizes = [{key: len(text) for key, text in texts.items()} for texts in (sink.texts(), written)]
        assert sink.texts() == written, f"read {sizes[0]}, but written {sizes[1]}, after:\n{story}"
        assert not written.keys() & set(sink.closed), f"a living stream was closed, after:\n{story}"
        scan = Counting()
        for key, text in written.items():
            scan.feed(Block(Origin(key), text.encode(), 0))
        assert sink.counts() == scan.counts(), f"the counts differ from a scan's, after:\n{story}"
