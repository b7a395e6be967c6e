"""Check `scan --layers` against labelled logs: python -m tools.check_layers EXPECTED.json

The file maps the path of each log, from its own folder, to what the log's last engine holds.
"""

import json
import math
import subprocess
import sys
from collections import Counter
from pathlib import Path


def layers_of(log):
    command = [sys.executable, "-m", "trtexporter", "scan", "--layers", "--format", "json", log]
    engines = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["engines"]
    return engines[-1]["layers"] if engines else []


def faults(layers, expected):
    counts = {
        "layers": len(layers),
        "by_precision": Counter(layer["precision"] for layer in layers),
        "by_device": Counter(layer["device"] for layer in layers),
        "reformats": sum(layer["kind"] == "Reformat" for layer in layers),
    }
    for key, wanted in expected.items():
        if key.startswith("slowest_"):
            times = {layer["name"]: layer[key.removeprefix("slowest_")] or 0 for layer in layers}
            found = {name: times[name] for name in sorted(times, key=times.get, reverse=True)[: len(wanted)]}
            if not all(math.isclose(found.get(name, 0), time, rel_tol=1e-5) for name, time in wanted.items()):
                yield f"{key}: want {wanted}, got {found}"
        elif key not in ("source", "licence") and counts[key] != wanted:
            yield f"{key}: want {wanted}, got {counts[key]}"


def main(labels):
    cases, wrong = json.loads(labels.read_text()), 0
    for name, expected in cases.items():
        found = list(faults(layers_of(labels.parent / name), expected))
        wrong += bool(found)
        for fault in found:
            print(f"{name}: {fault}")
    print(f"layers: {len(cases) - wrong} passed, {wrong} failed")
    return int(wrong > 0 or not cases)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
