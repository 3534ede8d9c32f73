"""Pacing, against plain loops that follow the odds through played trials, and closed forms."""

import math
import random
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest

import analysis
from analysis.display.plots import picture_of
from sims import load_rules
from tests.support import EXAMPLES, SIGMAS, TIRED_NAVIGATOR, rows

ROWS = "comeback", "idle_rounds", "foregone_rounds", "swing"
RULES = """
[mechanics.climb]
metrics = { top = "chance", slips = "slips" }
rule = '''
height = 1d2
repeat 4:
    while 1d4 == 1: slips += 1
    height += 1d3 - 1
top = height + 1d2 >= 8
'''

[mechanics.pennies]
goal = "won"
metrics = { won = "chance" }
rule = '''
while ours < 2 and theirs < 2:
    secretly:
        choose mine from 0..1
        opponent chooses yours from 0..1
    if mine == yours: ours += 1
    else: theirs += 1
won = ours == 2
'''

[mechanics.stuck]
metrics = { won = "chance" }
rule = '''
won = 1d2 == 1
while not won: won = 1d6 > 6
'''

[mechanics.nested]
metrics = { won = "chance" }
rule = '''
if 1d2 == 1:
    repeat 2: won = 1d6 > 3
'''
"""


@pytest.fixture
def ask(write):
    rules = load_rules(write("ours.toml", RULES))
    return lambda name, trials=20_000, **given: analysis.ask(
        name, rules=rules, trials=trials, workers=1, **given
    )


def paced(odds):
    """The four rows for one trial, from the odds as each round started and at its end."""
    *starts, end = odds
    moves = [abs(b - a) for a, b in pairwise(odds)]
    return (
        any((p if end else 1 - p) <= 0.25 + 1e-9 for p in starts),
        sum(move <= 1e-9 for move in moves),
        sum(min(p, 1 - p) <= 0.05 + 1e-9 for p in starts),
        sum(moves),
    )


def assert_agrees(table, trial):
    dice, found = random.Random(5), rows(table)
    played = np.array([paced(trial(dice)) for _ in range(8_000)], float)
    for name, values in zip(ROWS, played.T, strict=True):
        error = values.std() / math.sqrt(len(values))
        assert abs(found[name].exact - values.mean()) <= SIGMAS * error, name
        assert abs(found[name].exact - found[name].estimate) <= SIGMAS * error, name


def exact(table):
    return [rows(table)[name].exact for name in ROWS]


def test_the_books_chase():
    table = analysis.chase(pacing="escaped", trials=100)
    assert exact(table) == pytest.approx([0.088695582, 1.104950495, 0, 0.815355357], abs=1e-9)


@pytest.mark.parametrize(("bonus", "limit"), [(0, None), (6, None), (2, 5)])
def test_a_chase_agrees_with_a_plain_loop(bonus, limit):
    def move(runner, chaser):
        return (runner + bonus - chaser >= 5) - (chaser > runner + bonus)

    moves = [move(*dice) for dice in product(range(1, 21), repeat=2)]

    @cache
    def odds(band, left):
        if band in (-1, 3) or not left:
            return float(band == 3)
        return sum(moves.count(m) * odds(band + m, left - 1) for m in (-1, 0, 1)) / 400

    def trial(dice):
        band, left = 1, limit or 150
        seen = [odds(band, left)]
        while band not in (-1, 3) and left:
            band, left = band + dice.choice(moves), left - bool(limit)
            seen.append(odds(band, left))
        return seen

    asked = {"runner_bonus": bonus, "round_limit": limit, "trials": 20_000}
    assert_agrees(analysis.chase(pacing="escaped", **asked), trial)


@pytest.mark.parametrize("has_room", [True, False])
def test_a_rule_with_dice_before_within_and_after_its_loop(ask, has_room, monkeypatch):
    @cache
    def odds(height, left):
        if not left:
            return sum(height + die >= 8 for die in (1, 2)) / 2
        return sum(odds(height + step, left - 1) for step in range(3)) / 3

    def trial(dice):
        height, seen = dice.randint(1, 2), []
        for left in 4, 3, 2, 1:
            seen.append(odds(height, left))
            height += dice.randrange(3)
        return [*seen, float(height + dice.randint(1, 2) >= 8)]

    table = ask("climb", pacing="top")
    assert_agrees(table, trial)
    if not has_room:
        monkeypatch.setattr("sims.solve.pacing.MAX_PACING_WORK", 0)
        swing = rows(ask("climb", pacing="same", measure="same = top"))["swing"]
        assert math.isnan(swing.exact)
        assert abs(swing.estimate - rows(table)["swing"].exact) < swing.ci_high - swing.ci_low


def test_a_measure_of_a_tally_can_be_followed(ask):
    clean = 0.75 ** np.arange(4, 0, -1)  # The odds as each round starts, while there is no slip.
    going = 0.75 ** np.arange(4)
    found = exact(ask("climb", 10, measure="clean = slips == 0", pacing="clean"))
    lost = (1 - going).sum()
    assert found == pytest.approx([going[3] / 4, lost, lost, (going * clean / 2).sum()])


def test_a_game_of_mixed_strategies(ask):
    # The odds go from 50% to 25% or 75%, and then to an end or back to 50%.
    assert exact(ask("pennies", 10, pacing="won")) == pytest.approx([0.25, 0, 0, 0.75])
    assert exact(ask("pennies", 10, pacing="won", play="always:mine=1")) == [0, 2, 2, 0]


def test_the_rounds_of_a_void_trip_are_its_days():
    weekly = analysis.void(pacing="untroubled", challenge_every=7, trials=10)
    days = rows(weekly)["days"].exact
    count = math.ceil(days / 7)
    each = rows(weekly)["untroubled"].exact ** (1 / count)
    assert 0 < each < 1 < count
    moving = sum(each**n for n in range(count))
    assert rows(weekly)["idle_rounds"].exact == pytest.approx(math.ceil(days) - moving)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["long-dark", "lone-crossing", None])
def test_each_day_of_a_voyage_is_a_round(name, write):
    resting = TIRED_NAVIGATOR.replace("off_lane = true", "rest_days = 2")
    file = EXAMPLES / f"{name}.toml" if name else write("trip.toml", resting)
    found = rows(analysis.voyage(file, measure="sure = 1 > 0", pacing="sure", trials=10))
    legs = file.read_text("utf-8").count("[[legs]]")
    assert -1e-9 < found["idle_rounds"].exact - found["days_out"].exact < legs
    assert found["foregone_rounds"].exact == pytest.approx(found["idle_rounds"].exact)


def test_a_voyage_under_best_play_starts_at_its_exact_odds():
    table = analysis.voyage(EXAMPLES / "lone-crossing.toml", pacing="dead", trials=5_000)
    assert table.attrs["pace"]["dots"][0] == pytest.approx([0, rows(table)["dead"].exact, 1])


@pytest.mark.parametrize("name", ROWS)
def test_each_row_has_a_distribution(ask, name):
    table, mean = ask("climb", pacing="top", distribution=name), rows(ask("climb", 1, pacing="top"))
    if name == "swing":
        assert "rounded to the nearest 0.1" in table["note"][0]
        assert table["value"] @ table["estimate"] == pytest.approx(mean[name].exact, abs=0.05)
    else:
        assert table["value"] @ table["exact"] == pytest.approx(mean[name].exact)


def test_the_picture_traces_both_outcomes_over_all_the_trials():
    table = analysis.chase(pacing="escaped", trials=10)
    (axes,) = (picture := picture_of(table)).axes
    assert "8.9% of trials are comebacks" in picture.alt
    traces = [line.get_ydata() for line in axes.lines if line.get_linestyle() == "-"]
    assert {odds[-1] for odds in traces} == {0, 1}
    rounds, _, shares = np.transpose(table.attrs["pace"]["dots"])
    assert np.bincount(rounds.astype(int), shares) == pytest.approx(1)
    assert len(picture_of(analysis.chase(pacing="caught", runner_bonus="0..2", trials=9)).axes) == 4


@pytest.mark.slow
def test_a_target_can_ask_for_comebacks(write):
    target = 'study = "chase"\npacing = "escaped"\nmetric = "comeback"\nmin = "10%"'
    path = write("goals.toml", f"[[targets]]\n{target}")
    assert list(analysis.check(path)["verdict"]) == ["fail"]
    margin = int(analysis.tune(path, vary={"chase.open_margin": "1..8"})["chase.open_margin"][0])
    tuned = analysis.chase(pacing="escaped", set={"chase.open_margin": margin}, trials=1)
    assert rows(tuned)["comeback"].exact >= 0.1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("lock --pacing opened", "no rounds"),
        ("roll --pacing success", "no rounds"),
        ("ask nested --rules ours.toml --pacing won", "no rounds"),
        ("chase --pacing rounds", "not a chance"),
        ("chase --pacing escape", "Did you mean 'escaped'?"),
        ("ask stuck --rules ours.toml --pacing won", "may never end"),
        ("chase --pacing escaped --given escaped", "not both"),
    ],
)
def test_what_has_no_pace_is_refused(ask, refusal, line, words):
    assert words in refusal(line)
