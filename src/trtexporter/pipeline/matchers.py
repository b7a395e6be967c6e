"""All that is compiled from the dialects and the user's messages, and is replaced when those are reloaded."""

from collections.abc import Sequence
from typing import NamedTuple

from trtexporter.decode.finder import Finder
from trtexporter.decode.search import BadPatternError
from trtexporter.dialects.rulebook import Rulebook
from trtexporter.pipeline.messages import UserMessages
from trtexporter.pipeline.plans import Plans
from trtexporter.records.errors import SetupError
from trtexporter.records.settings import Message


class Matchers(NamedTuple):
    finder: Finder
    plans: Plans
    messages: UserMessages

    @classmethod
    def of(cls, rulebook: Rulebook, messages: Sequence[Message]) -> "Matchers":
        try:
            user_messages = UserMessages(messages)
            finder = Finder([literal.encode() for literal in rulebook.literals], user_messages.in_blocks)
        except BadPatternError as error:
            raise SetupError(f"the patterns of `messages` cannot be searched together: {error}") from None
        return cls(finder, Plans(rulebook), user_messages)
