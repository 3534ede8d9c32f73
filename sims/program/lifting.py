"""Lifting counted loops out of a branch, so that each can be a stage (if-conversion).

    if test:                   taken = test
        before                 if taken: before
        repeat 365: turn  →    repeat 365, while taken: turn
    else: other                if not taken: other

A trial that went the other way waits out the count at the loop's head, which costs nothing. The
loop's own test is read for such a trial too, so it must not rely on the branch's.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from sims.program.nodes import Apply, Block, Branch, Loop, Node, Scope, walk
from sims.program.state import Condition


def has_a_counted_loop(node: Node) -> bool:
    return any(isinstance(each, Loop) and each.most is not None for each in walk((node,)))


def lifted(branch: Branch, taken: str) -> Block:
    """The same steps, with the branch's test kept in the variable `taken`."""
    return (
        Apply(lambda state, roll: {taken: branch.condition(state)}),
        *_only_if(lambda state: state[taken] != 0, branch.body),
        *_only_if(lambda state: state[taken] == 0, branch.otherwise),
    )


def _only_if(guard: Condition, block: Block) -> Iterator[Node]:
    for is_counted, nodes in groupby(block, has_a_counted_loop):
        if is_counted:
            yield from (_guarded(guard, node) for node in nodes)
        else:
            yield Branch(guard, tuple(nodes))


def _guarded(guard: Condition, node: Node) -> Node:
    if isinstance(node, Scope):
        return Scope(tuple(_only_if(guard, node.body)))
    assert isinstance(node, Loop), "inner branches were lifted first"
    return replace(node, going=lambda state: guard(state) & node.going(state))
