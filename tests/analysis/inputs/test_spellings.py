"""Dice wherever a designer types them, and stored files that hold a spelling with two meanings."""

import pytest
from pytest import approx

import analysis
from analysis.inputs.sweeps import expand
from sims import InputError, load_rules

OLD = """
[hazard]
scrape = "1d6+1d8kh1"

[house_rules.daring]
on = "chase"
rule = "if runner_die == 19 or 20: shift += 1"

[mechanics.loot]
numbers = { purse = "2-12" }
metrics = { gold = "gold" }
rule = "purse -= 1\\ngold = purse"

[mechanics.label]
metrics = { total = "points" }
rule = "total = [highest 1 of 3d20] + 9"

[mechanics.sound]
metrics = { total = "points" }
rule = "total = 2d6"
"""


def exact(table, metric):
    return list(table[table.metric == metric].exact)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("d{0,1},{d6,d8}kh1,max(1,1d4)", ["d{0,1}", "{d6,d8}kh1", "max(1,1d4)"]),
        ("d{1..66},2..3", ["d{1..66}", "2", "3"]),
        ("1,10,100", ["1", "10", "100"]),
        ("1, 500", ["1", "500"]),
        ("30,365", ["30", "365"]),
    ],
)
def test_lists(text, values):
    assert expand(text) == values


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,500", "`1500`"),
        ("500..1,500", "`1500`"),
        ("2,000", "1000"),
        ("50,00", "0"),
        ("00", "`100`"),
    ],
)
def test_numbers_as_people_write_them(text, said):
    with pytest.raises(InputError, match=said):
        expand(text)


def test_new_dice_work_in_inputs_settings_and_sheets(write):
    listed = "1d6*10,(2d6+3)/2,max(1, 1d4-1),3d{0,0,1,2},{d6,d8,d12}kh2"
    means = approx([35, 4.75, 1.75, 2.25, 12.032986111])
    assert exact(analysis.roll(dice=listed, trials=100), "total") == means
    sheet = write("rolls.csv", "dice\n" + "".join(f'"{dice}"\n' for dice in expand(listed)))
    assert exact(analysis.roll(scenarios=sheet, trials=100), "total") == means
    varied = analysis.chase(vary="chase.dice=1d20,d{1..20},(1d40+1)/2", trials=100)
    assert exact(varied, "escaped") == approx([0.28514851485] * 3)


@pytest.mark.parametrize(
    ("text", "said"),
    [("2-12", "^dice: '2-12': .*`2d6`"), ("2D+1", r"`2d6\+1`"), ("4d6[1]", "^dice: .*`4d6kh1`")],
)
def test_an_input_is_refused_by_its_name(text, said):
    with pytest.raises(InputError, match=said):
        analysis.roll(dice=text, trials=100)


def test_only_the_questions_that_reach_such_a_spelling_are_refused(write):
    rules = load_rules(write("old.toml", OLD))
    assert exact(analysis.ask("sound", rules=rules, trials=100), "total") == approx([7])
    assert analysis.lock(rules=rules, trials=100).exact.equals(analysis.lock(trials=100).exact)
    for study, place in [
        ("hazard", r"hazard\.scrape: "),
        ("chase", r"house_rules\.daring: line 1"),
        ("loot", r"mechanics\.loot: purse: "),
        ("label", r"mechanics\.label: line 1"),
    ]:
        with pytest.raises(InputError, match=place):
            analysis.ask(study, rules=rules, trials=100)
    switched_off = analysis.chase(rules=rules, set="daring.enabled=no", trials=100)
    assert exact(switched_off, "escaped") == approx([0.28514851485])


@pytest.mark.parametrize(
    "line", ["check", "rulings", "sensitivity", "choices chase", "replay chase"]
)
def test_setting_an_input_is_explained_by_every_command(helmsim, line):
    assert "runner_bonus is an input of chase" in helmsim(f"{line} --set runner_bonus=2").err


@pytest.mark.parametrize("key", ["chaser_bonus", "chase.chaser-bonus"])
def test_varying_an_input_suggests_no_unrelated_rule(key):
    with pytest.raises(InputError, match="chaser_bonus is an input of chase") as refusal:
        analysis.tune(vary=f"{key}=0..3")
    assert "Did you mean" not in str(refusal.value)
