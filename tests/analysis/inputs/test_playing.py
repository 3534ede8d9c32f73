import pytest

import analysis
from analysis.catalogue.register import study_named
from analysis.inputs.scenarios import scenarios_of
from sims import InputError, load_rules
from tests.support import rows

QUICK = {"trials": 1_000, "workers": 1}
# A second roll pays on a 3 or less: best play averages 4.25, and any habit 3.5.
SECOND_ROLL = {
    "metrics": {"score": "points"},
    "goal": "score",
    "rule": "score = 1d6\nmay again:\n    score = 1d6",
}
LUCK = {
    "on": "lock",
    "goal": "opened",
    "rule": "may spend_luck:\n    total = 1d20 + bonus",
}


def rules(**tables):
    homes = {
        name: "house_rules" if "on" in table else "mechanics" for name, table in tables.items()
    }
    return load_rules(set={f"{homes[name]}.{name}": table for name, table in tables.items()})


def without_goal(table):
    return {key: value for key, value in table.items() if key != "goal"}


def goals(table):
    return list(table[table["metric"] == "goal"]["exact"])


def test_play_sweeps_like_any_input():
    plays = "best,Always: Again,random"
    table = analysis.ask("twice", rules=rules(twice=SECOND_ROLL), play=plays, **QUICK)
    assert list(table["play"].unique()) == ["best", "always:again", "random"]
    assert goals(table) == pytest.approx([4.25, 3.5, 3.5])


def test_a_goal_that_is_asked_for_overrides_the_rules():
    table = analysis.ask("twice", rules=rules(twice=SECOND_ROLL), goal="10 - Score", **QUICK)
    assert (table["goal"][0], *goals(table)) == ("10 - Score", pytest.approx(10 - 2.75))


def test_a_goal_needs_no_choice():
    assert goals(analysis.lock(goal="100 * opened", **QUICK)) == pytest.approx([15])


def test_only_best_play_needs_a_goal():
    aimless = rules(twice=without_goal(SECOND_ROLL))
    assert list(rows(analysis.ask("twice", rules=aimless, play="random", **QUICK))) == ["score"]
    with pytest.raises(InputError, match="needs a goal"):
        analysis.ask("twice", rules=aimless, **QUICK)


@pytest.mark.parametrize("play", ["never", "Never", "always"])
def test_a_habit_that_names_no_choice_is_not_taken_for_best_play(play):
    with pytest.raises(InputError, match=r"play: must be .*never:NAME"):
        analysis.ask("twice", rules=rules(twice=SECOND_ROLL), play=play, **QUICK)


def test_the_house_rule_that_lacks_a_goal_is_named():
    knack = {"house_rules.knack": {"on": "lock", "rule": "may force: total += 4"}}
    with pytest.raises(InputError, match=r"needs a goal.* force \(line 1 of knack\)"):
        analysis.lock(set=knack, **QUICK)


def test_a_house_rule_with_a_choice_can_be_priced_under_a_fixed_play():
    both = {"vary": "luck.enabled=yes,no", "play": ["best", "never:spend_luck"]}
    table = analysis.lock(rules=rules(luck=LUCK), **both, **QUICK)
    opened = table[table["metric"] == "opened"]
    assert list(opened["exact"]) == pytest.approx([1 - 0.85**2, 0.15, 0.15, 0.15])
    assert "has no effect" in opened["note"].iloc[-1]


def test_a_study_that_the_choice_does_not_reach_is_as_it_was():
    assert list(analysis.chase(rules=rules(luck=LUCK), **QUICK)) == list(analysis.chase(**QUICK))


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"goal": "-opened"}, "luck wants 'opened' and the house rule greed wants '-opened'"),
        ({"goal": "gold"}, "greed here: unknown metric for a goal 'gold'. Choose"),
    ],
)
def test_goals_that_cannot_be_followed_are_refused(other, words):
    greed = {"on": "lock", "rule": "dc += 0"} | other
    with pytest.raises(InputError, match=words):
        analysis.lock(rules=rules(luck=LUCK, greed=greed), **QUICK)


def test_the_same_goal_in_other_words_is_no_disagreement():
    echo = {"on": "lock", "rule": "dc += 0", "goal": "1 * Opened"}
    assert goals(analysis.lock(rules=rules(luck=LUCK, echo=echo), **QUICK)) == [0.2775]


@pytest.mark.parametrize(
    ("variant", "given", "words"),
    [
        ({}, {"play": "random"}, "no choice to make here"),
        ({"luck": LUCK}, {"play": "always:spend_lock"}, "Did you mean 'spend_luck'"),
        ({"luck": LUCK}, {"play": "sometimes"}, "play: must be best, random"),
        ({"luck": LUCK}, {"goal": "opend"}, "goal: unknown metric for a goal 'opend'"),
    ],
)
def test_a_bad_play_or_goal_is_refused(variant, given, words):
    with pytest.raises(InputError, match=words):
        analysis.lock(rules=rules(**variant), **given, **QUICK)


def test_a_percentile_is_no_goal():
    with pytest.raises(InputError, match="unknown metric for a goal"):
        analysis.fuel(goal="-crystals_to_carry", **QUICK)


def test_a_sheets_play_and_goal_count_only_where_there_is_a_choice(write):
    sheet = write("s.csv", "bonus,play\n0,never:spend_luck\n0,\n")
    table = analysis.lock(rules=rules(luck=LUCK), scenarios=sheet, **QUICK)
    assert goals(table) == pytest.approx([0.15, 0.2775])
    sheet = write("s.csv", "days,goal\n3,Get home\n")
    table = analysis.fatigue(rules=rules(luck=LUCK), scenarios=sheet, **QUICK)
    assert (set(table["goal"]), goals(table)) == ({"Get home"}, [])


def test_a_scenarios_inputs_ask_it_again():
    variant = rules(twice=SECOND_ROLL)
    study = study_named("twice", variant)
    for each in scenarios_of(study, {"play": "best,random", "goal": "score,-score"}, variant):
        assert scenarios_of(study, each.inputs, variant) == [each]
