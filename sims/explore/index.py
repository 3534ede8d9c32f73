"""Numbering distinct rows as they come, in a hash table with linear probing."""

import numpy as np

from sims.arrays import Ints

_A_TRICKLE, _A_STREAM, _FEW, _AT_ONCE = 40, 1_500, 10_000, 8_000
_MIX = np.uint64(0x9E3779B97F4A7C15)


class RowIndex:
    """It takes a block of many rows at once, stored by column: `block[column, row]`.

    While it grows by few rows at a time a dictionary is quicker, though it takes more memory.
    """

    def __init__(self, width: int) -> None:
        self.count = 0
        self._store = np.empty((width, 300), np.int64)
        self._few: dict[bytes, int] | None = {}
        self._slots = np.empty(0, np.int32)

    @property
    def block(self) -> Ints:
        return self._store[:, : self.count]

    def add(self, block: Ints) -> Ints:
        """The number of each row. New rows take the next numbers."""
        most = self.count + block.shape[1]
        is_slow = block.shape[1] <= (_A_STREAM if most <= _FEW else _A_TRICKLE)
        if (few := self._few) is not None and is_slow:
            self._lengthen(most)
            numbers = np.array([few.setdefault(row, len(few)) for row in _as_bytes(block)])
            self._store[:, numbers] = block
            self.count = len(few)
            return numbers
        # A part at a time, so that many copies of a few rows do not make the table large.
        parts = []
        while block.shape[1]:
            part, block = np.split(block, [max(self.count, _AT_ONCE)], axis=1)
            self._make_room(self.count + part.shape[1])
            parts.append(self._probe(part, adds=True))
        return np.concatenate(parts)

    def find(self, block: Ints) -> Ints:
        """The number of each row, or -1."""
        self._make_room(self.count)
        return self._probe(block, adds=False)

    def _lengthen(self, most: int) -> None:
        if most > self._store.shape[1]:
            store, self._store = self.block, np.empty((len(self._store), 2 * most), np.int64)
            self._store[:, : self.count] = store

    def _make_room(self, most: int) -> None:
        self._lengthen(most)
        if 2 * most >= len(self._slots):
            self._few, self._slots = None, np.full(4 << most.bit_length(), -1, np.int32)
            numbers, slot = np.arange(self.count), self._home(self.block)
            while len(numbers):
                is_free = self._slots[slot] < 0
                self._slots[slot[is_free]] = numbers[is_free]
                unplaced = self._slots[slot] != numbers
                numbers, slot = numbers[unplaced], self._next(slot[unplaced])

    def _probe(self, block: Ints, adds: bool) -> Ints:
        numbers = np.empty(block.shape[1], np.int64)
        rows, slot = np.arange(len(numbers)), self._home(block)
        while len(rows):
            found = self._slots.take(slot).astype(np.int64)
            if adds and len(free := (found < 0).nonzero()[0]):
                found[free] = self._claim(slot[free], block, free)
            numbers[rows] = found
            is_other = (self._store.take(found, axis=1) != block).any(axis=0) & (found >= 0)
            other = is_other.nonzero()[0]
            rows, slot, block = rows[other], self._next(slot[other]), block[:, other]
        return numbers

    def _claim(self, slot: Ints, block: Ints, rows: Ints) -> Ints:
        """Of the rows that want one slot, the last to write gets it."""
        self._slots[slot] = rows
        won = self._slots[slot] == rows
        first, self.count = self.count, self.count + int(np.count_nonzero(won))
        self._store[:, first : self.count] = block[:, rows[won]]
        self._slots[slot[won]] = np.arange(first, self.count)
        return self._slots[slot].astype(np.int64)

    def _home(self, block: Ints) -> Ints:
        bits = np.zeros(block.shape[1], np.uint64)
        for column in block:
            bits += column.view(np.uint64)
            bits *= _MIX
        bits ^= bits >> np.uint64(29)
        bits *= _MIX
        return (bits >> np.uint64(65 - len(self._slots).bit_length())).view(np.int64)

    def _next(self, slot: Ints) -> Ints:
        return (slot + 1) & (len(self._slots) - 1)


def _as_bytes(block: Ints) -> list[bytes]:
    if not len(block):
        return [b""] * block.shape[1]
    rows: list[bytes] = block.T.copy().view(f"V{block.itemsize * len(block)}").ravel().tolist()
    return rows
