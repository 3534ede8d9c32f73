"""Advice, written back into its rule as an `if`, costs what it says."""

import random
import re

import pytest
from pytest import approx

import analysis
from sims import InputError, load_rules
from tests.sims.language.random_rules import GIVEN, METRICS, random_rule

RAID = "hp = 1d6\nmay fight:\n    gold += 2 * hp - 7\nmay fight:\n    gold -= 50"
_SIGNS = {" or more": ">=", " or less": "<=", None: "=="}


def game(rule, metrics, goal, **more):
    return load_rules(
        set={"mechanics.game": {"rule": rule, "metrics": metrics, "goal": goal} | more}
    )


def as_condition(sentence):
    if " when " not in sentence:
        return str(int("always" in sentence.lower()))
    tests = sentence.partition(" when ")[2].replace(", or when ", " or ").replace(" minus ", " - ")
    return re.sub(
        r" is (-?[\d,]+)( or more| or less)?",
        lambda test: f" {_SIGNS[test[2]]} {test[1].replace(',', '')}",
        tests,
    )


def written_back(rule, choice, advice):
    """The rule with an `if` for each `may` of that name, and the cost that the advice states."""
    words, _, price = advice.removesuffix(".").partition("; ")
    conditions = {}
    for sentence in words.split(". "):
        line = re.match(r"On line (\d+), ", sentence)
        conditions[int(line[1]) if line else None] = as_condition(sentence)
    lines = [
        line.replace(f"may {choice}:", f"if {conditions.get(number, conditions.get(None, 0))}:")
        for number, line in enumerate(rule.splitlines(), 1)
    ]
    cost = re.search(r"costs ([\d,.e+-]+)", price)
    return "\n".join(lines), float(cost[1].replace(",", "")) if cost else 0


def check_advice(rule, metrics, goal, **more):
    """The advice that was checked."""
    checked = []
    for row in analysis.choices("game", rules=game(rule, metrics, goal, **more)).itertuples():
        # A rule cannot read how many repeats are left, though a player can.
        if row.verdict == "no difference" or re.search("repeats left|come up", row.advice):
            continue
        habit, cost = written_back(rule, row.choice, row.advice)
        table = analysis.ask("game", rules=game(habit, metrics, goal, **more), trials=1)
        lost = row.best - table.set_index("metric")["exact"]["goal"]
        assert lost == approx(cost, rel=0.006, abs=1e-9 * max(1, abs(row.best))), (rule, row.advice)
        checked.append(row.advice)
    return checked


def test_a_choice_in_two_places_gets_advice_for_each():
    assert check_advice(RAID, {"gold": "crowns"}, "gold") == [
        "On line 2, fight when hp is 4 or more. On line 4, never fight."
    ]


def test_two_places_share_a_rule_that_suits_both():
    rule = "won = 1d6\nmay reroll:\n  won = 1d6\nkept += won\nwon = 1d6\nmay reroll:\n  won = 1d6"
    advice = check_advice(rule, {"won": "points", "kept": "points"}, "won + kept")
    assert advice == ["Reroll when won is 3 or less."]


def gamble(seed):
    """A few bets on a few dice, with names that repeat and variables that soon stop mattering."""
    rng = random.Random(seed)
    lines = ["a = 1d6", "b = 1d4", "c = 1d3", "gold += (a > b) - (c > b)"]
    for _ in range(rng.randint(2, 4)):
        one, other = rng.sample("abc", 2)
        stake = rng.choice([f"2 * {one} - 5", f"{one} - {other}", f"{one} * {other} % 5 - 2", "-3"])
        bet = [f"may {rng.choice(['dare', 'dare', 'rest'])}:", f"  gold += {stake}"]
        bet += rng.choice([[], [f"  {one} = 1d4"], ["else:", f"  {other} += 1"]])
        heading = rng.choice([None, None, f"if {other} > 1:", "repeat 2:"])
        lines += [heading, *(f"  {line}" for line in bet)] if heading else bet
    return "\n".join(lines)


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(3))
def test_advice_on_random_bets_costs_what_it_says(batch):
    rules = map(gamble, range(15 * batch, 15 * batch + 15))
    advice = [each for rule in rules for each in check_advice(rule, {"gold": "gold"}, "gold")]
    assert sum("On line" in each for each in advice) >= 2
    assert sum("costs" in each for each in advice) >= 2


@pytest.mark.slow
def test_advice_on_random_rules_costs_what_it_says():
    checked = 0
    for rule in (random_rule(seed, choices=True) for seed in range(80)):
        rule += "\ngold += 0 * (n + c + luck)"
        try:
            rules = game(rule, dict(METRICS), "3 * won + gold / 2", inputs=GIVEN)
            analysis.choices("game", rules=rules)
        except InputError:  # It has no choice, or may divide by 0.
            continue
        checked += len(check_advice(rule, dict(METRICS), "3 * won + gold / 2", inputs=GIVEN))
    assert checked >= 10


def test_advice_tells_apart_two_house_rules_variables_of_one_name():
    omen = {"on": "lock", "rule": "if sign == 0: sign = 1d2\nif sign == 3: total = 0"}
    rule = "if sign == 0: sign = 1d6\n"
    rule += "may force:\n  total = 30 * (sign >= 4)\nelse:\n  total = 30 * (sign < 4)"
    knack = {"on": "lock", "goal": "opened", "rule": rule}
    rules = load_rules(set={"house_rules.a_omen": omen, "house_rules.knack": knack})
    (advice,) = analysis.choices("lock", rules=rules, tries=2, bonus=-10)["advice"]
    assert advice == "Force when knack.sign is 4 or more."
