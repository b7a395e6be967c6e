"""One pass over a block finds every line that any message could be on."""

from collections.abc import Sequence

import hyperscan

from trtexporter.system.cpu import check_cpu

Hit = tuple[int, int]
"""The offset just past a match, and the number of what matched."""


class BadPatternError(ValueError):
    pass


class Search:
    """Numbers run through `expressions` from `first`. Those in `once` are reported once for each block."""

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

    def hits(self, block: bytes) -> list[Hit]:
        found: list[Hit] = []
        add, first = found.append, self._first
        self._database.scan(block, lambda number, _start, end, _flags, _context: add((end, first + number)))
        return found
