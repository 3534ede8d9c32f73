from pathlib import Path
from unittest.mock import Mock

import ipywidgets
import pytest

import analysis
from analysis.catalogue.register import STUDIES
from analysis.display.export import csv_text
from analysis.running import estimates
from analysis.running.question import Question
from analysis.team import explorer as module
from analysis.team.controls import input_control
from sims import InputError, load_rules
from tests.analysis.team.screen import SHORT_VOYAGE, box, labelled, parts, recipes, seen
from tests.support import rows


def explore(*arguments, **keywords):
    return analysis.explore(*arguments, **keywords, trials=2000)


def escaped(explorer):
    return rows(explorer.table)["escaped"].exact


@pytest.mark.parametrize(
    ("study", "name", "value"),
    [
        ("chase", "runner", "Warship"),
        ("chase", "runner", "skiff,hauler"),
        ("chase", "runner_short_crew", "yes"),
        ("chase", "runner_bonus", "+5"),
        ("chase", "runner_bonus", 40),
        ("chase", "runner_bonus", "2+1d4"),
        ("chase", "runner_bonus", range(3)),
        ("chase", "runner_roll", "2d10"),
        ("fuel", "lane_days", 2.5),
        ("fatigue", "rest_every", 12),
        ("fatigue", "rest_every", "never"),
        ("fold", "parsecs", 2500),
        ("fold", "bonded", False),
        ("challenge", "skill", "60%"),
    ],
)
def test_a_control_starts_at_the_value_as_the_command_reads_it(study, name, value):
    expected = getattr(analysis, study)(**{name: value}, trials=2000)
    assert explore(study, name, **{name: value}).table.equals(expected)


@pytest.mark.parametrize(("name", "value"), [("runner", "galleon"), ("runner_bonus", 2.5)])
def test_a_start_that_the_command_refuses_is_refused(name, value):
    with pytest.raises(InputError, match=f"{name}: .*'{value}'"):
        explore("chase", name, **{name: value})


def test_a_value_typed_in_a_box_is_neither_rounded_nor_clamped():
    explorer = explore("chase", "runner_bonus")
    box(explorer, "Runner bonus").value = "2.5"
    assert "Error: runner_bonus: " in seen(explorer)
    assert "28.51%" not in seen(explorer)
    with pytest.raises(InputError, match="shows no answer"):
        explorer.save("stale")
    box(explorer, "Runner bonus").value = "+15"
    assert set(explorer.table["runner_bonus"]) == {15} == {labelled(explorer, "Runner bonus").value}


def test_no_input_makes_a_long_menu_or_shows_a_raw_name():
    for study in STUDIES.values():
        for declared in () if study.takes_voyage else study.inputs:
            control = input_control(declared, load_rules(), None)
            menus = parts(control, ipywidgets.Dropdown)
            labels = [label for menu in menus for label, _ in menu.options]
            assert len(labels) < 30
            assert "_" not in "".join([control.children[0].description, *labels])


@pytest.mark.parametrize("key", ["chase.bands", "chase.dice", "chase.stack_speed", "chase.capture"])
def test_a_rule_control_at_rest_changes_no_rule(key):
    assert set(explore("chase", key).table["rules"]) == {"default"}


@pytest.mark.slow
def test_what_is_saved_is_what_is_shown():
    explorer = explore("chase", "runner_bonus", "chase.open_margin", metric="rounds")
    labelled(explorer, "Runner bonus").value = 1
    labelled(explorer, "Chase open margin").value = 3
    labelled(explorer, "Save table and picture").click()
    asked = {"runner_bonus": 1, "set": {"chase.open_margin": 3}, "trials": 2000}
    spread = analysis.chase(**asked, distribution="rounds")
    assert Path("results/chase-rounds.csv").read_text() == csv_text(analysis.chase(**asked))
    assert Path("results/chase-rounds-distribution.csv").read_text() == csv_text(spread)
    assert Path("results/chase-rounds.png").read_bytes() == analysis.plot_distribution(
        spread
    ).render("png")
    assert explorer.save("v1.2.xlsx") == "Saved v1.2.xlsx, v1.2-distribution.xlsx and v1.2.png."


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        (("chase", "runner", "chase.bands"), {"runner_bonus": range(-2, 0), "long_chase": True}),
        (("chase", "chase.stack_speed"), {"metric": "rounds", "seed": 7, "runner": "skiff"}),
        (("fuel", "lane_days"), {"lane_days": "1/3", "vary": {"fuel.crystal_price": [4, 6]}}),
        (("voyage", "ship.hull"), {"file": "../short.toml", "set": "ship.hull=20"}),
        (("lock",), {"rules": load_rules(set={"lock.dc": 12})}),
    ],
)
def test_the_call_and_the_command_give_the_same_answer(
    team, helmsim, monkeypatch, arguments, keywords
):
    (team / "short.toml").write_text(SHORT_VOYAGE)
    explorer = explore(*arguments, **{"rules": "../variant.toml", **keywords})
    calls, commands = recipes(explorer)
    tables = [eval(call, {"analysis": analysis}) for call in calls]
    assert tables[0].equals(explorer.table)
    monkeypatch.chdir(team)
    for table, command in zip(tables, commands, strict=True):
        assert helmsim(f"{command.removeprefix('helmsim')} --csv -").out == csv_text(table)


@pytest.mark.slow
def test_the_controls_are_found_where_they_were_left_until_they_are_reset():
    labelled(explore("chase", "runner_bonus", "runner"), "Runner bonus").value = 2
    again = explore("chase", "runner_bonus", "runner")
    assert escaped(again) == pytest.approx(0.5)
    assert "where you left them" in seen(again)
    labelled(again, "Reset controls").click()
    assert escaped(again) == escaped(explore("chase", "runner_bonus", "runner")) < 0.3


def test_an_edit_of_the_variant_wins_over_where_a_control_was_left(write):
    variant = write("variant.toml", "lock.dc = 16")
    labelled(explore("lock", "lock.dc", rules=variant), "Lock DC").value = 11
    variant.write_text("lock.dc = 19")
    assert explore("lock", "lock.dc", rules=variant).table["exact"][0] == pytest.approx(0.1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "stored", ["", "[1]", '{"runner": 1}', '{"runner": ["normal", "galleon"]}']
)
def test_a_memory_that_no_longer_fits_is_passed_over(stored):
    labelled(explore("chase", "runner"), "Runner").value = "skiff"
    (memory,) = Path(".helmsim").iterdir()
    memory.write_text(stored)
    assert set(explore("chase", "runner").table["runner"]) == {"normal"}


def test_the_old_answer_is_marked_while_the_next_is_worked_out(monkeypatch):
    explorer, meanwhile = explore("lock", "bonus"), []
    for owner, name in (Question, "run"), (module, "pictured"):
        step = getattr(owner, name)
        monkeypatch.setattr(
            owner, name, lambda *given, step=step: meanwhile.append(seen(explorer)) or step(*given)
        )
    labelled(explorer, "Bonus").value = 2
    asking, drawing = meanwhile
    assert "Working" in asking
    # The new table does not wait for its picture.
    assert ("25.00%" in drawing, "Working" in drawing, "Drawing" in drawing) == (True, False, True)
    assert "Drawing" not in seen(explorer)


def test_an_interrupted_question_leaves_no_answer_standing(monkeypatch):
    explorer = explore("lock", "bonus")
    monkeypatch.setattr(Question, "run", Mock(side_effect=KeyboardInterrupt))
    labelled(explorer, "Bonus").value = 2
    assert seen(explorer).strip().startswith("Stopped before there was an answer.")
    assert "%" not in seen(explorer)


def test_a_slider_is_stretched_only_while_it_holds_a_number_that_was_answered():
    explorer = explore("chase", "runner_bonus")
    slider = labelled(explorer, "Runner bonus")
    usual = slider.min, slider.max
    for text, span in (
        ("99999", usual),
        ("40", (usual[0], 40)),
        ("39", (usual[0], 40)),
        ("2", usual),
    ):
        box(explorer, "Runner bonus").value = text
        assert (slider.min, slider.max) == span
        assert ("Error" in seen(explorer)) == (text == "99999")
    assert slider.value == 2


@pytest.mark.slow
def test_positions_outlast_an_edit_of_the_list_of_controls():
    labelled(explore("chase", "runner_bonus", "runner"), "Runner bonus").value = 2
    labelled(explore("chase", "start", "runner"), "Runner").value = "skiff"
    first = explore("chase", "chaser", "runner", "runner_bonus").table.iloc[0]
    assert (first["runner"], first["runner_bonus"]) == ("skiff", 2)


def test_a_refused_value_is_not_there_after_a_restart():
    explorer = explore("lock", "bonus")
    for text in "2", "2.5":
        box(explorer, "Bonus").value = text
    assert list(explore("lock", "bonus").table["bonus"]) == [2]


def test_a_range_in_a_rules_box_is_varied():
    explorer = explore("lock", "lock.dc")
    box(explorer, "Lock DC").value = "10..12"
    assert list(explorer.table["exact"]) == pytest.approx([0.55, 0.5, 0.45])
    assert recipes(explorer)[1] == ["helmsim lock --trials 2000 --vary lock.dc=10..12"]


def test_a_control_takes_over_a_rule_that_the_cell_varies():
    explorer = explore("lock", "lock.dc", vary={"Lock.DC": [10, 11]})
    assert list(explorer.table["exact"]) == pytest.approx([0.55, 0.5])
    box(explorer, "Lock DC").value = "18"
    assert list(explorer.table["exact"]) == pytest.approx([0.15])


def test_a_rules_control_follows_when_the_variant_is_edited_under_it(write):
    variant = write("variant.toml", "lock.dc = 16")
    explorer = explore("lock", "lock.dc", "bonus", rules=variant)
    assert "--set" not in seen(explorer)
    variant.write_text("lock.dc = 19")
    labelled(explorer, "Bonus").value = 1
    assert list(explorer.table["exact"]) == pytest.approx([0.15])
    assert labelled(explorer, "Lock DC").value == 19
    assert "As your files now have it: lock.dc=19." in seen(explorer)
    assert "--set" not in seen(explorer)


def test_a_rules_control_that_was_moved_stays_where_it_is_put(write):
    variant = write("variant.toml", "lock.dc = 16")
    explorer = explore("lock", "lock.dc", rules=variant)
    labelled(explorer, "Lock DC").value = 11
    variant.write_text("lock.dc = 19")
    labelled(explorer, "Lock DC").value = 16
    assert list(explorer.table["exact"]) == pytest.approx([0.25])
    labelled(explorer, "Reset controls").click()
    assert list(explorer.table["exact"]) == pytest.approx([0.1])


def test_a_control_at_the_books_value_is_named_if_the_variant_has_another(write):
    explorer = explore("lock", "lock.dc", rules=write("ours.toml", "lock.dc = 16"))
    labelled(explorer, "Lock DC").value = 18
    assert "Rules: ours; lock.dc=18." in seen(explorer)
    assert "ours; lock.dc=18" in csv_text(explorer.table)


def test_a_precision_takes_the_place_of_the_usual_trials():
    assert analysis.explore("lock", precision=0.01).table.equals(analysis.lock(precision=0.01))


@pytest.mark.parametrize("name", ["", " ", "results/", ".."])
def test_saving_needs_the_name_of_a_file(name):
    with pytest.raises(InputError, match="needs a file's name"):
        explore("lock").save(name)


def test_the_chances_stand_when_the_spread_cannot_be_drawn():
    hopeless = {"runner": "hauler", "chaser": "raider", "runner_bonus": -5}
    explorer = explore("chase", metric="rounds", set="chase.capture=never", **hopeless)
    assert escaped(explorer) == pytest.approx(1)
    assert any("<img" in each.value for each in parts(explorer, ipywidgets.HTML))


@pytest.mark.slow
@pytest.mark.parametrize("amount", [{"trials": 2000}, {"precision": 0.02}])
def test_a_picture_comes_from_the_tables_run_and_equals_its_own_question(amount, monkeypatch):
    explorer = analysis.explore("chase", "runner_bonus", metric="rounds", **amount)
    monkeypatch.setattr(estimates, "Model", spy := Mock(wraps=estimates.Model))
    box(explorer, "Runner bonus").value = "3"
    assert spy.call_count == 1
    explorer.save("shown")
    alone = analysis.chase(runner_bonus=3, distribution="rounds", **amount)
    assert spy.call_count == 2
    assert Path("shown-distribution.csv").read_bytes().decode() == csv_text(alone)


def test_scenarios_of_one_explorer_share_no_run():
    asked = {"runner_bonus": "0,1", "vary": {"chase.open_margin": "4,5"}}
    assert explore("chase", **asked).table.equals(analysis.chase(**asked, trials=2000))


@pytest.mark.slow
def test_every_way_to_play_that_is_offered_is_answered():
    rule = (
        "choose side from left, right\nchoose bet from 1..3\nmay stay: won = bet + (side == left)"
    )
    table = {"rule": rule, "metrics": {"won": "coins"}, "goal": "won"}
    explorer = explore("bets", "play", rules=load_rules(set={"mechanics.bets": table}))
    menu, won = labelled(explorer, "Play"), {}
    for _, way in menu.options:
        menu.value = way
        won[way] = rows(explorer.table)["won"].exact
    assert (won[""], won["always:side=right"], won["always:bet=1"]) == (4, 3, 2)
    assert won["never:stay"] == 0
