"""What can be turned: a rule's or a voyage's key, its present value, and the values to try."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, cast

from analysis.catalogue.wording import cell_text
from analysis.design.playable import as_a_setting, playable_values, roughness
from analysis.design.thresholds import Thresholds
from analysis.inputs.cases import Cell
from analysis.inputs.scenarios import rule_cell
from sims import InputError, Rules, load_rules
from sims.config.settings import Key, Kind, Setting
from sims.config.voyages import VoyageFile
from sims.rules import as_text, is_voyage_key, key_of, settings_of, values_of, voyage_edits
from sims.values import about, fraction, plain

_STEP_OF_A_CHANCE = Fraction(1, 20)
# A round number is worth going this much further for: from 5, to 20 and not to 17.
_DETOUR = Fraction(1, 3)


@dataclass(frozen=True)
class Tunable:
    """A number in the rules or in a voyage, and the size of one step."""

    key: str
    value: Any
    step: Fraction

    def moved(self, steps: int) -> Any:
        return plain(Fraction(str(self.value)) + steps * self.step)

    def nudged(self, rules: Rules) -> dict[int, Rules]:
        """The rules with this number one step down and one up, wherever they allow it."""
        found = {}
        for steps in -1, 1:
            with suppress(InputError):
                found[steps] = load_rules(rules, {self.key: self.moved(steps)})
        return found


@dataclass(frozen=True)
class Knob:
    """The values to try for one key. Its present value is first, since it may be left alone.

    It has a `step` if its values are a playable range, and not a designer's own list.
    """

    key: str
    values: tuple[Cell, ...]
    step: Fraction | None = None

    @cached_property
    def numbers(self) -> list[Fraction]:
        """Its values, if they are all numbers."""
        found = [number for each in self.values if (number := fraction(each)) is not None]
        return found if len(found) == len(self.values) else []

    def told(self, value: Cell) -> str:
        return f"{self.key} {cell_text(self.values[0]) or 'as it is'} -> {cell_text(value)}"

    def distance(self, value: Cell) -> float:
        """From the present value: in steps if it has a `step`, or else as a share of its span."""
        if not (numbers := self.numbers):
            return 1.0  # Any word is as far away as any other.
        gap = abs(Fraction(str(value)) - numbers[0])
        if self.step is None:
            return float(gap / (max(numbers) - min(numbers)))
        steps = gap / self.step * (1 + _DETOUR * roughness(Fraction(str(value))))
        # Between edits of as many steps, prefer the one that changes its number by a smaller share.
        return float(steps + self.step / (abs(numbers[0]) + self.step) / 2)

    def keeping(self, values: Iterable[Cell]) -> "Knob":
        return replace(self, values=(self.values[0], *values))


def printed_numbers(rules: Rules) -> Iterator[Tunable]:
    values = values_of(rules)
    for key, setting in settings_of(rules).items():
        if setting.kind is Kind.PRINTED and fraction(values[key]) is not None:
            yield Tunable(".".join(key), values[key], _step(key, setting))


def voyage_numbers(rules: Rules, voyage: VoyageFile) -> Iterator[Tunable]:
    for key, value in _as_set(voyage, rules).values.items():
        if fraction(value) is not None:
            yield Tunable(".".join(key), value, _step(key, None))


def knob(rules: Rules, key: str, values: Sequence[object], voyages: Sequence[VoyageFile]) -> Knob:
    """A knob with these values, each checked. A voyage's key is looked up in `voyages`."""
    key = ".".join(key_of(rules, key))
    tidy = [present_value(load_rules(rules, {key: value}), key, voyages) for value in values]
    return Knob(key, tuple(dict.fromkeys([present_value(rules, key, voyages), *tidy])))


def playable_knob(
    rules: Rules, key: str, voyages: Sequence[VoyageFile] = (), dice: Thresholds | None = None
) -> Knob:
    """A knob with a ruling's playable readings, or a number's playable values, nearest first."""
    path = key_of(rules, key)
    key, present = ".".join(path), present_value(rules, key, voyages)
    setting = settings_of(rules).get(path)
    if setting and setting.readings:
        # The defaults depart from the book as written only where that cannot be played.
        readings = [each for each in setting.readings if each != setting.as_written]
        return knob(rules, key, readings, voyages)
    if str(present).lower() in ("true", "false"):
        return knob(rules, key, [True, False], voyages)
    if (number := fraction(present)) is None:
        raise InputError(f"{key} is not a number, so list the values to try for it.")
    step = _step(path, setting)
    listed = path if setting else as_a_setting(path)
    values = [each for each in playable_values(listed, number, step, dice) if each != number]
    values.sort(key=lambda each: abs(each - number))
    return Knob(key, (present, *(cast(Cell, plain(each)) for each in values)), step)


def _step(key: Key, setting: Setting | None) -> Fraction:
    if setting:
        return Fraction(str(setting.nudge))
    return _STEP_OF_A_CHANCE if key[-1].endswith("chance") else Fraction(1)


def present_value(rules: Rules, key: str, voyages: Sequence[VoyageFile]) -> Cell:
    if not is_voyage_key(rules, key):
        if key_of(rules, key) not in values_of(rules):
            raise InputError(f"{key} is not in the rules yet. Add it to a variant first.")
        return rule_cell(rules, key)
    if not voyages:
        raise InputError(f"{key} belongs to a voyage, and no target is about one.")
    first, *others = (plain(_as_set(voyage, rules).value_at(key)) for voyage in voyages)
    if first is None or any(other != first for other in others):
        return rule_cell(rules, key)
    return first if isinstance(first, int | float) else as_text(first)


def _as_set(voyage: VoyageFile, rules: Rules) -> VoyageFile:
    with about(voyage.path):
        return voyage.edited({".".join(key): value for key, value in voyage_edits(rules).items()})
