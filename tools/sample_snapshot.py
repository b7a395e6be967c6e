"""Write the sample state folder of the current format, which every later release must open.

Once a format has been released, leave its sample alone.
"""

import os
import tempfile
from pathlib import Path

from tests.support import logs
from tests.support.following import Clock, Follower
from tests.support.writers import Writer
from trtexporter.daemon.sink import PipelineSink
from trtexporter.metrics.store import Store
from trtexporter.pipeline.pipeline import Pipeline
from trtexporter.records.sources import Block, Origin, Sender
from trtexporter.state import snapshot
from trtexporter.state.folder import StateFolder
from trtexporter.state.positions import Bookmark, JournalPosition, ServiceRun

SAMPLES = Path(__file__).parent.parent.resolve() / "tests/state/samples"
SENDER = Origin(
    "syslog gpu-1 tritonserver[7]",
    (("host", "gpu-1"),),
    None,
    Sender("udp://127.0.0.1:514", "gpu-1", "tritonserver", "7"),
)
TRITON = "I0314 09:00:01.000000 7 model_lifecycle.cc:839] \"successfully loaded 'resnet'\"\n"
JOURNAL = JournalPosition(
    "b2",
    {"b2": Bookmark("s=1;i=2", 1773478801000000)},
    ("b1",),
    {"journal:build.service": ServiceRun("r1", "trtexec[9]")},
)


def main():
    sample = SAMPLES / f"v{snapshot.VERSION}"
    sample.mkdir(parents=True, exist_ok=True)
    clock, store, state = Clock(), Store(), StateFolder(str(sample))
    pipeline = Pipeline(store, host="gpu-1")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        log = Writer(Path("logs/build.log"), clock=clock)
        follower = Follower(clock, "logs/*.log", sink=PipelineSink(pipeline, store, None))

        def save(**others):
            saved = snapshot.Snapshot(pipeline=pipeline.dump(), files=follower.book.positions(), **others)
            state.save(snapshot.frozen(saved))

        log.write(logs.failed("bert"))
        follower.catch_up()
        # The first save is the snapshot, and the others are changes.
        save()
        log.rotate()
        # The last build is open, and its last line unfinished.
        rest = logs.build_success("yolo", 7)
        log.write(logs.passed("resnet") + logs.build_start("yolo") + rest[:40])
        follower.catch_up()
        save()
        pipeline.feed(Block(SENDER, TRITON.encode(), clock.now), clock.now)
        save(
            senders={SENDER.key: clock.now},
            echoed=follower.book.positions(),
            journal=JOURNAL,
            counting_since=clock.now,
        )
        (sample / "read.txt").write_bytes(log.path.read_bytes())
    (sample / "unread.txt").write_text(rest[40:])
    state.close()


if __name__ == "__main__":
    main()
