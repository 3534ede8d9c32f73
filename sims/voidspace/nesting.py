"""Whether complications that call for further rolls come to an end, and how far to follow them.

If a roll calls for R more, the rolls owed are a random walk with steps of R - 1. Their total has a
finite mean only if E[R] < 1. The walk ever rises by k with a chance of at most z^-k, where z > 1
solves E[z^R] = z (Lundberg's inequality).
"""

import math

import numpy as np

from sims.language.house import House
from sims.values import InputError
from sims.voidspace.complications import Complications
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rules import D100, ChallengeRules
from sims.voidspace.terms import COMPLICATIONS

_MOST_OWED_UNDER_HOUSE_RULES = 200
_TOO_RARE_TO_FOLLOW = 1e-14


def refuse_endless(rules: ChallengeRules, table: Complications) -> None:
    further = table.further_rolls
    is_endless = rules.roll_twice == "nested" and further @ np.arange(len(further)) > 1 - 1e-9
    if is_endless and table.is_the_books:
        raise InputError(
            f"challenge.table.rigging: at {rules.table.rigging}, half the table or more "
            "says to roll twice, so the average number of complications is infinite. Raise it "
            f"above {D100 // 2}, or set challenge.roll_twice to once or choose."
        )
    if not np.isin(table.trouble_at(table.die.faces), table.final).any():
        raise InputError(
            f"tables.{COMPLICATIONS}: every row says to roll again. Rolls is how many more "
            "times to roll, so leave it empty in an ordinary row."
        )
    if is_endless:
        raise InputError(
            f"tables.{COMPLICATIONS}: the average roll calls for at least one more, so the "
            "average number of complications is infinite. Lower the Rolls, make those rows "
            "rarer, or set challenge.roll_twice to once or choose."
        )


def most_owed(table: Complications, house: House, challenges: int) -> float:
    """A trial that owes more rolls than this at once is unresolved."""
    if house.has(CHALLENGE):
        return _MOST_OWED_UNDER_HOUSE_RULES
    chance = _TOO_RARE_TO_FOLLOW / max(1, challenges)
    most, polynomial = len(table.further_rolls) - 1, np.polynomial.Polynomial
    roots = (polynomial(table.further_rolls) - polynomial([0, 1])).roots()
    z = max(roots[np.isreal(roots)].real, default=1)
    return max(most, 1) + (math.log(1 / chance, z) if z > 1 + 1e-9 else 0)
