from fractions import Fraction

import pytest

from analysis.design.knobs import playable_knob, printed_numbers
from analysis.design.mend_words import edits_in_words
from analysis.design.playable import keeps_order, playable_of, playable_values, roughness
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


def test_roundness_goes_by_the_digits_that_are_printed():
    numbers = ["0", "7", "20", "25", "1/3", "0.75", "1500", "17", "1200", "127", "19/12"]
    assert [min(roughness(Fraction(each)), 2) for each in numbers] == [0] * 7 + [1, 1, 2, 2]
