"""What `scan` and `diff` print.

`summary.py`, `layers.py` and `diff.py` say what a report holds, as the sections of `document.py`. Each format
renders those, and does its own escaping: until then, text is as the log gave it.
"""
