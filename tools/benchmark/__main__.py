import argparse
import compileall
import platform
import shutil
import tempfile
from pathlib import Path

import trtexporter
from tools.benchmark import crowd, fairness, layers, rest, scaling, scrapers, syslog, throughput

PARTS = {
    "mtail": throughput.against_mtail,
    "pattern": throughput.with_an_open_end,
    "backlog": throughput.under_backlog,
    "layers": layers.on_a_verbose_log,
    "rest": rest.at_rest,
    "delays": rest.delays,
    "syslog": syslog.rates,
    "tenfold": scaling.tenfold,
    "million": scaling.million_builds,
    "pods": crowd.finished_pods,
    "writes": crowd.busy_pod,
    "journal": crowd.journal_processes,
    "scrapers": scrapers.crowds,
    "fairness": fairness.noisy_neighbours,
}


def own_log(text):
    path, builds, megabytes = text.rsplit(":", 2)
    return Path(path), int(builds), int(megabytes)


def main():
    parser = argparse.ArgumentParser(
        prog="python -m tools.benchmark", description="Run it on an idle machine."
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--runs", type=int, default=3, help="pairs of runs against mtail; the median counts")
    parser.add_argument(
        "--log",
        type=own_log,
        action="append",
        default=[],
        metavar="FILE:BUILDS:MB",
        help="compare on this log, which holds so many good builds, repeated to that size",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no part is called {unknown.pop()}")
    if {"mtail", "rest"} & set(options.parts or PARTS) and not shutil.which("mtail"):
        parser.error("mtail is not installed; Debian packages it")
    # As an install does; a checkout may have no bytecode.
    compileall.compile_dir(Path(trtexporter.__file__).parent, quiet=1)
    print(f"Python {platform.python_version()} on {platform.machine()}")
    for part in options.parts or PARTS:
        with tempfile.TemporaryDirectory(prefix="trtexporter-benchmark-") as folder:
            for name, figures in PARTS[part](Path(folder), options):
                print(f"{name:48} {figures}", flush=True)


main()
