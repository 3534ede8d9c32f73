"""Numbering distinct rows as they come.

While they come a few at a time, a dictionary is quickest. After that, where the variables have
narrow ranges, a row's place in the box that holds them all is its slot in a plain array, and the
box doubles along a variable that leaves it. Once the box would be too empty, the slots become a
hash table with linear probing.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sims.arrays import Ints, narrow

_A_TRICKLE, _A_STREAM, _FEW, _AT_ONCE = 40, 600, 10_000, 8_000
_SMALL_BOX, _SLOTS_PER_ROW = 2**18, 20
_MIX = np.uint64(0x9E3779B97F4A7C15)


class RowIndex:
    """It takes a block of many rows at once, stored by column: `block[column, row]`."""

    def __init__(self, width: int) -> None:
        self.count = 0
        self._store: NDArray[Any] = np.empty((width, 300), np.int64)
        self._few: dict[bytes, int] | None = {}
        self._slots = np.empty(0, np.int32)
        self._box: list[range] | None = []
        self._strides, self._corner = np.zeros(width, np.int64), 0

    @property
    def block(self) -> Ints:
        """The rows so far, in as few bits as hold them."""
        return self._store[:, : self.count]

    def add(self, block: Ints) -> Ints:
        """The number of each row. New rows take the next numbers."""
        most = self.count + block.shape[1]
        if (few := self._few) is not None:
            if block.shape[1] <= (_A_STREAM if most <= _FEW else _A_TRICKLE):
                self._reserve(most, self._store.dtype)
                numbers = np.array([few.setdefault(row, len(few)) for row in _as_bytes(block)])
                self._store[:, numbers], self.count = block, len(few)
                return numbers
            self._few, self._store = None, narrow(self.block)
        if self._box is not None and self._fit_box(block):
            slot = self._place(block)
            numbers = self._slots.take(slot).astype(np.int64)
            if len(new := (numbers < 0).nonzero()[0]):
                numbers[new] = self._claim(slot[new], block, new)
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
        if self._few is not None:
            return np.array([self._few.get(row, -1) for row in _as_bytes(block)], np.int64)
        if self._box is None:
            return self._probe(block, adds=False)
        is_inside = np.ones(block.shape[1], bool)
        for column, side in zip(block, self._box, strict=True):
            is_inside &= (side.start <= column) & (column < side.stop)
        numbers = self._slots.take(self._place(block), mode="clip")
        return np.where(is_inside, numbers, -1).astype(np.int64)

    def _reserve(self, most: int, kind: np.dtype[Any]) -> None:
        if most > self._store.shape[1] or kind != self._store.dtype:
            known, self._store = self.block, np.empty((len(self._store), 2 * most), kind)
            self._store[:, : self.count] = known

    def _fit_box(self, block: Ints) -> bool:
        if not len(self._slots):
            block = np.hstack([self.block, block])
        ends = zip(block.min(axis=1).tolist(), block.max(axis=1).tolist(), strict=True)
        needed = [range(low, high + 1) for low, high in ends]
        box = list(map(_grown, self._box, needed)) if self._box else needed
        if box == self._box and len(self._slots):
            return True
        if (slots := math.prod(side.stop - side.start for side in box)) > max(
            _SMALL_BOX, _SLOTS_PER_ROW * (self.count + block.shape[1] // 8)
        ):
            self._box, self._slots = None, np.empty(0, np.int32)
            return False
        self._box, self._slots = box, np.full(slots, -1, np.int32)
        strides = [math.prod(map(len, box[after:])) for after in range(1, len(box) + 1)]
        self._strides = np.array(strides, np.int64)
        self._corner = sum(side.start * stride for side, stride in zip(box, strides, strict=True))
        self._slots[self._place(self.block)] = np.arange(self.count)
        return True

    def _place(self, block: Ints) -> Ints:
        place: Ints = np.einsum("c,cr->r", self._strides, block)
        place -= self._corner
        return place

    def _make_room(self, most: int) -> None:
        if 2 * most >= len(self._slots):
            self._slots = np.full(4 << most.bit_length(), -1, np.int32)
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
        new, first = narrow(block[:, rows[won]]), self.count
        self._reserve(first + new.shape[1], np.result_type(self._store, new))
        self.count += new.shape[1]
        self._store[:, first : self.count] = new
        self._slots[slot[won]] = np.arange(first, self.count)
        return self._slots[slot].astype(np.int64)

    def _home(self, block: Ints) -> Ints:
        bits = np.zeros(block.shape[1], np.uint64)
        for column in block:
            bits += column.astype(np.int64, copy=False).view(np.uint64)
            bits *= _MIX
        bits ^= bits >> np.uint64(29)
        bits *= _MIX
        return (bits >> np.uint64(65 - len(self._slots).bit_length())).view(np.int64)

    def _next(self, slot: Ints) -> Ints:
        return (slot + 1) & (len(self._slots) - 1)


def _grown(side: range, needed: range) -> range:
    spare = (side.stop - side.start) // 2 + 1
    start = needed.start - spare if needed.start < side.start else side.start
    return range(start, needed.stop + spare if needed.stop > side.stop else side.stop)


def _as_bytes(block: Ints) -> list[bytes]:
    if not len(block):
        return [b""] * block.shape[1]
    rows: list[bytes] = block.T.astype(np.int64, "C").view(f"V{8 * len(block)}").ravel().tolist()
    return rows
