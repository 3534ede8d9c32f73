"""A variant's own mechanic has a command as a built-in study has."""

import pytest
from pytest import approx

from tests.support import read_csv

VARIANT = """
[mechanics.pry_open]
question = "Does the hatch give?"
inputs = { might_bonus = 0, tries = 1 }
numbers = { dc = 11 }
metrics = { opened = "chance", heaves = "heaves" }
rule = '''
while heaves < tries and not opened:
    heaves += 1
    opened = 1d20 + might_bonus >= dc
'''

[mechanics.twist]
goal = "kept"
metrics = { kept = "pips" }
rule = '''
kept = 1d6
may reroll:
    kept = 1d6
'''
"""


@pytest.fixture(autouse=True)
def variant(write):
    write("ours.toml", VARIANT)


def exact(ended, metric):
    table = read_csv(ended.out)
    return table[table["metric"] == metric]["exact"].tolist()


@pytest.mark.parametrize(
    "line",
    [
        "pry_open --rules ours.toml --might-bonus -2..2:2",
        "--rules ours.toml pry-open --might_bonus=-2,0,2",
        "--might-bonus -2 --might-bonus 0,2 --rules=ours.toml 'Pry Open'",
    ],
)
def test_its_inputs_are_options_in_any_order_and_spelling(helmsim, line):
    assert exact(helmsim(f"ask {line} --trials 100 --csv -"), "opened") == [0.4, 0.5, 0.6]


def test_an_input_may_be_dice_that_look_like_an_option(helmsim):
    ended = helmsim("ask pry_open --rules ours.toml --might-bonus -2d2kh1 --trials 100 --csv -")
    assert exact(ended, "opened") == [approx(0.5 - 1.75 / 20)]


def test_its_numbers_are_settings(helmsim):
    ended = helmsim("ask pry_open --rules ours.toml --vary pry_open.dc=6,16 --trials 100 --csv -")
    assert exact(ended, "opened") == [0.75, 0.25]


def test_play_sweeps_and_the_goal_can_be_changed(helmsim):
    ask = "ask twist --rules ours.toml --trials 100 --csv -"
    assert exact(helmsim(f"{ask} --play best,never:reroll,random"), "kept") == [4.25, 3.5, 3.5]
    assert exact(helmsim(f"{ask} --goal -kept"), "kept") == [2.75]


def test_help_describes_the_mechanic(helmsim):
    shown = helmsim("ask pry_open --rules ours.toml --help").out
    assert shown.startswith("Usage: helmsim ask pry_open [OPTIONS]")
    assert all(words in shown for words in ("Does the hatch give?", "--might-bonus", "heaves"))


def test_without_a_name_the_mechanics_are_listed(helmsim):
    listed = read_csv(helmsim("ask --rules ours.toml --csv -").out)
    assert listed["name"].tolist() == ["pry_open", "twist"]
    assert "no mechanics of their own" in helmsim("ask").out


def test_it_is_replayed(helmsim):
    story = helmsim("replay pry_open --rules ours.toml --tries 3 --highest heaves --trials 99").out
    assert story.startswith("Pry open (tries=3), seed 1, rules: ours")
    assert story.count("1d20 + might_bonus >= dc") == 3


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ask pry_opn", "Did you mean 'pry_open'"),
        ("ask pry_open --might-bonsu 2", "--might-bonus"),
        ("ask pry_open --dc 12", "--set pry_open.dc=VALUE"),
        ("pry_open", "helmsim ask pry_open"),
        ("replay", "name the study"),
        ("ask twist --play always:rerol", "Did you mean 'reroll'"),
    ],
)
def test_a_slip_is_told_what_to_type(refusal, line, words):
    assert words in refusal(f"{line} --rules ours.toml")
