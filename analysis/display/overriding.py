"""matplotlib settings that hold in one thread only.

matplotlib reads its settings from one dictionary, `rcParams`, at every step of making and drawing
a figure. Its own `rc_context` edits that dictionary, so every other thread would draw in our style
meanwhile, and lose any change that it made. Here nothing in the dictionary is ever changed: it is
taught to answer from an override, if the thread that asks has one.
"""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import partial
from typing import Any

import matplotlib as mpl

from sims.values import holding

_in_force: ContextVar[Mapping[Any, Any] | None] = ContextVar("settings", default=None)


class _Overridable(mpl.RcParams):
    def __getitem__(self, key: Any) -> Any:
        settings = _in_force.get()
        return settings[key] if settings and key in settings else super().__getitem__(key)


mpl.rcParams.__class__ = _Overridable


def overriding(style: Mapping[str, Any]) -> Callable[[], AbstractContextManager[None]]:
    """Gives blocks that have matplotlib's defaults under a style. The backend stays the user's."""
    defaults = {key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key != "backend"}
    return partial(holding, _in_force, defaults | dict(mpl.RcParams(style)))
