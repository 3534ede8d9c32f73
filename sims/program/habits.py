"""Habits: choices that are fixed beforehand, and not left to best play."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sims.dice.die import Die
from sims.program.nodes import YES_OR_NO, Apply, Block, Choose, Pick, Side, Varied
from sims.program.state import Changes, State
from sims.program.variables import hidden
from sims.values import InputError, Unplayable, about, choose, find, quoted

MAX_RANDOM_ACTIONS = 100_000
COUNT = hidden("actions")


class Way(StrEnum):
    ALWAYS = "always"
    NEVER = "never"
    RANDOM = "random"


class Habit(NamedTuple):
    """A choice that is not yes or no is fixed by its `option`: a name, or an amount."""

    way: Way
    choice: str
    option: str = ""

    def __str__(self) -> str:
        return f"{self.way}:{self.choice}" + (f"={self.option}" if self.option else "")

    @property
    def is_a_ban(self) -> bool:
        """Whether it rules out one option, and leaves the others to best play."""
        return self.way is Way.NEVER and bool(self.option)

    def fitted(self, picks: Sequence[Pick]) -> "Habit":
        """With its option as the picks of that name spell it."""
        if self.way is Way.RANDOM or all(pick.name != self.choice for pick in picks):
            return self
        return self._replace(option=option_of(picks, self.choice, self.option, f"{self.way}:"))


def option_of(picks: Sequence[Pick], choice: str, typed: str, prefix: str) -> str:
    """An option as its choice spells it. The `prefix` comes before the choice in an example."""
    own = [pick for pick in picks if pick.name == choice]
    if all(pick.options == YES_OR_NO for pick in own):
        if typed:
            raise InputError(f"{choice} is yes or no, so write {prefix}{choice}.")
        return ""
    options = list(dict.fromkeys(name for pick in own for name in pick.options))
    if not typed:
        example = f"{prefix}{choice}={options[0] if options else 1}"
        raise InputError(f"say which option of {choice}, as in {example}.")
    if options:
        return choose(typed, options, f"option of {choice}")
    if not re.fullmatch(r"[+-]?\d{1,10}", typed):
        raise InputError(f"{choice} is a whole number, not {quoted(typed)}.")
    return str(int(typed))


def refuse_bare_option(picks: Sequence[Pick], typed: str) -> None:
    """An option, where the name of a choice should be."""
    if find(typed, [pick.name for pick in picks]):
        return
    for pick in picks:
        if pick.options != YES_OR_NO and (option := find(typed, pick.options)):
            raise InputError(
                f"{option} is an option of {pick.name}, so write {pick.name}={option}."
            )


def fitted(habits: Collection[Habit], picks: Sequence[Pick]) -> list[Habit]:
    _refuse_namesakes(picks)
    with about("play"):
        return [habit.fitted(picks) for habit in habits]


def kind_of(pick: Pick) -> str:
    return "yes or no" if pick.options == YES_OR_NO else "a name" if pick.options else "an amount"


def _refuse_namesakes(picks: Sequence[Pick]) -> None:
    """Habits and answers go by a choice's name, so it must stand for one side and one kind."""
    firsts: dict[str, Pick] = {}
    for pick in picks:
        first = firsts.setdefault(pick.name, pick)
        one, other = kind_of(first), kind_of(pick)
        if first.side is not pick.side:
            one, other = f"the {first.side}'s", f"the {pick.side}'s"
        if one != other:
            raise InputError(
                f"the choice {quoted(pick.name)} is {one} in {first.site or 'the book'}, but "
                f"{other} in {pick.site or 'the book'}. Give each a name of its own."
            )


def by_habit(choice: Choose, habits: Collection[Habit]) -> Block:
    """The steps that make its fixed picks, around what is left of the choice.

    A pick at random comes last, so that the other side cannot see how it fell.
    """
    before, left, after = [], [], list[Apply]()
    for pick in choice.picks:
        own = [habit for habit in habits if habit.choice == pick.name]
        if any(habit.way is Way.RANDOM for habit in own):
            after += _at_random(pick)
            continue
        pick = _narrowed(pick, own)
        if own and pick.options and len(actions := pick.actions(State({}), 1)[0]) == 1:
            before.append(_as_always(pick, int(actions[0])))
        else:
            left.append(pick)
    return (*before, *([replace(choice, picks=tuple(left))] if left else []), *after)


def fixed_share(picks: Sequence[Pick], habits: Collection[Habit], option: str) -> float:
    """How often an option is taken, where habits leave nothing of its choice to best play."""
    own, shares = [habit for habit in habits if habit.choice == picks[0].name], set[float]()
    for pick in picks:
        if pick.options:
            is_random = any(habit.way is Way.RANDOM for habit in own)
            actions = (pick if is_random else _narrowed(pick, own)).actions(State({}), 1)[0]
            labels = [pick.label(action) for action in actions]
            shares.add(labels.count(option or YES_OR_NO[1]) / len(labels))
    if len(shares) != 1:
        raise Unplayable(f"how often {picks[0].name} is taken is not worked out under that play.")
    return shares.pop()


def chosen(pick: Pick, action: int) -> str:
    whose = "The opponent's choice" if pick.side is Side.OPPONENT else "Choice"
    return f"{whose} {pick.name}: {pick.label(action)}"


def _narrowed(pick: Pick, habits: list[Habit]) -> Pick:
    for habit in habits:
        if pick.options == YES_OR_NO:
            action = 1
        elif habit.option in pick.options:
            action = pick.options.index(habit.option)
        elif pick.options:
            continue
        else:
            action = int(habit.option)
        if habit.way is Way.ALWAYS:
            pick = replace(pick, only=action)
        else:
            pick = replace(pick, banned=(*pick.banned, action))
    return pick


def _as_always(pick: Pick, action: int) -> Apply:
    words = f"{chosen(pick, action)}, as always."
    return Apply(lambda state, roll: {pick.variable: action}, {}, lambda *_: words)


def _at_random(pick: Pick) -> Iterator[Apply]:
    def count(state: State, roll: State) -> Changes:
        low, high = pick.bounds(state)
        return {COUNT: np.subtract(high, low) + 1}

    def step(state: State, roll: State) -> Changes:
        return {pick.variable: np.add(pick.bounds(state)[0], roll[pick.name])}

    def tell(before: State, roll: State, after: State) -> str:
        how = "on a coin's toss" if pick.options == YES_OR_NO else "at random"
        return f"{chosen(pick, int(after[pick.variable]))}, {how}."

    if not pick.options:
        yield Apply(count)
    die = _fair(len(pick.options)) if pick.options else Varied((COUNT,), _fair)
    yield Apply(step, {pick.name: die}, tell)


@lru_cache(maxsize=256)
def _fair(actions: int) -> Die:
    if actions > MAX_RANDOM_ACTIONS:
        raise InputError(
            f"play: a choice at random may have {MAX_RANDOM_ACTIONS:,} options at most."
        )
    return Die(np.arange(actions), np.full(actions, 1 / actions))
