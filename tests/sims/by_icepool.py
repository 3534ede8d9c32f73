"""The same questions put to icepool, written from the books and sharing no code with helmsim."""

import icepool
from icepool import Die, d20

ROLLS = {
    "normal": lambda die: die,
    "advantage": lambda die: die.highest(2),
    "disadvantage": lambda die: die.lowest(2),
}


def chase(edge, start=1, capture="win_at_close", die=d20, roll="normal", margin=5):
    """The chance of escape."""
    lead = ROLLS[roll](die) + edge - die
    move = lead.map(lambda by: 1 if by >= margin else -1 if by < 0 else 0)

    def one_round(band, step):
        if band in (-1, 3):
            return band
        return -1 if capture == "reach_close" and step < 0 and band <= 1 else band + step

    return float(icepool.map(one_round, Die([start]), move, repeat="inf").probability(3))


def fatigue(days, save, edition="2024", heals=False):
    """The die of the final level of Exhaustion."""
    levels = Die([0])
    for day in range(4, days + 1):

        def one_day(level, dc=7 + day):
            if level == 6:
                return 6
            level = max(0, level - heals)
            roll = d20 - 2 * level if edition == "2024" else d20.lowest(2) if level >= 3 else d20
            return level + (roll + save < dc)

        levels = levels.map(one_day)
    return levels


def navigation(lane_days, bonus, dc=15, roll="normal"):
    """The die of the trip's length, in half days."""
    failed = ROLLS[roll](d20) + bonus < dc
    to_go = {-1: Die([0]), 0: Die([0])}
    for left in range(1, 4 * lane_days + 1):
        to_go[left] = failed.if_else(to_go[left - 1] + 1, to_go[left - 2])
    return to_go[4 * lane_days] + 4 * lane_days


def hazard(dc, bonus):
    short = dc - bonus - d20
    return short.map(lambda by: 0 if by <= 0 else (2 if by < 5 else 4) @ icepool.d10)
