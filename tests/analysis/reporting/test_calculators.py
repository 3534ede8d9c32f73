"""The answers behind the page's controls."""

import itertools
import math
import random
from dataclasses import replace

import pytest
from pytest import approx

import analysis
from analysis.games.aether.report.calculators import calculators
from analysis.reporting import homemade
from analysis.reporting.brief import Brief
from analysis.reporting.calculators import worked_out
from analysis.reporting.coverage import Axis, covered
from analysis.reporting.what_ifs import dice_near, numbers_near
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import load_rules

SHOWING_OFF = {"on": "chase", "rule": "if runner_total >= 17:\n    runner_total += 3"}
DARING = {"on": "chase", "rule": "if runner_die >= 18:\n    runner_total += 3"}
JAMMED = {"on": ["lock", "hazard"], "enabled": False, "numbers": {"by": 2}, "rule": "dc += by"}
SHOT = {
    "inputs": {"braced": False, "aim": 2},
    "numbers": {"dc": 4, "dice": "1d6"},
    "metrics": {"hit": "chance"},
    "rule": "hit = dice + aim + braced >= dc",
}


def own(edits, games=None):
    brief = Brief.of(None, edits, None, None, games, Sampling(1, None, 1))
    return brief.rules, homemade.calculators(brief)


def looked_up(page, labels):
    """As the page's script does it. A control that is not named is at its start."""
    place = 0
    for each in page["controls"]:
        label = labels.get(each["name"], each["options"][each["start"]][0])
        place = place * each["size"] + dict(each["options"])[label]
    places = page["places"]
    at = places.get(place) if isinstance(places, dict) else places[place]
    return None if at is None else [value for value, _ in page["answers"][at]]


def asked_directly(calculator, rules, labels):
    given = {each.name: each.options[labels[each.name]] for each in calculator.controls}
    settings = {name: given.pop(name) for name in list(given) if "." in name}
    table = analysis.ask(calculator.study, rules=rules, set=settings, trials=1, **given)
    return [table.set_index("metric")["exact"][each.name] for each in calculator.metrics]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*no effect")
@pytest.mark.parametrize(
    ("study", "edits"),
    [
        ("chase", {"chase.dice": "2d6", "chase.slow_penalty": 3}),
        ("chase", {"chase.bands": ["close", "near"], "house_rules.showing_off": SHOWING_OFF}),
        ("chase", {"house_rules.daring": DARING}),
        ("fatigue", {"fatigue.free_days": 1}),
        ("fatigue", {"fatigue.free_days": 0}),
        ("fatigue", {"fatigue.free_days": 5}),
        ("fuel", {"ships.hauler.size": "large", "travel.across.slow": 7.5}),
    ],
)
def test_picks_that_share_an_answer_really_have_the_same_one(study, edits):
    rules, pick = load_rules(set=edits), random.Random(1)
    calculator = next(each for each in calculators(rules) if each.study == study)
    for _ in range(20):
        labels = {each.name: pick.choice([*each.options]) for each in calculator.controls}
        controls = [replace(it, start=it.options[labels[it.name]]) for it in calculator.controls]
        page = worked_out(replace(calculator, controls=controls, work=0), rules, Workers())
        assert looked_up(page, {}) == approx(asked_directly(calculator, rules, labels), rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("edits", [{}, {"fuel.burn.small": 0, "navigation.days_lost": 1.5}])
def test_ships_that_share_a_table_have_the_answers_that_each_has_alone(edits):
    rules = load_rules(set=edits)
    *_, fuel = calculators(rules)
    held = [replace(it, options={"Start": it.start}) for it in fuel.controls]
    pairs = zip(fuel.controls, held, strict=True)
    fuel = replace(fuel, controls=[a if a.name in fuel.only_read else b for a, b in pairs])
    page = worked_out(fuel, rules, Workers())
    for picks in itertools.product(*(each.options for each in fuel.controls)):
        labels = {each.name: pick for each, pick in zip(fuel.controls, picks, strict=True)}
        expected = [it if math.isfinite(it) else None for it in asked_directly(fuel, rules, labels)]
        assert looked_up(page, labels) == approx(expected, rel=1e-5)


@pytest.mark.slow
def test_a_house_rule_that_reads_a_total_keeps_every_bonus_and_ship():
    rules = load_rules(
        set={"chase.bands": ["near"], "chase.gun_bands": [], "house_rules.showing_off": SHOWING_OFF}
    )
    calculator = next(calculators(rules))
    page = worked_out(calculator, rules, Workers())
    labels = {"runner_bonus": "+3", "chaser_bonus": "+7", "runner": "Skiff (fast)"}
    asked = analysis.chase(rules=rules, runner="skiff", runner_bonus=3, chaser_bonus=7, trials=1)
    assert looked_up(page, labels)[0] == approx(asked["exact"][0], rel=1e-5)


def test_a_mechanic_has_a_control_for_each_input_and_number():
    rules, (calculator,) = own({"mechanics.shot": SHOT})
    page = worked_out(replace(calculator, work=10_000_000), rules, Workers())
    assert [each["label"] for each in page["controls"]] == ["Aim", "Braced", "DC", "Dice"]
    assert looked_up(page, {"shot.dc": "7"}) == approx([2 / 6], rel=1e-5)
    assert looked_up(page, {"shot.dice": "1d8"}) == approx([7 / 8])
    assert looked_up(page, {"aim": "0", "braced": "Yes"}) is None
    assert page["notes"][0].endswith("You can move one control at a time.")


@pytest.mark.slow
def test_a_house_rule_has_a_calculator_at_each_moment_even_if_it_is_off():
    rules, (lock, hazard) = own({"house_rules.jammed": JAMMED})
    page = worked_out(lock, rules, Workers())
    assert (hazard.study, page["notes"]) == ("hazard", [])
    assert looked_up(page, {"bonus": "+7", "jammed.by": "3"}) == approx([7 / 20])
    assert looked_up(page, {"bonus": "+7", "jammed.enabled": "Off"}) == approx([10 / 20])


@pytest.mark.slow
def test_a_house_rule_is_answered_for_the_case_that_its_title_names():
    hardy = {"on": "fatigue", "rule": "if exhaustion >= 4: total += 15"}
    rules, (calculator,) = own({"house_rules.hardy": hardy})
    page = worked_out(replace(calculator, work=0), rules, Workers())
    days, first = calculator.given["days"], calculator.metrics[0].name
    assert page["title"] == f"What if? On a crossing of {days} helm days"
    table = analysis.fatigue(rules=rules, days=days, con_save=2, trials=1).set_index("metric")
    assert days == 12
    assert looked_up(page, {})[0] == approx(table["exact"][first], rel=1e-5)


def test_a_mechanic_with_no_answer_has_no_calculator():
    aimless = {"inputs": {"pay": 1}, "metrics": {"gold": "gold"}, "rule": "may go: gold = pay"}
    assert own({"mechanics.aimless": aimless})[1] == []


def test_a_mechanic_with_nothing_to_change_shows_its_answer_and_says_so():
    rules, (calculator,) = own(
        {"mechanics.coin": {"metrics": {"pay": "gold"}, "rule": "pay = 2d6"}}
    )
    page = worked_out(calculator, rules, Workers())
    assert (page["controls"], looked_up(page, {})) == ([], [7])
    assert "nothing to change" in page["notes"][0]


@pytest.mark.slow
def test_a_rule_that_moves_nothing_at_first_says_so_and_can_be_brought_into_play():
    expert = {"on": "lock", "rule": "if bonus >= 9: total += 3"}
    rules, (calculator,) = own({"house_rules.expert": expert}, games="voidspace")
    page = worked_out(calculator, rules, Workers())
    assert "changes none of the answers" in page["notes"][0]
    chances = [looked_up(page, {"bonus": "+9", "expert.enabled": it})[0] for it in ("Off", "On")]
    assert chances == approx([12 / 20, 15 / 20])


@pytest.mark.slow
def test_a_rule_that_no_headline_feels_is_tried_where_it_is_felt():
    novice = {"on": "push", "rule": "if skill == 1: speed_gain += 1"}
    _, (calculator,) = own({"house_rules.novice": novice})
    assert (calculator.controls[0].start, calculator.notes) == (1, [])


def test_a_second_draft_is_tried_in_place_of_the_first():
    first = {"on": "lock", "metrics": {"noise": "alarms"}, "rule": "noise += 1"}
    second = first | {"enabled": False, "rule": "noise += 3"}
    rules, (_, calculator) = own({"house_rules.first": first, "house_rules.second": second})
    page = worked_out(calculator, rules, Workers())
    assert looked_up(page, {})[0] == 3
    assert page["notes"][0].startswith("“First” is switched off here")


@pytest.mark.slow
def test_a_rule_for_a_third_leg_is_tried_on_a_voyage_that_has_one_and_can_be_moved():
    toll = {"on": "port", "numbers": {"toll": 2}, "rule": "if leg == 3: crowns += toll"}
    rules, (calculator,) = own({"house_rules.late": toll})
    page = worked_out(replace(calculator, work=100_000_000), rules, Workers())
    crowns, arrived = looked_up(page, {"late.toll": "3"})
    assert (page["title"], crowns) == ("What if? On “The long dark”", approx(3 * arrived, rel=1e-4))
    assert looked_up(page, {"late.toll": "3", "late.enabled": "Off"})[1] == arrived


def test_a_house_rule_on_each_day_is_tried_on_a_voyage():
    toll = {"on": "day", "numbers": {"toll": 2}, "rule": "crowns += toll"}
    _, (calculator,) = own({"house_rules.tolls": toll})
    assert (calculator.study, calculator.metrics[0].name) == ("voyage", "crowns")
    assert [each.name for each in calculator.controls] == ["tolls.enabled", "tolls.toll"]


@pytest.mark.parametrize("budget", [0, 1, 2, 30, 45, 60, 100, 200])
def test_what_is_said_to_be_covered_is_exactly_what_is(budget):
    line = Axis([[2], [1, 3], [0, 4]])
    axes, start = [line, line, Axis([[0], [1]]), Axis([[0], [1], [2]], True)], (2, 2, 0, 0)
    found = covered(axes, tuple, len, budget)
    for place in itertools.product(range(5), range(5), range(2), range(3)):
        moved = sum(a != b for a, b in zip(place, start, strict=True))
        most = found.moved_with_rulings if place[3] else found.moved
        assert (place in found.questions) == (moved <= most) or (moved, most) == (1, 0)
    assert len(found.questions) <= max(8 if budget else 1, 4 * budget)
    assert (found.moved_with_rulings == 4) == (budget >= 150)


def test_menus_offer_ordinary_values():
    assert numbers_near(20) == [*range(15, 26)]
    assert numbers_near(2)[:2] == [0, 1]
    assert numbers_near(500) == [*range(250, 751, 50)]
    assert dice_near("2d10+1") == ["1d10+1", "2d8+1", "2d10+1", "2d12+1", "3d10+1"]
    assert dice_near("10*d4") == ["10*d4", "10*1d6", "10*2d4"]
