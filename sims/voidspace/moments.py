"""Where a house rule may step into Voidspace's mechanics."""

from sims.language.moments import Moment, Offer
from sims.voidspace.terms import COMPLICATIONS
from sims.voyage.moments import ADDS, DAY_START, PORT

PUSH = Moment(
    "push",
    ("die", "skill"),
    ("speed_gain",),
    *ADDS,
    Offer(changes=("skill",)),
    after=("failed",),
    occasion="each push",
    dice="1d100",
)
CHALLENGE = Moment(
    "challenge",
    (),
    ("die",),
    *ADDS,
    Offer(),
    occasion="each roll for a complication",
    dice="1d100",
    table=COMPLICATIONS,
)

MOMENTS = (PUSH, CHALLENGE, DAY_START, PORT)
