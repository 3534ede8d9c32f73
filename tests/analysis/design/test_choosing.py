import math
import re

import pytest
from pytest import approx

import analysis
from sims import load_rules
from tests.analysis.design.samples import LUCK

PIG = """
while score < 100:
    die = 1d6
    if die == 1:
        pot = 0
        turns += 1
    else:
        pot += die
        if score + pot >= 100:
            turns += 1
            stop
        may hold:
            score += pot
            pot = 0
            turns += 1
"""
CROSSING = """
goal = "100 * arrived - 100 * dead - days_out"
ship = { type = "hauler", helm = "mage", hull = 40, rest_when = "best" }
crew = [{ name = "Isa", roles = ["mage"], con_save = 2 }]
legs = [{ origin = "Forge Arm", destination = "Low Spiral" }]
"""


def written(rule, metric="won", goal=None, **more):
    table = {"rule": rule, "metrics": {metric: metric}, "goal": goal or metric} | more
    return load_rules(set={"mechanics.game": table})


def only(table):
    (row,) = table.itertuples()
    return row


def test_a_reroll_is_worked_out_as_by_hand():
    row = only(analysis.choices("game", rules=written("won = 1d6\nmay reroll:\n  won = 1d6")))
    assert (row.best, row.always, row.never, row.worth) == approx((4.25, 3.5, 3.5, 0.75))
    assert (row.taken, row.verdict) == (approx(0.5), "depends")
    assert row.advice == "Reroll when won is 3 or less."


@pytest.mark.parametrize(
    ("prize", "verdict", "advice", "taken"),
    [
        (1, "always", "Always go on.", 1),
        (-1, "never", "Never go on.", 0),
        (0, "no difference", "It makes no difference whether you go on.", 0),
    ],
)
def test_a_choice_that_is_no_decision(prize, verdict, advice, taken):
    row = only(analysis.choices("game", rules=written(f"won = 1d6\nmay go_on:\n  won += {prize}")))
    assert (row.verdict, row.advice, row.taken, row.worth) == (verdict, advice, taken, 0)


def test_pig_is_held_at_about_twenty_and_the_cost_is_exact():
    table = analysis.choices("game", rules=written(PIG, "turns", "-turns"))
    row = only(table)
    said = re.fullmatch(r"Hold when pot is (\d+) or more; .* costs ([\d.]+) turns\.", row.advice)
    assert 19 <= int(said[1]) <= 21
    habit = written(PIG.replace("may hold", f"if pot >= {said[1]}"), "turns", "-turns")
    turns = analysis.ask("game", rules=habit, trials=1)["exact"][0]
    assert row.best == approx(-12.545232352)
    assert float(said[2]) == approx(turns + row.best, rel=0.01)
    (axes,) = analysis.plot_choices(table).axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Pot", "")


def test_advice_takes_as_many_tests_as_it_needs():
    rule = "a = 1d6\nb = 1d6\nmay bet:\n  won = 2 * (a >= 5 and b <= 2 or a == 2) - 1"
    row = only(analysis.choices("game", rules=written(rule)))
    clauses = row.advice.removeprefix("Bet when ").removesuffix(".").split(", or when ")
    assert {frozenset(clause.split(" and ")) for clause in clauses} == {
        frozenset({"a is 5 or more", "b is 2 or less"}),
        frozenset({"a is 2"}),
    }


def test_advice_goes_by_how_far_a_roll_missed():
    rule = "dc = 1d10\ntotal = 1d10\nif total < dc:\n  may boost:\n    won -= 1\n    total += 3\n"
    row = only(analysis.choices("game", rules=written(rule + "won += 2 * (total >= dc)")))
    assert row.advice == "Boost when dc minus total is 3 or less."


def test_with_no_policy_to_draw_the_picture_gives_each_scenarios_advice():
    rules = written("may go_on:\n  won = prize", inputs={"prize": 1})
    picture = analysis.plot_choices(analysis.choices("game", rules=rules, prize=[-1, 1]))
    assert picture.alt.startswith("With prize=-1, never go on. With prize=1, always go on.")


def test_a_tie_is_not_drawn_as_a_choice_declined():
    rules = written("die = 1d4\nmay boost:\n  won = die >= needs", numbers={"needs": 3})
    table = analysis.choices("game", rules=rules, vary={"game.needs": [3, 4]})
    assert list(table["verdict"]) == ["always"] * 2
    assert (list(table["taken"]), list(table["taken_with_ties"])) == ([0.5, 0.25], [1, 1])
    assert "cannot tell" in table.attrs["notes"][-1]
    picture = analysis.plot_choices(table)
    drawn = [axes.collections[0].get_array().ravel().tolist() for axes in picture.axes]
    assert drawn == [[-1, -1, 1, 1], [-1, -1, -1, 1]]
    assert picture.legends[0].texts[-1].get_text() == "no difference"
    assert "but for what is varied" in picture.alt


def test_each_choice_is_fixed_with_the_others_played_best():
    rule = "won = 1d6\nmay reroll:\n  won = 1d6\nmay double:\n  won = 2 * won"
    table = analysis.choices("game", rules=written(rule))
    figures = table.set_index("choice")[["best", "always", "never"]]
    assert figures.T.to_dict("list") == {"reroll": [8.5, 7, 7], "double": [8.5, 8.5, 4.25]}


@pytest.mark.slow
def test_a_house_rules_choice_sweeps_from_the_command_line(write, helmsim):
    write("luck.toml", LUCK)
    line = "choices fatigue --rules luck.toml --days 3,12 --con-save 2 --csv - --plot policy.png"
    ended = helmsim(line)
    assert ended.status == 0
    assert "-0.448193119" in ended.out


def test_resting_for_ever_is_the_worst_of_habits(write):
    row = only(analysis.choices("voyage", write("v.toml", CROSSING)))
    assert (row.choice, row.verdict, row.always) == ("rest", "depends", -math.inf)
    assert row.best == approx(100 - 12.830845, abs=1e-6)


def test_a_habit_that_never_ends_is_not_the_best():
    rule = "while not done:\n  turns += 1\n  may finish:\n    done = 1d6 >= 4"
    row = only(analysis.choices("game", rules=written(rule, "turns", "-turns")))
    assert (row.best, row.always, row.never, row.verdict) == (-2, -2, -math.inf, "always")


def test_what_cannot_be_asked_is_refused(write, refusal):
    assert "no choice comes up in lock" in refusal("choices lock")
    write("luck.toml", LUCK.replace('goal = "-dead"\n', ""))
    assert "goal" in refusal("choices fatigue --rules luck.toml")
