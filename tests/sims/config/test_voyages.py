import pytest

from sims import InputError, load_rules
from sims.config.voyages import read_voyage
from sims.rules import changes, key_of, voyage_edits

TRIP = """
[Ship]
type = "raider"
helm = "mage"
Rest-Every = 3

[[crew]]
name = "Isa Vane"
roles = ["mage"]

[[crew]]
roles = ["pilot"]

[[legs]]
origin = "Bright Core"
destination = "Forge Arm"

[[legs]]
origin = "Forge Arm"
destination = "Bright Core"
off_lane = true
"""


@pytest.fixture
def trip(write):
    return read_voyage(write("trip.toml", TRIP))


def test_an_edit_gives_the_plan_that_editing_the_file_would(trip, write):
    edits = {"ship.hull": "50", "Legs[2].Charts": "old", "crew.isa_vane.con-save": 3}
    by_hand = TRIP.replace('"mage"\n', '"mage"\nhull = 50\n').replace(
        "true", 'true\ncharts = "old"'
    )
    by_hand = by_hand.replace('["mage"]', '["mage"]\ncon_save = 3')
    assert trip.edited(edits).plan == read_voyage(write("other.toml", by_hand)).plan
    assert trip.plan.ship.hull is None


def test_a_word_leaves_out_only_what_may_be_left_out(trip):
    edited = trip.edited({"ship.rest_every": "never", "ship.licence": "none"})
    assert (edited.plan.ship.rest_every, edited.plan.ship.licence) == (None, "none")


def test_every_key_can_be_set_to_the_value_that_it_has(trip):
    typed = {".".join(key): value for key, value in trip.values.items()}
    assert {"crew.Isa Vane.con_save", "crew.2.pilot_bonus", "legs.2.off_lane"} < typed.keys()
    assert trip.edited(typed).values == trip.values
    assert len(voyage_edits(load_rules(set=typed))) == len(typed)


def test_an_edit_keeps_the_files_own_spelling(trip):
    ship = trip.edited({"ship.rest_every": 5}).tables["Ship"]
    assert ship == {"type": "raider", "helm": "mage", "Rest-Every": 5}


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"legs.3.charts": "old"}, "there is no '3' in legs"),
        ({"legs.0.charts": "old"}, "there is no '0' in legs"),
        ({"crew.Bo.wage": 1}, "Choose from: Isa Vane, 2"),
        ({"crew.1.wage": 1, "crew.Isa Vane.wage": 2}, "given twice"),
        ({"ship.hull": 0}, "ship.hull: must be a whole number from 1"),
        ({"ship": 1}, "is a table"),
        ({"ship.hull.bow": 1}, "is not a key of this voyage"),
    ],
)
def test_a_bad_edit_is_refused(trip, edits, words):
    with pytest.raises(InputError, match=words):
        trip.edited(edits)


def test_a_voyage_of_an_unknown_game_is_refused(write):
    with pytest.raises(InputError, match=r"game: unknown game 'ether'\. Did you mean 'aether'"):
        read_voyage(write("trip.toml", f'game = "ether"\n{TRIP}'))


def test_rules_carry_a_voyages_keys_apart_from_their_settings():
    rules = load_rules(load_rules(set="crew.Isa.con_save=1"), {"Crew.ISA.Con-Save": "+4"})
    assert rules.label == "default; crew.Isa.con_save=4"
    assert changes(rules) == {}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("ship.hul", "ship.hull"),
        ("legs.2.chart", "legs.2.charts"),
        ("legs.charts", "legs.1.charts"),
        ("ship.hauler.speed", "ships.hauler.speed"),
    ],
)
def test_a_slip_in_a_key_is_put_right(typed, meant):
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        key_of(load_rules(), typed)


def test_a_variant_cannot_hold_a_voyages_keys(write):
    with pytest.raises(InputError, match="is a key of a voyage"):
        load_rules(write("v.toml", "[ship]\nhull = 5"))
