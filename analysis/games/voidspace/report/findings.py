"""What stands out in Voidspace's rules. Each is worded from its answers, or dropped if untrue."""

from itertools import pairwise

from analysis.catalogue.wording import figure, joined
from analysis.games.voidspace.report.rulebook import helm_ratings
from analysis.reporting.facts import Facts

SKILL, CHECKS, HELPERS = 50, range(1, 9), range(11)


def odd_checks(facts: Facts) -> tuple[str, str] | None:
    answers = facts.answers("challenge", "complication", skill=SKILL, checks=CHECKS)
    odds = {each.cells["checks"]: each for each in answers}
    odd = range(3, CHECKS[-1], 2)
    if not all(odds[n - 1].value < odds[n].value > odds[n + 1].value for n in odd):
        return None
    chances = joined([str(odds[checks]) for checks in (2, 3, 4)])
    return (
        f"At skill {SKILL}, an odd number of challenge checks is worse than the even number "
        "below it",
        f"The chance of a complication is {chances} for 2, 3 and 4 checks, and the pattern holds "
        f"up to {CHECKS[-1]}.",
    )


def helpers(facts: Facts) -> tuple[str, str] | None:
    gains = facts.answers("push", "speed_gain", skill=SKILL, helpers=HELPERS)
    most = max(HELPERS, key=lambda count: gains[count].value)
    later = [gain.value for gain in gains[most:]]
    if most == HELPERS[-1] or not all(fewer > more for fewer, more in pairwise(later)):
        return None
    past = f"past {figure(most, 'helpers')}, more of them" if most else "helpers"
    return f"At skill {SKILL}, {past} slow the ship", (
        f"A push gains {gains[most]} with {most} and {gains[-1]} with {HELPERS[-1]}. Helpers act "
        "through the cooperative roll, which we borrow from Basic Roleplaying, not from the book."
    )


def void_table(facts: Facts) -> tuple[str, str]:
    listed, given = set(facts.rules.void.table_ratings), helm_ratings(facts.rules)
    faults = [
        words.format(joined([str(rating) for rating in sorted(ratings)]))
        for words, ratings in (
            ("lists SR {}, which no helm gives", listed - given),
            ("omits SR {}, which a helm does give", given - listed),
        )
        if ratings
    ]
    turns = (
        "The book takes Free Turns from the Maneuverability Bonus in one place and from the "
        "Class in another. We use the Bonus."
    )
    if not faults:
        return "Free Turns have two sources", turns
    return f"The void table {', and '.join(faults)}", f"Free Turns need a fix too. {turns}"
