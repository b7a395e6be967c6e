"""The model that a command is about, for tools that do not log its name."""

import re
import shlex
from collections.abc import Iterator, Sequence

from trtexporter.dialects.names import model_name, served_name, triton_model

_SOURCE = re.compile(r"\.(?:onnx|etlt|uff|caffemodel|pb|pt|ep)(?:\?|$)", re.IGNORECASE)
_ENGINE = re.compile(r"\.(?:plan|engine|trt)$", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"([\w-]+)=(.*)", re.DOTALL)
_MODEL_FLAG = re.compile(r"--(?:model(?:[-_](?:name|dir|path|id))?|checkpoint[-_]dir)|model")
_NO_MODEL_FLAG = re.compile("calib|cache|data|inputs|outputs|image")
_SHELL_SCRIPT_FLAG = re.compile(r"-[a-z]*c")


def model_in_command(command: Sequence[str]) -> str | None:
    """The model, by a model file, an engine file or a flag such as `--model`. None if there are several."""
    arguments = [each for each in _flags_and_values(command) if not _NO_MODEL_FLAG.search(each[0])]
    sources = {model_name(value) for _, value in arguments if _SOURCE.search(value)}
    engines = {triton_model(value) or model_name(value) for _, value in arguments if _ENGINE.search(value)}
    flagged = {served_name(value) for flag, value in arguments if _MODEL_FLAG.fullmatch(flag)}
    names = [next(iter(each)) for each in (sources, engines, () if sources else flagged) if len(each) == 1]
    return next((name for name in names if name != "model"), names[0] if names else None)


def _flags_and_values(words: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each value, with the word before it or before its `=`."""
    for before, word in zip(("", *words), words, strict=False):
        if _SHELL_SCRIPT_FLAG.fullmatch(before) and " " in word:
            yield from _flags_and_values(_words_of_script(word))
        elif "$" in word or "*" in word:  # The shell has yet to make names of it.
            continue
        elif assignment := _ASSIGNMENT.fullmatch(word):
            yield assignment[1], assignment[2]
        elif not word.startswith("-"):
            yield before if before.startswith("-") else "", word


def _words_of_script(script: str) -> list[str]:
    words = shlex.shlex(script, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    try:
        return list(words)
    except ValueError:  # An unclosed quote, or a script in another language.
        return []
