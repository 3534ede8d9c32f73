"""The chapters on what a team wrote."""

from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pytest import approx

import analysis
from analysis.reporting import homemade
from analysis.reporting.brief import Brief
from analysis.reporting.choices import most_telling
from analysis.reporting.desk import Desk
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from tests.analysis.reporting.reading import raw_keys_in

VARIANT = """
[mechanics."Last chance"]
inputs = { luck = 1 }
metrics = { lives = "chance" }
goal = "lives"
rule = '''
die = 1d6  # ``` <b id=marked>
may reroll:
    die = 1d6
lives = die >= 4 - luck
'''

[house_rules.hard_hull]
on = "challenge"
rule = "hull_damage += 1"

[house_rules.all_hands]
on = "push"
enabled = false
rule = "speed_gain += 1"
"""
TARGETS = """
[[targets]]
name = "We get there"
voyage = "trip.toml"
metric = "arrived"
min = 0.999
vary = { "ship.hull" = [30, 300] }
"""
VOYAGE = """
name = "Trip"
game = "voidspace"
ship = { helm = "major", navigator_level = 3, hull = 30, skill = 50, checks = 4 }
legs = [{ parsecs = 500, by = "void", challenge_every = 7 }]
"""
LUCKY = "if luck and total < dc:\n  may spend:\n    luck -= 1\n    total = 1d20 + bonus"
OPTIONS = {"games": "voidspace", "trials": 300, "workers": 1}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homemade")
    (folder / "variant.toml").write_text(VARIANT)
    (folder / "targets.toml").write_text(TARGETS)
    (folder / "trip.toml").write_text(VOYAGE)
    (folder / "copy.toml").write_text(VOYAGE.replace("500", "250"))
    files = {"rules": "variant.toml", "targets": "targets.toml", "voyages": "copy.toml"}
    analysis.report(folder, **{name: folder / file for name, file in files.items()}, **OPTIONS)
    return folder


@pytest.mark.slow
def test_a_mechanic_is_answered_and_its_text_stays_text(folder):
    lives = pd.read_csv(folder / "mechanic_last_chance.csv").set_index("metric")["exact"]["lives"]
    assert lives == approx(1 - (2 / 6) ** 2)
    markdown = MarkdownIt().render((folder / "README.md").read_text("utf-8"))
    for page in markdown, (folder / "index.html").read_text("utf-8"):
        assert "``` &lt;b id=marked&gt;\nmay reroll:\n    die = 1d6" in page
        assert "<b id=marked>" not in page


@pytest.mark.slow
def test_it_says_which_choices_are_real(folder):
    assert "“Reroll” is a real choice in “Last chance”" in (folder / "README.md").read_text("utf-8")
    assert (folder / "figures/choices-2.svg").is_file()


@pytest.mark.slow
def test_a_house_rule_that_is_off_is_priced_too(folder):
    row = pd.read_csv(folder / "house_rule_all_hands.csv").query("metric == 'speed_gain'").iloc[0]
    assert row["after"] - row["before"] == approx(1)


@pytest.mark.slow
def test_the_teams_voyage_is_sailed_without_each_house_rule_and_with_it(folder):
    table = pd.read_csv(folder / "voyages_house_rule_hard_hull.csv")
    *_, without, with_it = table.query("metric == 'hull_damage'")["exact"]
    assert "| Measure | Without | With |" in (folder / "README.md").read_text("utf-8")
    usual = analysis.voyage(folder / "trip.toml", trials=1).set_index("metric")["exact"]
    assert without == approx(usual["hull_damage"])
    assert with_it > without
    assert not (folder / "voyages_house_rule_all_hands.csv").exists()  # Nobody pushes on it.


@pytest.mark.slow
def test_voyages_of_one_name_are_told_apart(folder):
    text = (folder / "README.md").read_text("utf-8")
    assert "| Measure | Trip 1 (copy.toml) | Trip 2 (trip.toml) |" in text
    assert "| 10 days | 20 days |" in text


@pytest.mark.slow
def test_a_mend_to_a_voyage_says_where_it_goes(folder):
    text = (folder / "README.md").read_text("utf-8")
    assert "where the target is at least 99.9%." in text
    assert "> ship.hull = 300" in text
    assert "> **In the voyage's file**" in text
    assert "hull = 300" in (folder / "mends/1a-voyage-trip.toml").read_text("utf-8")
    assert raw_keys_in(folder) == {}
    assert analysis.tune(folder / "inputs/targets.toml").attrs["proposal"] == {"ship.hull": 300}
    assert "does not pass: We get there" in (folder / "mended.toml").read_text("utf-8")


def test_a_choice_is_judged_on_the_headline_where_it_matters_most():
    lucky = {"on": "fatigue", "numbers": {"luck": 1}, "goal": "-dead", "rule": LUCKY}
    brief = Brief.of(None, {"house_rules.lucky": lucky}, None, None, None, Sampling(1, None, 1))
    desk = Desk(brief, Workers(), {"choices": homemade.runs(brief)["choices"]})
    (told,) = most_telling(desk.pieces["choices"])
    assert set(desk["choices"].rows["days"]) == {6, 12}  # Nobody can die in 6.
    assert list(told.rows["days"]) == [12]


@pytest.mark.slow
@pytest.mark.filterwarnings("error:Not checked")
def test_a_choice_with_no_goal_is_skipped_and_says_so(write):
    aimless = write(
        "aimless.toml", '[house_rules.x]\non = "push"\nrule = "may go:\\n speed_gain += 1"'
    )
    found = analysis.report("out", rules=aimless, **OPTIONS)
    text = Path("out/README.md").read_text("utf-8")
    assert "There is no answer under these rules. Best play needs a goal." in text
    assert "goal" in text.partition("## Voidspace: pushing")[2].partition("\n## ")[0]
    assert "Skipped" in found.attrs["notes"][0]
    assert Path("out/challenge.csv").is_file()
    assert not Path("out/push.csv").exists()
    assert analysis.report("out", check=True, rules=aimless, **OPTIONS).empty


def test_a_curve_keeps_to_the_inputs_that_the_rule_can_answer():
    split = {
        "inputs": {"losses": 0},
        "metrics": {"each": "gold"},
        "rule": "each = 12 / (3 - losses)",
    }
    brief = Brief.of(None, {"mechanics.split": split}, None, None, None, Sampling(1, None, 1))
    assert homemade.runs(brief)["swept_mechanic_split"].given == {"losses": range(-3, 3)}
