"""Slips with pools, each refused with a line that works in its place."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sims.dice.advice import ROUNDINGS, call_advice
from sims.dice.arithmetic import LOGIC, Operator
from sims.dice.doubt import Ambiguous
from sims.dice.expression import (
    Chain,
    Dice,
    Expression,
    Group,
    Name,
    Number,
    Operation,
    has_dice,
    is_a_test,
    literal,
    operands_of,
    parts_of,
    spelled,
)
from sims.dice.pool import Action, Modifier, Pool
from sims.language.pool_questions import (
    FUNCTIONS_OF_A_POOL,
    bare_names,
    is_question,
    pool_dice,
    rolls_in,
    spelled_out,
)
from sims.language.tree import Add, Assign, Block, Call, Index, Rolling, statements_in
from sims.values import InputError, about, nearest

_EXAMPLES = {"count": "count({} >= 5)", "highest": "highest({}, 2)", "lowest": "lowest({}, 2)"}


def ways_to_ask(pool: str) -> str:
    return (
        f"Write `sum({pool})` for the total, `count({pool} >= 5)` for how many dice meet a test, "
        f"`{pool}[1]` for the highest die, `highest({pool}, 2)` or `lowest({pool}, 2)` for the "
        f"total of that many, `matches({pool})` for the largest set, or `straight({pool})` for the "
        "longest run."
    )


def _size_of(pool: str) -> str:
    return f"For a pool's size, count from its lowest face: `count({pool} >= 1)`."


def pool_call_advice(function: str, values: Sequence[Expression]) -> str:
    """For a function that other languages have for lists or dice."""
    first = values[0].typed
    pool, before = first, ""
    if isinstance(values[0], Dice):
        pool, before = "hand", f"Write `hand = roll {first}` on a line of its own. "
    if function in ("sorted", "sort", "reversed", "reverse"):
        return (
            f"there is no {function}(), since a pool is always in order. {before}`{pool}[1]` is "
            f"its highest die, `{pool}[2]` the next, and `lowest({pool})` its lowest."
        )
    if function in ("len", "length", "size"):
        return f"there is no {function}(). {_size_of(pool)} For a deck's, write `left({pool})`."
    if function in ("any", "all") and isinstance(values[0], Operation | Chain):
        meant = f"count({first}) >= 1" if function == "any" else f"count(not ({first})) == 0"
        return f"there is no {function}(). For the dice of a pool, write `{meant}`."
    if function in ("max", "min") and isinstance(values[0], Name) and not values[1:]:
        meant = "highest" if function == "max" else "lowest"
        return (
            f"{function} needs two values or more, as in `{function}(a, b)`. For the {meant} die "
            f"of a pool, write `{meant}({pool})`."
        )
    if function not in ("min", "max", "abs"):
        close = "sum" if function == "total" else nearest(function, FUNCTIONS_OF_A_POOL, 0.8)
        if close:
            return f"there is no {function}(). Did you mean {close}()?"
    if function == "pool":
        return f"for a pool, write `roll {first}`."
    if function not in ("min", "max", "abs", *ROUNDINGS) and isinstance(values[0], Name):
        return f"{call_advice(function)} Of a pool, ask {', '.join(FUNCTIONS_OF_A_POOL)}."
    return ""


def check_pools(block: Block, given: Mapping[str, int | str], numbers: Collection[str]) -> None:
    """`numbers` are the names that must hold one, such as metrics."""
    pools = {line.name: line for line, _ in reversed(rolls_in(block))}
    for name, roll in pools.items():
        if name in given or name in numbers:
            raise roll.line.mistake(
                f"'{name}' must be a number, since it is an input, a number, a metric or a value "
                "of the game. For the total, leave out `roll`. To keep the dice, write "
                f"`pool = {roll.value.typed}`, and then ask, as in `{name} = sum(pool)`."
            )
    checker = _Checker(block, pools.keys(), given)
    for statement in statements_in(block):
        with about(statement.line):
            if isinstance(value := getattr(statement, "value", None), Rolling):
                with suppress(Ambiguous):  # An input's dice, which are refused when reached.
                    checker.dice(value.operands[0])
            elif isinstance(statement, Assign | Add) and statement.name in pools:
                name = statement.name
                raise InputError(
                    f"'{name}' is a pool ({pools[name].line.place}), which only `roll` can change. "
                    f"For a number, use another name, as in `total = sum({name}) + 1`. For more "
                    "dice, roll a second pool."
                )
            elif value is not None:
                checker.number(value)


@dataclass(frozen=True)
class _Checker:
    block: Block
    pools: Collection[str]
    given: Mapping[str, int | str]

    def number(self, value: Expression) -> None:
        if is_question(value):
            self._question(value)
        elif isinstance(value, Name) and value.name in self.pools:
            raise InputError(
                f"'{value.name}' is a pool, not a number. {ways_to_ask(value.name)} If only the "
                "total is ever needed, leave out `roll`."
            )
        else:
            for operand in operands_of(value):
                self.number(operand)

    def dice(self, typed: Expression) -> None:
        subject = spelled_out(typed, self.given)
        entries = subject.entries if isinstance(subject, Group) else (subject,)
        kinds = [self._kind(entry, typed) for entry in entries]
        self.number(subject)
        is_kept = isinstance(subject, Group) and subject.keeping
        if is_kept and any(kind.pool.count != Number(1) for kind in kinds):
            listed = ",".join(spelled(kind) for kind in kinds)
            raise InputError(
                "the keep or drop could choose among the entries' totals, or among their dice. For "
                f"the dice, write `roll {{{listed}}}` and ask for `highest(NAME, 2)`, or list them "
                f"singly, as in `{{d6,d6,d8}}kh2`."
            )

    def _kind(self, entry: Expression, typed: Expression) -> Dice:
        if isinstance(entry, Name) and entry.name in self.pools:
            raise InputError(f"'{entry.name}' is a pool. To roll it again, write out its dice.")
        if not isinstance(dice := spelled_out(entry, self.given), Dice):
            found = [part.typed for part in parts_of(dice) if isinstance(part, Dice)]
            example = f"{{{','.join(found)}}}" if found[1:] else "".join(found) or "5d10"
            if isinstance(dice, Number | Name) or not found:
                example = f"({entry.inner})d6"
            raise InputError(
                f"a pool is only dice, as in `roll {example}`. Do any arithmetic when you ask, as "
                "in `sum(hand) + 2`. A number of dice goes in brackets, as in `roll (n + 1)d6`. "
                "For one number, leave out `roll`."
            )
        plain = re.split("(?i)cs", dice.inner)[0]
        for test in dice.pool.counting:
            raise InputError(
                f"a pool keeps its dice, so it takes no cs. Write `hand = roll {plain}`, and then "
                f"`count(hand {test.match or '=='} {spelled(test.amount)})`."
            )
        has_one_mark = dice.pool.each == (Modifier(Action.EXPLODE, Number(1)),)
        if has_one_mark and dice.pool.count != Number(1):
            where = "" if dice is entry and not isinstance(typed, Name) else " in the rule itself"
            raise InputError(
                "in a pool, a single ! could add a new die or add to the same die. For the same "
                f"die write `roll {plain.replace('!', '!!')}`{where}. For new dice, roll again in "
                "a while loop, with a die for each top face."
            )
        return dice

    def _question(self, value: Expression) -> None:
        first, *others = operands_of(value)
        function = value.function if isinstance(value, Call) else ""
        named = list(dict.fromkeys(x.name for x in bare_names(first) if x.name in self.pools))
        if not named:
            raise InputError(self._no_pool(value, function))
        pool = named[0]
        if function == "count" and not others:
            self._test(first, named)
            return
        most = 0 if function in ("sum", "count", "matches", "straight") else 1
        if not isinstance(first, Name) or len(others) > most:
            raise InputError(_misshapen(function, pool, first, others))
        for other in others:
            if isinstance(other, Name) and other.name in self.pools:
                raise InputError(_misshapen(function, pool, first, others))
            self.number(other)
        if isinstance(value, Index) and (place := literal(others[0])) is not None and place < 1:
            raise InputError(
                f"a pool's dice are counted from 1. Write `{pool}[1]` for the highest die, or "
                f"`lowest({pool})` for the lowest."
            )

    def _test(self, test: Expression, named: list[str]) -> None:
        pool, *others = named
        if others:
            raise InputError(
                "count() tests the dice of one pool. Hold them against a die of the other, as in "
                f"`count({pool} > {others[0]}[1])`, or pair dice off, as in "
                f"`({pool}[1] > {others[0]}[1]) + ({pool}[2] > {others[0]}[2])`."
            )
        if not is_a_test(test):
            raise InputError(f"count() needs a test, as in `count({pool} >= 5)`. {_size_of(pool)}")
        self._on_a_face(test, pool)
        self._check_can_show(test, pool)

    def _check_can_show(self, test: Expression, pool: str) -> None:
        """No die of `5d10!!` ends on 10, so `hand == 10` would count none of its tens."""
        rolls = (rolling for line, rolling in rolls_in(self.block) if line.name == pool)
        with suppress(Ambiguous):
            kinds = [kind for rolling in rolls for kind in pool_dice(rolling, self.given).kinds]
            tops = {_exploding_face(kind) for kind in kinds}
            if len(tops) == 1 and (top := tops.pop()) and top in _faces_named(test, pool):
                raise InputError(
                    f"a die of {pool} that shows {top} is rolled again and added to, so none ends "
                    f"on {top}. To count those dice, write `{pool} >= {top}`."
                )

    def _on_a_face(self, part: Expression, pool: str) -> None:
        if Name(pool) not in bare_names(part):
            self.number(part)
            return
        is_target = is_a_test(part) and getattr(part, "operator", None) not in LOGIC
        others = (x for x in operands_of(part) if not is_target and Name(pool) not in bare_names(x))
        if any(has_dice(spelled_out(x, self.given)) for other in others for x in parts_of(other)):
            raise InputError(
                "these dice could be rolled once, or for each die of the pool. For once, roll them "
                "on an earlier line, as in `extra = 1d4`. For each die that meets a test, roll a "
                f"second pool, as in `again = roll (count({pool} >= 4))d6`."
            )
        is_safe = isinstance(part, Name | Chain | Operation)
        if isinstance(part, Operation) and part.operator in ("*", "/", "%"):
            is_safe = part.operator != "*" and bool(literal(part.operands[1]))
        if not is_safe:
            raise InputError(
                "inside count(), a die can be compared, added to, or divided by a plain number, as "
                f"in `count({pool} + 2 >= 7)` and `count({pool} % 2 == 0)`."
            )
        for operand in operands_of(part):
            self._on_a_face(operand, pool)

    def _no_pool(self, value: Expression, function: str) -> str:
        first, *others = operands_of(value)
        names = bare_names(first)
        if inner := next(filter(is_question, parts_of(first)), None):
            return (
                f"`{inner.inner}` is one number, not a pool, so it needs no {function}() around "
                "it. For a pool of only the best dice, keep them as they are rolled: `roll 5d6kh2`."
            )
        if pool := next(
            (x.name for x in others if isinstance(x, Name) and x.name in self.pools), ""
        ):
            example = _EXAMPLES.get(function, f"{function}({{}})").format(pool)
            return f"the pool comes first, as in `{example}`."
        rolled = [x for x in statements_in(self.block) if isinstance(x, Assign)]
        for line in rolled:
            if Name(line.name) in names and isinstance(line.value, Dice | Group):
                return (
                    f"'{line.name}' is one number, the total of its dice. To keep the dice, change "
                    f"{line.line.place} to `{line.name} = roll {line.value.inner}`."
                )
        subjects = (x for x in parts_of(first) if isinstance(spelled_out(x, self.given), Dice))
        if (dice := next(subjects, None)) and not any(isinstance(x, Dice) for x in others):
            asked = value.inner.replace(dice.typed, "hand", 1)
            return (
                f"only a pool can be asked that. Write `hand = roll {dice.inner}` on a line of its "
                f"own, and then `{asked}`."
            )
        for name in names:
            if close := nearest(name.name, self.pools, 0.6):
                return f"'{name.name}' is not a pool. Did you mean '{close}'?"
        listed = ", ".join(each.typed for each in (first, *others))
        instead = {"highest": f"max({listed})", "lowest": f"min({listed})"}
        instead["sum"] = " + ".join(each.typed for each in (first, *others))
        return f"`{value.inner}` needs a pool, which a line such as `hand = roll 5d10` makes." + (
            f" For numbers, write `{instead[function]}`." if others and function in instead else ""
        )


def _exploding_face(dice: Pool[Expression]) -> int | None:
    explodes_last = dice.each and dice.each[-1].action is Action.EXPLODE
    return literal(dice.sides) if explodes_last and not dice.faces else None


def _faces_named(test: Expression, pool: str) -> Iterator[int | None]:
    """Those that the test holds a die against exactly, or as the top of a range."""
    for part in parts_of(test):
        match part:
            case Operation(Operator.EQUAL | Operator.UNEQUAL | Operator.IN, sides):
                if Name(pool) in sides:
                    yield from map(literal, sides)
            case Chain((_, Operator.AT_MOST), (_, Name(name), last)) if name == pool:
                yield literal(last)


def _misshapen(function: str, pool: str, first: Expression, others: list[Expression]) -> str:
    if not function:
        return f"square brackets take one place, as in `{pool}[2]`. {ways_to_ask(pool)}"
    if function == "count" and isinstance(first, Name) and len(others) == 1:
        target = others[0].typed
        return f"write `count({pool} == {target})`, or `count({pool} >= {target})`."
    if is_a_test(first) and function != "count":
        return f"{function}() takes no test. To count dice, write `count({first.inner})`."
    example = _EXAMPLES.get(function, f"{function}({{}})").format(pool)
    return (
        f"{function}() asks about one pool, as in `{example}`. To mix dice in one pool, write "
        "`roll {2d6,d8}`."
    )
