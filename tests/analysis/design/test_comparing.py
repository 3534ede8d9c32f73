import math
import re
from contextlib import suppress

import numpy as np
import pytest
from pytest import approx

import analysis
from analysis.design.knobs import printed_numbers
from analysis.design.paired import play_pairs
from analysis.design.questions import headlines
from analysis.design.reach import further_questions
from sims import InputError, load_rules
from sims.config.settings import declared
from tests.analysis.design.samples import ROCKY
from tests.support import SIGMAS, TIRED_NAVIGATOR, exact, process, rows

SMUGGLER = analysis.example("smugglers-run")


@pytest.mark.slow
def test_compare_leads_with_sentences_largest_first(helmsim, write):
    variant = write("kind.toml", "[chase]\nopen_margin = 3")
    table = analysis.compare(variant)
    assert set(table["study"]) == {"chase"}
    assert set(table["method"]) == {"exact"}
    assert table["effect"].is_monotonic_decreasing
    told = helmsim("compare kind.toml").out.splitlines()
    assert told[0] == table["sentence"][0]
    assert "Equal ships escape 39.3% of the time, up from 28.5%." in told
    assert (
        "28.5% of the time, down from 39.3%"
        in helmsim("compare kind.toml --set chase.open_margin=5 --rules kind.toml").out
    )


@pytest.mark.slow
def test_what_a_change_cannot_affect_is_left_out():
    assert analysis.compare(voyage=SMUGGLER, set={"lock.dc": 5}).empty
    table = analysis.compare(voyage=SMUGGLER, set={"patrol.fine": 900}, trials=20_000)
    assert table["metric"].tolist() == ["crowns"]
    table = analysis.compare(voyage=SMUGGLER, set={"chase.open_margin": 1}, trials=20_000)
    assert set(table["metric"]) == {"crowns", "fined"}


@pytest.mark.slow
def test_the_same_dice_narrow_the_interval_on_a_difference(unsolvable):
    asked = {"voyage": SMUGGLER, "metric": "arrived", "trials": 30_000, "workers": 1}
    (paired,) = analysis.compare(set={"navigation.dc": 14}, **asked).itertuples()
    error = math.sqrt(paired.before * (1 - paired.before) / 30_000)
    assert (paired.method, paired.before) == ("same dice", approx(0.823025142, abs=SIGMAS * error))
    assert paired.ci_high - paired.ci_low < 1.96 * error


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["dead", "days"])
def test_the_interval_on_a_difference_has_the_right_width(write, metric):
    file, edits = write("voyage.toml", TIRED_NAVIGATOR), [{}, {"navigation.dc": 17}]
    was, now = (exact("voyage", each, file=file)[metric] for each in edits)
    sides, runs = [process("voyage", each, file=file) for each in edits], 200
    pairs = [play_pairs(*sides, [metric], seed, range(2_000)) for seed in range(runs)]
    scores = [
        (np.diff(p.means(metric))[0] - (now - was)) / (p.half_width(metric) / 1.96) for p in pairs
    ]
    assert np.mean(scores) == approx(0, abs=SIGMAS / math.sqrt(runs))
    assert np.std(scores) == approx(1, abs=SIGMAS / math.sqrt(2 * runs))


@pytest.mark.slow
def test_an_answer_that_becomes_infinite_or_impossible_says_so():
    endless = analysis.compare(set={"navigation.dc": 40, "navigation.days_lost": 1})
    assert any("infinitely many days, up from 15.5 days" in text for text in endless["sentence"])
    table = analysis.compare(
        study="fold", inputs={"folds": 5}, metric="days", set={"fold.chain": False}
    )
    assert (
        table["sentence"][0]
        == "On a folding trip of 5 folds, the length of the trip is 10 days before the change, "
        "with no such figure after it."
    )


@pytest.mark.slow
def test_every_ruling_is_ranked_and_moves_something():
    table = analysis.rulings()
    assert set(table["key"]) == {
        ".".join(key) for key, each in declared().items() if each.kind == "ruling"
    }
    assert (table["answers_moved"] > 0).all()
    assert table.drop_duplicates("key")["effect"].is_monotonic_decreasing


def test_sensitivity_finds_the_printed_numbers_that_matter():
    table = analysis.sensitivity("hazard", metric="failed")
    assert table[["key", "step", "difference"]].to_numpy().tolist() == [
        ["hazard.dc.rock_field", -1, approx(-0.05)],
        ["hazard.dc.rock_field", 1, approx(0.05)],
    ]
    assert (
        table["sentence"][1]
        == "With +1 to hazard.dc.rock_field, chance of a hit rises 5 points, to 75.0%."
    )


def test_each_side_works_out_its_own_automatic_inputs():
    asked = {"set": {"chase.bands": "close,near,far,distant,horizon"}, "study": "chase"}
    middle = analysis.compare(**asked, inputs={"start": "middle"})
    assert middle["after"].equals(analysis.compare(**asked)["after"])
    route = {"origin": "bright_core", "destination": "forge_arm", "dark_rim": "auto"}
    darker = analysis.compare(set={"regions.forge_arm": "dark"}, study="navigation", inputs=route)
    assert rows(darker)["days"].difference > 2


@pytest.mark.slow
def test_a_change_that_no_headline_feels_is_named(helmsim):
    told = helmsim("compare --set lock.dc=9 --set navigation.weak_current_factor=5").out
    assert "No headline question moves with navigation.weak_current_factor alone" in told
    assert "in a weak current, 6 lane days take a +5 navigator 77.5 days, up from 31 days" in told
    assert "No headline" not in helmsim("compare --set lock.dc=9").out


def test_a_ship_that_only_the_variant_has_cannot_be_compared(write, refusal):
    write("new.toml", 'ships.cutter = { size = "small", speed = "fast" }')
    assert "the Before rules" in refusal("compare new.toml --study chase --input runner=cutter")


def test_a_route_that_no_headline_takes_is_compared():
    table = analysis.compare(set={"travel.neighbours": [["forge_arm", "outer_drift"]]})
    assert {"route", "navigation", "fuel"} <= set(table["study"])
    assert [9, 12] in table.query("study == 'route'")[["before", "after"]].to_numpy().tolist()


@pytest.mark.slow
def test_every_number_that_a_study_reads_is_felt_by_some_question():
    rules = load_rules()
    questions = [*headlines(), *further_questions([rules], None)]
    questions = list({(each.study, *each.inputs.items()): each for each in questions}.values())
    usual = [each.scenario(rules).process for each in questions]
    unfelt = set()
    for number in printed_numbers(rules):
        for steps in 5, -1:
            with suppress(InputError):
                edited = load_rules(rules, {number.key: number.moved(steps)})
                break
        near = sorted(
            zip(questions, usual, strict=True), key=lambda it: it[0].study not in number.key
        )
        if all(each.scenario(edited).process == process for each, process in near):
            unfelt.add(number.key)
    assert unfelt <= {"fatigue.spell_level", "tactical.turn_degrees", "fold.galaxy_folds"}


def test_stillness_is_claimed_only_for_what_was_asked(helmsim):
    told = helmsim("compare --set fold.galaxy_folds=30").out
    assert re.match(r"Nothing moved in the \d+ questions asked", told)
    assert "moves with fold.galaxy_folds alone, nor do" in told


@pytest.mark.slow
def test_a_default_that_follows_the_rules_is_said_to_have_moved():
    notes = analysis.compare(set={"chase.bands": "point,close,near,far"}).attrs["notes"]
    assert any("start of chase moved from near to close" in note for note in notes)
    assert not any("start" in note for note in analysis.compare(set="lock.dc=9").attrs["notes"])


def test_a_generator_of_inputs_serves_both_sides():
    table = analysis.compare(set="lock.dc=17", study="lock", inputs={"bonus": iter([0, 5])})
    assert table["after"].tolist() == approx([0.2, 0.45])


@pytest.mark.slow
def test_sensitivity_moves_a_voyages_own_numbers(write):
    file = write("v.toml", ROCKY)
    table = analysis.sensitivity(voyage=file, metric="arrived", set="ship.crystals=6")
    moved = {(row.key, row.step): row.after for row in table.itertuples()}
    assert moved["ship.crystals", -1] == 0
    hardier = exact("voyage", {"ship.crystals": 6, "ship.hull": 11}, file=file)["arrived"]
    assert moved["ship.hull", 1] == approx(hardier)
    with pytest.raises(InputError, match=r"ship\.hull belongs to a voyage"):
        analysis.compare(set="ship.hull=11")


def test_a_new_figure_is_not_drawn_as_the_largest_of_changes():
    snap = {"house_rules.snap": {"on": "lock", "rule": "if die == 1: end pick_lost"}}
    table = analysis.compare(set=snap | {"lock.dc": 17}, study="lock", workers=1)
    (axes,) = analysis.plot_compare(table).axes
    assert dict(zip(table["metric"], (bar.get_width() for bar in axes.patches), strict=True)) == (
        approx({"opened": 0.05, "pick_lost": 0})
    )
