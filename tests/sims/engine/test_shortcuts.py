"""The solver's shortcuts give what the long way gives."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import nbinom

from sims import Die
from sims.simulate.model import Model
from sims.solve import monotone, totals
from sims.solve.absorption import rank_one
from tests.sims.engine.scripted import (
    COIN,
    D4,
    D6,
    Scripted,
    add,
    count,
    in_turn,
    loop,
    stage,
    stop,
    when,
)
from tests.support import assert_conforms


@pytest.mark.parametrize(
    ("amounts", "width"),
    [
        ([[1, 2, 0], [3, 6, 0]], 1),
        ([[1, -2, 0], [-3, 6, 0]], 1),
        ([[0, 0, 0], [0, 0, 0]], 1),
        ([[1, 2, 0], [3, 6 + 1e-10, 0]], 3),
        ([[1, 2, 0], [3, 6, 1e-30]], 3),
        ([[1, -1, 0], [2, -2, 0]], 3),
    ],
)
def test_groups_share_a_column_only_if_they_are_in_proportion(amounts, width):
    states, groups = np.tile([[1, 1, 1, 3, 3, 3], [0, 1, 2, 0, 1, 2]], 2)
    columns, shares = rank_one(states, groups, np.tile(np.ravel(amounts) / 2, 2), (4, 3))
    expected = np.array([[0, 0, 0], amounts[0], [0, 0, 0], amounts[1]])
    assert columns.shape == (4, width)
    assert columns * shares == approx(expected, rel=1e-14, abs=0)


def test_two_groups_are_kept_apart():
    columns, shares = rank_one(np.array([0, 1]), np.array([1, 0]), np.array([0.25, 0.75]), (2, 2))
    assert (columns * shares).tolist() == [[0, 0.25], [0.75, 0]]


class Joint(Scripted):
    def results(self, end):
        """Each tally's mean at each ending, which is what the groups could mix up."""
        endings = {f"{x} {y}": (end.x == x) & (end.y == y) for x in range(7, 14) for y in range(5)}
        return endings | {f"n at {name}": end.n * here for name, here in endings.items()}


def gain(of):
    return lambda builder: builder.apply(lambda now, roll: {"n": of(now)}, {})


@pytest.mark.parametrize("tied", [in_turn(), when(lambda now: now.y == 2, add("x", COIN))])
@pytest.mark.parametrize(
    "carried", [lambda now: 0, lambda now: now.x, lambda now: now.y, lambda now: now.x - now.y]
)
def test_stages_give_the_answers_of_one_table(tied, carried):
    first = in_turn(add("x", D6), add("y", D4), tied, gain(carried))
    second = loop(lambda now: now.x < 8, add("x", D4), count("n", D4))
    whole = Joint(in_turn(first, second), "x y", counted="n")
    staged = replace(whole, script=in_turn(stage("a", first), stage("b", second)))
    assert Model(staged).solve().means == approx(Model(whole).solve().means, rel=1e-12, abs=1e-15)


def chances(process):
    found = Model(process).tally_distribution("n")
    return dict(zip(found.values.tolist(), found.weights.tolist(), strict=True))


@pytest.fixture
def by_total(monkeypatch):
    """Whether each try of the shortcut finished: when it gives up, the long way answers."""
    finished = []

    def watched(*arguments):
        finished.append(False)
        stops = monotone.stops_by_total(*arguments)
        finished[-1] = True
        return stops

    monkeypatch.setattr(totals, "_WORTH_SOLVING", 2_000)
    monkeypatch.setattr(totals, "stops_by_total", watched)
    return finished


def test_a_rising_total_has_its_closed_form_far_into_the_tail(by_total):
    tries = loop(lambda now: now.x < 3, count("n", Die.parse("5")), add("x", Die.coin(0.05)))
    found = chances(Scripted(in_turn(gain(lambda now: -7), tries), counted="n"))
    assert by_total == [True]
    assert sum(found.values()) == approx(1, abs=1e-14)
    for failures in range(600):
        expected = nbinom.pmf(failures, 3, 0.05)
        assert found[5 * (3 + failures) - 7] == approx(expected, rel=1e-11, abs=0)


def wander(gains):
    turn = count("n", Die.parse(gains)), add("x", Die.parse("1d4-2"))
    falls = when(lambda now: now.x < -2, stop)
    return loop(lambda now: now.x < 4, when(lambda now: now.x != 1, turn[0]), turn[1], falls)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "tries"),
    [
        (wander("1d4-1"), 1),
        (wander("2d6+10"), 1),
        (
            in_turn(
                stage("a", add("y", D4), gain(lambda now: 50 * now.y)), stage("b", wander("2"))
            ),
            1,
        ),
        (wander("1d4-2"), 0),
        (in_turn(stage("a", add("z", D4)), stage("b", wander("1d4"))), 0),
    ],
)
def test_a_total_is_the_same_step_by_step(script, tries, by_total, monkeypatch):
    process = Scripted(script, "x y z", "x z", counted="n")
    found = chances(process)
    assert by_total == [True] * tries
    assert_conforms(process, 2_000)
    monkeypatch.setattr(totals, "_WORTH_SOLVING", math.inf)
    for value, chance in chances(process).items():
        assert found.get(value, 0) == approx(chance, rel=1e-11, abs=1e-15)


@pytest.mark.parametrize("limit", ["MAX_MONOTONE_WORK", "MAX_MONOTONE_CELLS"])
def test_totals_too_many_to_take_in_order_are_still_found(limit, by_total, monkeypatch):
    process = Scripted(wander("1d4"), counted="n")
    expected = chances(process)
    monkeypatch.setattr(monotone, limit, 1)
    found = chances(process)
    assert by_total == [True, False]
    assert [found[n] for n in range(2, 50)] == approx([expected[n] for n in range(2, 50)])
