"""How often each option of a choice is taken: its mean picks over the choice's mean offers."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from analysis.catalogue.declaration import Metric
from analysis.inputs.cases import Taken
from analysis.running.exact import rounded
from sims.program.habits import fixed_share
from sims.program.playing import picks_of, playing_in
from sims.program.process import Process, program_of
from sims.solve.offers import Offers
from sims.solve.policy import policy_of
from sims.solve.solution import Solution


@lru_cache(maxsize=4_096)
def shares_of(process: Process) -> dict[tuple[str, str], float]:
    """By choice and option, for the choices that come up and are left to best play.

    A yes-or-no choice has the one option "".
    """
    shares: dict[tuple[str, str], float] = {}
    for choice in program_of(process).choices:
        offers = Offers(policy_of(process), choice)
        if offered := offers.visits.sum():
            picks = offers.visits[offers.offer] * offers.chance
            each = np.bincount(offers.option, picks, len(offers.options)) / offered
            options = [None, ""] if offers.is_yes_or_no else offers.options
            pairs = zip(options, each, strict=True)
            shares |= {(choice, it): rounded(share) for it, share in pairs if it is not None}
    return shares


def with_shares(solution: Solution, process: Process, metrics: Iterable[Metric | None]) -> Solution:
    """With a value for each of these metrics that is a share. It is NaN if there is no offer."""
    shares = {it.name: _share(process, it) for it in metrics if isinstance(it, Taken)}
    return replace(solution, means={**solution.means, **shares}) if shares else solution


def _share(process: Process, metric: Taken) -> float:
    playing = playing_in(process)
    assert playing
    if metric.choice not in program_of(playing).choices:
        picks = [pick for pick in picks_of(playing) if pick.name == metric.choice]
        return fixed_share(picks, playing.play.habits, metric.option)
    shares = shares_of(playing)
    comes_up = any(choice == metric.choice for choice, _ in shares)
    return shares.get((metric.choice, metric.option), 0 if comes_up else math.nan)
