"""Where a house rule may step into Aether's mechanics."""

from sims.language.moments import Moment, Offer
from sims.voyage.moments import ADDS, DAY_START, PORT

LEANS = "advantage", "disadvantage"
_SIDES = "runner_", "chaser_"


def _check(name: str, occasion: str, *also_changes: str) -> Moment:
    reads = tuple(each for each in ("die", "bonus", "exhaustion") if each not in also_changes)
    before = Offer(("exhaustion",), ("bonus", "dc", *LEANS), switches=LEANS)
    changes = "total", "dc", *also_changes
    return Moment(name, reads, changes, *ADDS, before, after=("failed",), occasion=occasion)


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
    occasion="each round of a chase",
    positions=(("band", "bands"),),
)
FATIGUE = _check("fatigue", "each save at the helm", "exhaustion")
NAVIGATION = _check("navigation", "each navigation check", "extra_days")
HAZARD = _check("hazard", "each check to steer past a hazard")
LOCK = _check("lock", "each try at a lock")
PATROL = _check("patrol", "each check to fool a patrol")

MOMENTS = (CHASE, FATIGUE, NAVIGATION, HAZARD, LOCK, PATROL, DAY_START, PORT)
