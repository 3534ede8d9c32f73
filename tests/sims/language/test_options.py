"""`choose`, `opponent` and `secretly`, from a rule's text to its value."""

import random
from functools import cache

import numpy as np
import pytest
from pytest import approx

from sims import InputError, load_rules
from sims.solve.offers import Offers
from sims.solve.policy import policy_of
from tests.sims.engine.test_games import value_of
from tests.sims.language.written import playing, solved, written
from tests.support import EXAMPLES, ROOT, assert_conforms, exact, process

TABLETOP = ROOT / "tests" / "tabletop.toml"
slow = pytest.mark.slow


@cache
def tabletop():
    return load_rules(TABLETOP)


def game(rule, goal="x"):
    return written(rule, goal=goal)


@pytest.mark.parametrize(
    ("name", "inputs", "value"),
    [
        ("spend", {}, 0.308641975),
        ("two_pigs", {"target": 30}, 0.567914744),
        pytest.param("two_pigs", {"target": 100}, 0.530592725, marks=slow),
        ("bidding", {"crystals": 13}, 0.355786244),
        pytest.param("bidding", {"crystals": 30}, 0.421653334, marks=slow),
    ],
)
def test_known_games_have_their_values(name, inputs, value):
    assert solved(tabletop().mechanics[name], **inputs)["goal"] == approx(value, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "inputs"), [("spend", {}), ("two_pigs", {"target": 12}), ("bidding", {"crystals": 6})]
)
def test_trials_are_played_under_the_strategies_that_were_solved(name, inputs):
    assert_conforms(playing(tabletop().mechanics[name], **inputs), 4_000, distributions=False)


class Duel:
    """Three rounds, in each of which the sides pick in secret or in turn, and a d3 may stop it."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.order = rng.choice(["secret", "secret", "ours first", "theirs first"])
        self.weights = [rng.randint(1, 6) for _ in range(4)]
        self.most = rng.randint(1, 3)

    def text(self, is_swapped=False):
        ours, theirs = ["choose", "opponent chooses"][:: -1 if is_swapped else 1]
        picks = [f"{ours} a from 0..min(purse, 2)", f"{theirs} b from 0..{self.most}"]
        picks = picks[:: -1 if self.order == "theirs first" else 1]
        if self.order == "secret":
            picks = ["secretly:", *(f"  {pick}" for pick in picks)]
        p, q, r, s = self.weights
        turn = "purse -= a", "die = 1d3", f"x += ({p} * a + {q} * b + {r} * a * b + purse) % 7 - 3"
        turn += (f"if die == 1 + ({s} * a + b) % 3: stop",)
        return "\n  ".join(["purse = 3\nrepeat 3:", *picks, *turn])

    def plain_value(self):
        p, q, r, _ = self.weights

        @cache
        def value(rounds, purse):
            if not rounds:
                return 0
            payoffs = np.array(
                [
                    [
                        (p * a + q * b + r * a * b + purse - a) % 7
                        - 3
                        + 2 / 3 * value(rounds - 1, purse - a)
                        for b in range(self.most + 1)
                    ]
                    for a in range(min(purse, 2) + 1)
                ]
            )
            if self.order == "ours first":
                return payoffs.min(axis=1).max()
            return value_of(payoffs) if self.order == "secret" else payoffs.max(axis=0).min()

        return value(3, 3)


@pytest.mark.parametrize("seed", range(12))
def test_a_written_game_has_the_plain_solvers_value_from_either_side(seed):
    duel = Duel(seed)
    value = duel.plain_value()
    assert solved(game(duel.text()))["x"] == approx(value, abs=1e-8)
    assert solved(game(duel.text(is_swapped=True), "-x"))["x"] == approx(value, abs=1e-8)


@slow
def test_the_example_chase_has_the_plain_solvers_value():
    edges = np.array([[0, 1, 6], [5, -2, 1], [-1, 6, -2]])
    rolls = np.subtract.outer(range(20), range(20)).ravel()
    escapes = np.array([0, 0.5, 0.5, 0.5, 1])
    for _ in range(70):
        for band in 1, 2, 3:
            lead = (edges + (band == 1) * np.array([[0], [4], [0]]))[..., np.newaxis] + rolls
            escapes[band] = value_of(escapes[band + (lead >= 5) - (lead < 0)].mean(axis=2))
    rules = load_rules(EXAMPLES / "manoeuvres.toml")
    assert exact("chase", rules=rules)["escaped"] == approx(escapes[2], abs=1e-8)


def manoeuvres():
    return load_rules(TABLETOP, {"manoeuvres.enabled": True})


@pytest.mark.parametrize(
    ("play", "escaped"),
    [("best", 0.320273120), ("never:move=jink", 0.214716676), ("always:move=sprint", 0.136375613)],
)
def test_a_chase_with_manoeuvres_has_its_value(play, escaped):
    assert exact("chase", rules=manoeuvres(), play=play)["escaped"] == approx(escaped, abs=1e-9)


def test_the_runner_mixes_three_manoeuvres_at_near():
    chase = process("chase", rules=manoeuvres())
    offers = Offers(policy_of(chase), "move")
    at_near = offers.sees["band"][offers.offer] == 1
    assert offers.chance[at_near] == approx([0.313133, 0.477490, 0.209377, 0], abs=1e-6)
    assert_conforms(chase, 4_000, distributions=False)


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("choose n from 1..10000\nx = -abs(n - 1d6 - 500)", -1.5),
        ("secretly:\n choose a from 1..10000\n opponent chooses b from 0..1\nx = a % 2 == b", 0.5),
        ("choose x from 1..1d6", 3.5),
        ("choose n from 1..3\nx = (n)d6 - 3 * n", 1.5),
        ("x = 1d6\nopponent may spoil: x = 1d6", 2.75),
        ("opponent may spoil: x = 1\nelse: x = 2", 1),
        ("opponent = 3\nchoose = 2\nsecretly = 1\nx = opponent + choose + secretly", 6),
        # Names are compared as names, wherever they stand in their lists.
        ("choose m from a, b\nopponent chooses n from b, c, a\nx = (m != n) + (m == b)", 1),
        ("last = a\nrepeat 3:\n choose m from a, b\n x += m != last\n last = m", 3),
        ("if 1d2 == 1: choose m from a, b\nelse: choose m from b, c\nx = m != b", 1),
    ],
)  # fmt: skip
def test_small_games_are_worked_out_as_by_hand(rule, value):
    assert solved(game(rule))["x"] == approx(value)


def test_on_a_tie_a_side_takes_the_first_option_or_the_least_amount():
    rule = "choose n from 2..5\nopponent chooses m from b, a\nx = 1\ny = n + 10 * (m == a)"
    assert solved(written(rule, goal="x", metrics={"x": "", "y": ""}))["y"] == 2


@pytest.mark.parametrize(
    ("play", "value"),
    [("never:x=3", 5 / 3), ("never:x=1", 2), ("always:x=2", 5 / 3), ("random:x", 1.5)],
)
def test_a_habit_lapses_where_it_cannot_be_kept(play, value):
    assert solved(game("most = 1d3\nchoose x from 1..most"), play)["x"] == approx(value)


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("choose x from 3..1", "runs backward"),
        ("n = 1d6\nchoose x from 4..n", "line 2, .* nothing to choose from"),
        ("choose x from 1..1000000000", "too many options"),
        (
            "secretly:\n choose x from 1..10000\n opponent chooses y from 1..10000\nx -= y",
            "options",
        ),
        ("while true:\n may go: stop\n opponent may quit:\n  x = 1\n  stop", "for ever"),
        (
            "while x == y:\n secretly:\n  choose x from 0..1\n  opponent chooses y from 0..1",
            "for ever",
        ),
        pytest.param(
            "repeat 50:\n secretly:\n  choose p from 0..9\n  opponent chooses q from 0..9\n"
            " a += p * 1d20\n b += q * 1d20\n c += p * q\nx = a > b + c % 7",
            "too many states",
            marks=slow,
        ),
        ("choose m from a, b\nx = m == c", "'c' is not a name that `m` can have"),
        ("choose m from a, b\nchoose n from c, d\nx = m == n", "never have the same name"),
        ("choose m from a, b\nx = m + 1", "a name, not a number"),
        ("choose m from a, a\nx = m == a", "twice"),
        ("secretly:\n choose x from 1..3", "a choice for each side"),
        ("secretly:\n choose x from 1..3\n opponent chooses y from 1..x\nx -= y", "in secret"),
        ("secretly:\n may a: x = 1\n opponent may b: x = 2", "holds only"),
        ("may go: x = 1\nopponent may go: x = 2", "a name of its own"),
        ("choose x from 1 to 5", r"`x from 1\.\.5`"),
        ("choose x in 1..5", "choose effort from"),
        ("choose m from go dark, jink", "one word for each name"),
        ("choose m from [a, b]", "no brackets"),
        ("choose m from a, b:\n x = 1", "no colon"),
        ("choose x from 0..10:2", "no step"),
        ("player chooses x from 1..3", "the player's choices start with"),
        ("enemy may go: x = 1", "`opponent may`"),
        ("opponent picks x from 1..3", "`opponent chooses`"),
        ("opponent may choose x from 1..3", "yes or no"),
        ("opponent may go dark: x = 1", "one name"),
        ("opponent may go\n x = 1", "colon"),
        ("opponent secretly chooses x from 1..3", "`secretly:` on a line of its own"),
    ],
)
def test_what_has_no_answer_is_refused_with_its_cause(rule, said):
    with pytest.raises(InputError, match=said):
        solved(game(rule))
