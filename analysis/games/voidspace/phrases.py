"""Voidspace's studies and their inputs, as a sentence names them."""

from analysis.design.phrasing import Phrase
from sims.voidspace.terms import HELMS

OCCASIONS = {
    "push": "in a push",
    "race": "in a race",
    "challenge": "in a challenge",
    "void": "on a void trip",
    "fold": "on a folding trip",
}


def _having(thing: str, lack: str) -> Phrase:
    return {"yes": f"with {thing}", "no": f"with {lack}"}


INPUTS: dict[str, Phrase] = {
    "skill": "at skill {it}",
    "helpers": "with {it:helper}",
    "helper_skill": "with helpers at skill {it}",
    "npc": {"yes": "by an NPC crew", "no": "by heroes"},
    "navigator_level": "with a level {it} Navigator",
    "helm": {helm: f"with a {helm} helm" for helm in HELMS},
    "maneuverability": "with Maneuverability {it:+}",
    "rigging_breaks": "with {it:rigging break}",
    "extra_turns": "with {it:extra Free Turn}",
    "runner_speed": "with the runner at speed {it}",
    "chaser_speed": "with the chaser at speed {it}",
    "runner_skill": "with the runner at skill {it}",
    "chaser_skill": "with the chaser at skill {it}",
    "runner_helpers": "with {it:helper} on the runner",
    "chaser_helpers": "with {it:helper} on the chaser",
    "gap": "from {it:hex/hexes} apart",
    "escape_gap": "with escape at {it:hex/hexes}",
    "round_limit": "of at most {it:round}",
    "checks": "with {it:hero/heroes}",
    "crew": "with a mixed crew ({it})",
    "parsecs": "of {it:parsec}",
    "challenge_every": "with a challenge every {it:day}",
    "folds": "of {it:fold}",
    "bonded": _having("a bonded Navigator", "an unbonded Navigator"),
    "mana": _having("mana", "no mana"),
    "knows_rune": _having("the Waygate's rune known", "the Waygate's rune unknown"),
    "waygate": _having("a Waygate", "no Waygate"),
    "clearance": "at {it:yard} from a massive body",
}
