"""matplotlib settings that hold in one thread only.

matplotlib reads its settings from one dictionary, `rcParams`, at every step of making and drawing
a figure. Its own `rc_context` edits that dictionary, so every other thread would draw in our style
meanwhile, and lose any change that it made. Here nothing in the dictionary is ever changed: it is
taught to answer from an override, if the thread that asks has one.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import matplotlib as mpl

_in_force: ContextVar[Mapping[Any, Any] | None] = ContextVar("settings", default=None)


class _Overridable(mpl.RcParams):
    def __getitem__(self, key: Any) -> Any:
        settings = _in_force.get()
        return settings[key] if settings and key in settings else super().__getitem__(key)


mpl.rcParams.__class__ = _Overridable


@contextmanager
def overridden(settings: Mapping[Any, Any]) -> Iterator[None]:
    token = _in_force.set(settings)
    try:
        yield
    finally:
        _in_force.reset(token)


def defaults_with(style: Mapping[str, Any]) -> dict[Any, Any]:
    """matplotlib's own defaults under a style. The backend stays the user's."""
    defaults = {key: mpl.rcParamsDefault[key] for key in mpl.rcParamsDefault if key != "backend"}
    return defaults | dict(mpl.RcParams(style))
