from sims.ferry.crossing import Crossing


def set_up(rules, *, plan):
    return Crossing(rules.river.current, plan.boat.oars, plan.rivers)
