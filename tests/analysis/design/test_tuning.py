from pathlib import Path

import pytest
from pytest import approx

import analysis
from analysis.design import searching
from sims import load_rules
from sims.rules import changes
from tests.analysis.design.samples import ROCKY
from tests.support import EXAMPLES, exact, read_csv

FAIR = '[[targets]]\nname = "Fair"\nstudy = "chase"\nmetric = "escaped"\nmin = 0.48\nmax = "52%"\n'
MARGINS = "--vary chase.open_margin=1..8 --vary chase.close_margin=1..8"


def on_the_smuggler(write, bounds):
    write("goals/run.toml", (EXAMPLES / "smugglers-run.toml").read_text())
    return write("goals/t.toml", f'[[targets]]\nvoyage = "run.toml"\nmetric = "arrived"\n{bounds}')


@pytest.mark.slow
def test_one_edit_makes_the_chase_fair(helmsim, write):
    write("t.toml", FAIR)
    assert helmsim("check t.toml").status == 1
    tuned = helmsim(f"tune t.toml {MARGINS} --out fair.toml --csv tried.csv --plot tried.svg")
    assert tuned.status == 0
    assert "A skiff escapes a warship" in tuned.out.partition("Side effects")[2]
    best = read_csv(Path("tried.csv").read_text()).head(2)
    assert set(best["edit"]) == {"chase.open_margin 5 -> 1", "chase.close_margin 1 -> 5"}
    assert len(changes(load_rules("fair.toml"))) == 1
    assert analysis.check("t.toml", rules="fair.toml")["exact"][0] == 0.5
    assert helmsim("check t.toml --rules fair.toml").status == 0


@pytest.mark.slow
def test_tune_does_not_assume_that_a_knob_turns_one_way(write):
    goal = write("t.toml", '[[targets]]\nstudy = "chase"\nmetric = "rounds"\nmin = 5.2')
    table = analysis.tune(goal, vary={"chase.dice": "1d20,2d10,1d4,1d100,3d6"})
    rounds = analysis.chase(vary={"chase.dice": table["chase.dice"].tolist()}, trials=10).query(
        "metric == 'rounds'"
    )
    assert (table["verdict"] == "pass").tolist() == (rounds["exact"] >= 5.2).tolist()
    goal = write(
        "t.toml",
        '[[targets]]\nstudy = "chase"\ninputs = { runner = "fast" }\nmetric = "rounds"\nmax = 4.3',
    )
    passing = analysis.tune(goal, vary={"chase.faster_bonus": "-9..12"}).query("verdict == 'pass'")
    assert passing["chase.faster_bonus"].min() < 2 < passing["chase.faster_bonus"].max()


@pytest.mark.slow
def test_when_nothing_passes_the_nearest_miss_is_shown(helmsim, write):
    write("t.toml", FAIR)
    ended = helmsim("tune t.toml --vary chase.open_margin=3..8 --out fair.toml")
    assert ended.status == 1
    assert "Nearest miss: chase.open_margin 5 -> 3" in ended.out
    assert not Path("fair.toml").exists()


@pytest.mark.slow
def test_tuning_a_variant_in_place_keeps_its_comments(write):
    variant = write(
        "ours.toml", '# Mine\nname = "Ours"\n[Chase]\nOpen-Margin = 4  # why\n[lock]\ndc = 9\n'
    )
    before = variant.read_text()
    analysis.tune(
        write("t.toml", FAIR), vary={"chase.open_margin": "1..8"}, rules=variant, out=variant
    )
    assert variant.read_text() == before.replace("= 4", "= 1")


def test_tune_adds_to_a_variant_written_with_dotted_keys(write):
    variant = write(
        "ours.toml", "lock.dc = 9\nchase.round_seconds = 5\nships = { skiff = { speed = 'slow' } }"
    )
    edits = {"ships.skiff.size": "large", "fatigue.free_days": 4}
    analysis.tune(
        write("t.toml", FAIR),
        vary={"chase.open_margin": 1},
        rules=variant,
        set=edits,
        out="new.toml",
    )
    assert changes(load_rules("new.toml")) == changes(
        load_rules(variant, edits | {"chase.open_margin": 1})
    )


@pytest.fixture
def tune_while_saving(write, helmsim, monkeypatch):
    def tune(edited):
        def combinations_of(*arguments):
            write("ours.toml", edited)
            return searching.combinations_of(*arguments)

        monkeypatch.setattr("analysis.design.tuning.combinations_of", combinations_of)
        write("t.toml", FAIR)
        return helmsim("tune t.toml --vary chase.open_margin=1..8 --out ours.toml")

    return tune


@pytest.mark.slow
@pytest.mark.parametrize("was_there", [True, False])
def test_tune_keeps_what_was_saved_while_it_searched(write, tune_while_saving, was_there):
    if was_there:
        write("ours.toml", "lock.dc = 18\n")
    ended = tune_while_saving("lock.dc = 9 # easier\n")
    assert changes(load_rules("ours.toml")) == {("lock", "dc"): 9, ("chase", "open_margin"): 1}
    assert "keeps your edit: lock.dc changed" in ended.out + ended.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("edited", "words"),
    [
        ("chase.open_margin = 7\n", "open_margin was edited there"),
        ("chase.close_margin = 9\n", "not every target is met"),
    ],
)
def test_tune_saves_nothing_that_an_edit_made_meanwhile_spoils(tune_while_saving, edited, words):
    ended = tune_while_saving(edited)
    assert (ended.status, Path("ours.toml").read_text()) == (2, edited)
    assert words in ended.err
    assert "The proposal was: chase.open_margin 5 -> 1" in ended.err


def test_tune_replaces_nothing_but_a_variant(write, refusal):
    targets = write("t.toml", FAIR)
    assert "not a variant" in refusal(f"tune t.toml {MARGINS} --out t.toml")
    assert targets.read_text() == FAIR


@pytest.mark.slow
def test_tune_loses_nothing_of_a_variant_that_is_there(write, helmsim, refusal):
    write("t.toml", FAIR)
    ours = write("ours.toml", "[lock]\ndc = 9\n")
    assert "sets lock.dc, which would be lost" in refusal(f"tune t.toml {MARGINS} --out ours.toml")
    assert ours.read_text() == "[lock]\ndc = 9\n"
    write("ours.toml", '# Mine\nname = "Ours"\n[chase]\nopen_margin = 4\n')
    assert helmsim("tune t.toml --vary chase.open_margin=1..8 --out ours.toml").status == 0
    assert ours.read_text() == '# Mine\nname = "Ours"\n[chase]\nopen_margin = 1\n'


def test_rule_sets_that_cannot_be_played_are_counted(write):
    with pytest.warns(UserWarning, match="Left out 1 rule set "):
        analysis.tune(write("t.toml", FAIR), vary={"chase.open_margin": 0, "chase.close_margin": 0})


@pytest.mark.slow
def test_the_example_variant_is_what_tune_finds():
    knobs = {"chase.open_margin": "1..8", "fatigue.free_days": "3..9", "fatigue.base_dc": "5..10"}
    analysis.tune(EXAMPLES / "targets.toml", vary=knobs, out="tuned.toml")
    assert changes(load_rules("tuned.toml")) == changes(load_rules(EXAMPLES / "fair-passage.toml"))


def test_every_row_of_a_target_must_hold(helmsim, write):
    write(
        "t.toml",
        '[[targets]]\nname = "<b>|"\nstudy = "lock"\ninputs = { bonus = [5, 7] }\n'
        'metric = "opened"\nmax = 0.4',
    )
    assert analysis.check("t.toml")["verdict"].tolist() == ["pass", "fail"]
    ended = helmsim("check t.toml --markdown -")
    assert ended.status == 1
    assert ended.out.startswith("0 of 1 targets pass")
    assert r"| fail | &lt;b>\| | bonus=7 | at most 40% | 50.0% |" in ended.out


@pytest.mark.slow
def test_a_voyage_is_sampled_until_the_verdict_is_clear(helmsim, write, unsolvable):
    clear = analysis.check(on_the_smuggler(write, "min = 0.2")).iloc[0]
    assert (clear["verdict"], clear["trials"]) == ("pass", 4_096)
    assert analysis.check(on_the_smuggler(write, "max = 0.2"))["verdict"][0] == "fail"
    chance = exact("voyage", file=EXAMPLES / "smugglers-run.toml")["arrived"]
    close = analysis.check(on_the_smuggler(write, f"min = {chance}"), trials=10_000).iloc[0]
    assert (close["verdict"], close["trials"]) == ("undecided", 10_000)
    assert close["value"] == approx(clear["value"], abs=clear["ci_high"] - clear["ci_low"])
    assert close["ci_low"] < chance < close["ci_high"]
    assert helmsim("check goals/t.toml --trials 10000").status == 1


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('max = "52%"', "max = 52", "not 48"),
        ('max = "52%"', "max = 0.4", "is above max"),
        ('min = 0.48\nmax = "52%"', "", "needs a min"),
        ("escaped", "escapes", "Did you mean 'escaped'"),
        ("escaped", "rounds", "not percentages"),
        ("min", "inputs = { runner_bonus = 1, Runner-Bonus = 2 }\nmin", "given twice"),
        ("min", 'voyage = "v.toml"\nmin', "not both"),
    ],
)
def test_a_bad_target_is_refused_with_its_place(write, refusal, old, new, words):
    write("t.toml", FAIR.replace(old, new))
    message = refusal("check t.toml")
    assert "t.toml: targets[1]" in message
    assert words in message


def test_tune_says_when_it_takes_back_what_the_file_had_set(write, helmsim):
    write("t.toml", '[[targets]]\nstudy = "lock"\nmetric = "opened"\nmax = 0.2')
    write("ours.toml", "lock.dc = 9\n")
    told = helmsim("tune t.toml --vary lock.dc=15..20 --out ours.toml").out
    assert "Proposal: lock.dc back to 18" in told
    assert "In ours.toml, this changed lock.dc from 9 to 18." in told
    assert "no change" not in told


@pytest.mark.slow
def test_a_failed_tune_says_that_the_older_file_stands(write, helmsim):
    write("t.toml", FAIR)
    ours = write("ours.toml", "chase.open_margin = 2\n")
    ended = helmsim("tune t.toml --vary chase.open_margin=3..8 --out ours.toml")
    assert (ended.status, ours.read_text()) == (1, "chase.open_margin = 2\n")
    assert "ours.toml was left as it was" in ended.err


@pytest.mark.slow
def test_tune_finds_the_fuel_and_hull_that_a_voyage_needs(write, refusal):
    write("v.toml", ROCKY)
    write("t.toml", '[[targets]]\nvoyage = "v.toml"\nmetric = "arrived"\nmin = 0.9')
    table = analysis.tune("t.toml", vary={"ship.hull": "10..40:5", "ship.crystals": "2..8"})
    grid = analysis.voyage(
        "v.toml", vary={"ship.hull": "10..40:5"}, set="ship.crystals=6", trials=1
    )
    hull = grid.query("metric == 'arrived' and exact >= 0.9")["ship.hull"].min()
    assert table["edit"][0] == f"ship.hull 10 -> {hull}, ship.crystals 2 -> 6"
    assert "cannot hold ship.hull" in refusal("tune t.toml --vary ship.hull=40 --out new.toml")
    write("t.toml", FAIR)
    assert "no target is about one" in refusal("tune t.toml --vary ship.hull=40")


def test_every_case_of_a_target_is_drawn(write):
    many = '[[targets]]\nstudy = "lock"\ninputs = { bonus = "1..20" }\nmetric = "opened"\nmax = 1\n'
    (axes,) = analysis.plot_check(analysis.check(write("t.toml", many + FAIR))).axes
    labels = [label.get_text() for label in axes.get_yticklabels()]
    assert labels[20:] == ["Pass: 100% (bonus=20)", "", "Fail: 28.5%"]


def test_with_nothing_to_vary_tune_still_shows_the_nearest_miss(write, helmsim):
    write("t.toml", '[[targets]]\nstudy = "lock"\nmetric = "opened"\nmin = 0.9')
    assert "Nearest miss: lock.dc 18 -> 5" in helmsim("tune t.toml").out


def test_a_near_miss_is_not_rounded_to_its_bound(write, helmsim):
    write("near.toml", '[[targets]]\nstudy = "chase"\nmetric = "rounds"\nmax = 4.91\n')
    assert "4.911 rounds" in helmsim("check near.toml").out
