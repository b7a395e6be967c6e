"""The names that users may give to labels of their own."""

import re

from trtexporter.metrics import catalogue
from trtexporter.records.errors import SetupError

_LABEL_NAME = re.compile(r"(?!__)[a-zA-Z_][a-zA-Z0-9_]*")

RESERVED_LABELS = {"job", "instance", "le", "quantile"}.union(
    *(metric.labels for metric in catalogue.ALL if not metric.name.startswith("trtexporter_"))
)


def check_label_name(name: str) -> None:
    if name in RESERVED_LABELS:
        hint = "; set the model with --model" if name == "model" else ""
        raise SetupError(f"label {name!r} is reserved by Prometheus or by our own metrics{hint}")
    if not _LABEL_NAME.fullmatch(name):
        raise SetupError(f"label {name!r} is not a Prometheus label name: use letters, digits and _")
