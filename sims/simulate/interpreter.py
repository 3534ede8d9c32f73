"""Playing trials with real dice, by walking the program."""

import itertools
from collections.abc import Callable, Mapping

import numpy as np

from sims.arrays import Bools, Floats, Ints, rows_by
from sims.dice.die import Die, roll
from sims.explore.budget import MAX_PLAYED_TURNS, MAX_PLAYED_WORK
from sims.program.measured import unmeasured
from sims.program.metrics import Values, measure
from sims.program.nodes import Apply, Block, Branch, Choose, Halt, Leave, Loop, NewStage, Scope
from sims.program.process import Process, program_of, starting_columns
from sims.program.state import State, as_column, undeclared
from sims.program.variables import STATUS, Status, hidden
from sims.simulate.sample import Sample, sample_of
from sims.simulate.streams import spaced_out, uniform
from sims.solve.playbook import Playbook
from sims.solve.policy import policy_of
from sims.values import InputError

BLOCK = 131_072
_A_GLIMPSE = 20_000
_POSITION, _STOPPED = hidden("position"), hidden("stopped")


class _Columns(dict[str, Ints]):
    """Some rows of other columns, fetched only when read, since a step reads few of them.

    A column comes from, and goes back to, the nearest level above that has it. So one that only a
    rare branch uses is never copied for all the rows of the levels between.
    """

    def __init__(self, whole: "_Columns | None", rows: Ints) -> None:
        self.whole, self.rows = whole, rows
        self.written: set[str] = set()
        self._rows_above = [rows]

    def __missing__(self, name: str) -> Ints:
        holder, rows = self._holder(name)
        self[name] = holder[name].take(rows)
        return self[name]

    def write(self, name: str, column: Ints) -> None:
        self[name] = column
        self.written.add(name)

    def write_back(self) -> None:
        for name in self.written:
            holder, rows = self._holder(name)
            holder[name][rows] = self[name]
            holder.written.add(name)

    def _holder(self, name: str) -> tuple["_Columns", Ints]:
        """That level, and where these rows are in it."""
        holder, level, rows = self.whole, 0, self._rows_above
        while holder is not None:
            if name in holder:
                return holder, rows[level]
            if (level := level + 1) == len(rows):
                rows.append(holder.rows.take(rows[-1]))
            holder = holder.whole
        raise KeyError(name)


class Interpreter:
    """Takes trials through a program, rolling dice for each.

    A die depends only on the seed, the trial, its address and the turns of the loops around it. So
    two rule sets can be played with the same dice, and any one trial can be played again alone.
    """

    def __init__(
        self, process: Process, seed: int, trials: range, playbook: Playbook | None = None
    ) -> None:
        self._program = program = program_of(process)
        self._playbook = playbook or playbook_of(process)
        self.columns = _Columns(None, np.arange(len(trials)))
        self.columns.update(starting_columns(program, len(trials)))
        self.columns.update({_POSITION: spaced_out(trials), _STOPPED: np.zeros(len(trials), int)})
        self._turns = f"{seed}"
        self._stops = self._work = 0

    def play(self) -> Mapping[str, Ints]:
        self._run(self._program.body)
        return self.columns

    def _run(self, block: Block) -> None:
        whole, stops = self.columns, self._stops
        for node in block:
            if stops != (stops := self._stops) and not self._keep(whole, self._unstopped()):
                break
            self._work += 1
            match node:
                case Apply():
                    self._apply(node)
                case Branch():
                    self._branch(node.condition(State(self.columns)), node.body, node.otherwise)
                case Loop():
                    self._repeat(node)
                case Choose():
                    self._choose(node)
                case Scope():
                    self._scope(node)
                case Leave():
                    self._stop(Status.FINISHED)
                case Halt(fault=""):
                    self._stop(Status.CUT)
                case Halt():
                    raise InputError(node.fault)
                case NewStage():
                    self._work = 0
        self._widen(whole)

    def _apply(self, node: Apply) -> None:
        self._change(node, {name: self._roll(node, name) for name in node.dice})

    def _choose(self, node: Choose) -> None:
        assert self._playbook
        rows = len(self.columns.rows)
        counts, values, chance = self._playbook.mix(node, State(self.columns), rows)
        picked = firsts = counts.cumsum() - counts
        if len(chance) > rows:
            draws = self._stream(f"choice {node.number}", self.columns[_POSITION])()
            picked = chance.cumsum().searchsorted(np.arange(rows) + draws, "right")
            picked = picked.clip(firsts, firsts + counts - 1)
        for name, column in values.items():
            self.columns.write(name, column[picked])

    def _branch(self, chosen: Bools, body: Block, otherwise: Block) -> None:
        whole = self.columns
        for block in body, otherwise:
            if block and self._keep(whole, chosen):
                self._run(block)
                self._widen(whole)
            if otherwise:
                chosen = np.logical_not(chosen)

    def _repeat(self, node: Loop) -> None:
        whole, turns, stops, before = self.columns, self._turns, self._stops, self._work
        for turn in range(node.most) if isinstance(node.most, int) else itertools.count():
            if stops != (stops := self._stops) and not self._keep(whole, self._unstopped()):
                break
            if not self._keep(whole, node.going(State(self.columns))):
                break
            is_long = node.most is None and turn == MAX_PLAYED_TURNS + node.patience
            # A loop that is sure to run out of work is followed only far enough to show a fault.
            spent = self._work - before
            is_hopeless = (
                spent > _A_GLIMPSE and spent / turn * node.sure_turns > 2 * MAX_PLAYED_WORK
            )
            if is_long or is_hopeless or self._work > MAX_PLAYED_WORK:
                self._stop(Status.CUT)
                break
            self._turns = f"{turns}/{turn}"
            self._run(node.body)
        self._widen(whole)
        self._turns = turns

    def _scope(self, node: Scope) -> None:
        stops = self._stops
        self._run(node.body)
        if self._stops != stops:
            self.columns.write(_STOPPED, self.columns[STATUS].copy())

    def _stop(self, fate: int) -> None:
        rows = len(self.columns.rows)
        self.columns.write(_STOPPED, np.ones(rows, int))
        self.columns.write(STATUS, np.full(rows, fate))
        self._stops += 1

    def _unstopped(self) -> Bools:
        return np.equal(self.columns[_STOPPED], 0)

    def _keep(self, whole: _Columns, chosen: Bools) -> bool:
        """Narrow the columns to the chosen rows, if there are any."""
        part, count = self.columns, np.count_nonzero(chosen)
        if 0 < count < np.size(chosen):
            rows = np.flatnonzero(chosen)
            if part is not whole:
                part.write_back()
                rows = part.rows.take(rows)
            self.columns = _Columns(whole, rows)
        return bool(count)

    def _widen(self, whole: _Columns) -> None:
        if self.columns is not whole:
            self.columns.write_back()
            self.columns = whole

    def _change(self, node: Apply, rolls: Mapping[str, Ints]) -> None:
        """A step gives new values for the state, and amounts for the tallies."""
        columns, program = self.columns, self._program
        for name, value in node.step(State(columns), State(rolls)).items():
            column = as_column(name, value, len(columns.rows))
            if name in program.tallies:
                column += columns[name]
            elif name not in program.start:
                raise undeclared(name)
            columns.write(name, column)

    def _roll(self, node: Apply, name: str, shown: list[int] | None = None) -> Ints:
        die, positions = node.dice[name], self.columns[_POSITION]
        if isinstance(die, Die):
            return roll(die, self._stream(node.addresses[name], positions), shown)
        faces = None
        for values, rows in rows_by([self.columns[each] for each in die.columns], len(positions)):
            stream = self._stream(node.addresses[name], positions[rows])
            rolled = roll(die.die_for(*values), stream, shown)
            faces = np.empty(len(positions), rolled.dtype) if faces is None else faces
            faces[rows] = rolled
        assert faces is not None
        return faces

    def _stream(self, address: str, positions: Ints) -> Callable[[], Floats]:
        calls = itertools.count()

        def draw() -> Floats:
            self._work += 1
            return uniform(f"{self._turns}/{address}/{next(calls)}", positions)

        return draw


def playbook_of(process: Process) -> Playbook | None:
    return policy_of(unmeasured(process)).playbook if program_of(process).choices else None


def play(process: Process, seed: int, trials: range, playbook: Playbook | None = None) -> Sample:
    """Given the process's `playbook`, best play need not be solved here."""
    return sample_of(process, Interpreter(process, seed, trials, playbook).play())


def play_each(process: Process, seed: int, trials: range) -> dict[str, Values]:
    """Every metric of every trial, in the trials' order."""
    return measure(process, Interpreter(process, seed, trials).play())
