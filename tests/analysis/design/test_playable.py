from fractions import Fraction

import pytest

from analysis.design.knobs import playable_knob, printed_numbers
from analysis.design.mend_words import edits_in_words
from analysis.design.playable import (
    as_a_setting,
    keeps_order,
    playable_of,
    playable_values,
    roughness,
)
from analysis.design.thresholds import thresholds
from sims import load_rules
from sims.config.settings import defaults, split
from sims.values import fraction

NUMBERS = {key: it.value for key, it in defaults().items() if not it.readings}
NUMBERS = {key: fraction(value) for key, value in NUMBERS.items() if fraction(value) is not None}
LOOT = "1d6 | Find | Gold | Luck\n1-3 | Scrap | 5 | 2\n4-5 | Cargo | 20 | 0\n6 | Relic | 50 | 1"


def test_every_number_of_the_games_has_a_range_that_holds_it_and_a_name():
    for key, value in NUMBERS.items():
        assert playable_of(key)[0], key
        assert value in playable_values(key, value, Fraction(1)), key
        words = edits_in_words(load_rules(), {".".join(key): 1})
        assert not {"_", "{"} & set(words)


def test_every_playable_value_that_keeps_its_order_can_be_loaded():
    rules = load_rules()
    for number in printed_numbers(rules):
        for value in playable_knob(rules, number.key).values:
            if keeps_order(rules, edits := {number.key: value}):
                load_rules(rules, edits)


@pytest.mark.parametrize(
    ("key", "least"), [("fatigue.dc_step", 0), ("chase.faster_bonus", 1), ("fatigue.base_dc", 5)]
)
def test_no_rule_is_turned_inside_out(key, least):
    assert min(playable_knob(load_rules(), key).numbers) == least


@pytest.mark.parametrize(
    ("present", "ends"), [(2, (1, 7)), (-3, (-8, -1)), (0, (1, 5)), (500, (50, 1000))]
)
def test_any_other_number_keeps_its_sign_and_may_double(present, ends):
    values = playable_values(split("ours.number"), Fraction(present), Fraction(1))
    assert (values[0], values[-1]) == ends
    assert len(values) < 45


def own_range(rules, key, cases=()):
    numbers = playable_knob(rules, key, dice=thresholds(rules, "ours", cases)).numbers
    return min(numbers), max(numbers)


def mechanic(rule, number, **inputs):
    table = {"inputs": inputs, "numbers": {"n": number}, "metrics": {"won": "chance"}, "rule": rule}
    return load_rules(set={"mechanics.ours": table})


@pytest.mark.parametrize(
    ("rule", "present", "ends"),
    [
        ("won = 1d100 >= n", 96, (2, 100)),
        ("won = n <= d%", 96, (2, 100)),
        ("won = 1d100 <= n", 5, (1, 99)),
        ("won = 1d100 <= n", 100, (1, 100)),
        ("won = 1d100 <= n", 110, (1, 110)),
        ("won = 1d100 in n..100", 96, (1, 100)),
        ("won = 1d100 <= n - 20", 70, (5, 100)),
        ("die = 1d100\nwon = (die <= n) + (die <= n / 5) + (die <= n - 20) > 1", 70, (1, 99)),
        ("chance = n\nrepeat 3:\n chance += 5\n if 1d100 <= chance: won = 1", 70, (5, 100)),
        ("repeat 3:\n total = 2d6\n total += 1\n if total > n: won = 1", 9, (3, 12)),
        ("won = 2d20kh1 + 5 >= n", 15, (7, 25)),
        ("won = 4d6dl1 == n", 15, (3, 18)),
        ("won = 5d6cs>=n > 1", 5, (2, 6)),
        ("won = 5d6cs>=5 >= n", 3, (1, 5)),
        ("hand = roll 5d10\nwon = count(hand >= n) > 2", 7, (2, 10)),
        ("hand = roll 5d10\nwon = count(hand >= 7) >= n", 4, (1, 5)),
        ("hand = roll 5d10\nwon = highest(hand, 2) >= n", 15, (3, 20)),
        ("hand = roll 3d6\nwon = sum(hand) >= n", 15, (4, 18)),
        ("won = 1d(n) > 3", 12, (2, 100)),
        # These can get past any one roll, so the number may double as usual.
        ("won = 1d6! >= n", 6, (2, 12)),
        ("repeat 5: total += 1d6\nwon = total >= n", 6, (1, 12)),
        ("repeat 2:\n hit = 1d6\n if hit >= n: won = 1\n n -= hit", 6, (1, 12)),
        ("won = 1d6 + n >= 9", 6, (1, 12)),
    ],
)
def test_a_number_of_ones_own_stays_on_its_dice(rule, present, ends):
    assert own_range(mechanic(rule, present), "ours.n") == ends


def test_the_dice_have_the_bonus_of_any_case_of_the_target():
    rules = mechanic("won = 1d20 + bonus >= n", 15, bonus=0)
    assert own_range(rules, "ours.n") == (2, 20)
    assert own_range(rules, "ours.n", [{"bonus": 7}, {"bonus": "2+1d6"}]) == (2, 28)


@pytest.mark.parametrize(
    ("on", "die", "variant", "highest"),
    [
        ("push", "die", {}, 100),
        ("challenge", "die", {}, 100),
        ("challenge", "die", {"tables.complications.rows": LOOT}, 6),
        ("chase", "runner_die", {}, 20),
        ("hazard", "die", {"hazard.dice": "3d6"}, 18),
    ],
)
def test_a_house_rules_number_stays_on_the_games_dice(on, die, variant, highest):
    rule = {"on": on, "numbers": {"n": 5}, "rule": f"if {die} >= n: hull_damage += 1"}
    assert own_range(load_rules(set=variant | {"house_rules.ours": rule}), "ours.n")[1] == highest


@pytest.mark.parametrize("cell", ["risk[1d2].odds", "risk[1d2, odds]", "risk.reef.odds"])
def test_a_cell_of_ones_own_table_stays_on_its_dice(cell):
    table = {"rows": "1d2 | Place | Odds\n1 | Reef | 90\n2 | Bay | 10"}
    rule = {"metrics": {"won": "chance"}, "rule": f"won = 1d100 <= {cell}"}
    rules = load_rules(set={"tables.risk": table, "mechanics.ours": rule})
    assert own_range(rules, "risk.reef.odds") == (1, 99)


def test_a_voyages_skill_stays_a_percentage():
    assert max(playable_values(as_a_setting(("ship", "skill")), Fraction(60), Fraction(1))) == 95


def test_a_number_that_a_team_moved_out_of_range_may_stay_near_there():
    assert {15, 55, 61} <= set(playable_knob(load_rules(set={"lock.dc": 60}), "lock.dc").values)


@pytest.mark.parametrize(
    ("variant", "edits", "is_kept"),
    [
        ({}, {"fuel.burn.small": 1}, True),
        ({}, {"fuel.burn.small": "19/12"}, False),
        ({}, {"fuel.burn.small": 2, "fuel.burn.medium": 2}, True),
        ({"fuel.burn.tiny": 0.2}, {"fuel.burn.small": 0.1}, False),
        ({"fuel.burn.small": 2}, {"fuel.burn.small": 3}, True),
        ({}, {"push.speed.special": 3}, False),
        ({}, {"push.speed.critical": 3}, True),
        ({}, {"navigation.dc": 21}, False),
        ({}, {"navigation.dark_rim_dc": 14}, False),
        ({}, {"travel.neighbouring.slow": 13}, False),
        ({}, {"ship_rating.1.minor": 3}, False),
        ({}, {"ship_rating.2.minor": 3}, True),
        ({}, {"hazard.dc.rock_field": 17}, True),
        ({}, {"hazard.dc.rock_field": 11}, False),
        ({"tables.loot.rows": LOOT}, {"loot.scrap.gold": 25}, False),
        ({"tables.loot.rows": LOOT}, {"loot.scrap.gold": 20, "loot.cargo.luck": 5}, True),
    ],
)
def test_a_series_keeps_the_order_that_it_has(variant, edits, is_kept):
    assert keeps_order(load_rules(set=variant), edits) == is_kept


@pytest.mark.parametrize(
    ("rule", "low", "high", "is_a_series"),
    [
        ("die = 1d20\nwon = (die >= hit) + (crit <= die) > 1", "hit", "crit", True),
        ("won = 1d20 + 2 >= easy and 1d20 + 2 >= hard", "easy", "hard", True),
        ("won = 1d20 * burn_small > burn_large + 1", "burn_small", "burn_large", True),
        ("repeat tries: won = 1d20 >= dc", "tries", "dc", False),
        ("hull -= 1d20\nmiles -= 1d20\nwon = hull > 0 and miles <= 0", "hull", "miles", False),
    ],
)
def test_a_rules_own_numbers_of_one_scale_keep_their_order(rule, low, high, is_a_series):
    table = {"numbers": {low: 10, high: 15}, "metrics": {"won": "chance"}, "rule": rule}
    rules = load_rules(set={"mechanics.ours": table})
    assert keeps_order(rules, {f"ours.{low}": 15})
    assert keeps_order(rules, {f"ours.{low}": 16, f"ours.{high}": 18})
    assert keeps_order(rules, {f"ours.{low}": 16}) != is_a_series
    assert keeps_order(rules, {f"ours.{high}": 9}) != is_a_series


def test_roundness_goes_by_the_digits_that_are_printed():
    numbers = ["0", "7", "20", "25", "1/3", "0.75", "1500", "17", "1200", "127", "19/12"]
    assert [min(roughness(Fraction(each)), 2) for each in numbers] == [0] * 7 + [1, 1, 2, 2]
