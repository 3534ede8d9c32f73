"""Figures that the goal leaves open.

Where the goal cannot tell taking a choice from declining it, best play declines. Taking it would be
just as good, so a metric that differs between the two is given both ways.
"""

import math
from dataclasses import replace
from functools import lru_cache

from analysis.catalogue.declaration import Metric
from analysis.catalogue.wording import figure, joined, spaced, told_apart
from analysis.running.exact import exact_in, solved
from sims.program.measured import Measured
from sims.program.playing import Playing, playing_in
from sims.program.process import Process, program_of
from sims.solve.offers import Offers
from sims.solve.policy import policy_of
from sims.solve.solution import Solution

# The columns that hold the second way, in a study's results and in `choices`.
IF_TAKEN, WITH_TIES = "exact_if_taken", "taken_with_ties"
BOTH_WAYS = (
    "At times the goal cannot tell a choice's options apart. Where two figures are given, the "
    "first declines such a choice or leans to its earlier options, and the second takes it or "
    "leans to the later. To settle which, add that metric to the goal."
)
FIRST_WAY_ONLY = (
    "At times the goal cannot tell a choice's options apart, and some of these figures depend on "
    "which is picked. Here such a choice is declined, or leans to its earlier options."
)


def taking_ties(process: Process) -> Process | None:
    """The same process with tied choices taken, or None if best play meets no tie."""
    if isinstance(process, Measured):
        taking = taking_ties(process.inner)
        return taking and replace(process, inner=taking)
    return _taking_ties(process) if isinstance(process, Playing) else None


@lru_cache(maxsize=4_096)
def _taking_ties(playing: Playing) -> Playing | None:
    if not program_of(playing).choices or not policy_of(playing).meets_ties:
        return None
    return replace(playing, play=replace(playing.play, takes_ties=True))


def notes_on_mixes(process: Process) -> list[str]:
    playing = playing_in(process)
    if not playing or not (choices := _with_equal_mixes(playing)):
        return []
    named = joined([f"“{spaced(each)}”" for each in choices])
    return [
        f"Several mixes of {named} are equally good for the goal, and "
        "other metrics may depend on which is played. This one leans to the earlier options."
    ]


@lru_cache(maxsize=4_096)
def _with_equal_mixes(playing: Playing) -> tuple[str, ...]:
    if not _taking_ties(playing):
        return ()
    policy = policy_of(playing)
    if not policy.decisions.choices.is_secret.any():
        return ()
    return tuple(it for it in program_of(playing).choices if Offers(policy, it).has_equal_mixes)


def solved_taking_ties(process: Process) -> Solution | None:
    taking = taking_ties(process)
    return None if taking is None else solved(taking)


def exact_if_taken(taking: Solution | None, metric: Metric, exact: float) -> float:
    """The metric with tied choices taken, or NaN if that is no different from its `exact` value."""
    return if_different(exact_in(taking, metric) if taking else None, exact)


def if_different(taken: float | None, exact: float) -> float:
    if taken is None or math.isnan(exact) or math.isclose(taken, exact, rel_tol=1e-8):
        return math.nan
    return taken


def both_ways(exact: float, if_taken: float, unit: str) -> str:
    """Such as "1.48 levels or 0.9 levels", or just the first if ties do not matter."""
    if math.isnan(if_taken):
        return figure(exact, unit)
    return " or ".join(told_apart(exact, if_taken, unit))
