import re
import shutil
from pathlib import Path

import pandas as pd
from analysis.reporting.findings import odd_checks
from analysis.reporting.runs import farthest

import analysis
from sims import load_rules


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def findings(folder):
    return (folder / "README.md").read_text("utf-8").partition("## Findings")[2].partition("##")[0]


def test_the_default_findings_in_order(report):
    expected = [
        "Equal ships escape 28.5% of the time from Near",
        "exactly 2 points",
        "no chase ends in capture and no mage ever tires",
        "dies on 83% of slow crossings",
        "A day off after every 3 avoids every save",
        "2.1 to 3.8 times",
        "nearly free: a hauler crosses the galaxy for 60 Crowns",
        "Bright Core is as quick as",
        "25%, 50% and 31%",
        "more of them slow the ship",
        "lists SR 1, which no helm gives, and omits SR 7",
    ]
    assert re.findall("|".join(map(re.escape, expected)), findings(report)) == expected


def test_a_variants_report_drops_or_rewords_what_is_no_longer_true(variant_report):
    told = findings(variant_report)
    for words in "escape 50.0%", "Neither side", "survives every", "1,100 Crowns", "Free Turns":
        assert words in told
    for words in "nearly free", "Bright Core", "odd number", "slow the ship", "void table":
        assert words not in told
    assert "targets pass" in (variant_report / "README.md").read_text("utf-8")


def test_the_crossing_is_between_regions_that_are_not_neighbours():
    rules = load_rules(set={"travel.neighbours": [["forge_arm", "low_spiral"]]})
    assert farthest(rules) == ("forge_arm", "outer_drift")


def test_odd_checks_are_not_blamed_when_every_check_hurts():
    rules = load_rules(set={"challenge.pass_share": 1})
    table = analysis.challenge(checks="1..8", rules=rules, trials=10)
    assert odd_checks(rules, {"challenge": table}) is None


def test_every_link_leads_to_a_file_and_every_figure_has_alt_text(report):
    text = (report / "README.md").read_text("utf-8")
    assert all((report / link).is_file() for link in re.findall(r"\]\(([^)]+)\)", text))
    assert len(re.findall(r"!\[.{20,}\]", text)) == len(list(report.glob("figures/*"))) > 20
    assert "nothing to draw" not in text


def test_regenerating_changes_no_file(report):
    copy = shutil.copytree(report, Path("copy"))
    analysis.report(copy, trials=5_000, workers=2)
    assert contents(copy) == contents(report)


def test_check_ignores_noise_and_pictures(report, helmsim):
    copy = shutil.copytree(report, Path("copy"))
    (copy / "figures/chases-1.svg").write_text("")
    assert helmsim("report --out copy --check --trials 3000 --seed 9").status == 0


def test_check_says_which_numbers_moved(report, helmsim):
    copy = shutil.copytree(report, Path("copy"))
    voyages = pd.read_csv(copy / "voyages.csv")
    voyages.loc[voyages["metric"] == "days", "estimate"] += 3
    voyages.to_csv(copy / "voyages.csv", index=False)
    (copy / "race.csv").unlink()
    before = contents(copy)
    ended = helmsim("report --out copy --check --trials 3000 --set lock.dc=17")
    assert ended.status == 1
    assert "locks.csv: metric=opened, bonus=0, tries=1: exact was 0.15, is now 0.2" in ended.out
    assert "voyages.csv: metric=days" in ended.out
    assert "race.csv: cannot be read" in ended.out
    assert contents(copy) == before
