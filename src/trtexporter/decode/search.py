"""One pass over a block finds every line that any message could be on."""

from collections.abc import Sequence

import hyperscan

from trtexporter.system.cpu import check_cpu


class BadPatternError(ValueError):
    pass


class Search:
    """A compiled set of expressions, numbered from `first`. Those in `once` match once for each block."""

    def __init__(
        self, expressions: Sequence[bytes], *, literal: bool, first: int = 0, once: Sequence[bytes] = ()
    ) -> None:
        check_cpu()
        self._first = first
        self._database = hyperscan.Database()
        try:
            self._database.compile(
                expressions,
                ids=list(range(len(expressions))),
                flags=[hyperscan.HS_FLAG_SINGLEMATCH if each in once else 0 for each in expressions],
                literal=literal,
            )
        except hyperscan.error as error:
            raise BadPatternError(str(error).partition("; use HS_")[0]) from None

    def ends(self, block: bytes) -> dict[int, int]:
        """The offset just past each match, with the number of one expression that ends there."""
        found, first = {}, self._first

        def on_match(number: int, _start: int, end: int, _flags: int, _context: object) -> None:
            found[end] = first + number

        self._database.scan(block, on_match)
        return found

    def numbers(self, line: bytes) -> set[int]:
        """The number of every expression that matches the line."""
        found: set[int] = set()
        self._database.scan(line, lambda number, *_: found.add(self._first + number))
        return found
