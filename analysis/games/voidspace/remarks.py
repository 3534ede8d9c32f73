"""What Voidspace's studies say of inputs that will not count as their giver may expect."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

import sims
from analysis.catalogue.declaration import Inputs
from analysis.catalogue.wording import idle


def on_push(rules: sims.Rules, inputs: Inputs) -> Iterator[str]:
    from sims.voidspace.rating import ship_rating, tactical_speed

    rating = ship_rating(rules, inputs["navigator_level"], inputs["helm"])
    speed = tactical_speed(rules, rating, inputs["maneuverability"], inputs["rigging_breaks"])
    if speed < 0:
        yield f"Tactical Speed would be {speed} before the push, which counts as 0."
    if inputs["npc"]:
        yield from idle(inputs, "on an NPC crew, which rolls once", helpers=0, helper_skill=None)
    elif not inputs["helpers"]:
        yield from idle(inputs, "with no helpers", helper_skill=None)


def on_fold(rules: sims.Rules, inputs: Inputs) -> Iterator[str]:
    folds = inputs["folds"] or Fraction(inputs["parsecs"] or 0, rules.fold.parsecs)
    if folds != math.ceil(folds):
        yield f"A part fold counts as a whole one, which makes {math.ceil(folds):,}."
