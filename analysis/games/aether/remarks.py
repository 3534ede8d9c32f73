"""What Aether's studies say of inputs that will not count as their giver may expect."""

from __future__ import annotations

from collections.abc import Iterator

import sims
from analysis.catalogue.declaration import Inputs
from analysis.catalogue.wording import idle
from sims.values import bare, find


def start_of(rules: sims.Rules) -> str:
    band: str = rules.chase.bands[rules.chase.start_band]
    return band


def on_chase(rules: sims.Rules, inputs: Inputs) -> Iterator[str]:
    start, usual = start_of(rules), start_of(sims.load_rules())
    if inputs["start"] is None and bare(start) != bare(usual):
        yield f"Under these rules the chase starts at {start}, not {usual}."
    if not rules.chase.short_crew_is_slow:
        why = "while chase.short_crew_is_slow is false"
        yield from idle(inputs, why, runner_short_crew=False, chaser_short_crew=False)


def on_fatigue(rules: sims.Rules, inputs: Inputs) -> Iterator[str]:
    if inputs["mages"] > 1 and inputs["rest_every"] is None:
        yield (
            f"Even with rest-every never, the {inputs['mages']} mages take turns: each hands over "
            "the helm when the days that need no save are up."
        )
    if inputs["rest_every"] is not None and inputs["rest_every"] >= inputs["days"]:
        yield from idle(inputs, "on a trip that is over within one turn", rest_every=None, mages=1)


def on_sailing(rules: sims.Rules, inputs: Inputs) -> Iterator[str]:
    if not inputs.get("off_lane", True):
        given = inputs | {"dark_rim": bool(inputs["dark_rim"])}
        why = "on the lanes, where no check is made"
        yield from idle(given, why, nav_bonus=0, nav_roll="normal", charts="none", dark_rim=False)
    elif inputs["charts"] == "fresh" and inputs["nav_roll"] == "advantage":
        yield "Fresh charts give Advantage already, and it does not stack."


def on_fuel(rules: sims.Rules, inputs: Inputs) -> Iterator[str]:
    yield from on_sailing(rules, inputs)
    if not rules.fatigue.free_days:
        yield "There is no break-even wage: with no free days, no rest spares a mage the saves."


def on_hazard(rules: sims.Rules, inputs: Inputs) -> Iterator[str]:
    if find(inputs["hazard"], rules.hazard.no_check):
        yield from idle(inputs, "where no check is made", pilot_bonus=0, pilot_roll="normal")


def on_patrol(rules: sims.Rules, inputs: Inputs) -> Iterator[str]:
    if inputs["licence"] != "fake":
        why = "without a fake licence"
        yield from idle(inputs, why, deception_bonus=0, deception_roll="normal")
