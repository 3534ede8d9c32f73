"""Saying which variable makes the states too many."""

from collections.abc import Iterable

import numpy as np

from sims.arrays import Ints
from sims.explore.budget import TooLarge
from sims.program.variables import Variable, VariableKind

_MANY, _MANY_KINDS = 12, 6


def blaming(refusal: TooLarge, columns: Iterable[tuple[str, Ints]]) -> TooLarge:
    """The refusal, with the variable that takes the most values. A designer can cap their own."""
    seen: dict[str, Ints] = {}
    for name, column in columns:
        some = column[:: 1 + len(column) // 200_000]
        ends = [column.min(), column.max()]
        seen[name] = np.unique(np.concatenate([seen.get(name, some[:0]), some, ends]))
    cards = [x for x in seen if isinstance(x, Variable) and x.kind is VariableKind.CARDS]
    if len(cards) > _MANY_KINDS:
        return TooLarge(
            f"{refusal}. The rule tells many kinds of card apart. Draw fewer, or ask less of each "
            "card, as in `card.worth >= 5`"
        )
    many = [name for name in seen if len(seen[name]) >= _MANY]
    for kind in VariableKind.WRITTEN, VariableKind.COUNTER, None:
        if names := [name for name in many if getattr(name, "kind", None) is kind]:
            name = max(names, key=lambda each: len(seen[each]))
            return TooLarge(f"{refusal}. {_advice(name, int(seen[name][0]), int(seen[name][-1]))}")
    return refusal


def _advice(name: str, low: int, high: int) -> str:
    reach = f"had run from {low:,} to {high:,}"
    if not isinstance(name, Variable):
        return f"The game's `{name}` {reach}, so ask about a shorter trip or a smaller number"
    if name.kind is VariableKind.COUNTER:
        return (
            f"Each turn of a loop makes new states ({name.label}: {high:,}), so repeat fewer times"
        )
    label, whose = name.label, f" of the house rule {name.owner}" if name.owner else ""
    capped = f"min({label}, HIGHEST)" if high > 0 else label
    capped = f"max(LOWEST, {capped})" if low < 0 else capped
    return (
        f"`{label}`{whose} {reach}. Cap it where more would make no difference, with a line "
        f"`{label} = {capped}` after it changes, or use smaller numbers"
    )
