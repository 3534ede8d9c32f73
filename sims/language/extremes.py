"""How far a rule's variables could end from their start, however unlikely the dice.

This is interval arithmetic, line by line, that takes either way at each fork. It gives true bounds
for a rule with no loop and no exploding dice. A loop is followed for one turn and a die for one
roll, which still shows any large prize or loss that a single line can give.
"""

from collections.abc import Mapping

from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression
from sims.dice.pool import Pool
from sims.language.bounds import Bounds, bounds_after, bounds_of, spanning
from sims.language.tree import Add, Assign, Block, If, May, Repeat, Secretly, While

_Names = Mapping[str, Bounds]


def extremes_after(block: Block, start: _Names) -> dict[str, Bounds]:
    """Of every value that each name holds on the way, since a `stop` may end the rule anywhere."""
    held = [start]

    def follow(block: Block, names: _Names) -> _Names:
        for statement in block:
            match statement:
                case Assign() | Add():
                    value = bounds_of(statement.value, names, _one_roll)
                    if isinstance(statement, Add):
                        value = bounds_after(Operator.ADD, (names[statement.name], value))
                    names = {**names, statement.name: value.clipped()}
                    held.append(names)
                case If():
                    ways = [arm.body for arm in (statement, *statement.others)]
                    names = _either([follow(way, names) for way in (*ways, statement.otherwise)])
                case May():
                    ways = [statement.body, statement.otherwise]
                    names = _either([follow(way, names) for way in ways])
                case Secretly():
                    names = follow(statement.body, names)
                case While() | Repeat():
                    names = _either([names, follow(statement.body, names)])
        return names

    follow(block, start)
    return _either(held)


def _either(ways: list[_Names]) -> dict[str, Bounds]:
    return {name: spanning(*(end for way in ways for end in way[name])) for name in ways[0]}


def _one_roll(pool: Pool[Expression], names: _Names) -> Bounds:
    count, sides = (max(bounds_of(x, names, _one_roll).high, 0) for x in (pool.count, pool.sides))
    lowest, highest = (pool.faces[0], pool.faces[-1]) if pool.faces else (0, sides)
    return spanning(0, count * lowest, count * highest)
