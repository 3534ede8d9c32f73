"""Where a house rule may step into Voidspace's mechanics."""

from sims.language.moments import Moment, Offer
from sims.voyage.moments import ADDS, DAY_START, PORT

PUSH = Moment(
    "push",
    ("die", "skill"),
    ("speed_gain",),
    *ADDS,
    Offer(changes=("skill",)),
    after=("failed",),
    occasion="each push",
)
CHALLENGE = Moment(
    "challenge", (), ("die",), *ADDS, Offer(), occasion="each roll for a complication"
)

MOMENTS = (PUSH, CHALLENGE, DAY_START, PORT)
