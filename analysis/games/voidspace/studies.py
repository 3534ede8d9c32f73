"""The studies of Voidspace."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from analysis.catalogue.declaration import Input, Inputs, Metric, TextInput
from analysis.catalogue.general import ROUND_LIMIT, extent
from analysis.games import declare
from analysis.games.voidspace import remarks
from sims.values import InputError
from sims.voidspace.terms import (
    CHALLENGE_EVERY,
    CHECKS,
    HELMS,
    MAX_CHECKS,
    MAX_FOLDS,
    MAX_PARSECS,
    MAX_SKILL,
    SKILL,
)

if TYPE_CHECKING:
    from sims import Rules


def _skill(name: str, help: str, default: int | None = SKILL, unset: str = "none") -> Input:
    return Input(name, help, default, low=0, high=MAX_SKILL, usual=(5, 100), unit="%", unset=unset)


def _count(name: str, help: str, default: int = 0, low: int = 0, high: int = 100) -> Input:
    return Input(name, help, default, low=low, high=high, usual=(low, 12))


def _tidy_crew(text: object, rules: Rules) -> str:
    from sims.voidspace.crew import read_crew

    return "/".join(f"{skill}={rating}" for skill, rating in read_crew(text, rules))


def _helpers_like_the_lead(rules: Rules, inputs: Inputs) -> Inputs:
    if inputs["npc"]:
        return {"helpers": 0, "helper_skill": inputs["skill"]}
    return {"helper_skill": inputs["skill"]} if inputs["helper_skill"] is None else {}


def _heroes(rules: Rules, inputs: Inputs) -> Inputs:
    skill, checks, crew = inputs["skill"], inputs["checks"], inputs["crew"]
    if crew is None:
        return {"skill": SKILL if skill is None else skill, "checks": checks or CHECKS}
    if skill is not None or checks is not None:
        raise InputError("crew: give either this, or a skill and a number of checks, not both.")
    return {"checks": crew.count("/") + 1}


def _distance(rules: Rules, inputs: Inputs) -> Inputs:
    folds, parsecs = inputs["folds"], inputs["parsecs"]
    if parsecs is None:
        folds = 1 if folds is None else folds
        return {"folds": folds, "parsecs": folds * rules.fold.parsecs}
    if folds is not None:
        raise InputError("folds: give either this or parsecs, not both.")
    return {"folds": Fraction(parsecs, rules.fold.parsecs)}


_LEVEL = Input("navigator_level", "The Navigator's level.", 1, low=1, high=1_000, usual=(1, 8))
_HELM = Input("helm", "The kind of helm.", "minor", options=HELMS, unit="helm")
_HEROES = (
    _skill("skill", "Each hero's Shipboard Skill.", None, str(SKILL)),
    Input(
        "checks",
        "Heroes, who make one check each.",
        None,
        low=1,
        high=MAX_CHECKS,
        unset=str(CHECKS),
        usual=(1, 10),
    ),
    TextInput("crew", "Instead, a mixed crew: navigate=60/spot=45.", None, parse=_tidy_crew),
)
_TROUBLES = (
    Metric("hull_damage", "Damage to the hull", "hull points"),
    Metric("encounters", "Random encounters", "encounters"),
    Metric("sail_breaks", "Sail breaks", "breaks"),
    Metric("rigging_breaks", "Rigging breaks", "breaks"),
)

push = declare(
    "push",
    "How much speed does pushing the ship give?",
    "sims.voidspace.push:set_up",
    (
        _skill("skill", "The lead's Shipboard Skill, or an NPC crew's modifier."),
        _count("helpers", "Heroes who help."),
        _skill("helper_skill", "Each helper's skill.", None, "the lead's"),
        Input("npc", "Whether it is an NPC crew, which rolls once with no helpers.", False),
        _LEVEL,
        _HELM,
        Input("maneuverability", "The ship's Maneuverability Bonus.", usual=(-4, 6)),
        _count("rigging_breaks", "Unrepaired rigging breaks."),
        _count("extra_turns", "Free Turns from Talents and upgrades."),
    ),
    (
        Metric("critical", "Chance of a critical"),
        Metric("special", "Chance of a special"),
        Metric("success", "Chance of a plain success"),
        Metric("failure", "Chance of a plain failure"),
        Metric("fumble", "Chance of a fumble"),
        Metric("speed_gain", "Speed gained", "hexes"),
        Metric("tactical_speed", "Tactical Speed after the push", "hexes"),
        Metric("free_turns", "Free Turns after the push", "turns"),
        Metric("ship_rating", "Ship Rating", "points"),
    ),
    _helpers_like_the_lead,
    remarks.on_push,
)

race = declare(
    "race",
    "Does the running ship get away when both crews push?",
    "sims.voidspace.race:set_up",
    (
        _count("runner_speed", "The runner's Tactical Speed before pushing.", 4),
        _count("chaser_speed", "The chaser's Tactical Speed before pushing.", 4),
        _skill("runner_skill", "The skill of the runner's lead and helpers."),
        _skill("chaser_skill", "The skill of the chaser's lead and helpers."),
        _count("runner_helpers", "Helpers on the runner."),
        _count("chaser_helpers", "Helpers on the chaser."),
        _count("gap", "Hexes between the ships at the start.", 5, 1, 1_000),
        _count("escape_gap", "The gap at which the runner is away.", 10, 2, 1_000),
        ROUND_LIMIT,
    ),
    (
        Metric("escaped", "Chance of escape"),
        Metric("caught", "Chance of capture"),
        Metric("unresolved", "Chance of no ending"),
        Metric("rounds", "Length of the race", "rounds"),
    ),
)

challenge = declare(
    "challenge",
    "How often does a Shipboard Skill challenge go wrong?",
    "sims.voidspace.challenge:set_up",
    _HEROES,
    (
        Metric("complication", "Chance of a complication"),
        Metric("crew_failed", "Chance that the crew fails"),
        *_TROUBLES,
    ),
    _heroes,
)

void = declare(
    "void",
    "How long is a trip at Void Speed, and how troubled?",
    "sims.voidspace.void:set_up",
    (
        _LEVEL,
        _HELM,
        extent("parsecs", "The distance.", 1_000, high=MAX_PARSECS, usual=(50, 2_000)),
        Input(
            "challenge_every",
            "Days between skill challenges.",
            CHALLENGE_EVERY,
            low=0.01,
            high=10_000,
            fractional=True,
            usual=(3, 30),
            unit="days",
        ),
        *_HEROES,
    ),
    (
        Metric("days", "Length of the trip", "days"),
        Metric("untroubled", "Chance of no complication"),
        Metric("complication", "Challenges that bring a complication", "challenges"),
        Metric("crew_failed", "Challenges that the crew fails", "challenges"),
        *_TROUBLES,
    ),
    _heroes,
    round="day",
)

fold = declare(
    "fold",
    "How long does Folding Space take, against Void Speed?",
    "sims.voidspace.fold:set_up",
    (
        _LEVEL,
        extent(
            "folds",
            "The distance. A part fold counts as a whole one.",
            None,
            high=MAX_FOLDS,
            unset="1",
            usual=(1, 20),
        ),
        extent("parsecs", "The distance, instead of folds.", None, high=MAX_PARSECS),
        _HELM,
        Input("bonded", "Whether the Navigator is bonded to the ship.", True),
        Input("mana", "Whether the Navigator can channel mana.", True),
        Input("knows_rune", "Whether the Navigator knows the Waygate's rune.", True),
        Input("waygate", "Whether there is a Waygate to aim at.", True),
        Input(
            "clearance",
            "Yards to the nearest massive body.",
            None,
            low=0,
            high=10**9,
            unset="clear",
            unit="yards",
        ),
    ),
    (
        Metric("days", "Length of the trip", "days"),
        Metric("jumps", "Jumps needed", "jumps"),
        Metric("possible", "Chance that the ship can fold"),
        Metric("void_days", "The same distance at Void Speed", "days"),
    ),
    _distance,
    remarks.on_fold,
)

VOYAGE_METRICS = (
    Metric("arrived", "Chance of arriving"),
    Metric("wrecked", "Chance of being wrecked"),
    Metric("days", "Length of the voyages that arrive", "days"),
    Metric("days_out", "Time until the voyage ends in any way", "days"),
    *_TROUBLES,
    Metric("wrecked_on_leg_{}", "Chance of being wrecked on leg {}"),
)
