"""What `scan`, `diff` and `run --report` learn beyond the metrics: options, layers, and what got worse.

`scan.py` runs the pipeline, and `collector.py` observes it to make `findings.py`. To compare two of those,
`sides.py` reduces each to its measurements, `pairing.py` says which belong together, and `comparison.py`
judges them.
"""
