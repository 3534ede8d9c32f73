"""Doing each piece of work only once in a sweep, a comparison or a whole report.

Many scenarios come to the same process, as two ships of one speed do, and equal processes have
equal programs, answers and trials. Nothing is remembered outside a `without_repeats` block.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from sims.values import holding

T = TypeVar("T")

_MOST_NUMBERS = 5_000
_kept = ContextVar[dict["Memo", dict[Hashable, Any]] | None]("kept", default=None)


@contextmanager
def without_repeats() -> Iterator[None]:
    """A block within another shares its memory. This may also decorate a function."""
    kept = _kept.get()
    with holding(_kept, {} if kept is None else kept):
        yield


@dataclass(frozen=True, eq=False)
class Memo:
    """One kind of work, of which the latest `most` results are kept.

    One that holds very many numbers, by its `size`, is not kept, so that memory stays flat.
    """

    most: int
    size: Callable[[Any], int] = lambda result: 0

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if (every := _kept.get()) is None:
            return work()
        kept = every.setdefault(self, {})
        try:
            found: T | None = kept.get(key)
        except TypeError:  # A designer's mechanic in Python need not hash.
            return work()
        if found is None:
            if self.size(found := work()) <= _MOST_NUMBERS:
                kept[key] = found
            if len(kept) > self.most:
                del kept[next(iter(kept))]
        return found
