"""The moments of a game at which a house rule may step in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Moment:
    """The names that a rule may read, may also change, and may only add to, in these `units`."""

    name: str
    reads: tuple[str, ...]
    changes: tuple[str, ...]
    adds: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
