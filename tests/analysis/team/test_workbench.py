from pathlib import Path

import pytest

import analysis
from sims import InputError, load_rules
from tests.analysis.team.screen import SHORT_VOYAGE, keep, labelled, recipes, seen
from tests.support import rows

LOCKS = '[[targets]]\nname = "Locks hold"\nstudy = "lock"\nmetric = "opened"\nmax = 0.1\n'
FEW = {"trials": 2000}


def opened(bench):
    return rows(bench.lock(**FEW))["opened"].exact


def test_outside_a_team_it_uses_the_books_and_the_examples():
    bench = analysis.workbench()
    assert bench.lock(**FEW).equals(analysis.lock(**FEW))
    assert bench.targets == analysis.example("targets")
    assert bench.voyage_file() == analysis.example("smugglers-run")
    assert repr(bench).startswith("Variant: none, so the books. Targets: the example")


@pytest.mark.parametrize("place", [".", "notebooks", "notebooks/ours"])
def test_in_a_team_it_uses_their_files_as_they_are_now(team, monkeypatch, place):
    (team / place).mkdir(exist_ok=True)
    monkeypatch.chdir(team / place)
    bench = analysis.workbench()
    (team / "variant.toml").write_text('name = "Ours"\nlock.dc = 11')
    (team / "targets.toml").write_text(LOCKS)
    assert opened(bench) == pytest.approx(0.5)
    assert list(bench.check(**FEW)["verdict"]) == ["fail"]
    assert "rules: Ours; lock.dc=11" in bench.replay("lock")
    assert "Rules: Ours; lock.dc=11" in seen(bench.explore("lock", **FEW))
    assert bench.voyage_file().samefile(team / "voyage.toml")


def test_another_variant_or_the_books_can_be_chosen(team):
    (team / "variant.toml").write_text("lock.dc = 11")
    (team / "hard.toml").write_text("lock.dc = 20")
    assert opened(analysis.workbench("hard.toml")) == pytest.approx(0.05)
    assert opened(analysis.workbench("default")) == pytest.approx(0.15)
    with pytest.raises(InputError, match=r"soft\.toml: cannot be read"):
        analysis.workbench("soft.toml")


def test_a_voyage_of_one_game_is_the_teams_only_if_theirs_is_of_that_game(team):
    bench = analysis.workbench()
    assert bench.voyage_file("aether").samefile(team / "voyage.toml")
    other = bench.voyage_file("voidspace")
    assert "voidspace" in other.read_text()
    (team / "voyage.toml").write_text(other.read_text())
    assert bench.voyage_file("voidspace").samefile(team / "voyage.toml")
    assert bench.voyage_file("aether") == analysis.example("smugglers-run")


def test_a_question_about_a_voyage_is_about_the_teams(team):
    (team / "voyage.toml").write_text(SHORT_VOYAGE)
    bench = analysis.workbench()
    for table in bench.voyage(**FEW), bench.explore("voyage", "ship.hull", **FEW).table:
        assert set(table["file"]) == {"Milk run"}
    assert "Milk run" in bench.replay("voyage")
    assert "Lone crossing" in bench.replay("voyage", bench.example("lone-crossing"))


def test_a_change_that_changes_nothing_is_not_said_to_be_saved():
    labelled(
        buttons := analysis.workbench().trying("lock.dc=18").keep(), "Save into variant.toml"
    ).click()
    assert "Nothing to save" in seen(buttons)
    assert not Path("variant.toml").exists()


def test_the_rulings_shown_are_the_variants(team):
    (team / "variant.toml").write_text('chase.capture = "never"')
    capture, dc = analysis.workbench().settings("chase.capture", "lock.dc").rows
    assert capture[2:] == ["Changed", 'chase.capture = "never"']
    assert dc[1:3] == ["18", "Printed"]


def test_every_settings_line_can_be_pasted_into_a_variant(write):
    keys = analysis.rules()["key"]
    lines = [row[-1] for row in analysis.workbench().settings(*keys).rows]
    assert load_rules(write("pasted.toml", "\n".join(lines))).label == "pasted"


def test_a_proposal_is_tried_against_the_variant_and_saved_only_by_its_button(team):
    variant = team / "variant.toml"
    variant.write_text(ours := "# Kinder.\nlock.dc = 11  # was 18\nfuel.crystal_price = 6\n")
    (team / "targets.toml").write_text(LOCKS)
    bench = analysis.workbench()
    tuned = bench.trying(bench.tune(vary={"lock.dc": "11..20"}, **FEW))
    (moved,) = tuned.compare(study="lock", **FEW)["sentence"]
    assert "10.0%" in moved
    assert "50.0%" in moved
    buttons = tuned.keep()
    assert variant.read_text() == ours
    keep(buttons)
    assert variant.read_text() == ours.replace("11", "19")


def test_a_proposal_of_no_change_is_not_credited_with_what_the_variant_moves(team):
    (team / "variant.toml").write_text("lock.dc = 19")
    (team / "targets.toml").write_text(LOCKS)
    bench = analysis.workbench()
    assert len(bench.compare(study="lock", **FEW)) == 1
    assert bench.trying(bench.tune(**FEW)).compare(study="lock", **FEW).empty


@pytest.mark.parametrize("chosen", ["default", analysis.example("fair-passage")])
def test_saving_from_other_rules_changes_neither_the_variant_nor_an_example(team, chosen):
    ours, example = (
        (team / "variant.toml").read_text(),
        analysis.example("fair-passage").read_text(),
    )
    bench = analysis.workbench(chosen).trying("lock.dc=12")
    keep(buttons := bench.keep(), "Save into variant-2.toml")
    assert 'workbench("variant-2.toml")' in seen(buttons)
    assert (
        load_rules(team / "variant-2.toml").label.split(";")[1:]
        == bench.ruleset.label.split(";")[1:]
    )
    assert (team / "variant.toml").read_text() == ours
    assert analysis.example("fair-passage").read_text() == example


def test_an_explorer_of_an_unsaved_change_says_that_its_command_needs_it_saved():
    bench = analysis.workbench().trying({"lock.dc": 11})
    explorer = bench.explore("lock", **FEW)
    assert "Once the change is saved" in seen(explorer)
    keep(bench.keep())
    assert eval(recipes(explorer)[0][0])["exact"][0] == pytest.approx(0.5)
    assert analysis.workbench().variant == Path("variant.toml")


def test_a_warning_is_a_plain_sentence(capsys):
    analysis.workbench().lock(bonus="2,2", **FEW)
    assert capsys.readouterr().out.startswith("Note: bonus lists '2' more than once")


def test_a_bare_answer_is_readable_and_is_still_a_dataframe():
    odds = analysis.workbench().chase(**FEW)
    assert "28.51%" in odds._repr_html_()
    assert "NaN" not in odds._repr_html_()
    assert odds.attrs == analysis.chase(**FEW).attrs
    assert "<th>exact</th>" in odds[["metric", "exact"]]._repr_html_()


@pytest.mark.parametrize("value", ["2d10", "1d20+2", "-4..8", "60%", "1,2,3", "skiff"])
def test_a_value_that_needs_quotes_is_shown_with_them(shell, capsys, value):
    shell.user_ns["bench"] = analysis.workbench()
    assert not shell.run_cell(f"bench.chase(trials=100, runner={value})").success
    (line,) = capsys.readouterr().out.splitlines()
    assert f'"{value}"' in line


def test_another_slip_of_syntax_is_left_to_python(shell, capsys):
    analysis.workbench()
    shell.run_cell("print(1 +)")
    assert "SyntaxError" in capsys.readouterr().out


def test_only_the_settings_of_a_voyages_game_are_for_it():
    bench, keys = analysis.workbench(), ("ship.hull", "navigation.dc", "challenge.roll_twice")
    assert bench.for_voyage(bench.voyage_file("aether"), *keys) == ["ship.hull", "navigation.dc"]
    assert bench.for_voyage(bench.voyage_file("voidspace"), *keys) == [keys[0], keys[2]]
