"""Which of a calculator's combinations are solved, when there are too many to solve them all.

They are taken in batches, nearest to the start first: one control moved, then all the rest if there
is room, and otherwise any two, any three and so on. A batch is solved whole or not at all, so that
the page can say in a sentence what it has. A place whose question is answered already is kept in
any case. Work is counted and not timed, so that every machine makes the same page.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product
from typing import Generic, TypeVar

# The position of each control among its values.
Place = tuple[int, ...]
Asked = TypeVar("Asked", bound=Hashable)

_MAX_PLACES = 100_000
# That each control can move at all matters most, so that may take this many times the budget.
# One case alone asks no "what if", so the first step each way may take still more.
_FOR_SINGLE_MOVES, _FOR_THE_FIRST_STEP = 4, 16


@dataclass(frozen=True)
class Axis:
    """A control's values in rings around the start, which is alone in the first."""

    rings: Sequence[Sequence[int]]
    is_ruling: bool = False

    @property
    def others(self) -> list[int]:
        return [position for ring in self.rings[1:] for position in ring]


@dataclass(frozen=True)
class Coverage(Generic[Asked]):
    """Every combination with up to `moved` controls moved was solved, under the rulings in force.

    With a ruling among them, that holds for up to `moved_with_rulings`.
    """

    questions: dict[Place, Asked]
    moved: int
    moved_with_rulings: int


def covered(
    axes: Sequence[Axis],
    question_at: Callable[[Place], Asked],
    solve: Callable[[list[Asked]], int],
    budget: int,
) -> Coverage[Asked]:
    """`solve` answers some questions and gives the work that they took."""
    start = tuple(axis.rings[0][0] for axis in axes)
    questions = {start: question_at(start)}
    spent = solve([questions[start]])
    pace = float(spent)

    def solved(places: Iterable[Place], most: int) -> bool:
        nonlocal spent, pace
        if len(places := list(islice(places, _MAX_PLACES + 1))) > _MAX_PLACES:
            return False
        batch, done = {place: question_at(place) for place in places}, set(questions.values())
        if new := [each for each in dict.fromkeys(batch.values()) if each not in done]:
            if spent + pace * len(new) > most:
                questions.update({place: it for place, it in batch.items() if it in done})
                return False
            work = solve(new)
            spent, pace = spent + work, work / len(new)
        questions.update(batch)
        return True

    for ring in range(1, max((len(axis.rings) for axis in axes), default=0)):
        times = _FOR_THE_FIRST_STEP if ring == 1 else _FOR_SINGLE_MOVES
        if not solved(_ring(axes, start, ring), budget * times):
            solved(product(*(sorted({*each}) for each in zip(*questions, strict=True))), 0)
            return Coverage(questions, 0, 0)
    if solved(product(*([*axis.rings[0], *axis.others] for axis in axes)), budget):
        return Coverage(questions, len(axes), len(axes))
    movable = [n for n, axis in enumerate(axes) if axis.others]
    plain = [n for n in movable if not axes[n].is_ruling]
    reach = []
    for group in plain, movable:
        moved = 1
        while moved < len(group) and solved(_moves(axes, start, group, moved + 1), budget):
            moved += 1
        reach.append(len(axes) if moved >= len(group) else moved)
    return Coverage(questions, *reach)


def _ring(axes: Sequence[Axis], start: Place, ring: int) -> Iterator[Place]:
    for n, axis in enumerate(axes):
        for position in axis.rings[ring] if ring < len(axis.rings) else ():
            yield (*start[:n], position, *start[n + 1 :])


def _moves(axes: Sequence[Axis], start: Place, group: list[int], count: int) -> Iterator[Place]:
    """Every place at which exactly so many of this group's controls are moved."""
    for moved in combinations(group, count):
        yield from product(*(it.others if n in moved else [start[n]] for n, it in enumerate(axes)))
