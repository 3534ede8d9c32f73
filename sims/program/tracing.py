"""Which variables and tallies each metric is worked out from."""

from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np

from sims.program.metrics import metrics_at
from sims.program.process import Process, starting_columns
from sims.program.state import State


class _Tracer(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for a column, and for whatever is worked out from it."""

    def _itself(self, *args: object, **options: object) -> Any:
        return self

    __array_ufunc__ = __array_function__ = astype = _itself

    def __array__(self, *args: object, **options: object) -> NoReturn:
        raise TypeError

    __bool__ = __array__


def dependencies(process: Process, names: Iterable[str]) -> dict[str, set[str]]:
    """For each metric, those of these columns that it may depend on."""
    end = starting_columns(process, 1)
    found: dict[str, set[str]] = {metric: set() for metric in metrics_at(process, State(end))}
    for name in names:
        try:
            traced = metrics_at(process, State(end | {name: _Tracer()}))  # type: ignore[arg-type]
            touched = [metric for metric, value in traced.items() if isinstance(value, _Tracer)]
        except (TypeError, AttributeError, IndexError, ValueError):  # It could not be followed.
            touched = list(found)
        for metric in touched:
            found[metric].add(name)
    return found
