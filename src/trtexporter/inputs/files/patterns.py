"""Glob syntax: its one translation to regular expressions, and the labels that a matched path gives."""

import re
from collections.abc import Mapping
from functools import lru_cache

from trtexporter.decode.pods import labels_of_pod_log
from trtexporter.metrics.label_names import check_label_name
from trtexporter.records.errors import SetupError
from trtexporter.records.sources import Origin, as_labels, printable
from trtexporter.system.memory import shared_if_equal

_PLACEHOLDER = re.compile(r"\{([^{}/]*)\}")
_GLOB_TOKEN = re.compile(r"\{[^{}/]*\}|\*\*/?|\[!?\]?[^\]/]*\]|.", re.DOTALL)


class PathPattern:
    """A glob in which `{name}` matches like `*` and becomes a label, or the model for `{model}`."""

    def __init__(self, text: str, model: str | None = None, labels: Mapping[str, str] | None = None) -> None:
        self.text = text
        self._model = model
        self._labels = dict(labels or {})
        names = _PLACEHOLDER.findall(text)
        if not text or len(set(names)) < len(names):
            raise SetupError(f"glob {text!r} is empty or repeats a placeholder")
        if "${" in text:
            raise SetupError(f"glob {text!r}: variables are not expanded here; write the path out")
        for name in names:
            if "," in name:
                raise SetupError(f"glob {text!r}: {{a,b}} is shell syntax; give each glob by itself")
            if name != "model":
                check_label_name(name)
        try:
            self._regex = compile_glob(text)
        except re.error as error:
            raise SetupError(f"glob {text!r} is not valid: {error.msg}") from None

    @property
    def is_plain_path(self) -> bool:
        return not has_wildcard(self.text)

    def matches(self, path: str) -> bool:
        return self._regex.fullmatch(path) is not None

    def origin(self, path: str) -> Origin:
        found = self._regex.fullmatch(path)
        from_path = found.groupdict() if found else {}
        model = from_path.pop("model", None)
        return file_origin(path, printable(model) if model else self._model, self._labels | from_path)


def file_origin(path: str, model: str | None, labels: Mapping[str, str]) -> Origin:
    pairs = as_labels(labels_of_pod_log(path) | dict(labels))
    return Origin(shared_if_equal(printable(path), path), tuple(map(_shared, pairs)), model)


@lru_cache(1024)
def _shared(label: tuple[str, str]) -> tuple[str, str]:
    """Pods have most of their labels in common, so one copy of each saves memory."""
    return label


def has_wildcard(text: str) -> bool:
    return any(token in "*?" or len(token) > 1 for token in _GLOB_TOKEN.findall(text))


def compile_glob(text: str) -> re.Pattern[str]:
    """The regular expression for a glob, or for one name in it. Raises re.error."""
    return re.compile("".join(map(_translate, _GLOB_TOKEN.findall(text))), re.DOTALL)


def _translate(token: str) -> str:
    if len(token) > 1 and token[0] == "{":
        return f"(?P<{token[1:-1]}>[^/]*)"
    if len(token) > 2 and token[0] == "[":
        members = token[1:-1].removeprefix("!")
        escaped = re.escape(members).replace(r"\-", "-")
        return f"[^/{escaped}]" if token[1] == "!" else f"[{escaped}]"
    if token == "[":
        raise re.error("a [ is never closed")
    return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(token) or re.escape(token)
