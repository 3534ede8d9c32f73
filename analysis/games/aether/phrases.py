"""Aether's studies and their inputs, as a sentence names them."""

from analysis.design.phrasing import Phrase
from sims.aether.terms import ROLLS, SPEEDS

OCCASIONS = {
    "chase": "in a chase",
    "fatigue": "on a crossing",
    "navigation": "on an off-lane trip",
    "fuel": "on a rune-helm trip",
    "route": "on the lanes",
    "hazard": "at a hazard",
    "lock": "at a helm lock",
    "patrol": "at a patrol",
}


def _ship(words: str) -> Phrase:
    """A ship goes by its name, or is only a speed."""
    return {"": words.format("the {it}"), **{it: words.format(f"a {it} ship") for it in SPEEDS}}


def _roll(who: str) -> Phrase:
    leaning = {name: f"with {name.title()} for the {who}" for name, lean in ROLLS.items() if lean}
    plain = f"with no Advantage for the {who}"
    return {"": f"with the {who} rolling {{it}}", "normal": plain, **leaning}


def _crew(whose: str) -> Phrase:
    return {"yes": f"with a short crew{whose}", "no": f"with a full crew{whose}"}


INPUTS: dict[str, Phrase] = {
    "runner": _ship("with {} running"),
    "chaser": _ship("with {} chasing"),
    "runner_bonus": "with a {it:+} running pilot",
    "chaser_bonus": "with a {it:+} chasing pilot",
    "runner_roll": _roll("runner"),
    "chaser_roll": _roll("chaser"),
    "start": "from {it}",
    "round_limit": "of at most {it:round}",
    "runner_short_crew": _crew(" on the runner"),
    "chaser_short_crew": _crew(" on the chaser"),
    "long_chase": {"yes": "on the long clock", "no": "on the usual clock"},
    "days": "of {it:helm day}",
    "con_save": "with a {it:+} Constitution save",
    "con_roll": _roll("mage"),
    "rest_every": {"": "with a rest after every {it:helm day}", "never": "with no rest days"},
    "mages": "with {it:mage}",
    "lane_days": "of {it:lane day}",
    "origin": "from {it}",
    "destination": "to {it}",
    "ship": _ship("in {}"),
    "nav_bonus": "with a {it:+} navigator",
    "nav_roll": _roll("navigator"),
    "charts": {"none": "with no charts", "old": "with old charts", "fresh": "with fresh charts"},
    "dark_rim": {"yes": "near the Dark Rim", "no": "far from the Dark Rim"},
    "weak_current": {"yes": "in a weak current", "no": "in a fair current"},
    "short_crew": _crew(""),
    "off_lane": {"yes": "off the lanes", "no": "on the lanes"},
    "crystals": "with {it:crystal} aboard",
    "dock_hops": "with {it:hop} to or from a dock",
    "hazard": "({it})",
    "pilot_bonus": "with a {it:+} pilot",
    "pilot_roll": _roll("pilot"),
    "bonus": "with a {it:+} thief",
    "lock_roll": _roll("thief"),
    "tries": "with {it:try/tries}",
    "licence": {
        "none": "with no licence",
        "fake": "with a fake licence",
        "real": "with a real licence",
    },
    "deception_bonus": "with a {it:+} talker",
    "deception_roll": _roll("talker"),
    "stops": "with {it:stop}",
}
