"""Compiling a rule's statements to the engine's steps."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression, Name, Operation, operation
from sims.language.bounds import Bounds
from sims.language.changes import Outcome, told
from sims.language.choices import (
    AFTER_SOME_DICE,
    EMPTY_RANGE,
    WHEN_IN_A_HOUSE_RULE,
    AmountRange,
    pick_in,
    secret_picks,
)
from sims.language.decks import DeckCompiler
from sims.language.endings import ending_column, endings_in
from sims.language.expressions import ExpressionCompiler, Value, constant
from sims.language.formulas import Column, Constant, Formula, applied
from sims.language.fusing import fused
from sims.language.kinds import Kinds
from sims.language.lookups import Lookup
from sims.language.names import CHANCE
from sims.language.pool_questions import is_question
from sims.language.pools import PoolCompiler
from sims.language.source import Source
from sims.language.steps import Holds, saying
from sims.language.tree import (
    Add,
    Assign,
    Block,
    Deck,
    Drawing,
    End,
    If,
    Line,
    May,
    Picking,
    Repeat,
    Rolling,
    Secretly,
    Shuffle,
    Statement,
    Stop,
    While,
    amount_added,
    statements_in,
)
from sims.program import nodes
from sims.program.builder import yes_or_no
from sims.program.nodes import Apply, Branch, Choose, Leave, Loop, Node, Pick, Scope
from sims.program.variables import Variable, VariableKind
from sims.values import InputError

# Past this many, `elif`s are not nested in one another, which would overflow Python's stack.
_NESTED_ARMS = 3


class StatementCompiler(ExpressionCompiler):
    def __init__(
        self,
        source: Source,
        names: Mapping[str, Value | str],
        bounds: Mapping[str, Bounds],
        tallies: Collection[str],
        kinds: Kinds,
    ) -> None:
        super().__init__(names, source.place, source.speaker)
        self._source, self._bounds, self._tallies = source, bounds, tallies
        self._kinds = kinds
        self.pools = PoolCompiler(self, source, bounds)
        self._decks = DeckCompiler(self, source, kinds)

    def value(self, expression: Expression) -> Value:
        if isinstance(expression, Deck):
            return self._decks.left(expression)
        is_of_a_pool = is_question(expression)
        return self.pools.answer(expression) if is_of_a_pool else super().value(expression)

    def rule(self, block: Block) -> nodes.Block:
        loops = (each for each in block if isinstance(each, While | Repeat))
        self._rounds = None if self._speaker else next(loops, None)
        steps = self._block(block)
        stops = any(isinstance(statement, Stop) for statement in statements_in(block))
        self.steps = [Scope(steps)] if stops else list(steps)
        for metric, unit in self._source.units.items():
            if unit == CHANCE:
                self._check_chance(metric.casefold())
        return tuple(self.steps)

    def _check_chance(self, name: str) -> None:
        if self._bounds[name].low >= 0 and self._bounds[name].high <= 1:
            return
        cause = (
            f"'{name}' is a chance, so it must end as 0 or 1. Set it to a test, such as "
            "`total >= 10`, or give it another unit in `metrics`."
        )
        statements = statements_in(self._source.block)
        lines = [x.line for x in statements if isinstance(x, Assign | Add) and x.name == name]
        if not lines:
            raise InputError(f"{self._source.place}: metrics: {cause}")
        self.begin(lines[-1])
        is_chance = applied(
            Operator.IN, Column(self._source.column(name)), Constant(0), Constant(1)
        )
        self.refuse(applied(Operator.NOT, is_chance), cause)

    def _block(self, block: Block) -> nodes.Block:
        with self.apart() as steps:
            for statement in block:
                self.begin(statement.line)
                self._statement(statement)
        return self._fused(steps)

    def _fused(self, steps: list[Node]) -> nodes.Block:
        return fused(steps, [self._source.column(name) for name in self._tallies])

    def _statement(self, statement: Statement) -> None:
        match statement:
            case Assign() if offered := pick_in(statement):
                self._choose((statement, offered))
            case Secretly():
                self._choose(*secret_picks(statement))
            case Assign(line, name, Lookup((Drawing((Deck() as deck,), puts_back),))):
                self._decks.draw(line, name, deck, puts_back=puts_back)
            case Shuffle(line, Deck() as deck):
                self._decks.shuffle(line, deck)
            case Assign(_, name, Lookup() as found) if name in self._source.names:
                self.name(name, self.value(found))
            case Assign(value=Rolling() as rolling):
                self.pools.roll(statement, rolling)
            case Assign() | Add():
                self._change(statement)
            case End():
                self._end(statement)
            case Stop(line):
                self.steps += [*self._said(line, "The rule ends."), Leave()]
            case If():
                self._if((statement, *statement.others), statement.otherwise)
            case While():
                self._while(statement)
            case Repeat():
                self._repeat(statement)
            case May(line, name, body, otherwise, side):
                where = side, self._site(line), self._when(line)
                self.steps += yes_or_no(name, self._block(body), self._block(otherwise), *where)

    def _site(self, line: Line) -> str:
        return line.place + (f" of {self._speaker}" if self._speaker else "")

    def _when(self, line: Line) -> str:
        """Which dice a side has seen when it makes the choice on this line."""
        if self._speaker:
            return WHEN_IN_A_HOUSE_RULE[line.part]
        return AFTER_SOME_DICE if self._rolled else nodes.BEFORE_THE_DICE

    def _choose(self, *choices: tuple[Assign, Picking]) -> None:
        picks = tuple(self._pick(*each) for each in choices)
        self.steps.append(Choose(picks))
        for (choice, _), pick in zip(choices, picks, strict=True):
            if isinstance(choice.value, Lookup):
                position = Value(Column(pick.variable), Bounds(0, len(pick.options) - 1))
                self.set(self._source.column(choice.name), self.looked_up(position, choice.value))

    def _pick(self, choice: Assign, offered: Picking) -> Pick:
        self._line = line = choice.line  # Not `begin`: one secret pick must not spoil the other.
        name, side = choice.name, offered.side
        low, high = (self.settled(self.value(end)) for end in offered.operands)
        if low.bounds.high > high.bounds.low:
            self.refuse(applied(Operator.MORE, low.formula, high.formula), EMPTY_RANGE)
        return Pick(
            name,
            self.column(f"{side}'s pick") if offered.options else self._source.column(name),
            AmountRange(low.formula, high.formula),
            side,
            offered.options,
            self._site(line),
            when=self._when(line),
            extent=(low.bounds.low, high.bounds.high),
        )

    def _end(self, end: End) -> None:
        column = ending_column(self._speaker)
        self.scratch[column] = 0
        ended = {column: endings_in(self._source.block).index(end.name) + 1}
        words = told(self._speaker, end.line, [f"The ending is {end.name.replace('_', ' ')}."])
        self.steps += [Apply(lambda state, roll: ended, {}, lambda *_: words), Leave()]

    def name(self, variable: str, code: Value) -> None:
        """Give a variable a name. A replay tells which, and then only its kind is kept."""
        column, kinds = self._source.column(variable), self._kinds.kind_of
        if kinds == list(range(len(kinds))):
            self.set(column, code, Outcome.VALUE, variable)
            return
        held = Variable(VariableKind.HIDDEN, f"row of {variable}", self._speaker, self._kinds.names)
        self.scratch[held] = 0
        self.set(held, code, Outcome.VALUE, variable)
        self.set(
            column,
            self.looked_up(Value(Column(held), code.bounds), Lookup.listed(Name(held), kinds)),
        )

    def _change(self, statement: Assign | Add) -> None:
        name, amount = statement.name, amount_added(statement)
        column = self._source.column(name)
        if amount is not None and name in self._tallies:
            value = self.value(amount)
        elif amount is not None and self._bounds[name].fits:
            value = self.value(amount)
            value = replace(value, formula=applied(Operator.ADD, Column(column), value.formula))
        elif isinstance(statement, Add):
            value = self.value(operation(Operator.ADD, Name(name), statement.value))
        else:
            value = self.value(statement.value)
        outcome = Outcome.AMOUNT if name in self._source.offered.adds else Outcome.VALUE
        self.set(column, value, outcome, name)

    def _if(self, arms: tuple[If, ...], otherwise: Block) -> None:
        groups = [arms[at : at + _NESTED_ARMS] for at in range(0, len(arms), _NESTED_ARMS)]
        if len(groups) == 1:
            self._arms(arms, self._block(otherwise))
            return
        waiting = self.column(f"line {arms[0].line.number}")
        for group in groups:
            with self.apart() as none_held:
                self.set(waiting, constant(1))
            with self.apart() as steps:
                self.set(waiting, constant(0))
                self._arms(group, self._block(otherwise) if group is groups[-1] else (*none_held,))
            self.steps += (
                steps if group is groups[0] else [Branch(Holds(Column(waiting)), tuple(steps))]
            )

    def _arms(self, arms: tuple[If, ...], otherwise: nodes.Block) -> None:
        if not arms[1:] and not otherwise and self._gate(arms[0]):
            return
        test, said = self._heading(arms[0])
        body = self._block(arms[0].body)
        if arms[1:]:
            with self.apart() as rest:
                self._arms(arms[1:], otherwise)
            otherwise = self._fused(rest)
        self.steps.append(Branch(Holds(test), (*said, *body), otherwise))

    def _gate(self, arm: If) -> bool:
        """Compile `if alive and 1d20 >= 11:` as one `if` within another, if it has that form."""
        match arm.value:
            case Operation(Operator.AND, (left, right)) if self.rolls(right) and not self.rolls(
                left
            ):
                self.begin(arm.line)
                gate = self.value(left).formula
                with self.apart() as inner:
                    test, _ = self._heading(replace(arm, value=right))
                    body = self._block(arm.body)
                    self.steps.append(Branch(Holds(test), body))
                self.steps.append(Branch(Holds(gate), self._fused(inner)))
                return True
        return False

    def _while(self, loop: While) -> None:
        with self.apart() as asking:
            test, said = self._heading(loop)
        body = self._turn(loop)
        with self.apart() as asking_again:
            self._heading(loop)
        self.steps += [*asking, Loop(Holds(test), (*said, *body, *asking_again))]

    def _repeat(self, loop: Repeat) -> None:
        times, count = self.value(loop.value), self.column("times")
        self.set(count, times, Outcome.NOTHING if self._speaker else Outcome.TIMES)
        most = max(times.formula.value, 0) if isinstance(times.formula, Constant) else count
        body = self._turn(loop)
        counter, patience = f"turns left of {loop.line.place}", max(times.bounds.high, 0)
        self.steps.append(Loop(Holds(Constant(1)), body, most, patience=patience, counter=counter))

    def _turn(self, loop: While | Repeat) -> nodes.Block:
        """The turns of a mechanic's first unindented loop are its rounds."""
        body = self._block(loop.body)
        return (nodes.NewRound(), *body) if loop is self._rounds else body

    def _heading(self, heading: If | While) -> tuple[Formula, nodes.Block]:
        """Its test, and what to say when it holds. A test with dice is told as they are rolled."""
        self.begin(heading.line)
        test = self.test(heading.value)
        return test, () if self.rolls(heading.value) else self._said(heading.line, "Yes.")

    def _said(self, line: Line, words: str) -> nodes.Block:
        return () if self._speaker else (saying(told("", line, [words])),)
