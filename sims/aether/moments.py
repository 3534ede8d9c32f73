"""Where a house rule may step into Aether's mechanics."""

from sims.language.moments import Moment
from sims.voyage.moments import ADDS, DAY_START, PORT

_CHECK, _RESULT = ("die", "bonus", "exhaustion"), ("total", "dc")

CHASE = Moment(
    "chase",
    ("band", "in_gun_range", "runner_die", "chaser_die", "runner_bonus", "chaser_bonus"),
    ("runner_total", "chaser_total", "shift"),
    *ADDS,
)
FATIGUE = Moment("fatigue", _CHECK, _RESULT, *ADDS)
NAVIGATION = Moment("navigation", _CHECK, (*_RESULT, "extra_days"), *ADDS)
HAZARD = Moment("hazard", _CHECK, _RESULT, *ADDS)
LOCK = Moment("lock", _CHECK, _RESULT, *ADDS)
PATROL = Moment("patrol", _CHECK, _RESULT, *ADDS)

MOMENTS = (CHASE, FATIGUE, NAVIGATION, HAZARD, LOCK, PATROL, DAY_START, PORT)
