"""Measures and conditions, against closed forms and against every way for the dice to fall."""

import math
from itertools import product

import numpy as np
import pytest

import analysis
from analysis.catalogue.register import STUDIES
from analysis.display.plots import picture_of
from analysis.inputs.scenarios import scenarios_of
from analysis.running.intervals import wilson
from sims import InputError, load_rules
from sims.simulate.interpreter import play_each
from tests.analysis.team.screen import recipes
from tests.support import EXAMPLES, SIGMAS, TIRED_NAVIGATOR, read_csv, rows

RULES = """
[mechanics.loot]
metrics = { Gold = "coins", sixes = "dice", last = "pips", lucky = "chance" }
rule = '''
repeat 3:
    last = 1d6
    gold += last
    sixes += last == 6
lucky = last >= 5
'''

[mechanics.stuck]
metrics = { won = "chance", turns = "turns" }
rule = '''
turns += 1d4
won = 1d4 > 1
while not won: turns += 1
'''

[mechanics.gamble]
goal = "coins"
metrics = { coins = "coins", tries = "tries" }
rule = '''
repeat 2:
    may bet:
        tries += 1
        coins += 1d4 - 2
'''

[mechanics.gift]
inputs = { given = 2 }
metrics = { total = "points" }
rule = "total = 1d4 + given"
"""
FALLS = np.array(list(product(range(1, 7), repeat=3)))
GOLD, SIXES, LAST = FALLS.sum(axis=1), (FALLS == 6).sum(axis=1), FALLS[:, 2]
FORMULAS = {
    "gold / 4 - 0.5 * sixes": GOLD / 4 - SIXES / 2,
    "gold * last": GOLD * LAST,
    "gold * sixes": GOLD * SIXES,
    "100 / gold": 100 / GOLD,
    "max(gold - 10, 0) + abs(sixes - 1)": np.maximum(GOLD - 10, 0) + abs(SIXES - 1),
    "gold % 2 == 1 or not lucky": (GOLD % 2 == 1) | (LAST < 5),
    "gold in 7..9 and last not in (1, 2)": (GOLD >= 7) & (GOLD <= 9) & (LAST > 2),
    "0.1 * gold == 0.3": GOLD == 3,
}
CONDITIONS = {
    None: GOLD > 0,
    "lucky": LAST >= 5,
    "gold > 9 and sixes < 2": (GOLD > 9) & (SIXES < 2),
}


@pytest.fixture
def ask(write):
    rules = load_rules(write("ours.toml", RULES))
    return lambda name, trials=20_000, **given: analysis.ask(
        name, rules=rules, trials=trials, workers=1, **given
    )


def is_near(row):
    return abs(row.estimate - row.exact) <= SIGMAS / 2 * (row.ci_high - row.ci_low) / 2 + 1e-12


def test_how_long_a_chase_is_when_the_runner_gets_away(helmsim):
    ended = helmsim("chase --start close --given escaped --trials 20000 --csv -")
    found = rows(read_csv(ended.out))
    assert found["given"].exact == pytest.approx(0.110380070, abs=1e-9)
    assert found["rounds"].exact == pytest.approx(6.201213670, abs=1e-9)
    assert all(map(is_near, found.values()))
    counted = round(found["given"].estimate * 20_000)
    assert found["escaped"].ci_low == pytest.approx(wilson(counted, counted)[0])
    assert f"held in {counted:,} of 20,000 trials" in ended.err


@pytest.mark.parametrize("has_room_for_totals", [True, False])
@pytest.mark.parametrize("condition", CONDITIONS)
def test_every_formula_agrees_with_brute_force(ask, condition, has_room_for_totals, monkeypatch):
    if not has_room_for_totals:
        monkeypatch.setattr("sims.solve.totals.MAX_TOTALS_WORK", 0)
    measures = {f"m{n}": text for n, text in enumerate(FORMULAS)}
    found, holds = rows(ask("loot", measure=measures, given=condition)), CONDITIONS[condition]
    for name, values in {"Gold": GOLD, **{n: FORMULAS[t] for n, t in measures.items()}}.items():
        assert found[name].exact == pytest.approx(values[holds].mean(), abs=1e-10), name
        assert is_near(found[name]), name
        assert (found[name].unit == "chance") == (values.dtype == bool)


def test_a_distribution_of_a_measure_under_a_condition(ask):
    table = ask("loot", measure="net = gold - 2 * sixes", given="lucky", distribution="net")
    values, counts = np.unique((GOLD - 2 * SIXES)[LAST >= 5], return_counts=True)
    assert list(table["value"]) == list(values)
    assert list(table["exact"]) == pytest.approx(counts / counts.sum())
    assert "“lucky” holds" in picture_of(table).alt


def test_a_measure_changes_neither_the_other_rows_nor_best_play(ask):
    plain, more = ask("gamble"), ask("gamble", measure="broke = coins < 0")
    for column in "estimate", "exact":
        assert list(more[column][:-1]) == list(plain[column])
    assert rows(more)["broke"].exact == pytest.approx(3 / 16)
    assert rows(ask("gamble", given="coins < 0"))["tries"].exact == 2
    assert rows(ask("gamble", measure="idle = tries == 0", play="never:bet"))["idle"].exact == 1


def test_a_voyage_agrees_with_real_dice_and_says_who_has_no_days(write):
    legs = '[[legs]]\norigin = "Forge Arm"\ndestination = "Bright Core"\nhazards = ["rock_field"]'
    file = write("trip.toml", TIRED_NAVIGATOR.replace("hull = 60", "hull = 12") + legs)
    (plain,) = scenarios_of(STUDIES["voyage"], {"file": file}, load_rules())
    played = play_each(plain.process, 3, range(20_000))
    asked = {"measure": ["late = days > 9", "cost = 10 * days_out + hull_damage"], "trials": 500}
    found, wrecks = (rows(analysis.voyage(file, **asked, given=it)) for it in (None, "not arrived"))
    arrived, cost = played["arrived"], 10 * played["days_out"] + played["hull_damage"]
    for row, values in (
        (found["late"], played["days"][arrived] > 9),
        (wrecks["cost"], cost[~arrived]),
    ):
        assert 0 < abs(row.exact - values.mean()) < SIGMAS * values.std() / math.sqrt(len(values))
    share = f"{1 - found['arrived'].exact:.1%}"
    assert f"late leaves out {share} of trials, in which days has no value." in found["late"].note
    assert "leaves out" not in found["cost"].note


def test_a_trial_that_would_divide_by_zero_is_left_out_aloud(ask):
    row = rows(ask("loot", measure="each = gold / sixes"))["each"]
    assert row.exact == pytest.approx((GOLD[SIXES > 0] / SIXES[SIXES > 0]).mean())
    assert row.note == "each leaves out 57.9% of trials, in which sixes is 0."


def test_a_condition_that_never_or_seldom_holds_is_told_so(ask):
    never, seldom = (rows(ask("loot", 500, given=f"gold > {n}")) for n in (18, 17))
    assert never["given"].exact == 0
    assert math.isnan(never["last"].estimate)
    assert "never holds" in never["last"].note
    assert (seldom["given"].exact, seldom["last"].exact) == (pytest.approx(1 / 216), 6)
    assert math.isnan(seldom["last"].estimate)
    assert "too seldom" in seldom["last"].note


def test_a_condition_far_out_in_a_tail_is_not_said_to_be_impossible():
    remote, never = (analysis.chase(given=it, trials=9) for it in ("rounds > 300", "unresolved"))
    assert "never holds, or too seldom" in remote["note"][0]
    assert "never holds, so" in never["note"][0]


def test_a_voyages_picture_has_no_bar_for_the_condition():
    table = analysis.voyage(EXAMPLES / "honest-hauler.toml", given="wrecked", trials=2_000)
    bars = [label.get_text() for label in picture_of(table).axes[0].get_yticklabels()]
    assert bars == ["Arrived", "Wrecked on leg 1", "Wrecked on leg 2"]


@pytest.mark.slow
def test_the_cases_beside_a_tuned_target_keep_its_condition(write, helmsim):
    target = 'study = "chase"\ngiven = "escaped"\ninputs = { start = "close" }\nmetric = "rounds"'
    write("goals.toml", f"[[targets]]\n{target}\nmax = 6")
    told = helmsim("tune goals.toml --vary chase.open_margin=3").out
    assert "from Close, Near or Far, if “escaped” holds, the length" in told


def test_a_precision_is_sought_among_the_trials_that_count(ask):
    row = rows(ask("loot", None, given="gold > 16", precision=0.02))["lucky"]
    assert row.ci_high - row.ci_low < 0.04


def test_a_condition_can_leave_out_the_trials_that_never_end(ask):
    assert math.isnan(rows(ask("stuck", measure="twice = 2 * turns"))["twice"].exact)
    found = rows(ask("stuck", given="won and turns > 1"))
    assert (found["given"].exact, found["turns"].exact) == (0.5625, 3)
    assert is_near(found["turns"])


def test_an_input_called_given_wins(ask, helmsim):
    assert rows(ask("gift", given=5, measure="half = total / 2"))["half"].exact == 3.75
    assert "7.5" in helmsim("ask gift --rules ours.toml --given 5 --trials 10").out


def test_sweeps_and_sheets_are_measured_row_by_row(write):
    sheet = write("locks.csv", "name,bonus\nAda,0\nBo,10\n")
    table = analysis.lock(
        scenarios=sheet, tries=[1, 2], measure="shut = min(1, 1 - opened)", trials=9
    )
    assert list(table[table["metric"] == "shut"]["exact"]) == pytest.approx(
        [0.85, 0.7225, 0.35, 0.1225]
    )
    assert picture_of(table).alt.startswith("Shut")


def test_targets_can_be_checked_and_tuned(write):
    target = 'study = "lock"\nmeasure = "shut = not opened"\nmetric = "shut"\nmax = "50%"'
    long = 'study = "chase"\ngiven = "escaped"\ninputs = { start = "close" }\n'
    long += 'metric = "rounds"\nmin = 6'
    path = write("goals.toml", f"[[targets]]\n{target}\n[[targets]]\n{long}")
    table = analysis.check(path)
    assert list(table["verdict"]) == ["fail", "pass"]
    assert list(table["exact"]) == pytest.approx([0.85, 6.201213670])
    assert analysis.tune(path, vary={"lock.dc": "10..12"})["lock.dc"][0] == 11


def test_an_explorer_keeps_them_in_its_recipe():
    measures = ["long = rounds > 5", "short = not long"]
    explorer = analysis.explore(
        "chase", "given", given="rounds in 2..9", measure=measures, trials=99
    )
    assert {"given", "short"} < set(explorer.table["metric"])
    assert '--measure "long = rounds > 5" --measure "short = not long"' in recipes(explorer)[1][0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ('--measure "long chase = rounds > 3"', "Write `long_chase`"),
        ('--given "escaped and hull damage > 3"', "Write `hull_damage`"),
        ('--measure "rounds > 3"', "must be a name, = and a formula"),
        ('--measure "rounds = 3"', "already a metric called rounds"),
        ('--measure "x = round"', "Did you mean 'rounds'?"),
        ('--measure "x = y" --measure "y = rounds"', "unknown metric 'y'"),
        ('--measure "x = rounds + 1d6"', "cannot roll dice"),
        ('--measure "x = rounds / 0"', "divides by zero"),
        ('--measure "d6 = rounds"', "cannot"),
        ('--measure "given = rounds" --given escaped', "already a metric called given"),
        ('--given "rounds = 3"', "write == in place of ="),
        ('--given "rounds == 2 or 3"', "rounds in (2, 3)"),
        ("--given rounds", "not a test"),
        ("--given escaped --given caught", "given twice"),
    ],
)
def test_a_mistake_is_refused(refusal, options, words):
    assert words in refusal(f"chase {options}")


def test_a_replay_refuses_a_condition():
    with pytest.raises(InputError, match="given: a replay does not take it"):
        analysis.replay("chase", given="escaped")
