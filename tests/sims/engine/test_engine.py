"""The engine alone, on small mechanics whose answers are known."""

from dataclasses import dataclass

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chisquare

from sims import Die, InputError, Mechanic
from sims.arrays import merge_rows
from sims.explore.transitions import Transitions
from sims.simulate.interpreter import play_each
from sims.simulate.model import Model
from sims.simulate.replay import retell
from sims.simulate.sampler.cell_table import CellTable
from sims.simulate.sampler.sampler import BLOCK
from sims.simulate.streams import spaced_out, uniform
from sims.solve.histogram import Histogram
from tests.support import RARE, assert_conforms, assert_drawn_from, slow


@dataclass(frozen=True)
class Walk(Mechanic):
    """A gambler who starts with 1, and stops at 0 or at the goal."""

    chance: float
    goal: int
    stake: int = 1

    start = {"purse": 1}
    tallies = ("bets", "staked", "net", "lost")

    @property
    def dice(self):
        return {"won": Die.coin(self.chance)}

    def step(self, state, roll):
        move = 2 * roll.won - 1
        tallies = {
            "staked": self.stake + roll.won,
            "net": move * self.stake,
            "lost": -self.stake * (move < 0) - 1,
        }
        return {"purse": state.purse + move, "bets": 1, **tallies}

    def is_over(self, state):
        return (state.purse == 0) | (state.purse == self.goal)

    def results(self, end):
        return {"rich": end.purse == self.goal}


@pytest.mark.parametrize(
    ("text", "low", "high", "mean"),
    [
        ("d20", 1, 20, 10.5),
        ("3D6", 3, 18, 10.5),
        ("1d20 + 1", 2, 21, 11.5),
        ("d%", 1, 100, 50.5),
        ("7", 7, 7, 7),
    ],
)
def test_dice_notation(text, low, high, mean):
    die = Die.parse(text)
    assert (die.faces[0], die.faces[-1], die.faces @ die.chances) == approx((low, high, mean))


@pytest.mark.parametrize("text", ["", "d", "0d6", "2d0", "9999d9999", "101d2", "d20+", "2d6**2"])
def test_bad_dice_are_refused(text):
    with pytest.raises(InputError):
        Die.parse(text)


def test_a_fair_walk_has_the_textbook_answers():
    means = Model(Walk(0.5, 8)).solve().means
    assert (means["rich"], means["bets"], means["net"]) == approx((1 / 8, 7, 0))


@pytest.mark.parametrize("stake", [1, 10**9])
def test_large_and_negative_tallies_do_not_overflow(stake):
    assert_conforms(Walk(0.55, 5, stake))


def test_a_rare_ending_keeps_its_digits():
    ratio = 0.99 / 0.01
    assert Model(Walk(0.01, 40)).solve().means["rich"] == approx(
        (ratio - 1) / (ratio**40 - 1), rel=1e-9, abs=0
    )


def test_a_state_without_bound_is_cut_where_no_chance_remains():
    assert Model(Walk(0.3, 10**9)).solve().means["bets"] == approx(1 / (0.7 - 0.3), rel=1e-12)


def test_a_chain_too_large_to_solve_is_still_sampled():
    @dataclass(frozen=True)
    class Cluttered(Walk):
        @property
        def dice(self):
            return super().dice | {name: Die.parse("1d200") for name in "abc"}

    model = Model(Cluttered(0.3, 10**9))
    assert not model.solve().means
    assert "ways" in model.solve().why_not
    bets = model.sample(1, range(20_000)).histograms["bets"]
    assert bets.weights[0] / bets.total == approx(0.7, abs=4.5 * (0.21 / 20_000) ** 0.5)


def test_how_trials_are_shared_out_changes_nothing():
    model = Model(Walk(0.5, 4))
    whole = model.sample(3, range(2 * BLOCK + 5))
    parts = model.sample(3, range(BLOCK, 2 * BLOCK + 5)) + model.sample(3, range(BLOCK))
    assert np.array_equal(whole.histograms["bets"].weights, parts.histograms["bets"].weights)
    first, second = (model.sample(3, range(n, n + BLOCK)).histograms["rich"] for n in (0, BLOCK))
    assert first.mean != second.mean


def test_a_played_trial_is_the_same_alone_as_in_a_crowd():
    builder = play_each(Walk(0.5, 6), 2, range(200))["bets"]
    for trial in 0, int(builder.argmax()), 199:
        lines, metrics = retell(Walk(0.5, 6), 2, trial)
        assert len(lines) == metrics["bets"] == builder[trial]


@pytest.mark.parametrize("cells", [slow(1), 2**22])
def test_moves_far_rarer_than_a_cell_are_drawn_without_bias(cells):
    chances = np.array([3e-6, 0.3, 1e-5, 0.7 - 1.3e-5])
    transitions = Transitions(np.array([4]), np.zeros(4, int), np.zeros((0, 4), int), chances)
    lookup = CellTable(transitions, np.arange(4)[np.newaxis], cells)
    truth, generator = Histogram(np.arange(4.0), chances), np.random.default_rng(1)
    assert_drawn_from(Histogram.of(lookup.draw(np.zeros(10**7, int), generator)[0], None), truth)
    counted = lookup.count(np.array([0]), np.array([10**7]), generator)
    assert_drawn_from(Histogram(np.arange(4.0), counted), truth)


@pytest.mark.parametrize("cells", [1, 2**22])
def test_each_state_is_drawn_and_counted_by_its_own_odds(cells):
    generator, ways = np.random.default_rng(2), np.array([1, 40, 2, 7, 300, 4])
    odds = [generator.dirichlet(np.full(n, 0.3)) for n in ways[:-1]] + [np.full(4, 0.25)]
    numbers = np.arange(ways.sum())
    transitions = Transitions(ways, 0 * numbers, np.zeros((0, 0), int), np.concatenate(odds))
    lookup = CellTable(transitions, numbers[np.newaxis], cells)
    states, trials = np.arange(6)[::-1], np.full(6, 100_000)
    drawn = np.bincount(lookup.draw(states.repeat(trials), generator)[0], minlength=len(numbers))
    counted = np.split(lookup.count(states, trials, generator), ways[::-1].cumsum()[:-1])[::-1]
    for chances, *both in zip(odds, np.split(drawn, ways.cumsum()[:-1]), counted, strict=True):
        for counts in both:
            values = np.arange(len(chances), dtype=float)
            assert counts.sum() == 100_000
            assert_drawn_from(Histogram(values, counts), Histogram(values, chances))


def test_streams_are_uniform_and_unrelated():
    positions = spaced_out(range(400_000))
    one, other = ((uniform(name, positions) * 20).astype(int) for name in ("1/0/a/0", "1/0/a/1"))
    for pairs in one * 20 + other, one[::2] * 20 + one[1::2]:
        assert chisquare(np.bincount(pairs)).pvalue > RARE


def test_rows_too_wide_for_one_key_still_merge():
    wide = np.array([0, 2**62, 0, 2**62])
    first, weights = merge_rows([wide, wide[::-1], np.array([1, 2, 1, 3])], np.ones(4))
    assert (first.tolist(), weights.tolist()) == ([0, 1, 3], [2, 1, 1])


def test_a_quantile_is_the_first_value_to_hold_its_share():
    histogram = Histogram(np.array([1.0, 2, 3]), np.array([0.05, 0.9, 0.05]))
    assert [histogram.quantile(share) for share in (0.05, 0.051, 0.95, 0.951)] == [1, 2, 2, 3]


@pytest.mark.parametrize(
    ("changes", "words"), [({"purse": 0.5}, "whole numbers"), ({"prse": 0}, "'prse'")]
)
def test_a_slip_in_a_step_is_named(changes, words):
    class Slip(Walk):
        def step(self, state, roll):
            return changes

    with pytest.raises(InputError, match=words):
        Model(Slip(0.5, 3))
