"""Where a house rule may step into Voidspace's mechanics."""

from sims.language.moments import Moment
from sims.voyage.moments import ADDS, DAY_START, PORT

PUSH = Moment("push", ("die", "skill"), ("speed_gain",), *ADDS)
CHALLENGE = Moment("challenge", (), ("die",), *ADDS)

MOMENTS = (PUSH, CHALLENGE, DAY_START, PORT)
