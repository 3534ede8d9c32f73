"""Written mechanics whose answers are known."""

import pickle

import pytest
from pytest import approx

from sims import InputError
from sims.simulate.interpreter import play
from sims.simulate.model import Model
from tests.sims.language.written import TABLES, from_table, playing, solved, written
from tests.support import SIGMAS, slow, standard_error


@pytest.mark.parametrize(
    ("name", "asked", "metric", "answer"),
    [
        ("death_saves", {}, "lives", 0.595125),
        ("death_saves", {}, "rounds", 3.6275),
        ("death_saves", {"bonus": "1d4"}, "lives", 0.769076660),
        ("usage_die", {}, "uses", 20),
        ("repairs", {}, "mended", 0.52822),
        ("duel", {"hull": 20}, "first_wins", 0.543480456),
        slow("duel", {"hull": 200}, "first_wins", 0.513339798),
        ("lucky_death_saves", {}, "lives", 0.920824078),
        ("lucky_death_saves", {"play": "always:spend_luck"}, "lives", 0.86351125),
        ("lucky_death_saves", {"play": "never:spend_luck"}, "lives", 0.595125),
        ("lucky_death_saves", {"play": "random"}, "lives", 0.791184402),
        ("pig", {"target": 30}, "turns", 4.098402384),
        slow("pig", {"target": 100}, "turns", 12.545232352),
    ],
)
def test_solved_sampled_and_played(name, asked, metric, answer):
    process = playing(from_table(name, TABLES[name]), **asked)
    model = Model(process)
    assert model.solve().means[metric] == approx(answer, abs=1e-9)
    for sample in model.sample(1, range(20_000)), play(process, 1, range(10_000)):
        drawn = sample.histograms[metric]
        assert drawn.mean == approx(answer, abs=SIGMAS * standard_error(drawn))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "asked", "metric", "answer"),
    [
        ("duel", {"hull": 400}, "first_wins", 0.509420036),
        ("duel", {"hull": 1000}, "first_wins", 0.505952984),
        ("pig", {"target": 500}, "turns", 61.636832023),
        ("pig", {"target": 1000}, "turns", 123.045802143),
    ],
)
def test_large_chains(name, asked, metric, answer):
    assert solved(from_table(name, TABLES[name]), **asked)[metric] == approx(answer, abs=1e-9)


@pytest.mark.parametrize(
    ("rule", "mean"),
    [
        ("x = (1 >= 1) + (2 == 2)", 2),
        ("x = -7 / 2", -4),
        ("x = 2 > 1 or 3 > 1", 1),
        ("x=-2", -2),
        ("if x == 0 and 1d2 == 1: x = 1\nelif 1: x = 3", 2),
        ("x = min(1d2, 1d2) + abs(-3)", 4.25),
        ("x = 1d30 in (1d30, 0)", 1 / 30),
        ("if 1d3: x = 1", 1),
        ("x = (1d2 - 1 - (1d2 == 3))d6", 1.75),
        ("x = (0 or 1d3 - 1) + (1d2 - 2 and 1d2)", 2 / 3 + 1 / 2),
        ("x = 1d2 < 1d3 < 1d4", 1 / 6),
        ("x = 1 < 1d3 <= 1d2 + 1 < 3", 1 / 6),
        ("x = 3 in (1d3, 2)", 1 / 3),
        (
            "n = 1d6\nif n == 1: x = 1"
            + "".join(f"\nelif n <= {n}: x += {n}" for n in range(2, 6)),
            2.5,
        ),
        ("n = 1d6\nif n < 0: stop" + "\nelif n == 1: x = 6" * 7 + "\nelse: x = 12", 11),
        ("repeat 2:\n  repeat 3: x += 1\n  repeat 2: x += 10", 46),
        ("if 1d2 == 1: x += 1d4", 1.25),
        ("x = 5\nx = 1d2 + x\nx = x - 1d2\nx = 3 - x", -2),
        ("x = 1d6 [a 1 =+ 2]\nx = x == 1 or 2 == x", 1 / 3),
        ("x = d% % 11 == 7%7", 0.09),
        ("x = true + not_ - false\nnot_ = 1", 1),
        ("x = 3 <= 1d6 <= 4", 1 / 3),
        ("x = 2d6 in (7, 11)", 8 / 36),
        ("x = 1d6!=3", 5 / 6),
        ("x = 1d8! >= 10", 7 / 64),
        ("x = 6d10 >= 7", 1 - 1e-6),
        ("x = 0d6 + (0)d(0) + (x)d(x)", 0),
        ("n = 1d3\nx = (n)d6", 7),
        ("n = 6 + 1d2\nx = 10d10cs>=n", 3.5),
        ("n = 1d2\nx = 2d20kh(n)", (13.825 + 21) / 2),
        ("n = 3\nrepeat n:\n  n += 1\n  x += 1", 3),
        ("repeat 2000:\n  x += 1", 2_000),
        ("n = 1d6 - 1\nx = n > 0 and 6 / n >= 3", 1 / 3),
        ("if 1d2 == 3:\n  x = 1 / 0 + (-1)d6", 0),
        ("x = 100d2 == 100 and 1 / x", 0),
        ("x = 999999999\nx += 1", 1e9),
        ("x = " + " + ".join(["1d20"] * 30), 315),
        ("x = max(" + ", ".join(["1d20"] * 12) + ") == 20", 1 - 0.95**12),
        ("x = 6 in (" + ", ".join(["1d6"] * 12) + ")", 1 - (5 / 6) ** 12),
        ("n = 1d100\nx += n * 2\n" * 12, 1212),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_a_line_means(rule, mean):
    assert solved(written(rule))["x"] == approx(mean, abs=1e-9)


def test_a_long_repeat_is_played_to_its_end():
    assert (
        play(written("repeat 10500: x += 1").process(), 1, range(2)).histograms["x"].mean == 10_500
    )


def test_dice_given_for_an_input_are_rolled_at_each_reading():
    assert solved(written("x = luck == luck", inputs={"luck": 0}), luck="1d4")["x"] == approx(0.25)


def test_an_input_can_be_added_to_and_reported():
    purse = written("repeat 2:\n  x -= 1d6", inputs={"x": 10})
    assert (solved(purse)["x"], solved(purse, x=0)["x"]) == approx((3, -7))


@pytest.mark.parametrize(
    ("rule", "unresolved"),
    [
        ("while 1:\n  x += 1", 1),
        ("while 1:\n  x = 1d6", 1),
        ("if 1d4 == 1:\n  while x < 1:\n    x = 0", 0.25),
    ],
)
def test_a_rule_that_may_never_end_is_unresolved(rule, unresolved):
    model = Model(written(rule).process())
    assert model.solve().means["unresolved"] == approx(unresolved)
    drawn = model.sample(1, range(2_000)).histograms["unresolved"]
    assert drawn.mean == approx(unresolved, abs=SIGMAS * standard_error(drawn))


def test_a_loop_that_earns_for_ever_has_no_best_play():
    farming = written("while 1:\n  may farm:\n    x += 1d6\n  else:\n    stop", goal="x")
    with pytest.raises(InputError, match="bound"):
        solved(farming)
    assert solved(farming, "random")["x"] == approx(3.5)


def test_a_choice_that_costs_nothing_to_put_off_is_still_made():
    waiting = written("while 1:\n  may go:\n    x = 1d6\n    stop", goal="x")
    means = solved(waiting)
    assert (means["x"], means["unresolved"]) == approx((3.5, 0))


def test_free_rerolls_are_taken_until_the_best_face():
    fishing = written("x = 1d6\nwhile 1:\n  may again:\n    x = 1d6\n  else:\n    stop", goal="x")
    means = solved(fishing)
    assert (means["x"], means["unresolved"]) == approx((6, 0))


def test_a_mechanic_and_its_process_are_values():
    one, other = (from_table("repairs", TABLES["repairs"]) for _ in range(2))
    sent = pickle.loads(pickle.dumps(one.process(bonus=5)))
    assert len({sent, other.process(), other.process(bonus=6)}) == 2
