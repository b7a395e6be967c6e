"""What `scan --layers` costs on a long verbose log."""

import re

from tests.support import runs
from tests.support.processes import TRTEXPORTER
from tools.benchmark import logs
from tools.benchmark.processes import cost_of
from tools.benchmark.throughput import MB, write

_TIMING = re.compile(r"Timing Runner: (.+) \((\w+)\)\n")


def on_a_verbose_log(folder, _options):
    text = logs.verbose_trtexec().text
    kept = [runs.Layer(name) for name, runner in _TIMING.findall(text) if runner != "Reformat"]
    text = _TIMING.sub(lambda found: found[0] + runs.timed(found[1], 0.05), text)
    before, passed, banner = text.rpartition("&&&& PASSED")
    sample = logs.Sample(before + runs.engine_layers(kept) + runs.profile(kept) + passed + banner, 1)
    glob, written, builds = write(folder, sample, 500 * MB)
    for flags in ([], ["--layers"]):
        cost = cost_of(*TRTEXPORTER, "scan", glob, "--format", "json", *flags)
        name = " ".join(("scan", *flags)) + f", {written / MB:.0f} MB, {builds * len(kept):,} layers"
        yield name, f"{cost.cpu_seconds:.1f} s, {cost.peak_mib:.0f} MiB at the peak"
