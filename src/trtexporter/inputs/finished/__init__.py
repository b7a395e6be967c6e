"""Logs that are read once, from start to end, in the forms that people save them in.

`finding` turns names into files. `unpacking` opens each file layer by layer, down to its streams.
"""

from trtexporter.inputs.finished.finding import find_logs
from trtexporter.inputs.finished.log import STDIN, FinishedLog
from trtexporter.inputs.finished.unpacking import SavedStream, UnreadableLogError

__all__ = ["STDIN", "FinishedLog", "SavedStream", "UnreadableLogError", "find_logs"]
