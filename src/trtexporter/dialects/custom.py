"""The user's own messages, from the config file."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Message

MAX_MESSAGES = 200
MAX_PATTERN_LENGTH = 1000


def expressions_of(messages: Sequence[Message]) -> list[bytes]:
    """One regular expression for each message."""
    if len(messages) > MAX_MESSAGES:
        raise SetupError(f"there are {len(messages)} messages, and the limit is {MAX_MESSAGES}")
    for name, count in Counter(message.name for message in messages).items():
        if count > 1 or not name:
            raise SetupError(f"message {name!r}: each message needs a name of its own")
    return [_expression(message).encode() for message in messages]


def _expression(message: Message) -> str:
    text = message.contains or message.pattern
    if not text or (message.contains and message.pattern):
        raise SetupError(f"message {message.name!r}: give either `contains` or `pattern`")
    if len(text) > MAX_PATTERN_LENGTH:
        raise SetupError(f"message {message.name!r} is longer than {MAX_PATTERN_LENGTH} characters")
    # YAML's block styles end the text with a newline.
    text = text.rstrip("\n")
    if "\n" in text or "\0" in text:
        raise SetupError(f"message {message.name!r} must fit on one line")
    if message.pattern:
        return text
    # The log may encode an accent in another way than the config file does.
    spellings = {text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}
    return "|".join(map(re.escape, sorted(spellings)))
