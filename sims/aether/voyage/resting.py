"""The days on which an Aether ship stands still, so that its mages can rest."""

from functools import partial

import numpy as np

from sims.aether.navigation import DAY, in_days
from sims.aether.rota import Rota
from sims.aether.voyage.plan import BEST, NEVER, RESTING_NAMES
from sims.aether.voyage.vessel import DAYS_BEGUN, STRANDED, AetherVessel
from sims.arrays import Bools
from sims.language.conditions import Condition
from sims.program.builder import Body, Builder
from sims.program.state import Changes, State


def rest_or_sail(vessel: AetherVessel, rota: Rota, sail: Body, ships: Builder) -> None:
    """The ship rests for the day if its rota demands it, and otherwise as `rest_when` says."""
    rest_day = partial(rest, rota, 1, "with the ship still")

    def as_planned(ships: Builder) -> None:
        if vessel.rest_when == BEST:
            ships.may("rest", rest_day, sail)
        elif vessel.rest_when == NEVER:
            sail(ships)
        else:
            ships.when(partial(_wants_rest, vessel), rest_day, otherwise=sail)

    adrift = partial(STRANDED.befall, words="No mage is left alive: stranded.")
    ships.when(lambda state: rota.mages.living(state) == 0, adrift)
    ships.new_round()
    ships.apply(lambda state, roll: rota.hand_over(state), {})
    if rota.rest_every:
        ships.when(rota.must_rest, rest_day, otherwise=as_planned)
    else:
        as_planned(ships)


def rest(rota: Rota | None, days: int, where: str, ships: Builder) -> None:
    def step(state: State, roll: State) -> Changes:
        return {**(rota.rest(state, days) if rota else {}), DAYS_BEGUN: days}

    ships.apply(step, {}, partial(_tell_rest, rota, days, where))


def _wants_rest(vessel: AetherVessel, state: State) -> Bools:
    habit, sights = Condition(vessel.rest_when, RESTING_NAMES), vessel.sights
    return habit({name: np.asarray(sights[name](state)) for name in habit.reads})


def _tell_rest(
    rota: Rota | None, days: int, where: str, before: State, roll: State, after: State
) -> str:
    level = f" Exhaustion is now {rota.mages.worst(after)}." if rota else ""
    return f"Rest for {in_days(days * DAY)} {where}.{level}"
