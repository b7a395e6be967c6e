"""A line's message without its logger's prefix, for the messages that begin with a layer's name."""

import re

_LEVEL = "(?:INFO|VERBOSE|DEBUG|WARNING)"
_TAG = (
    r"\[(?:[IVWEX]|TRT|TensorRT)\]:?"
    rf"|\b{_LEVEL}:[\w.]{{1,80}}(?: \[[\w -]{{1,80}}\])?:"  # Python's default format
    rf"|\b{_LEVEL}: \[[\w -]{{1,80}}\] -"  # Torch-TensorRT's C++
    rf"|\[?\b{_LEVEL}(?:[\]:]| -)"
    r"|\.cc:\d+\] \"?"  # Triton
)
_PREFIX = re.compile(rf".{{0,200}}?(?:{_TAG})(?: ?(?:{_TAG})){{0,4}} ?")


def message_in(text: str) -> str:
    prefix = _PREFIX.match(text)
    return text[prefix.end() :] if prefix else text
