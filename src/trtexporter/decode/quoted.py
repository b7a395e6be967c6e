"""Text that a line only quotes. It may look like any log, and is none."""

import re

# After these, a server logs what a client sent or was answered.
_CLIENTS_TEXT = re.compile(
    rb"""rompt: ['"]|Received request |Generated response |Error with model |'(?:input|content)': """
    rb'|"(?:GET|POST) /'
)
_CLIENTS_TEXT_WITHIN = 400
# Our own log quotes the lines that it has counted. This tag comes before them, on a terminal and in JSON.
_OUR_OWN_TAG = re.compile(rb'\[trtexporter\]|\{"logger": ?"trtexporter"')


def split_off_quotes(line: bytes) -> tuple[bytes, bytes]:
    """What the program itself says, and a client's text after that. What our own log quotes is left out."""
    line = _OUR_OWN_TAG.split(line, 1)[0]
    mark = _CLIENTS_TEXT.search(line, 0, _CLIENTS_TEXT_WITHIN)
    return (line[: mark.end()], line[mark.end() :]) if mark else (line, b"")
