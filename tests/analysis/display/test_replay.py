"""A story's own figures must add up to what it says happened."""

import re

import pytest

import analysis
from analysis.catalogue.register import STUDIES

ROLL = re.compile(
    r"(\d+) on 1d20(?: with (\w+) \((\d+), (\d+)\))? ([+-]\d+)(?: (-\d+) Exhaustion)? = (-?\d+)"
    r"(?: against DC (\d+): (\w+))?"
)
SMUGGLER = analysis.example("smugglers-run")


@pytest.mark.parametrize("study", STUDIES)
def test_the_same_seed_tells_the_same_story(helmsim, study):
    command = f"replay {study} {f'{SMUGGLER.as_posix()!r}' if study == 'voyage' else ''} --seed 4"
    story = helmsim(command).out
    assert story == helmsim(command).out
    assert len(story.splitlines()) > 2
    assert "\nResult: " in story


@pytest.mark.slow
@pytest.mark.parametrize("edition", ["2024", "2014"])
@pytest.mark.parametrize(
    ("study", "inputs"),
    [
        ("voyage", {"file": SMUGGLER}),
        ("fatigue", {"days": 12, "con_save": 2}),
        ("navigation", {"charts": "old", "nav_bonus": 3}),
        ("hazard", {"pilot_bonus": 4}),
        ("lock", {"bonus": 5, "tries": 4}),
        ("patrol", {"stops": 4, "deception_bonus": 3}),
    ],
)
def test_every_roll_adds_up(study, inputs, edition):
    stories = (
        analysis.replay(study, seed=n, set={"exhaustion.edition": edition}, **inputs)
        for n in range(12)
    )
    rolls = ROLL.findall("\n".join(stories))
    assert len(rolls) >= 12
    for kept, lean, one, other, bonus, penalty, total, dc, outcome in rolls:
        assert int(kept) + int(bonus) + int(penalty or 0) == int(total)
        if lean:
            assert int(kept) == (max if lean == "Advantage" else min)(int(one), int(other))
        if dc:
            assert (outcome in ("success", "waved", "the")) == (int(total) >= int(dc))


def test_a_chase_is_told_as_it_moves():
    for seed in range(30):
        band = 1
        *rounds, result = analysis.replay("chase", seed=seed).splitlines()[1:]
        for line in rounds:
            assert f"at {['Close', 'Near', 'Far'][band]}" in line
            runner, chaser = (int(roll[6]) for roll in ROLL.findall(line))
            move = (runner - chaser >= 5) - (chaser > runner)
            assert {1: "The runner wins", 0: "holds", -1: "The chaser wins"}[move] in line
            band += move
        assert result.startswith("Result: " + {-1: "caught", 3: "escaped"}[band])


@pytest.mark.slow
def test_a_trial_can_be_asked_for_by_its_ending():
    assert "The mage dies" in analysis.replay("fatigue", days=9, con_save=4, ending="dead")
    assert "The ship is wrecked" in analysis.replay("voyage", SMUGGLER, ending="wrecked")


@pytest.mark.parametrize(("end", "days"), [("highest", 9), ("lowest", 3)])
def test_the_most_extreme_trial_can_be_asked_for(helmsim, end, days):
    story = helmsim(f"replay fold --folds 3 --{end} days --trials 2000").out
    assert f"Of 2,000 trials, this has the {end} days." in story
    assert f": {days} days" in story.splitlines()[-1]


def test_the_extreme_is_sought_among_the_trials_that_end_as_asked():
    """From Close, capture can take one round, but escape takes three."""
    story = analysis.replay("chase", start="close", lowest="rounds", ending="escaped", trials=5_000)
    assert "Result: escaped; length of the chase: 3 rounds" in story


def test_a_trial_with_no_value_is_never_the_extreme():
    assert "Result: arrived" in analysis.replay("voyage", SMUGGLER, lowest="days", trials=500)


SOMETIMES_ENDLESS = """
[mechanics.spiral]
metrics = { turns = "turns" }
rule = '''
turns = 1d6
while turns >= 5 and 1d2 > 0:
    turns = 5
'''
"""


@pytest.mark.slow
def test_a_trial_that_never_ends_is_cut_short_and_is_no_extreme(write):
    rules = write("spiral.toml", SOMETIMES_ENDLESS)
    endless = analysis.replay("spiral", rules=rules, ending="unresolved").splitlines()
    assert len(endless) == 103
    assert endless[-2].startswith("... and so on")
    assert endless[-1].startswith("Result: unresolved.")
    longest = analysis.replay("spiral", rules=rules, highest="turns")
    assert "The search stopped early" in longest
    assert longest.endswith("Result: turns: 4.")


def test_a_relief_mages_rest_is_told():
    story = analysis.replay("fatigue", days=6, mages=2, rest_every=5, con_save=-50)
    assert "Mage 1 rests, down to Exhaustion 1." in story


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("fatigue --days 4 --ending dead", "no trial can end 'dead'"),
        ("fatigue --ending ded", "Did you mean 'dead'"),
        ("chase --highest round", "highest: unknown metric 'round'. Did you mean 'rounds'"),
        ("chase --highest rounds --lowest rounds", "not both"),
        ("chase --trials 100", "highest or lowest"),
        ("fatigue --days 4..6", "one value"),
    ],
)
def test_a_story_that_cannot_be_told_is_refused(refusal, command, words):
    assert words in refusal(f"replay {command}")


def test_ships_of_one_speed_get_no_modifier():
    assert {roll[4] for roll in ROLL.findall(analysis.replay("chase"))} == {"+0"}


def test_days_are_counted_in_words():
    story = analysis.replay("fuel", lane_days=1.5, crystals=1)
    assert "Sails 1 day, with 0.5 to go" in story
    assert "Sails 0.5 days and arrives" in story
    assert "The tank runs dry: stranded." in story


def test_stories_use_the_books_measures():
    chase = analysis.replay("chase", runner_bonus=-50)
    assert "Near (within 1,200 feet)" in chase
    assert "Close (within 300 feet)" in chase
    assert "sits 8 hours" in analysis.replay("fatigue")
    assert "of 60 degrees" in analysis.replay("push")


def test_the_dice_shown_are_the_ones_that_count():
    changes = {"exhaustion.edition": "2014", "fatigue.dice": "2d10"}
    story = analysis.replay("fatigue", days=12, con_save=50, set=changes)
    rolls = re.findall(r"(\d+) on 2d10 \((\d+), (\d+)\)", story)
    assert len(rolls) == 9
    assert all(int(kept) == int(one) + int(other) for kept, one, other in rolls)
