"""Doing each piece of work only once in a sweep, a comparison or a whole report.

Many scenarios come to the same process, as two ships of one speed do, and equal processes have
equal programs, answers and trials. A `Memo` remembers one kind of work until the outermost
`without_repeats` block ends, or from call to call if it `lasts`.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from sims.values import holding

T = TypeVar("T")

_NUMBERS_IN_A_PLACE = 1_000


@dataclass
class _Shelf:
    """Results, oldest first, each with the places that it takes."""

    results: dict[Hashable, tuple[Any, int]] = field(default_factory=dict)
    places: int = 0


_lasting = defaultdict["Memo", _Shelf](_Shelf)
_in_block = ContextVar[defaultdict["Memo", _Shelf] | None]("in_block", default=None)
_lock = Lock()  # An executor's threads share what lasts.


@contextmanager
def without_repeats() -> Iterator[None]:
    """A block within another shares its memory. This may also decorate a function."""
    shelves = _in_block.get()
    with holding(_in_block, defaultdict(_Shelf) if shelves is None else shelves):
        yield


@dataclass(frozen=True, eq=False)
class Memo:
    """One kind of work, whose latest results are kept in so many `places`.

    A result that holds many numbers, by its `size`, takes several, so that memory stays flat. The
    very latest is kept however large it is. A designer's mechanic in Python need not hash, and
    nothing is kept for such a key.
    """

    places: int
    size: Callable[[Any], int] = lambda result: 0
    lasts: bool = False

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        with suppress(KeyError, TypeError):
            found: T = self._shelf.results[key][0]
            return found
        return self.afresh(key, work)

    def afresh(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do the work in any case, and keep its result for `once`."""
        shelf = self._shelf
        with _lock:  # Room is made first, so that two large results are never held together.
            while shelf.places >= self.places:
                shelf.places -= shelf.results.pop(next(iter(shelf.results)))[1]
        result = work()
        places = 1 + self.size(result) // _NUMBERS_IN_A_PLACE
        with _lock, suppress(TypeError):
            shelf.places += places - shelf.results.get(key, (None, 0))[1]
            shelf.results[key] = result, places
        return result

    @property
    def _shelf(self) -> _Shelf:
        shelves = _lasting if self.lasts else _in_block.get()
        return _Shelf() if shelves is None else shelves[self]


def forget() -> None:
    """Drop the results that last, so that their work can be timed."""
    _lasting.clear()
