"""Making a program of nodes that were written apart, and that may be used in several places."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from sims.dice.die import Die
from sims.program.builder import Body, Builder
from sims.program.habits import COUNT, Habit, by_habit, fitted
from sims.program.lifting import has_a_counted_loop, lifted
from sims.program.nodes import (
    Apply,
    Block,
    Branch,
    Choose,
    Labelled,
    Leave,
    Loop,
    NewRound,
    NewStage,
    Node,
    Program,
    Scope,
    picks_in,
    walk,
)
from sims.program.state import Changes, State
from sims.program.variables import ROUNDS_BEGUN, Variable, VariableKind, hidden

# Its die has one face, and is there so that a table keeps the states in which rounds start.
_NEW_ROUND = Apply(lambda state, roll: {ROUNDS_BEGUN: roll.round}, {"round": Die.parse("1")})


def link(run: Body, start: Mapping[str, int], tallies: tuple[str, ...]) -> Program:
    """A program that counts its rounds is one stage, since pacing needs all its states at once."""
    builder = Builder()
    written = builder.block(run)
    habits = fitted(builder.habits, picks_in(written))
    left = (by_habit(node, habits) for node in walk(written) if isinstance(node, Choose))
    linker = _Linker(habits, any(map(picks_in, left)), builder.counts_rounds)
    body = linker.block(written, "", 0, 0, None if builder.counts_rounds else ())
    return Program(body, {**start, **linker.variables}, tallies, builder.sights, builder.is_opaque)


class _Linker:
    """Numbers the dice and the choices, plays the habits, and gives loops any counter they need."""

    def __init__(self, habits: list[Habit], has_choices: bool, counts_rounds: bool) -> None:
        self.variables: dict[str, int] = {}
        self._habits, self._has_choices = habits, has_choices
        self._counts_rounds = counts_rounds
        self._uses: Counter[str] = Counter()

    def block(
        self, block: Block, label: str, depth: int, counters: int, later: Block | None = None
    ) -> Block:
        """Where a stage may start, `later` is the rest of the program. Within a loop none may."""
        return tuple(self._nodes(block, label, depth, counters, later))

    def _nodes(
        self, block: Block, label: str, depth: int, counters: int, later: Block | None
    ) -> Iterator[Node]:
        within = label, depth, counters
        for position, node in enumerate(block):
            if isinstance(node, Loop) and not node.sure_turns and _has_no_way_out(node):
                node = replace(node, sure_turns=math.inf if node.most is None else int(node.most))
            rest = None if later is None else block[position + 1 :] + later
            match node:
                case Apply():
                    addresses = {name: self._address(f"{label}/{name}") for name in node.dice}
                    yield Apply(node.step, node.dice, node.tell, addresses, depth)
                case Branch():
                    yield from self._branch(node, *within, rest)
                # The solver counts the turns itself, unless a choice may read them or loops nest.
                case Loop(most=int() | str()) if (
                    isinstance(node.most, str) or self._has_choices or later is None
                ):
                    yield from self.block(self._counted(node, counters), label, depth, counters + 1)
                case Loop():
                    yield replace(node, body=self.block(node.body, *within))
                case Choose():
                    self.variables |= dict.fromkeys([COUNT, *(p.variable for p in node.picks)], 0)
                    self._uses[""] += 1
                    for each in by_habit(
                        replace(node, number=self._uses[""], depth=depth), self._habits
                    ):
                        yield from (
                            [each] if isinstance(each, Choose) else self.block((each,), *within)
                        )
                case Scope(body):
                    # Leaving a scope must not skip the start of a stage.
                    is_last = not any(
                        isinstance(each, Loop | NewStage) for each in walk(rest or ())
                    )
                    yield Scope(self.block(body, *within, rest if is_last else None))
                case Labelled(body, inner, indent):
                    inner = f"{label}/{inner}" if inner else label
                    yield from self.block(body, inner, depth + indent, counters, rest)
                case NewRound():
                    yield from self.block((_NEW_ROUND,), *within) if self._counts_rounds else ()
                case NewStage() if self._counts_rounds:
                    pass
                case _:
                    yield node

    def _branch(
        self, branch: Branch, label: str, depth: int, counters: int, later: Block | None
    ) -> Block:
        after_the_body = None if later is None else branch.otherwise + later
        body = self.block(branch.body, label, depth, counters, after_the_body)
        otherwise = self.block(branch.otherwise, label, depth, counters, later)
        branch = Branch(branch.condition, body, otherwise)
        if later is None or not has_a_counted_loop(branch):
            return (branch,)
        self.variables[taken := hidden("branch taken", str(len(self.variables)))] = 0
        return lifted(branch, taken)

    def _address(self, name: str) -> str:
        self._uses[name] += 1
        return f"{name} {self._uses[name]}"

    def _counted(self, loop: Loop, around: int) -> Block:
        """The same loop, with its turns counted in a variable."""
        left, most = Variable(VariableKind.COUNTER, loop.counter, str(around)), loop.most
        self.variables[left] = 0

        def set_count(state: State, roll: State) -> Changes:
            return {left: state[most] if isinstance(most, str) else most or 0}

        count_down = Apply(lambda state, roll: {left: state[left] - 1})
        return Apply(set_count), replace(
            loop,
            going=lambda state: loop.going(state) & (state[left] > 0),
            body=(count_down, *loop.body),
            most=None,
            patience=most if isinstance(most, int) else loop.patience,
        )


def _has_no_way_out(loop: Loop) -> bool:
    """Whether only a fixed count can end the loop: its test is always true, and nothing leaves."""
    try:
        is_always_going = not isinstance(loop.most, str) and np.all(loop.going(State({})))
    except (KeyError, AttributeError):
        return False
    return bool(is_always_going) and not any(isinstance(node, Leave) for node in walk(loop.body))
