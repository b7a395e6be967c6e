"""The daemon with standard input for its journal. Arguments: the address to listen on, and a file to follow."""

import sys

from trtexporter.daemon import Daemon, run_on_uvloop
from trtexporter.inputs.stdin import StdinInput
from trtexporter.records.settings import Settings
from trtexporter.records.sources import JOURNAL, Origin


async def main():
    settings = Settings(listen=sys.argv[1], file=(sys.argv[2],))
    daemon = Daemon(settings, [StdinInput(Origin(JOURNAL), final=False)])
    daemon.stop_on_signals()
    await daemon.start()
    await daemon.run()


if __name__ == "__main__":
    run_on_uvloop(main)
