"""Where a house rule may step into Aether's mechanics."""

from sims.language.moments import Moment, Offer
from sims.voyage.moments import ADDS, DAY_START, PORT

LEANS = "advantage", "disadvantage"
_SIDES = "runner_", "chaser_"


def _check(name: str, *also_changes: str) -> Moment:
    reads = tuple(each for each in ("die", "bonus", "exhaustion") if each not in also_changes)
    before = Offer(("exhaustion",), ("bonus", "dc", *LEANS), switches=LEANS)
    return Moment(name, reads, ("total", "dc", *also_changes), *ADDS, before, after=("failed",))


CHASE = Moment(
    "chase",
    ("band", "in_gun_range", "runner_die", "chaser_die", "runner_bonus", "chaser_bonus"),
    ("runner_total", "chaser_total", "shift"),
    *ADDS,
    before=Offer(
        ("band", "in_gun_range"),
        tuple(side + name for side in _SIDES for name in ("bonus", *LEANS)),
        switches=tuple(side + name for side in _SIDES for name in LEANS),
    ),
    after=("escaped", "caught"),
    verdicts=("escaped", "caught"),
)
FATIGUE = _check("fatigue", "exhaustion")
NAVIGATION = _check("navigation", "extra_days")
HAZARD = _check("hazard")
LOCK = _check("lock")
PATROL = _check("patrol")

MOMENTS = (CHASE, FATIGUE, NAVIGATION, HAZARD, LOCK, PATROL, DAY_START, PORT)
