"""Figures that depend on choices that the goal cannot decide."""

import pytest
from pytest import approx

import analysis
from analysis import Metric
from analysis.reporting.calculators import Calculator, Menu, worked_out
from analysis.reporting.facts import Facts, claim_of
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from analysis.team.before_after import side_by_side
from sims import load_rules
from tests.support import exact, rows

RULE = "if spent < 3 and total < dc:\n  may spend_luck:\n    spent += 1\n    total += 1d6"
TRIP = {"days": 6, "con_save": 2}  # Three saves, and it takes six failures to kill.
CANNOT_TELL = "cannot tell"


def lucky(goal="-dead"):
    return load_rules(set={"house_rules.luck": {"on": "fatigue", "goal": goal, "rule": RULE}})


@pytest.fixture(scope="module")
def levels():
    """With no Luck, and with Luck spent on every failed save."""
    habit = {"on": "fatigue", "rule": RULE.replace("may spend_luck", "if 1")}
    sides = None, {"house_rules.luck": habit}
    found = [exact("fatigue", edits, **TRIP)["exhaustion"] for edits in sides]
    assert found == approx([1.48, 0.90], abs=0.005)
    return found


def test_a_table_gives_both_ways(levels):
    table = analysis.fatigue(rules=lucky(), trials=100, **TRIP)
    row = rows(table)["exhaustion"]
    assert [row.exact, row.exact_if_taken] == approx(levels)
    assert table.set_index("metric")["exact_if_taken"][["dead", "goal"]].isna().all()
    shown = analysis.show(table).markdown()
    assert f"{levels[0]:.5g} or {levels[1]:.5g}" in shown
    assert shown.count(CANNOT_TELL) == 1


def test_a_distribution_gives_both_ways(levels):
    table = analysis.fatigue(rules=lucky(), trials=100, distribution="exhaustion", **TRIP)
    assert [table[way] @ table["value"] for way in ("exact", "exact_if_taken")] == approx(levels)
    assert "ring" in analysis.plot_distribution(table).alt


def test_a_plot_rings_the_other_way(levels):
    table = analysis.fatigue(rules=lucky(), trials=100, days="3..6", con_save=2)
    picture = analysis.plot(table, "exhaustion")
    assert [line.get_ydata()[-1] for line in picture.axes[0].lines] == approx(levels[::-1])
    assert CANNOT_TELL in picture.alt


@pytest.mark.parametrize(
    "how", [{"goal": "-exhaustion - 10 * dead"}, {"play": "always:spend_luck"}]
)
def test_a_goal_or_a_play_that_decides_leaves_one_figure(levels, how):
    table = analysis.fatigue(rules=lucky(), trials=100, **TRIP, **how)
    assert rows(table)["exhaustion"].exact == approx(levels[1])
    assert "exact_if_taken" not in table
    assert set(table["note"]) == {
        "The player decides whether to spend luck, after seeing the dice."
    }


def test_a_draft_is_not_said_to_change_nothing():
    table = analysis.fatigue(rules=lucky(), vary={"luck.enabled": "no,yes"}, trials=100, **TRIP)
    shown = side_by_side("luck.enabled", table).markdown()
    assert "| 1.48 levels | 1.48 levels or 0.9" in shown
    assert "none or down 0.5" in shown
    assert "changes nothing" not in shown
    assert CANNOT_TELL in shown


def test_a_comparison_gives_both_ways(levels):
    table = analysis.compare(lucky(), study="fatigue", inputs=TRIP, metric="exhaustion")
    (row,) = table.itertuples()
    assert [row.before, row.after] == approx(levels)
    assert "if tied choices are taken. If they are declined: 1.48 levels, as before" in row.sentence
    assert CANNOT_TELL in row.sentence


@pytest.mark.parametrize(("most", "verdict"), [(0.5, "fail"), (1.2, "undecided"), (2, "pass")])
def test_a_target_has_a_verdict_only_if_both_ways_agree(write, most, verdict):
    target = 'study = "fatigue"\ninputs = { days = 6, con_save = 2 }\nmetric = "exhaustion"'
    table = analysis.check(write("t.toml", f"[[targets]]\n{target}\nmax = {most}"), rules=lucky())
    assert list(table["verdict"]) == [verdict]
    assert table["found"][0].startswith("1.48 levels or 0.9")
    assert CANNOT_TELL in table.attrs["notes"][-1]


def test_the_reports_calculators_and_sentences_give_both_ways():
    controls = [Menu.of_numbers(name, name, [value], value) for name, value in TRIP.items()]
    metrics = [Metric("exhaustion", "Exhaustion", "levels")]
    page = worked_out(Calculator("fatigue", "", controls, metrics), lucky(), Workers())
    assert page["answers"][0][0][1].startswith("1.48 levels or 0.9")
    assert CANNOT_TELL in " ".join(page["notes"])
    facts = Facts(lucky(), Sampling.of(100, None, 1), Workers())
    claim = claim_of(lambda facts: str(facts.answer("fatigue", "exhaustion", **TRIP)), facts)
    assert claim.text.startswith("1.48 levels or 0.9")
    assert CANNOT_TELL in claim.detail


@pytest.mark.slow
def test_a_nearest_miss_that_a_tie_leaves_open_asks_for_a_goal_and_not_for_trials(write):
    rule = "may dare:\n    dared = 1\n    won = 1d2 <= luck"
    ours = {"rule": rule, "numbers": {"luck": 1}, "goal": "won"}
    ours |= {"metrics": {"won": "chance", "dared": "chance"}}
    target = '[[targets]]\nname = "Rare"\nstudy = "bet"\nmetric = "dared"\nmax = 0.5\n'
    goals = write("t.toml", target + 'vary = { "bet.luck" = [0, 2] }')
    found = analysis.report(
        "out", set={"mechanics.bet": ours}, targets=goals, games="voidspace", trials=100, workers=1
    )
    assert "give the goal a term that settles it" in found["detail"][0]
