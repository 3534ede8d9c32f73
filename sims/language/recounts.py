"""The note on a rule that counts the faces of like dice twice."""

from collections.abc import Iterator

from sims.dice.expression import Dice
from sims.dice.recounts import counts_in, note_on_recount
from sims.language.tree import Block, blocks_under


def note_on_recounts(block: Block, place: str) -> str:
    return next((f"In {place}, {note}" for note in _notes(block, [])), "")


def _notes(block: Block, earlier: list[Dice]) -> Iterator[str]:
    """A count is held against only those that every trial makes on its way there."""
    for statement in block:
        if value := getattr(statement, "value", None):
            counts = counts_in(value)
            if note := note_on_recount(counts, earlier):
                yield note
            earlier = earlier + counts
        for inner in blocks_under(statement).values():
            yield from _notes(inner, earlier)
