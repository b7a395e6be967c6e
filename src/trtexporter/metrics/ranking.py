"""Finding the heaviest of many things whose weights keep changing, without looking at them all."""

from heapq import heapify, heappop, heappush
from typing import Generic, TypeVar


class Ranked:
    __slots__ = ("serial", "weight")

    def __init__(self, serial: int) -> None:
        self.serial = serial
        """Unique. Of two with the same weight, the one with the lower number counts as heavier."""
        self.weight = 0


_Item = TypeVar("_Item", bound=Ranked)


class Ranking(Generic[_Item]):
    """A heap. A change of weight adds an entry, and the old one is thrown away later."""

    __slots__ = ("_heap", "_size")

    def __init__(self) -> None:
        self._heap: list[tuple[int, int, _Item]] = []
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def weigh(self, item: _Item, weight: int) -> None:
        """A weight of 0 takes it out."""
        if weight == item.weight:
            return
        self._size += bool(weight) - bool(item.weight)
        item.weight = weight
        if self._size == 1 and weight:
            self._heap.clear()
        if weight:
            heappush(self._heap, (-weight, item.serial, item))
        if len(self._heap) > 1.5 * self._size + 2:
            self._heap = list({entry for entry in self._heap if entry[2].weight == -entry[0]})
            heapify(self._heap)

    def heaviest(self) -> _Item:
        heap = self._heap
        while heap[0][2].weight != -heap[0][0]:
            heappop(heap)
        return heap[0][2]
