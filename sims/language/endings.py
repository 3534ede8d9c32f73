"""The endings that a rule names with `end`."""

from collections.abc import Collection, Iterator, Mapping
from itertools import pairwise

from sims.language.names import CHANCE, RESERVED_METRICS
from sims.language.tree import Block, End, If, May, Statement, Stop, blocks_under, statements_in
from sims.language.usage import usage_in
from sims.program.variables import hidden


def ends_in(block: Block) -> Iterator[End]:
    return (each for each in statements_in(block) if isinstance(each, End))


def endings_in(block: Block) -> tuple[str, ...]:
    return tuple(dict.fromkeys(end.name for end in ends_in(block)))


def ending_column(speaker: str = "") -> str:
    """Holds 0, or the place of the rule's ending among `endings_in` it, counted from 1."""
    return hidden("ending", speaker)


def note_on_unreached(block: Block, place: str) -> str:
    """About the first line that stands where every trial has ended already."""
    blocks = (inner for each in statements_in(block) for inner in blocks_under(each).values())
    for lines in block, *blocks:
        for last, unreached in pairwise(lines):
            if _always_ends(last) and last.line.part == unreached.line.part:
                return (
                    f"In {place}, {unreached.line} never runs, since the rule has always ended "
                    f"by then. Move it above {last.line.place}."
                )
    return ""


def _always_ends(statement: Statement) -> bool:
    if not isinstance(statement, If | May):
        return isinstance(statement, End | Stop)
    arms = (statement, *statement.others) if isinstance(statement, If) else (statement,)
    ways = *(arm.body for arm in arms), statement.otherwise
    return all(any(map(_always_ends, way)) for way in ways)


def check_endings(
    block: Block,
    given: Collection[str],
    units: Mapping[str, str],
    known: Collection[str],
    rows_and_options: Collection[str],
) -> None:
    """Refuse an ending that is also a variable. Those `known` belong to a house rule's moment."""
    usage, declared = usage_in(block), {name.casefold(): unit for name, unit in units.items()}
    for end in ends_in(block):
        name = end.name
        if name in known:
            continue
        if name in RESERVED_METRICS:
            raise end.line.mistake(f"'{name}' is a row that helmsim adds. Use another name.")
        if name in given:
            raise end.line.mistake(f"'{name}' is also given a value. Rename one of the two.")
        read = None if name in rows_and_options else usage.read.get(name)
        if line := usage.changed.get(name) or read:
            raise line.mistake(
                f"'{name}' is an ending ({end.line.place}), so it cannot also be a variable. "
                f"`end {name}` is enough to report its chance."
            )
        if declared.get(name, CHANCE) != CHANCE:
            raise end.line.mistake(f"an ending is a chance, so take '{name}' out of `metrics`.")
