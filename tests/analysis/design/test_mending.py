import re
from functools import partial

import pytest

import analysis
from analysis.design import checking
from analysis.design.mend_words import (
    departure_in_words,
    neighbours_in_words,
    notes_on_failures,
    what_to_try,
)
from analysis.design.mending import mend
from analysis.design.shifts import Shift
from analysis.design.side_effects import most_telling
from analysis.design.targets import default_targets, default_targets_text, read_targets
from analysis.design.variants import variant_text
from analysis.running.question import ask
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, load_rules
from tests.analysis.design.samples import ROCKY
from tests.support import TIRED_NAVIGATOR, exact


def target(name, study, metric, *lines):
    return "\n".join(
        [f'[[targets]]\nname = "{name}"\nstudy = "{study}"\nmetric = "{metric}"', *lines, ""]
    )


@pytest.fixture
def mended(write):
    def mended(*entries, rules=None):
        targets = read_targets(write("t.toml", "".join(entries))) if entries else default_targets()
        return mend(targets, load_rules(set=rules), Sampling.of(10_000, None, 1), Workers())

    return mended


def firsts(mending):
    return [each.mends[0].edits for each in mending.failures]


@pytest.mark.slow
def test_the_default_targets_are_mended_worst_first_and_the_variant_passes(mended, write):
    mending = mended()
    misses = [each.before.miss for each in mending.failures]
    assert misses == sorted(misses, reverse=True)
    worst = mending.failures[0].mends[0]
    assert worst.edits == {"fatigue.free_days": 7}
    assert (
        worst.after.found.estimate
        == exact("fatigue", worst.edits, **worst.after.question.inputs)["dead"]
    )
    assert [each.passage.key for each in worst.errata] == [("fatigue", "save"), ("fatigue", "rest")]
    assert "Now: You can work 7 helm days" in worst.errata[0].text()
    assert "After 6 helm days a +2 mage has 0 levels" in worst.side_effects.shifts[0].sentence
    variant = write("mended.toml", variant_text(mending.rules))
    table = analysis.check(write("copy.toml", default_targets_text()), rules=variant)
    assert set(table["verdict"]) == {"pass"}
    assert (mending.passing, mending.failing) == (list(table["target"].unique()), [])


@pytest.mark.parametrize(
    "vary",
    [
        '["lock.dc"]',
        '"lock.dc"',
        '["lock.dc=10..20"]',
        '{ "lock.dc" = "10..20" }',
        "{ lock.dc = [9, 15] }",
    ],
)
def test_a_target_lists_what_to_vary(mended, vary):
    (found,) = mended(target("Open", "lock", "opened", "min = 0.3", f"vary = {vary}")).failures
    assert [(it.edit, it.after.shown) for it in found.mends] == [("lock.dc 18 -> 15", "30.0%")]


def test_the_whole_playable_range_is_searched_and_no_further(mended):
    assert mended(target("Open", "lock", "opened", "min = 0.8")).edits == {"lock.dc": 5}
    mending = mended(target("Open", "lock", "opened", "min = 0.85"))
    (found,) = mending.failures
    assert (found.mends, found.nearest.edits, mending.failing) == ([], {"lock.dc": 5}, ["Open"])
    assert list(notes_on_failures([found], load_rules())) == [
        "No playable edit mends “Open”. We tried 25 edits of the DC of a helm lock (5 to 30). "
        "The nearest miss, 80.0%, is to lower the DC of a helm lock from 18 to 5. You could ease "
        "the target that far, or change the rule itself, with other dice or a house rule."
    ]


def test_a_dead_end_says_when_the_steps_are_too_coarse(mended):
    (found,) = mended(target("Open", "lock", "opened", "min = 0.41", "max = 0.43")).failures
    assert found.nearest.edits == {"lock.dc": 13}
    assert "others overshoot" in what_to_try(found)


def test_a_chance_that_one_step_does_not_stir_is_mended_too(mended):
    opens = target("Open", "lock", "opened", "min = 0.05")
    assert mended(opens, rules={"lock.dc": 40}).edits == {"lock.dc": 20}


@pytest.mark.parametrize(("crowns", "price"), [(50, 20), (34, 12), (18, 6)])
def test_a_round_number_is_worth_a_few_more_steps(mended, crowns, price):
    trip = "inputs = { lane_days = 3 }", "vary = 'fuel.crystal_price'"
    mending = mended(target("Dear", "fuel", "crowns", f"min = {crowns}", *trip))
    assert mending.edits == {"fuel.crystal_price": price}


@pytest.mark.slow
def test_a_small_ship_burns_no_more_than_a_medium_one_unless_the_target_says_so(mended):
    thirsty = target("Thirst", "fuel", "crystals_needed", "min = 9", "inputs.ship = 'skiff'")
    (found,) = mended(thirsty).failures
    assert (found.mends, found.nearest.edits) == ([], {"fuel.burn.small": 1})
    both = mended(thirsty + "vary = ['fuel.burn.small', 'fuel.burn.medium']").edits
    assert both == {"fuel.burn.small": 1.5, "fuel.burn.medium": 1.5}
    assert mended(thirsty + "vary = ['fuel.burn.small=1..3']").edits == {"fuel.burn.small": 2}


def test_a_number_of_ones_own_keeps_its_sign(mended):
    rule = {"numbers": {"help": 2}, "metrics": {"won": "chance"}, "rule": "won = 1d6 + help >= 5"}
    seldom = target("Seldom", "tug", "won", "max = 0.2")  # Only a help of -1 would do.
    (found,) = mended(seldom, rules={"mechanics.tug": rule}).failures
    assert (found.mends, found.nearest.edits) == ([], {"tug.help": 1})


def own(rule, **table):
    return {"mechanics.ours": {"metrics": {"won": "chance"}, "rule": rule, **table}}


@pytest.mark.slow
def test_no_mend_puts_a_number_past_its_die(mended):
    jams = own("won = 1d100 >= jams_from", numbers={"jams_from": 96})
    (found,) = mended(target("Never", "ours", "won", "max = 0.005"), rules=jams).failures
    assert (found.mends, found.nearest.edits) == ([], {"ours.jams_from": 100})
    assert mended(target("Often", "ours", "won", "min = 0.9"), rules=jams).edits == {
        "ours.jams_from": 10
    }


@pytest.mark.slow
def test_an_empty_cell_is_filled_only_if_no_other_number_will_do(mended):
    wind = {"tables.wind.rows": "1d6 | Wind | Miles\n1-4 | Calm | -\n5 | Fair | 3\n6 | Gale | 1"}
    (found,) = mended(target("Far", "wind", "miles", "min = 1"), rules=wind).failures
    assert [it.edits for it in found.mends] == [{"wind.fair.miles": 5}, {"wind.gale.miles": 3}]
    assert mended(target("Far", "wind", "miles", "min = 3"), rules=wind).edits == {
        "wind.calm.miles": 4
    }


@pytest.mark.slow
def test_an_empty_cell_may_be_what_meets_two_targets_together(mended):
    rule = "won = wind.calm.miles > 0 and wind.fair.miles < 4\nfar = wind[1].miles + wind[2].miles"
    rules = own(rule, metrics={"won": "chance", "far": "miles"})
    rules["tables.wind.rows"] = "1d2 | Wind | Miles\n1 | Calm | -\n2 | Fair | 3"
    entries = target("Won", "ours", "won", "min = 1"), target("Far", "ours", "far", "min = 5")
    mending = mended(*entries, rules=rules)
    assert firsts(mending) == [{"wind.calm.miles": 1}, {"wind.fair.miles": 5}]
    assert (mending.edits, mending.failing) == ({"wind.calm.miles": 2}, [])


@pytest.mark.slow
def test_up_to_three_mends_each_change_something_else(mended):
    (found,) = mended(target("Cheap", "navigation", "days", "max = 15")).failures
    keys = [key for each in found.mends for key in each.edits]
    assert sorted(keys) == ["navigation.days_lost", "navigation.dc", "navigation.off_lane_factor"]
    assert all(exact("navigation", each.edits)["days"] <= 15 for each in found.mends)


@pytest.mark.slow
def test_two_numbers_move_together_where_neither_will_do_alone(mended):
    (found,) = mended(target("Dear", "patrol", "crowns", "min = 4000")).failures
    (only,) = found.mends
    assert only.edits == {"patrol.fine": 5000, "patrol.fake_dc": 17}  # 16 in 20 are fined.


@pytest.mark.slow
def test_two_cases_may_each_need_their_own_number(mended):
    hazards = "inputs.hazard = ['storm_dock', 'narrow_gap']"
    mending = mended(target("Hit", "hazard", "failed", "min = 0.6", "max = 0.9", hazards))
    assert mending.edits == {"hazard.dc.storm_dock": 13, "hazard.dc.narrow_gap": 19}


def test_an_assumption_is_tried_where_no_printed_number_will_do(mended):
    seized = target("Seized", "patrol", "seized", "min = 0.2", "inputs.licence = 'none'")
    assert mended(seized).edits == {"patrol.seizure_chance": 0.2}


def test_no_mend_takes_away_capture(mended):
    (found,) = mended(
        target("Away", "chase", "escaped", "min = 1", "vary = 'chase.capture'")
    ).failures
    assert [each.edits for each in found.misses] == [{"chase.capture": "reach_close"}]


@pytest.mark.slow
def test_the_neighbouring_cases_show_a_sawtooth_that_has_only_moved(mended):
    heroes = "inputs = { skill = 50, checks = [3, 4, 5] }", "vary = 'challenge.pass_share'"
    passes = target("Pass", "challenge", "crew_failed", "min = 0.1", "max = 0.45", *heroes)
    (only,) = mended(passes).failures[0].mends
    assert only.edits == {"challenge.pass_share": 0.3}
    # Fewer than 1, 1, 2, 2 and 2 heads in that many tosses: 1/4, 1/8, 5/16, 6/32 and 7/64.
    assert neighbours_in_words(only.neighbours[0]) == (
        "In a challenge at skill 50 with 2, 3, 4, 5 or 6 heroes, the chance that the crew fails "
        "is 25.0%, 12.5%, 31.2%, 18.8% and 10.9%",
        "Without the edit, that is 25.0%, 50.0%, 31.2%, 50.0% and 34.4%. It still goes up and "
        "down from one to the next.",
    )
    assert "up and down" not in neighbours_in_words(only.neighbours[1])[1]


def test_a_mechanic_of_ones_own_has_neighbours_that_stay_above_0(mended):
    rules = own("repeat tries: won = won or 1d6 >= dc", inputs={"tries": 1}, numbers={"dc": 6})
    (only,) = mended(target("Half", "ours", "won", "min = 0.5"), rules=rules).failures[0].mends
    (near,) = only.neighbours
    assert (only.edits, near.values) == ({"ours.dc": 4}, [1, 2, 3, 4, 5])
    assert [it.found.estimate for it in near.after] == [1 - 0.5**n for n in near.values]


def test_a_target_that_sets_no_input_has_the_neighbours_of_its_defaults(mended):
    passes = target(
        "Pass", "challenge", "crew_failed", "max = 0.1", "vary = 'challenge.pass_share'"
    )
    (near,) = mended(passes).failures[0].mends[0].neighbours
    assert (near.name, near.values) == ("skill", [30, 40, 50, 60, 70])


@pytest.mark.usefixtures("unsolvable")
def test_a_sampled_target_has_neighbours(mended):
    opens = target(
        "Open", "lock", "opened", "min = 0.45", "inputs.bonus = 2", "vary = 'lock.dc=10'"
    )
    (near,) = mended(opens).failures[0].mends[0].neighbours
    assert (near.values, near.trials) == ([1, 2, 3], 10_000)
    for cases, dc in (near.before, 18), (near.after, 10):
        wanted = [(21 + bonus - dc) / 20 for bonus in near.values]
        assert [it.found.estimate for it in cases] == pytest.approx(wanted, abs=4 * 0.005)
    text, detail = neighbours_in_words(near)
    assert re.search(r"is about [\d.]+%, [\d.]+% and [\d.]+%$", text)
    assert "10,000 trials" in detail


@pytest.mark.usefixtures("unsolvable")
def test_a_sampled_neighbour_that_moves_only_by_chance_is_left_out(mended):
    # At size 3 the edit picks other faces, and as many, so trials change and the odds do not.
    rule = "if size == 3: won = (1d6 + dc) % 2 == 0\nelse: won = 1d6 >= dc"
    rules = own(rule, inputs={"size": 2}, numbers={"dc": 6})
    often = target("Often", "ours", "won", "min = 0.4", "inputs.size = 2", "vary = 'ours.dc=3'")
    assert mended(often, rules=rules).failures[0].mends[0].neighbours[0].values == [1, 2]


@pytest.mark.parametrize("least", [0.6, 0.99])
def test_a_costly_target_gets_the_same_mends_from_few_solves(mended, monkeypatch, least):
    rules = own("won = 1d20 + 2 >= dc and 1d6 < 6", numbers={"dc": 18})
    often = target("Often", "ours", "won", f"min = {least}")
    (usual,), solved = mended(often, rules=rules).failures, set()
    monkeypatch.setattr(checking, "_COSTLY", 0)
    monkeypatch.setattr(checking, "value_of", partial(noting, solved, checking.value_of))
    (costly,) = mended(often, rules=rules).failures
    assert costly.best_edits == usual.best_edits == {"ours.dc": 8 if usual.mends else 4}
    assert not (
        costly.mends[0].after if costly.mends else costly.nearest.worst["Often"]
    ).found.trials
    assert len(solved) <= 6  # The DC has 18 playable values.


def noting(seen, value_of, process, *arguments):
    seen.add(process)
    return value_of(process, *arguments)


def test_a_voyage_has_neighbours_and_its_other_answers(mended, write):
    path = write("v.toml", ROCKY.replace("crystals = 2", ""))
    vary = "vary = 'crew.Bo.pilot_bonus'"
    safe = target("Safe", "voyage", "arrived", 'voyage = "v.toml"', "min = 0.7", vary)
    (only,) = mended(safe).failures[0].mends
    (near,) = only.neighbours
    assert (near.name, near.values) == ("ship.hull", [9, 10, 11])
    for cases, edits in (near.before, {}), (near.after, only.edits):
        wanted = [exact("voyage", edits | {"ship.hull": n}, file=path) for n in near.values]
        assert [it.found.estimate for it in cases] == pytest.approx(
            [it["arrived"] for it in wanted]
        )
    assert "with the ship's hull at 9, 10 or 11, the chance" in neighbours_in_words(near)[0]
    assert {it.question.metric for it in only.side_effects.shifts} == {"wrecked", "hull_damage"}


def test_many_side_effects_are_cut_to_a_few_from_every_study():
    studies = ["void"] * 13 + ["challenge", "push"]
    shifts = [Shift(ask(study), "days", 0, 20 - n) for n, study in enumerate(studies)]
    assert most_telling(shifts) == ([*shifts[:2], *shifts[13:]], shifts[2:13])
    assert most_telling(shifts[:5]) == (shifts[:5], [])


@pytest.mark.slow
def test_a_target_that_found_no_room_is_tried_again_beside_later_edits(mended):
    # A is mended by x. B's y spoils A until C's z is in, and going first, B's y leaves x no room.
    rule = "a = (x == 2) * (y == 1 or z == 2)\nb = y == 2\nc = z == 2\nwon = 1d2 == 1"
    metrics = dict.fromkeys(["a", "b", "c", "won"], "chance")
    rules = own(rule, numbers=dict.fromkeys("xyz", 1), metrics=metrics)
    entries = (target(name.upper(), "ours", name, "min = 1") for name in "abc")
    mending = mended(*entries, rules=rules)
    assert (mending.failing, mending.departures) == ([], [])


@pytest.mark.slow
def test_a_mend_keeps_what_passes_if_it_can_and_says_so_if_not(mended):
    cheap = target("Cheap", "fuel", "crowns", "max = 24")
    fed = target("Fed", "fuel", "crystals_needed", "min = 6")
    assert mended(cheap, fed).edits == {"fuel.crystal_price": 4}
    mending = mended(cheap + 'vary = ["fuel.burn.medium"]\n', fed)
    assert mending.failures[0].mends[0].breaks == ["Fed"]
    assert (mending.passing, mending.failing) == (["Cheap"], ["Fed"])


@pytest.mark.slow
def test_mends_that_clash_are_not_both_claimed(mended):
    easy = target("Easy", "lock", "opened", "min = 0.4")
    mending = mended(target("Hard", "lock", "opened", "max = 0.1"), easy)
    assert firsts(mending) == [{"lock.dc": 13}, {"lock.dc": 19}]
    assert (mending.edits, mending.failing) == ({"lock.dc": 13}, ["Hard"])
    (left_out,) = mending.departures
    assert departure_in_words(left_out, load_rules(), mending.failing)[0] == (
        "The first mend for “Hard” clashes with that for “Easy”: they give different values to "
        "the DC of a helm lock"
    )


def test_a_mend_that_an_earlier_one_spoils_is_found_again(mended):
    less = target("Less", "fuel", "crystals_needed", "max = 3", 'vary = ["fuel.burn.medium"]')
    dear = target("Dear", "fuel", "crowns", "min = 33", "vary = { fuel.crystal_price = '1..20' }")
    mending = mended(less, dear)
    assert firsts(mending)[1] == {"fuel.crystal_price": 6}
    assert mending.edits == {"fuel.burn.medium": 0.5, "fuel.crystal_price": 11}
    (changed,) = mending.departures
    assert (changed.target, changed.clash.rival, changed.clash.spoiled) == (
        "Dear",
        "Less",
        ["Dear"],
    )


def test_a_mend_to_a_voyage_is_not_claimed_for_the_variant(mended, write):
    write("v.toml", TIRED_NAVIGATOR)
    vary = "vary = { crew.Isa.con_save = [30] }"
    mending = mended(target("Safe", "voyage", "dead", 'voyage = "v.toml"', "max = 0.01", vary))
    (erratum,) = mending.failures[0].mends[0].errata
    assert erratum.text() == "In the voyage's file\nSet:\n    crew.Isa.con_save = 30"
    assert (mending.edits, mending.failing) == ({}, ["Safe"])


@pytest.fixture
def voyage_targets(write):
    """A hull of 15 mends the first. It would also mend the second, and break the third."""
    voyage = ROCKY.replace("crystals = 2", "")
    write("a.toml", voyage), write("b.toml", voyage), write("c.toml", voyage.replace("10", "99"))
    return [
        target("A", "voyage", "arrived", 'voyage = "a.toml"', "min = 0.6", "vary = 'ship.hull=15'"),
        target("B", "voyage", "arrived", 'voyage = "b.toml"', "min = 0.6", "vary = 'lock.dc=5'"),
        target("C", "voyage", "arrived", 'voyage = "c.toml"', "min = 1"),
        target(
            "Also A", "voyage", "wrecked", 'voyage = "a.toml"', "max = 0.4", "vary = 'lock.dc=5'"
        ),
    ]


def test_a_mend_to_one_voyage_leaves_the_others_alone(mended, voyage_targets):
    (only,) = next(it for it in mended(*voyage_targets).failures if it.target.name == "A").mends
    assert (only.edits, only.breaks, only.failing) == ({"ship.hull": 15}, [], ["B"])


@pytest.mark.slow
def test_tune_gives_a_voyage_only_its_own_targets_mend(write, voyage_targets):
    targets = write("t.toml", voyage_targets[0] + voyage_targets[2])
    table = analysis.tune(targets, workers=1)
    assert (table["verdict"][0], table["edit"][0]) == ("pass", "ship.hull 10 -> 15")
    assert "The values of ship.hull are tried in “a”." in table.attrs["notes"]
    assert "“a” with the pilot's bonus of crew member Bo at 2, 3 or 4" in table["side_effects"][0]
    assert analysis.tune(targets, vary="ship.hull=15", workers=1)["verdict"][0] == "fail"


@pytest.mark.slow
def test_tune_proposes_the_same_mend_and_names_the_others(write):
    table = analysis.tune(write("t.toml", target("Cheap", "fuel", "crowns", "max = 24")))
    assert table.attrs["proposal"] == {"fuel.crystal_price": 4}
    assert "could also lower the crystals that a medium ship burns" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("vary", "words"),
    [("['lock.dx']", "lock.dc"), ("['lock.dice']", "list the values"), ("3", "list of keys")],
)
def test_a_bad_vary_is_refused_with_its_place(mended, vary, words):
    with pytest.raises(InputError, match=rf"targets\[1\].*vary.*{words}"):
        mended(target("Open", "lock", "opened", "min = 0.3", f"vary = {vary}"))
