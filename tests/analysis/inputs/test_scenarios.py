import re

import numpy as np
import pytest

import analysis
from analysis.catalogue.register import STUDIES
from analysis.inputs.scenarios import cases_of, scenarios_of
from sims import InputError, load_rules
from tests.support import TIRED_NAVIGATOR, rows

QUICK = {"trials": 1_000, "workers": 1}


def asked(study, set=None, vary=None, **inputs):
    return scenarios_of(STUDIES[study], inputs, load_rules(set=set), vary)


@pytest.mark.parametrize(
    ("study", "inputs", "words"),
    [
        ("fatigue", {"mages": 2, "rest_every": "never"}, "the 2 mages take turns"),
        ("fatigue", {"days": 4, "rest_every": 4}, "rest-every has no effect"),
        ("fuel", {"charts": "old", "nav_bonus": 3}, "nav-bonus and charts have no effect"),
        ("patrol", {"licence": "none", "deception_bonus": 3}, "without a fake licence"),
        ("push", {"npc": True, "helpers": 2}, "helpers has no effect on an NPC crew"),
        ("push", {"helper_skill": 70}, "with no helpers"),
        ("push", {"rigging_breaks": 50}, "before the push, which counts as 0"),
        ("fold", {"folds": 2.5}, "which makes 3"),
    ],
)
def test_an_input_that_does_not_count_is_noted(study, inputs, words):
    (scenario,) = asked(study, **inputs)
    assert words in " ".join(scenario.notes)


@pytest.mark.parametrize("study", sorted(STUDIES.keys() - {"voyage"}))
def test_the_usual_inputs_need_no_note(study):
    assert asked(study)[0].notes == ()


def test_a_start_that_moved_with_the_bands_is_noted():
    bands = {"chase.bands": "boarding, close, near, far"}
    assert "starts at close, not near" in asked("chase", bands)[0].notes[0]
    assert asked("chase", bands, start="near")[0].notes == ()


@pytest.mark.parametrize(
    "given", [{"bonus": "1..3,+2"}, {"bonus": [2, 2.0]}, {"vary": {"lock.dc": ["2", 2]}}]
)
def test_a_repeated_value_is_answered_with_a_warning(given):
    with pytest.warns(UserWarning, match="lists '2' more than once"):
        assert len(asked("lock", **given)) > 1


def test_a_bonus_is_a_number_if_it_can_be_and_otherwise_tidy_dice():
    found = asked("lock", bonus=["+2", 3.0, "2 + 3", "2 + D4 [bless, guidance]"])
    assert [each.cells["bonus"] for each in found] == [2, 3, 5, "2+1d4"]


def test_a_replayed_roll_shows_dice_that_add_up():
    total, faces = re.search(
        r"Rolled (\d+) on 3d6 \((.*)\)", analysis.replay("roll", dice="3d6")
    ).groups()
    assert int(total) == sum(map(int, faces.split(", ")))


def test_rules_can_be_given_as_text():
    as_text = analysis.lock(set="lock.dc=12", vary=["lock.dice=1d20,2d10"], **QUICK)
    as_dict = analysis.lock(set={"lock.dc": 12}, vary={"lock.dice": ["1d20", "2d10"]}, **QUICK)
    assert as_text.equals(as_dict)
    with pytest.raises(InputError, match='set: must be a dict, or text like "KEY=3"'):
        analysis.lock(set=12)


def test_numpys_and_pandas_values_mean_what_they_stand_for():
    thirds = asked("navigation", vary={"navigation.days_lost": np.linspace(0, 1, 4)})
    assert [each.cells["navigation.days_lost"] for each in thirds] == [0, "1/3", "2/3", 1]
    (one,) = asked("fatigue", days=np.array(9), rest_every=np.nan)
    assert (one.cells["days"], one.cells["rest_every"]) == (9, None)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"rules": {"lock.dc": 3}}, "a dict of changes as set="),
        ({"rules": 5}, "must be the path of a file"),
        ({"set": "hull=3"}, "Did you mean 'ship.hull'"),
        ({"set": "parsecs=3"}, "Did you mean 'fold.parsecs'"),
    ],
)
def test_a_change_in_the_wrong_place_is_told_the_right_one(given, words):
    with pytest.raises(InputError, match=words):
        analysis.lock(**given)


def test_none_empties_a_voyages_list():
    edits = {f"legs.{leg}.hazards": "none" for leg in (1, 2, 3)}
    calm = analysis.voyage(analysis.example("honest-hauler"), set=edits, **QUICK)
    assert rows(calm)["hull_damage"].exact == 0


def test_numpys_ranges_of_decimals_mean_what_they_print():
    found = asked("navigation", vary={"navigation.days_lost": np.arange(0, 0.5, 0.1)})
    assert [each.cells["navigation.days_lost"] for each in found] == [0, 0.1, 0.2, 0.3, 0.4]


def test_advice_is_in_the_spelling_of_whoever_asked(refusal):
    assert "round-limit: must be" in refusal("chase --round-limit 0")
    with pytest.raises(InputError, match="round_limit: must be"):
        analysis.chase(round_limit=0)
    with pytest.raises(InputError, match="use vary="):
        analysis.chase(set="chase.open_margin=1..3")


def test_dots_and_commas_in_a_path_are_part_of_it(write):
    write("a,b.toml", TIRED_NAVIGATOR)
    write("in/c.toml", TIRED_NAVIGATOR)
    found = asked("voyage", file=["in/../a,b.toml", "in/c.toml"])
    assert [each.cells["file"] for each in found] == ["a,b", "c"]


def test_voyages_of_one_name_are_told_apart(write):
    files = [write(f"{folder}/trip.toml", TIRED_NAVIGATOR) for folder in "ab"]
    assert analysis.voyage(*files, **QUICK)["file"].nunique() == 2


def test_varying_a_voyages_key_is_editing_its_file(write):
    hardy = write("hardy.toml", TIRED_NAVIGATOR.replace("con_save = 2", "con_save = 5"))
    trip = write("trip.toml", TIRED_NAVIGATOR)
    first, second = asked("voyage", vary={"crew.Isa.con_save": "2,+5"}, file=trip)
    assert second.process == asked("voyage", file=hardy)[0].process != first.process
    assert (second.cells["crew.Isa.con_save"], second.rules) == (5, "default; crew.Isa.con_save=5")


def test_a_voyages_key_is_refused_where_there_is_no_voyage():
    with pytest.raises(InputError, match=r"ship\.hull is a key of a voyage"):
        asked("lock", {"ship.hull": 3})
    (passed,) = scenarios_of(STUDIES["lock"], {}, load_rules(set="ship.hull=3"), strict=False)
    assert passed.process == asked("lock")[0].process


def test_a_sheets_equal_rows_are_built_once(write):
    sheet = write("s.csv", "who,bonus\n" + "".join(f"n{n},{n % 2}\n" for n in range(50)))
    found = cases_of(STUDIES["lock"], {}, load_rules(), sheet=sheet)
    assert len({id(each.scenario) for each in found}) == 2
    assert [each.row.carried["who"] for each in found] == [f"n{n}" for n in range(50)]


@pytest.mark.parametrize(
    ("dice", "dc", "metric", "right"),
    [
        ("4d6dl1", 10, "total", 12.244598765),
        ("2d20kh1+8", 18, "success", 0.7975),
        ("1d8!", 10, "success", 0.109375),
        ("1d20", "1d20", "success", 0.525),
        ("1d20", "1d20", "tie", 0.05),
        (-3, "4dF", "success", 5 / 81),
    ],
)
def test_any_dice_can_be_rolled_against_any_dc(dice, dc, metric, right):
    assert rows(analysis.roll(dice=dice, dc=dc, **QUICK))[metric].exact == pytest.approx(right)
