"""What a designer wrote works in the designer's loop wherever a built-in does."""

import pytest
from pytest import approx

import analysis
from analysis.catalogue import register
from sims import InputError, Mechanic
from sims.dice.die import Die
from tests.analysis.design.samples import LUCK, REPAIRS
from tests.support import rows

DARING = '[house_rules.daring]\non = "chase"\nrule = "if runner_die >= 20: shift += 1"\n'
DEATHS = '[[targets]]\nstudy = "fatigue"\ninputs = { days = 12, con_save = 2 }\nmetric = "dead"\n'


def mended(chance):
    """Four successes before two failures."""
    return chance**4 * (1 + 4 * (1 - chance))


@pytest.mark.slow
def test_a_mechanic_is_checked_and_tuned_in_place(write, helmsim):
    ours = write("ours.toml", REPAIRS)
    write("t.toml", '[[targets]]\nstudy = "repairs"\nmetric = "mended"\nmin = 0.7')
    assert analysis.check("t.toml", rules=ours)["exact"][0] == approx(mended(0.7))
    assert (
        helmsim("tune t.toml --rules ours.toml --vary repairs.dc=5..15 --out ours.toml").status == 0
    )
    assert mended(0.75) < 0.7 < mended(0.8)
    assert ours.read_text() == REPAIRS.replace("dc = 12", "dc = 10")


@pytest.mark.slow
def test_a_mechanics_numbers_are_ranked_and_compared(write):
    ours = write("ours.toml", REPAIRS)
    table = analysis.sensitivity("repairs", rules=ours)
    assert set(table["key"]) == {"repairs.dc", "repairs.needed"}
    (row,) = analysis.compare(rules=ours, set="repairs.dc=14").itertuples()
    assert (row.study, row.before, row.after) == (
        "repairs",
        approx(mended(0.7)),
        approx(mended(0.6)),
    )


@pytest.mark.slow
def test_a_mechanic_on_one_side_only_is_new_or_gone(write):
    ours, plain = write("ours.toml", REPAIRS), write("plain.toml", "")
    told = "In “Repairs”, the chance of “mended” is 52.8%"
    assert analysis.compare(ours)["sentence"].tolist() == [f"{told} (a new figure)."]
    gone = analysis.compare(ours, plain, study="repairs")
    assert gone["sentence"].tolist() == [f"{told} before the change, with no such figure after it."]
    (erratum,) = gone.attrs["errata"]
    assert erratum.startswith("Further Rules: Repairs\nRemove:")


def test_compare_says_what_a_house_rule_does(write):
    table = analysis.compare(write("ours.toml", DARING))
    assert "Equal ships escape 35.2% of the time, up from 28.5%." in table["sentence"].tolist()
    assert not any("No headline" in note for note in table.attrs["notes"])
    assert set(table["metric"]) & {"rounds", "minutes"} == {"rounds"}


@pytest.mark.slow
def test_compare_shows_the_metric_that_a_house_rule_adds(write):
    rule = "if in_gun_range and 1d20 >= 15: hull_damage += 2d10"
    table = analysis.compare(set={"house_rules.guns": {"on": "chase", "rule": rule}})
    assert rows(table)["hull_damage"].after == approx(13.069306931)


@pytest.mark.slow
def test_a_house_rule_that_only_a_voyage_feels_is_compared():
    table = analysis.compare(set={"house_rules.fees": {"on": "port", "rule": "crowns += 7"}})
    assert set(table["study"]) == {"voyage"}
    assert 7 < rows(table)["crowns"].difference <= 14


@pytest.mark.slow
def test_a_target_bounds_the_deaths_under_best_play(write, helmsim):
    ours = write("ours.toml", LUCK)
    write("t.toml", f"{DEATHS}max = 0.5")
    assert analysis.check("t.toml", rules=ours)["exact"][0] == approx(0.448193119)
    never = analysis.check("t.toml", rules=ours, play="never:spend_luck")
    assert never["exact"][0] == approx(0.830845, abs=1e-6)
    tuned = helmsim("tune t.toml --rules ours.toml --set luck.points=0 --vary luck.points=0..6")
    assert "Proposal: luck.points 0 -> 3" in tuned.out


def test_one_goal_serves_the_targets_that_it_fits(write):
    ours = write("ours.toml", LUCK.replace('goal = "-dead"\n', ""))
    write("t.toml", f'{DEATHS}max = 0.5\n[[targets]]\nstudy = "lock"\nmetric = "opened"\nmin = 0')
    table = analysis.check("t.toml", rules=ours, goal="-dead")
    assert table["exact"].tolist() == approx([0.448193119, 0.15])


def test_a_play_goes_only_to_the_targets_that_have_a_choice(write):
    write("t.toml", f'{DEATHS}max = 0.5\n[[targets]]\nstudy = "lock"\nmetric = "opened"\nmin = 0')
    table = analysis.check("t.toml", rules=write("ours.toml", LUCK), play="never:spend_luck")
    assert table["exact"].tolist() == approx([0.830845, 0.15])
    assert table["inputs"][1] == ""
    assert not any("has no effect" in note for note in table.attrs["notes"])
    assert "has no effect" in analysis.check("t.toml", play="random").attrs["notes"][0]


@pytest.mark.slow
def test_compare_plays_as_it_is_told(write):
    ours = write("ours.toml", LUCK)
    assert analysis.compare(ours, study="fatigue", metric="dead", play="never:spend_luck").empty
    played = analysis.compare(ours, play="best,never:spend_luck")["sentence"].tolist()
    assert (
        "With best play, a lone +2 mage dies on 44.8% of 12-day crossings, down from 83.1%."
        in played
    )
    assert not any("never" in sentence for sentence in played)
    with pytest.raises(InputError, match="no headline question has a choice"):
        analysis.compare(set="lock.dc=9", play="random")


@pytest.mark.slow
def test_a_question_with_no_goal_is_skipped_and_said_to_be(write, helmsim):
    write("ours.toml", LUCK.replace('goal = "-dead"\n', ""))
    for command in "compare ours.toml", "rulings --rules ours.toml --game aether":
        ended = helmsim(command)
        assert ended.status == 0
        assert "Skipped" in ended.out
        assert "goal" in ended.out


class Coin(Mechanic):
    start, dice = {"done": 0, "heads": 0}, {"die": Die.parse("1d20")}

    def __init__(self, rules, edge):
        self.needed = rules.lock.dc - edge

    def step(self, state, roll):
        return {"done": 1, "heads": roll.die >= self.needed}

    def is_over(self, state):
        return state.done == 1

    def results(self, end):
        return {"heads": end.heads}


@pytest.mark.slow
def test_a_study_made_in_python_is_in_the_loop(write, monkeypatch):
    monkeypatch.setattr(register, "_ADDED", {})
    inputs, metrics = [analysis.Input("edge", "Edge.")], [analysis.Metric("heads", "Heads")]
    analysis.study("coin", "Heads?", Coin, inputs=inputs, metrics=metrics)
    write("t.toml", '[[targets]]\nstudy = "coin"\nmetric = "heads"\nmin = 0.25')
    assert analysis.tune("t.toml", workers=2).attrs["proposal"] == {"lock.dc": 16}
    assert set(analysis.sensitivity("coin")["key"]) == {"lock.dc"}
    assert set(analysis.compare(set="lock.dc=16")["study"]) == {"lock", "coin"}


@pytest.mark.slow
def test_a_rule_that_handles_complications_does_not_make_the_crew_fail_less():
    handled = {"house_rules.handled": {"on": "challenge", "rule": "die = 0"}}
    sentences = analysis.compare(set=handled, games=["voidspace"])["sentence"]
    assert not sentences.empty
    assert not sentences.str.contains("fail").any()
    moved = analysis.compare(set=handled, study="challenge").set_index("metric")
    assert moved["after"]["complication"] == 0
    assert "crew_failed" not in moved.index


def test_compare_puts_what_moved_ahead_of_figures_that_are_new():
    rule = {"on": "lock", "rule": "total += 1\naided += 1", "metrics": {"aided": "tries"}}
    table = analysis.compare(set={"house_rules.aid": rule}, study="lock", trials=100)
    assert table["metric"].iloc[-1] == "aided"
    assert table["before"].iloc[0] > 0


def test_a_file_in_place_of_a_study_is_told_where_it_goes():
    trip = analysis.example("smugglers-run")
    with pytest.raises(InputError, match="For a voyage, put `voyage` before it"):
        analysis.replay(str(trip))
