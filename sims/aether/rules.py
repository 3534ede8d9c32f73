"""What values Aether's settings may take. The settings themselves are in rules.toml."""

from fractions import Fraction
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from sims.aether.terms import MAX_BANDS, MAX_DAYS, SPEEDS
from sims.config.readers import between, one_of, ranging
from sims.config.schema import DC, Bonus, Count, Crowns, Dice, Names, Section, Share, Switch, Text
from sims.config.settings import ruling
from sims.values import InputError, about, bare, choose, find
from sims.voyage.rules import GameRules

Margin = Annotated[int, between(0, 100)]
Level = Annotated[int, between(1, 100)]
Factor = Annotated[Fraction, ranging(0.1, 10)]
LaneTime = Annotated[Fraction, ranging(0, MAX_DAYS)]
_AS_PAIRS = AfterValidator(lambda table: tuple(table.items()))


class ChaseRules(Section):
    dice: Dice
    bands: Annotated[Names, Field(min_length=1, max_length=MAX_BANDS)]
    gun_bands: Names
    # As pairs, because a chase must be hashable for its answers to be cached.
    band_feet: Annotated[dict[str, Annotated[int, between(0, 10**9)]], _AS_PAIRS]
    start: Text
    close_margin: Margin
    open_margin: Margin
    faster_bonus: Bonus
    slow_penalty: Bonus
    round_seconds: Count
    long_round_minutes: Count
    stack_speed: Switch
    short_crew_is_slow: Switch
    capture: Annotated[str, ruling("chase.capture")]

    @property
    def middle_band(self) -> int:
        return (len(self.bands) - 1) // 2

    @property
    def start_band(self) -> int:
        named = find(self.start, self.bands)
        return self.middle_band if named is None else self.bands.index(named)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if len(set(map(bare, self.bands))) < len(self.bands):
            raise InputError("bands: each band needs a name of its own.")
        if self.close_margin == self.open_margin == 0:
            raise InputError("close_margin and open_margin cannot both be 0: a tie has one winner.")
        with about("start"):
            choose(self.start, dict.fromkeys([*self.bands, "middle"]), "band")
        with about("gun_bands, which must be among the bands"):
            for band in self.gun_bands:
                choose(band, self.bands, "band")
        return self


class FatigueRules(Section):
    dice: Dice
    free_days: Count
    base_dc: DC
    dc_step: Bonus
    helm_hours: Annotated[int, between(0, 24)]
    spell_level: Count
    nightly_rest: Annotated[str, ruling("fatigue.nightly_rest")]


class ExhaustionRules(Section):
    penalty: Margin
    death_level: Level
    healed_by_rest: Margin
    check_disadvantage_level: Level
    save_disadvantage_level: Level
    edition: Annotated[str, ruling("exhaustion.edition")]


class TravelRules(Section):
    dock_minutes: dict[str, Annotated[int, between(0, 10_000)]]
    same_region: dict[str, LaneTime]
    core_to_outer: dict[str, LaneTime]
    neighbouring: dict[str, LaneTime]
    across: dict[str, LaneTime]
    neighbours: tuple[Annotated[Names, Field(min_length=2, max_length=2)], ...]


class Ship(Section):
    size: Text
    speed: Annotated[str, one_of("speed", *SPEEDS)]


class NavigationRules(Section):
    dice: Dice
    dc: DC
    dark_rim_dc: DC
    off_lane_factor: Factor
    weak_current_factor: Factor
    days_lost: Annotated[Fraction, ranging(0, 10)]
    added_days_roll: Switch


class FuelRules(Section):
    burn: dict[str, Annotated[Fraction, ranging(0, 1_000)]]
    crystal_price: Crowns
    rounding: Annotated[str, ruling("fuel.rounding")]


class HazardRules(Section):
    dice: Dice
    dc: dict[str, DC]
    no_check: Names
    scrape: Dice
    hard_hit: Dice
    hard_hit_margin: Count

    @property
    def names(self) -> list[str]:
        return [*self.dc, *self.no_check]


class LockRules(Section):
    dice: Dice
    dc: DC


class PatrolRules(Section):
    dice: Dice
    fake_dc: DC
    fine: Annotated[int, between(0, 1_000_000)]
    seizure_chance: Share


class AetherRules(GameRules):
    chase: ChaseRules
    fatigue: FatigueRules
    exhaustion: ExhaustionRules
    travel: TravelRules
    regions: dict[str, Annotated[str, one_of("kind of region", "core", "outer", "dark")]]
    ships: dict[str, Ship]
    navigation: NavigationRules
    fuel: FuelRules
    hazard: HazardRules
    lock: LockRules
    patrol: PatrolRules

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        for name, ship in self.ships.items():
            with about(f"ships.{name}.size"):
                choose(ship.size, self.fuel.burn, "size")
        with about("travel.neighbours"):
            for pair in self.travel.neighbours:
                for region in pair:
                    choose(region, self.regions, "region")
        return self
