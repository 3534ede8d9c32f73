"""What is being worked on just now, for whoever wants to show it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from sims.values import holding

Item = TypeVar("Item")


@dataclass(eq=False)
class Activity:
    """`total` is its number of parts, if that is known."""

    label: str
    total: int | None = None
    done: int = 0


_watched: ContextVar[list[Activity] | None] = ContextVar("watched", default=None)


@contextmanager
def watching() -> Iterator[list[Activity]]:
    """The stages under way, outermost first. Another thread may read them as they change."""
    stages: list[Activity] = []
    with holding(_watched, stages):
        yield stages


@contextmanager
def stage(label: str, total: int | None = None) -> Iterator[Activity]:
    watched, begun = _watched.get(), Activity(label, total)
    stages = [] if watched is None else watched
    stages.append(begun)
    try:
        yield begun
    finally:
        stages.remove(begun)


def counted(label: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    """The items, as a stage with a part for each."""
    with stage(label, total) as begun:
        for item in items:
            begun.done += 1
            yield item
