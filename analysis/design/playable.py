"""Which edits leave a rule fit to print: a number's range, and the order of a series.

The games' own are in each one's playable.toml. Any other number keeps its sign and its rough size,
and stays on the dice that it is held against.
"""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal

from analysis.design.thresholds import Thresholds, series_in
from analysis.inputs import sweeps
from sims import Rules
from sims.config.settings import Key, defaults, split
from sims.games import GAMES
from sims.rules import values_of
from sims.values import fraction

# A number with no range of its own may double, or move this many steps if that is further.
_FEWEST_STEPS = 5
_MOST_VALUES = 30
_SHORTEST_SERIES = 3
_REAL_DICE = 2, 3, 4, 6, 8, 10, 12, 20, 100


@dataclass(frozen=True)
class Playable:
    """One entry of a playable.toml, whose opening comment explains it."""

    called: str
    values: str | Mapping[str, str] = ""
    order: Literal["rising", "falling", "kept"] | None = None
    at_most: str | None = None
    style: str = ""


@cache
def playables() -> dict[Key, Playable]:
    """By the key of a setting, where a whole table is one setting."""
    paths = [files(f"sims.{game}") / "playable.toml" for game in GAMES]
    books = [tomllib.loads(path.read_text("utf-8")) for path in paths if path.is_file()]
    found = dict[Key, Playable]()
    for name, group in (pair for book in books for pair in book.items()):
        entries = {(name,): group} if "called" in group else {(name, k): group[k] for k in group}
        found |= {key: Playable(**entry) for key, entry in entries.items()}
    return found


def playable_of(key: Key) -> tuple[Playable | None, Key]:
    """What is declared for a setting, and which entry of its table the key is."""
    root = next((root for root in (key[:1], key[:2]) if root in playables()), key)
    return playables().get(root), key[len(root) :]


def as_a_setting(voyage_key: Key) -> Key:
    """`legs.2.repair` as the entry 2 of the table `voyage.repair`, which is how it is declared."""
    return "voyage", voyage_key[-1], *voyage_key[1:-1]


def playable_values(
    key: Key, present: Fraction, step: Fraction, dice: Thresholds | None = None
) -> list[Fraction]:
    """In rising order. A number that a team has moved out of its range may also stay near there."""
    playable, entry = playable_of(key)
    if playable is None or not playable.values:
        return _on_the_dice(key, present, step, dice) if dice else _around(present, step)
    text = playable.values if isinstance(playable.values, str) else playable.values[entry[-1]]
    values = {Fraction(str(each)) for each in sweeps.expand(text)}
    if not min(values) <= present <= max(values):
        values.update(_around(present, step))
    return sorted(values)


def _on_the_dice(key: Key, present: Fraction, step: Fraction, dice: Thresholds) -> list[Fraction]:
    """A threshold may go wherever its roll can go either way. One past that may only come back."""
    if key in dice.sides:
        return [*map(Fraction, _REAL_DICE)]
    values = _around(present, step)
    if key not in dice.alone:
        highest = dice.in_a_sum.get(key, -1)
        return [each for each in values if not abs(present) <= highest < abs(each)]
    low, high = dice.alone[key]
    if 0 < high <= max(_REAL_DICE) and present >= 0:
        values = sorted({*values, *map(Fraction, range(1, high + 1))})
    ends = Fraction(low), Fraction(high), present
    return [each for each in values if min(ends) <= each <= max(ends)]


def _around(present: Fraction, step: Fraction) -> list[Fraction]:
    """From one step up to double, with the same sign. Far away, only the round values."""
    sign, size = -1 if present < 0 else 1, abs(present)
    top = max(2 * size, size + _FEWEST_STEPS * step)
    strides = (step * digit * 10**power for power in range(20) for digit in (1, 5))
    stride = next(each for each in strides if top / each <= _MOST_VALUES)
    near = {size + n * step for n in range(-_FEWEST_STEPS, _FEWEST_STEPS + 1)}
    far = {stride * n for n in range(int(top / stride) + 1)}
    return sorted(sign * each for each in near | far if each > 0)


def roughness(value: Fraction) -> int:
    """0 for a round number such as 7, 20, 25, 0.5 or 1/3, and 1 more for each further digit."""
    if abs(value.numerator) == 1:
        return 0
    digits = Decimal(f"{float(value):.6g}").normalize().as_tuple().digits
    return max(0, len(digits) - 1 - (digits[-1] == 5))


def keeps_order(before: Rules, edits: Mapping[str, object], free: Collection[str] = ()) -> bool:
    """Whether every series that is in order stays so. Edits of the `free` keys are not judged."""
    values = values_of(before)
    after = {**values, **{split(key): value for key, value in edits.items()}}
    return not any(
        _rises(values, *pair) and not _rises(after, *pair)
        for key in edits
        if key not in free and split(key) in values
        for pair in _ordered_pairs(before, split(key))
    )


def _rises(values: Mapping[Key, object], lesser: Key, greater: Key) -> bool:
    low, high = fraction(values.get(lesser)), fraction(values.get(greater))
    return low is not None and high is not None and low <= high


def _ordered_pairs(rules: Rules, key: Key) -> Iterator[tuple[Key, Key]]:
    """Each pair of keys, the lesser first, that this one belongs to."""
    values, (playable, entry) = values_of(rules), playable_of(key)
    for root, each in playables().items():
        if each.at_most and key in (pair := (root + entry, split(each.at_most) + entry)):
            yield pair
    if key[0] in rules.tables:
        column = [it for it in values if (it[0], it[-1]) == (key[0], key[-1])]
        yield from _of_a_column(values, column, key)
    house_rule = next((each for each in rules.house_rules if each.name == key[0]), None)
    if rule := house_rule or rules.mechanics.get(key[0]):
        others = {
            (key[0], name) for series in series_in(rule) if key[1] in series for name in series
        }
        for step in (each for each in others if values[each] != values[key]):
            yield from ((key, step), (step, key))
    if playable is None or playable.order is None:
        return
    root, listed = key[: -len(entry)], list(defaults())
    for other in values:
        # In a table of two ways, an entry is held only against its own row and its own column.
        if other[: len(root)] != root or sum(map(str.__ne__, key, other)) != 1:
            continue
        if values[other] != values[key]:
            yield from ((key, other), (other, key))  # Only the way that holds now is kept.
        elif playable.order != "kept" and key in listed and other in listed:
            first, last = sorted((key, other), key=listed.index)
            yield (first, last) if playable.order == "rising" else (last, first)


def _of_a_column(
    values: Mapping[Key, object], column: list[Key], key: Key
) -> Iterator[tuple[Key, Key]]:
    """A column of a team's own table is a series if it only rises, or only falls."""
    if len(column) < _SHORTEST_SERIES or len({values[each] for each in column}) == 1:
        return
    for series in column, column[::-1]:
        steps = list(pairwise(series))
        if all(_rises(values, *pair) for pair in steps):
            yield from (pair for pair in steps if key in pair)
