"""Pushing the ship for one round."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.arrays import Ints
from sims.language.house import House
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.voidspace import rating
from sims.voidspace.effort import Effort
from sims.voidspace.grades import GRADES, by_grade
from sims.voidspace.moments import PUSH
from sims.voidspace.rules import VoidspaceRules


@dataclass(frozen=True)
class Push(Process):
    effort: Effort
    ship_rating: int
    speed: int
    turns: int
    turn_degrees: int

    note = "The ranges of the grades and the cooperative roll are borrowed from Basic Roleplaying."

    @property
    def start(self) -> dict[str, int]:
        return self.effort.start

    def run(self, builder: Builder) -> None:
        self.effort.push(builder, partial(_tell_opening, self))
        builder.assign({}, partial(_tell_round, self))

    def results(self, end: State) -> Changes:
        return {
            **{name: self.effort.grade(end) == number for number, name in enumerate(GRADES)},
            "speed_gain": self.effort.speed_gain(end),
            "tactical_speed": self.effort.pushed(self.speed, end),
            "free_turns": self.free_turns(end),
            "ship_rating": self.ship_rating,
        }

    def free_turns(self, state: State) -> Ints:
        gained = by_grade(self.effort.rules.turns)[self.effort.grade(state)]
        turns: Ints = np.maximum(self.turns + gained * (not self.effort.house.replaces(PUSH)), 0)
        return turns


def set_up(
    rules: VoidspaceRules,
    *,
    skill: int,
    helpers: int,
    helper_skill: int,
    npc: bool,
    navigator_level: int,
    helm: str,
    maneuverability: int,
    rigging_breaks: int,
    extra_turns: int,
) -> Process:
    ship_rating = rating.ship_rating(rules, navigator_level, helm)
    house = House.of(rules.house_rules, PUSH)
    helpers = 0 if npc else helpers
    effort = Effort("push", rules.d100, rules.push, house, skill, helpers, helper_skill)
    speed = max(0, rating.tactical_speed(rules, ship_rating, maneuverability, rigging_breaks))
    turns = max(0, maneuverability) + extra_turns
    return house.around(Push(effort, ship_rating, speed, turns, rules.tactical.turn_degrees))


def _tell_opening(push: Push, now: State) -> str:
    return f"Ship Rating {push.ship_rating} gives Tactical Speed {push.speed}.\nPush: "


def _tell_round(push: Push, before: State, roll: State, after: State) -> str:
    return (
        f"This round the ship has Tactical Speed {push.effort.pushed(push.speed, after)} "
        f"and {push.free_turns(after)} Free Turns of {push.turn_degrees} degrees."
    )
