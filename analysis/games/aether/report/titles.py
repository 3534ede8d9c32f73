"""The point of each of Aether's figures that no finding makes."""

from analysis.catalogue.wording import figure, joined
from analysis.games.aether.report.cases import CON_SAVE, readings, slow_crossing
from analysis.reporting.facts import Facts


def speeds(facts: Facts) -> str:
    fast = facts.answer("chase", "escaped", runner="fast", chaser="slow")
    slow = facts.answer("chase", "escaped", runner="slow", chaser="fast")
    return f"A fast ship escapes a slow one {fast} of the time; the other way round, {slow}"


def pace(facts: Facts) -> str:
    rounds, idle, comeback = (
        facts.answer("chase", metric, pacing="escaped")
        for metric in ("rounds", "idle_rounds", "comeback")
    )
    return (
        f"A chase between equal ships lasts {rounds} on average, with the odds unmoved in {idle}, "
        f"and {comeback} of chases are comebacks"
    )


def _on_a_crossing(facts: Facts, metric: str, **given: object) -> list[str]:
    """The typical mage's answers after a slow crossing."""
    days = slow_crossing(facts.rules)
    return [*map(str, facts.answers("fatigue", metric, days=days, con_save=CON_SAVE, **given))]


def nights(facts: Facts) -> str:
    days = slow_crossing(facts.rules)
    each = _on_a_crossing(facts, "exhaustion", vary=readings("fatigue.nightly_rest"))
    costs = list(dict.fromkeys(each))
    opening = "Depending on the reading" if costs[1:] else "On every reading"
    return f"{opening}, the cost of {figure(days, 'days')} is {joined(costs, ' or ')}"


def editions(facts: Facts) -> str:
    days = slow_crossing(facts.rules)
    (new,), (old,) = (
        _on_a_crossing(facts, "dead", set={"exhaustion.edition": year}) for year in ("2024", "2014")
    )
    rules = "either edition" if new == old else f"the 2024 rules and {old} under 2014's"
    return f"In {figure(days, 'days')}, {new} of mages die under {rules}"


def rest(facts: Facts) -> str:
    never, rested = _on_a_crossing(facts, "dead", rest_every=[None, 6])
    if never == rested:
        return f"With or without a rest day after every 6, {never} of lone mages die"
    return f"A rest day after every 6 takes a lone mage's deaths from {never} to {rested}"


def hazard(facts: Facts) -> str:
    damage = facts.answer("hazard", "damage", hazard="rock_field", pilot_bonus=4)
    return f"A rock field costs a +4 pilot {damage} on average"


def lock(facts: Facts) -> str:
    one, five = map(str, facts.answers("lock", "opened", bonus=4, tries=[1, 5]))
    tries = "in one try or five" if one == five else f"at one try, and {five} in five"
    return f"A +4 thief opens a lock {one} of the time {tries}"


def patrol(facts: Facts) -> str:
    fined = facts.answer("patrol", "fined", deception_bonus=4, stops=3)
    return f"Over three stops, a +4 talker is fined {fined} of the time"
