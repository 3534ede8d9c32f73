"""Games, against a plain solver that calls a linear programme for each choice."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

from sims import Die, InputError
from sims.explore.budget import Budget
from sims.program.nodes import Pick, Side
from sims.program.playing import Play, Playing
from sims.simulate.model import Model
from sims.simulate.replay import retell
from sims.solve import decisions, optimum
from sims.solve.matrix_games import best_mixes
from sims.solve.offers import Offers
from sims.solve.policy import policy_of
from tests.sims.engine.scripted import D4, Scripted, choose, in_turn, loop, pick, secretly
from tests.support import assert_conforms

ROOMS = 5


def value_of(payoffs):
    height, width = payoffs.shape
    bounds = np.column_stack([-payoffs.T, np.ones(width)]), np.zeros(width)
    whole = [[1] * height + [0]], [1]
    return -linprog([0] * height + [-1], *bounds, *whole, [(0, 1)] * height + [(None, None)]).fun


@pytest.mark.parametrize("shape", [(2, 2), (4, 3), (3, 7), (30, 30), (2, 300)])
@pytest.mark.parametrize("largest", [2, 1_000])
def test_matrix_games_have_the_value_of_their_linear_programme(shape, largest):
    games = np.random.default_rng(1).integers(-largest, largest, (12, *shape)).astype(float)
    for game, ours, theirs in zip(games, *best_mixes(games, Budget()), strict=True):
        assert ours.min() >= 0 <= theirs.min()
        bounds = (ours @ game).min(), (game @ theirs).max()
        assert bounds == approx((value_of(game),) * 2, abs=1e-9 * largest)


class Maze:
    """In each room the sides pick, a d4 is rolled, and one face always leads on."""

    def __init__(self, seed):
        generator = np.random.default_rng(seed)
        self.heights, self.widths = generator.integers(1, 4, (2, ROOMS))
        self.target = generator.integers(0, ROOMS + 1, (ROOMS, 3, 3, 4))
        self.target[..., 0] = ROOMS
        self.reward = generator.integers(-5, 6, (ROOMS, 3, 3, 4))

    def process(self, is_swapped=False):
        sides = list(Side)[:: -1 if is_swapped else 1]
        ours = pick("y", lambda now: 0, lambda now: self.heights[now.x] - 1, sides[0])
        theirs = pick("z", lambda now: 0, lambda now: self.widths[now.x] - 1, sides[1])

        def step(now, roll):
            at = now.x, now.y, now.z, roll.die - 1
            return {"x": self.target[at], "n": self.reward[at]}

        picks = secretly(*[ours, theirs][:: -1 if is_swapped else 1])
        room = loop(lambda now: now.x < ROOMS, picks, lambda b: b.apply(step, {"die": D4}))
        return Playing(Scripted(room, "x y z", "", "n"), (("n", -1 if is_swapped else 1),))

    def plain_value(self):
        values = np.zeros(ROOMS + 1)
        for _ in range(45):
            for room, (height, width) in enumerate(zip(self.heights, self.widths, strict=True)):
                payoffs = (self.reward[room] + values[self.target[room]]).mean(axis=2)
                values[room] = value_of(payoffs[:height, :width])
        return values[0]


def means(process):
    return Model(process).solve().means


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_random_game_has_the_plain_solvers_value_from_either_side(seed, monkeypatch):
    maze = Maze(seed)
    value = means(maze.process())["n"]
    assert value == approx(maze.plain_value(), abs=1e-7)
    assert means(maze.process(is_swapped=True))["n"] == approx(value, abs=1e-9)
    monkeypatch.setattr(decisions, "_NEWTON_ROUNDS", 0)
    assert means(maze.process())["n"] == approx(value, abs=1e-8)
    assert_conforms(maze.process(), 2_000, distributions=False)


def one_round(payoffs, play="best"):
    payoffs = np.array(payoffs)
    moves = ("left", "right", "stay")[: len(payoffs)]
    ours = Pick("move", "y", lambda now: (0, len(moves) - 1), options=moves)
    theirs = Pick("guess", "z", lambda now: (0, 1), Side.OPPONENT, ("port", "starboard"))

    def score(builder):
        builder.apply(lambda now, roll: {"n": payoffs[now.y, now.z]}, {})

    rule = Scripted(in_turn(secretly(ours, theirs), score), "y z", "y", "n")
    return Playing(rule, (("n", 1),), Play.parse(play, ("move", "guess")))


FEINT = [[0, 3], [1, 0], [-1, -1]]


@pytest.mark.parametrize(
    ("play", "value"),
    [
        ("best", 0.75),
        ("always:move=Left", 0),
        ("never:move=stay", 0.75),
        ("never:move=left/never:move=right", -1),
        ("never:move=left/never:move=right/never:move=stay", 0.75),
        ("random:move", 0),
        ("random:guess", 1.5),
        ("always:guess=port", 1),
        ("random", 1 / 3),
    ],
)
def test_the_other_side_plays_best_against_a_habit(play, value):
    process = one_round(FEINT, play)
    assert means(process)["n"] == approx(value)
    assert_conforms(process, 1_000)


@pytest.mark.parametrize(
    ("play", "words"),
    [
        ("always:move", "always:move=left"),
        ("never:move=lift", "left"),
        ("random:move=left", "must"),
    ],
)
def test_a_habit_must_name_an_option(play, words):
    with pytest.raises(InputError, match=words):
        means(one_round(FEINT, play))


def test_offers_give_each_options_chance_and_worth_and_price_other_mixes():
    policy = policy_of(one_round(FEINT))
    ours, theirs = Offers(policy, "move"), Offers(policy, "guess")
    assert (ours.label.tolist(), theirs.side) == (["left", "right", "stay"], Side.OPPONENT)
    assert (ours.chance, theirs.chance) == (approx([0.25, 0.75, 0]), approx([0.75, 0.25]))
    assert (ours.worth, ours.regret) == (approx([0.75, 0.75, -1]), approx([0, 0, 1.75]))
    even = np.array([0.5, 0.5, 0])
    assert (ours.goal_with(even), ours.best_goal_with(even)) == approx((0.75, 0.5))
    assert theirs.best_goal_with(even[:2]) == approx(1.5)
    assert not policy.meets_ties


def test_a_replay_tells_both_picks_and_the_mix():
    (ours, theirs), _ = retell(one_round(FEINT), 1, 0)
    assert "mixes left (25%), right (75%)" in ours
    assert "0.75 with left or right; -1 with stay" in ours
    assert theirs.startswith("The opponent's choice guess:")


def test_of_equally_good_mixes_the_one_with_earlier_options_is_played_and_noticed():
    process = one_round([[0, 2], [2, 0], [1, 1]])
    other = replace(process, play=Play(takes_ties=True))
    assert policy_of(process).meets_ties
    assert (means(process)["y"], means(other)["y"]) == approx((0.5, 2))


def test_strategies_that_are_not_best_are_not_passed_off(monkeypatch):
    monkeypatch.setattr(optimum, "break_ties", lambda *_: (np.eye(3)[0], np.eye(2)[0]))
    with pytest.raises(InputError, match="prove"):
        means(one_round(FEINT))


def test_a_game_that_could_go_on_for_ever_is_refused():
    stalling = loop(
        lambda now: now.x == 0, choose("x", lambda now: 0, lambda now: 1, Side.OPPONENT)
    )
    with pytest.raises(InputError, match="for ever"):
        means(Playing(Scripted(stalling), (("x", 1),)))


def test_many_options_are_solved_and_too_many_refused():
    def bidding(most, *others):
        ours = pick("y", lambda now: 0, lambda now: most)

        def score(builder):
            builder.apply(lambda now, roll: {"n": -abs(now.y - 777)}, {"die": Die.parse("1")})

        rule = Scripted(in_turn(secretly(ours, *others), score), "y z", "y", "n")
        return Playing(rule, (("n", 1),))

    assert means(bidding(10_000))["y"] == 777
    theirs = pick("z", lambda now: 0, lambda now: 10_000, Side.OPPONENT)
    for process in bidding(10**9), bidding(10_000, theirs):
        with pytest.raises(InputError, match="too many options"):
            means(process)
