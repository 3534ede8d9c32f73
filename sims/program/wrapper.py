"""A process that adds something to another."""

from dataclasses import dataclass
from typing import Any

from sims.program.process import Process


def _of_inner(name: str) -> Any:
    return property(lambda wrapper: getattr(wrapper.inner, name))


@dataclass(frozen=True)
class Wrapper(Process):
    """Each of these is the inner process's, unless a subclass gives its own."""

    inner: Process

    start = _of_inner("start")
    tallies = _of_inner("tallies")
    divisors = _of_inner("divisors")
    limit = _of_inner("limit")
    note = _of_inner("note")
    overflows = _of_inner("overflows")
    extra_units = _of_inner("extra_units")
    ending_names = _of_inner("ending_names")
    own_endings = _of_inner("own_endings")
    extremes = _of_inner("extremes")
    stated_goals = _of_inner("stated_goals")
    run = _of_inner("run")
    is_over = _of_inner("is_over")
