"""Running each distinct process only once in a sweep, or in a whole report.

Many scenarios come to the same process, as two ships of one speed do. Trials depend only on the
process and the sampling, so a second run would give the same bytes.
"""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from contextvars import ContextVar

from sims.simulate.sample import Sample
from sims.solve.solution import Solution
from sims.values import holding

Answers = tuple[Solution, Sample]

_MOST_KEPT = 1_024
_kept = ContextVar[dict[Hashable, Answers] | None]("kept", default=None)


def without_repeats() -> AbstractContextManager[object]:
    """Within this block, `once` remembers. A block within another shares its memory."""
    kept = _kept.get()
    return holding(_kept, {} if kept is None else kept)


def once(key: Hashable, run: Callable[[], Answers]) -> Answers:
    if (kept := _kept.get()) is None:
        return run()
    try:
        found = kept.get(key)
    except TypeError:  # A designer's mechanic in Python need not hash.
        return run()
    if found is None:
        if len(kept) == _MOST_KEPT:
            del kept[next(iter(kept))]
        found = kept[key] = run()
    return found
