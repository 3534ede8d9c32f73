"""Pools, endings, `before` and `after` work throughout the designer's loop."""

import re
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell
from pytest import approx

import analysis
import sims
from analysis.games.aether.report.chapters import chapters
from analysis.games.aether.report.findings import off_lane
from analysis.games.aether.report.runs import runs
from analysis.reporting import homemade
from analysis.reporting.brief import Brief
from analysis.reporting.desk import Desk
from analysis.reporting.facts import Facts, claim_of
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError
from tests.sims.test_house_parts import FOUR_DAYS, PATROLLED
from tests.support import exact, rows

ACTION = """
[mechanics.action]
inputs = { dice = 2 }
numbers = { partial_from = 4 }
rule = '''
hand = roll (dice)d6
if count(hand == 6) >= 2: end critical
if hand[1] >= partial_from: end success
end failure
'''
"""
# One pool is rolled before the round and asked about again after it.
BROADSIDE = """
[house_rules.broadside]
on = "chase"
numbers = { guns = 2 }
before = '''
shots = roll (guns)d6
runner_bonus -= 4 * count(shots >= 4)
'''
after = "if not (escaped or caught) and count(shots == 6) >= 2: end dismasted as caught"
"""
UNREST = """
[house_rules.unrest]
on = "navigation"
after = '''
mood = roll 3d6
if failed and matches(mood) == 3: end mutiny
'''
"""
TARGETS = """
[[targets]]
study = "action"
metric = "failure"
max = 0.15

[[targets]]
study = "chase"
metric = "dismasted"
max = 0
"""


@pytest.fixture
def variant(write):
    return write("ours.toml", ACTION + BROADSIDE + UNREST)


@pytest.fixture(scope="module")
def broadside():
    """The same rule with no pool."""
    before = "a = 1d6\nb = 1d6\nrunner_bonus -= 4 * ((a >= 4) + (b >= 4))"
    after = "if not (escaped or caught) and a + b == 12: end dismasted as caught"
    return exact("chase", {"house_rules.x": {"on": "chase", "before": before, "after": after}})


def test_a_pool_lasts_from_before_to_after_in_a_study_and_a_voyage(variant, broadside, write):
    chase = rows(analysis.chase(rules=variant, trials=100))
    assert {name: chase[name].exact for name in broadside} == approx(broadside)
    trip = rows(analysis.voyage(write("t.toml", PATROLLED), rules=variant, set=FOUR_DAYS, trials=9))
    assert trip["dismasted"].exact == approx(1 - (1 - broadside["dismasted"]) ** 4)


def test_a_pool_that_could_outlast_a_chase_needs_lasts(write):
    rule = "ones += count(hand == 1)\nhand = roll 2d1\nend caught"
    trip, table = write("t.toml", PATROLLED), {"on": "chase", "rule": rule}

    def ones(**lasts):
        changes = {"house_rules.x": table | lasts | {"metrics": {"ones": "dice"}}}
        return exact("voyage", FOUR_DAYS | changes, file=trip)["ones"]

    with pytest.raises(InputError, match=r"carry count\(hand == 1\) from .*lasts"):
        ones()
    assert (ones(lasts="chase"), ones(lasts="voyage")) == approx((0, 6))


@pytest.mark.slow
def test_they_are_checked_and_tuned(variant, broadside, write):
    targets = write("targets.toml", TARGETS)
    found = analysis.check(targets, rules=variant)["exact"]
    assert list(found) == approx([1 / 4, broadside["dismasted"]])
    proposal = analysis.tune(targets, rules=variant, workers=1).attrs["proposal"]
    assert proposal == {"action.partial_from": 3, "broadside.guns": 1}


def test_they_are_compared(variant, broadside):
    moved = rows(analysis.compare(variant, study="chase"))
    for name in "escaped", "dismasted":
        assert moved[name].after == approx(broadside[name])
    moved = rows(analysis.compare(rules=variant, set="action.partial_from=5", study="action"))
    assert (moved["failure"].before, moved["failure"].after) == approx((1 / 4, 4 / 9))


def test_an_ending_is_not_passed_off_as_a_quicker_trip(variant):
    days = rows(analysis.compare(variant, study="navigation"))["days"]
    assert days.after < days.before
    assert days.sentence.endswith("counting those that end early as “mutiny”.")
    note = rows(analysis.navigation(rules=variant, trials=100))["days"].note
    assert 'ends as mutiny adds no more to any total. given="not mutiny"' in note
    finished = rows(analysis.navigation(rules=variant, given="not mutiny", trials=100))["days"]
    assert finished.exact > days.after


def test_nor_does_the_report_make_a_finding_of_it(variant):
    def claim(rules):
        return claim_of(off_lane, Facts(rules, Sampling(100, None, 1), Workers()))

    assert "is really" in claim(sims.load_rules()).text
    assert claim(sims.load_rules(variant)) is None


@pytest.mark.slow
def test_they_are_drafted_in_a_notebook(broadside, shell, monkeypatch):
    analysis.init(folder := Path("team").resolve(), source="https://example.org/helmsim.git")
    monkeypatch.chdir(folder / "notebooks")
    bench = analysis.workbench()
    for cell in ACTION, BROADSIDE:
        InteractiveShell.instance().run_cell_magic("rule", "trials=100", cell)
    assert rows(bench.trying("action").ask("action", trials=9))["failure"].exact == approx(1 / 4)
    chase = rows(bench.trying("broadside").ask("chase", trials=9))
    assert chase["dismasted"].exact == approx(broadside["dismasted"])


@pytest.mark.slow
def test_they_are_in_the_report(write, broadside):
    variant = write("ours.toml", ACTION + BROADSIDE)
    brief = Brief.of(variant, None, None, None, ["aether"], Sampling(100, None, 1))
    chases = {csv: run for csv, run in runs(brief.rules).items() if re.match("chase|escape", csv)}
    desk = Desk(brief, Workers(), homemade.runs(brief) | chases)
    assert [each.anchor for each in homemade.chapters(desk)] == [
        "mechanic_action",
        "house_rule_broadside",
    ]
    assert rows(desk["mechanic_action"].rows)["critical"].exact == approx(1 / 36)
    priced = rows(desk["house_rule_broadside"].rows)
    assert priced["dismasted"].after == approx(broadside["dismasted"])
    assert next(chapters(desk)).contents[-1].title.text.endswith("than “Guns (broadside)”")
