import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

import analysis
from analysis.games.aether.report.rulebook import grids
from analysis.reporting.brief import Brief
from analysis.running.sampling import Sampling
from sims import load_rules
from tests.analysis.reporting.reading import raw_keys_in, sentences_in
from tests.support import ROOT, TIRED_NAVIGATOR


@pytest.fixture(scope="module")
def one_game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("voidspace")
    analysis.report(folder, games="voidspace", trials=2_000, workers=1)
    return folder


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def section(folder, title):
    text = (folder / "README.md").read_text("utf-8")
    return text.partition(f"\n## {title}")[2].partition("\n## ")[0]


def is_in_order(expected, text):
    return re.findall("|".join(map(re.escape, expected)), text)[: len(expected)] == expected


def test_it_opens_with_the_default_targets_that_fail_worst_first(report):
    advice = section(report, "What to change")
    assert is_in_order(
        [
            "our assumptions",
            "dies on 83.1% of 12-day crossings",
            "rests at the best moments",
            "raise the number of helm days that need no save from 3 to 7",
            "You can work **3** helm days",
            "You can work **7** helm days",
            "is not a Long Rest",
            "2.99 levels of Exhaustion, down from 5.73",
            "Equal ships escape 28.5%",
            "Mend 2a: lower the lead that the runner needs from 5 to 1",
            "Mend 2b: raise the lead that the chaser needs from 1 to 5",
        ],
        advice,
    )


def test_the_teams_targets_take_their_place_and_one_with_no_mend_says_so(variant_report):
    advice = section(variant_report, "What to change")
    expected = [
        "1 of 3 targets pass",
        "Fails: No edit",
        "No playable edit",
        "The nearest miss is to raise",
        "raise the DC of a helm lock from 18 to 20",
    ]
    assert is_in_order(expected, advice)
    assert "assumptions" not in advice
    assert "pass 2 of 3 targets, but not “No edit can do this”" in advice


def test_the_mended_variant_passes_what_it_says_and_keeps_the_teams_own(report, variant_report):
    assert set(analysis.check(rules=report / "mended.toml")["verdict"]) == {"pass"}
    mended = variant_report / "mended.toml"
    verdicts = analysis.check(variant_report / "targets.toml", rules=mended)
    text = mended.read_text("utf-8")
    assert re.findall("#: passes: (.*)", text) == list(
        verdicts.query("verdict == 'pass'")["target"]
    )
    assert "# Keep this comment." in text
    assert (load_rules(mended).lock.dc, load_rules(mended).fatigue.free_days) == (20, 20)


@pytest.mark.slow
def test_the_rulebook_tables_cover_the_variants_ships_and_bands():
    cutter = {"ships.cutter": {"size": "small", "speed": "normal"}, "travel.across.fast": 5}
    rules = load_rules(set=cutter | {"chase.bands": "close,near,far,distant,gone"})
    asked = {name: it.with_(trials=10, workers=1) for name, it in grids(rules).items()}
    tables = {name: question.run(rules) for name, question in asked.items()}
    assert list(tables["table_escape"]) == ["close", "near", "far", "distant", "gone"]
    assert tables["table_travel"].loc["low_spiral", "cutter"] == 8
    assert tables["table_fuel_on_lanes"].loc[5, "cutter"] == 2


def test_the_errata_are_those_of_compare_and_tune(report, write):
    ours = pd.read_csv(report / "mends.csv").set_index("study")["errata"]
    compared = analysis.compare(report / "mended.toml", study="lock")
    assert sorted("\n\n".join(ours).split("\n\n")) == sorted(compared.attrs["errata"])
    fair = '[[targets]]\nname = "Fair"\nstudy = "chase"\nmetric = "escaped"\nmin = 0.45'
    tuned = analysis.tune(write("fair.toml", fair), vary="chase.open_margin=1..5")
    assert tuned["errata"][0] == ours["chase"]


def test_the_default_findings_with_those_of_failing_studies_first(report):
    expected = [
        "never rests dies on 83.1% of slow crossings; with well-timed rests, on 0%",
        "A day off after every 3 helm days avoids every save",
        "dies on 0% of slow crossings (12 helm days), and they last 12.8 days",
        "Equal ships escape 28.5% of the time from Near",
        "exactly 2 points",
        "no chase ends in capture and no mage ever tires",
        "25.0%, 50.0% and 31.2%",
        "2.1 to 3.8 times",
        "nearly free: a hauler crosses the galaxy for 60 Crowns",
        "Bright Core is as quick as",
        "At skill 50, past 4 helpers",
        "lists SR 1, which no helm gives, and omits SR 7",
    ]
    assert is_in_order(expected, section(report, "Findings"))


def test_a_variants_report_drops_or_rewords_what_is_no_longer_true(variant_report):
    told = section(variant_report, "Findings")
    for words in "escape 50.0%", "Neither side", "survives every", "1,100 Crowns", "Free Turns":
        assert words in told
    for words in "nearly free", "Bright Core", "odd number", "slow the ship", "void table":
        assert words not in told
    text = (variant_report / "README.md").read_text("utf-8")
    assert not re.search(r"(?<![\d.])(\d[\d.]*%?) to \1(?![\d.])", text)


def test_the_void_speed_table_is_the_books(report):
    assert pd.read_csv(report / "table_void_speed.csv").to_numpy().tolist()[:6] == [
        [1, 5, "200 days", "11 years"],
        [2, 10, "100 days", "5.5 years"],
        [3, 15, "67 days", "3.7 years"],
        [4, 20, "50 days", "2.7 years"],
        [5, 25, "40 days", "2.2 years"],
        [6, 30, "33 days", "1.8 years"],
    ]


def test_figures_and_notes_use_the_books_words(report):
    text = "".join(it.read_text("utf-8") for it in report.glob("figures/*"))
    assert "Constitution save: +2" in text
    assert "route: off the lanes" in text
    assert not re.search("con save|Nav bonus|dark rim|off lane|start: ", text)
    assert "nav-bonus" not in section(report, "Fuel")


def test_a_changed_value_is_not_called_printed(variant_report):
    kinds = pd.read_csv(variant_report / "rules.csv").set_index("key")["kind"]
    keys = ["chase.open_margin", "ships.barge.size", "chase.close_margin"]
    assert list(kinds[keys]) == ["changed", "added", "printed"]
    assert "| 1 | changed from: 5 | chase.open_margin |" in section(variant_report, "Method")


def test_every_change_is_listed(variant_report):
    told, changes = (
        section(variant_report, "What these"),
        pd.read_csv(variant_report / "changes.csv"),
    )
    assert f"The first 12 of {len(changes)} changes" in told
    assert len(re.findall(r"^\| ", told, re.MULTILINE)) == len(changes) + 2


def test_it_covers_the_voyage_that_a_target_names(variant_report):
    assert "our trip: the chance of arriving is" in section(variant_report, "Our voyages")


@pytest.mark.parametrize(
    ("variant", "edits", "title"),
    [
        (None, {}, "default rules"),
        (None, {"lock.dc": 3}, "rules with 1 change"),
        ('name = "House rules"\nlock.dc = 3', {}, "House rules"),
        (
            'name = "House rules"',
            {"lock.dc": 3, "patrol.fine": 1},
            "House rules, with 2 more changes",
        ),
    ],
)
def test_the_title_is_true(write, variant, edits, title):
    path = variant and write("variant.toml", variant)
    assert Brief.of(path, edits, None, None, None, Sampling(1, None, 1)).title == title


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--game chess", "chess"),
        ("--voyage lost.toml", "lost.toml"),
        ("--voyage bad.toml", "galleon"),
        ("--set ship.hull=3", "belongs to a voyage"),
        ("--out bad.toml/inner", "cannot be written"),
    ],
)
def test_bad_input_is_refused_before_any_work(write, refusal, monkeypatch, options, words):
    monkeypatch.setattr("analysis.reporting.publishing.outline_of", None)
    write("bad.toml", TIRED_NAVIGATOR.replace("raider", "galleon"))
    assert words in refusal(f"report {options}")
    assert not Path("reports").exists()


def test_every_link_leads_to_a_file_and_every_figure_has_alt_text(report):
    text = (report / "README.md").read_text("utf-8")
    assert all((report / link).is_file() for link in re.findall(r"\]\(([^)]+)\)", text))
    assert len(re.findall(r"!\[.{20,}\]", text)) == len(list(report.glob("figures/*"))) > 20
    assert not re.search("nothing to show|There is no answer", text)


@pytest.mark.slow
def test_a_game_can_be_left_out(one_game):
    for name in "README.md", "rules.csv", "rulings.csv", "inputs/targets.toml":
        assert not re.search("Aether|fatigue|chase\\.", (one_game / name).read_text("utf-8"))


@pytest.mark.slow
def test_regenerating_changes_no_file_and_the_summary_has_the_top_findings(one_game, helmsim):
    copy = shutil.copytree(one_game, Path("reports"))
    ended = helmsim("report --game voidspace --trials 2000 --workers 2 --markdown -")
    assert ended.status == 0
    assert is_in_order(
        ["targets pass", "fails.", "Errata: Shipboard Challenges", "With that edit"], ended.out
    )
    assert contents(copy) == contents(one_game)


@pytest.mark.slow
def test_check_ignores_noise_and_pictures_and_says_which_numbers_moved(one_game, helmsim):
    copy = shutil.copytree(one_game, Path("reports"))
    (copy / "figures/void-1.svg").write_text("")
    pushes = pd.read_csv(copy / "push.csv")
    pushes.assign(estimate=pushes["estimate"] + 3).to_csv(copy / "push.csv", index=False)
    (copy / "race.csv").unlink()
    before = contents(copy)
    ended = helmsim(
        "report --game voidspace --check --trials 900 --seed 9 --set fold.parsecs=500 --csv m.csv"
    )
    assert ended.status == 1
    assert "rules.csv: key=fold.parsecs: value was 1000, is now 500" in ended.out
    moved = set(pd.read_csv("m.csv")["file"].str.removesuffix(".csv"))
    assert moved == {"fold", "table_void_speed", "rules", "push", "race"}
    assert contents(copy) == before


def test_the_committed_report_is_true_and_complete(report):
    """--check lets a stored report lack what is new. Ours may lack nothing."""
    committed = ROOT / "reports"
    assert contents(committed).keys() == contents(report).keys()
    for path in report.glob("*.csv"):
        stored, fresh = pd.read_csv(committed / path.name), pd.read_csv(path)
        assert list(stored.columns) == list(fresh.columns), path.name
        if path.stem == "sentences":
            stored, fresh = stored[["sentence"]], fresh[["sentence"]]
        elif "estimate" in stored:
            if "value" in stored:  # A distribution has a longer tail with more trials.
                stored, fresh = stored.head(20), fresh.head(20)
            sampled = ["estimate", "ci_low", "ci_high", "p05", "p50", "p95", "trials", "note"]
            assert stored["estimate"].notna().equals(fresh["estimate"].notna()), path.name
            stored, fresh = stored.drop(columns=sampled), fresh.drop(columns=sampled)
        pd.testing.assert_frame_equal(stored, fresh, rtol=1e-9, obj=path.name)


def test_no_sentence_shows_a_raw_key(report, variant_report):
    assert len(sentences_in(report)) > 1_000
    assert raw_keys_in(report) == {}
    in_names = "id=marked", "src=x"  # The team gave these, so they stay as they are.
    assert [each for each in raw_keys_in(variant_report) if not each.startswith(in_names)] == []
