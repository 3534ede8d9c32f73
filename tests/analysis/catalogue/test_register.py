from dataclasses import dataclass

import pytest

import analysis
from analysis.catalogue.declaration import TAKEN_NAMES
from analysis.catalogue.register import STUDIES, study_named
from analysis.running.functions import OPTIONS
from analysis.running.results import COLUMNS
from sims import Die, InputError, Mechanic


@dataclass(frozen=True)
class Try(Mechanic):
    bonus: int
    dc: int

    start = {"tried": 0, "won": 0}
    dice = {"d20": Die.parse("1d20")}

    def step(self, state, roll):
        return {"tried": 1, "won": roll.d20 + self.bonus >= self.dc}

    def is_over(self, state):
        return state.tried > 0

    def results(self, end):
        return {"won": end.won > 0}


def declare(name, harder=0):
    return analysis.study(
        name,
        "Does the door give way?",
        lambda rules, bonus: Try(bonus, rules.lock.dc + harder),
        inputs=[analysis.Input("bonus", "Strength.")],
        metrics=[analysis.Metric("won", "Chance of breaking in")],
    )


QUICK = {"trials": 1_000, "workers": 1}
TARGETS = '[[targets]]\nstudy = "Door"\ninputs = { bonus = 2 }\nmetric = "won"\nmin = 0.5'


def test_a_study_made_in_python_can_be_named_anywhere(write):
    declare("door")
    targets = write("targets.toml", TARGETS)
    assert list(analysis.check(targets, **QUICK)["verdict"]) == ["fail"]
    assert analysis.tune(targets, vary={"lock.dc": "10..18"}, **QUICK)["lock.dc"][0] == 13
    moved = analysis.compare(set={"lock.dc": 11}, study="door", **QUICK)
    assert (moved["before"][0], moved["after"][0]) == (0.15, 0.5)
    assert set(analysis.sensitivity("door", **QUICK)["key"]) == {"lock.dc"}
    assert "Rolled d20" in analysis.replay("door")


def test_defining_it_again_replaces_it():
    declare("door")
    again = declare("Door", harder=1)
    assert study_named("door") is again.declaration


def test_under_a_built_ins_name_it_answers_only_through_its_function():
    with pytest.warns(UserWarning, match="the built-in one will answer"):
        mine = declare("lock", harder=2)
    assert study_named("lock") is STUDIES["lock"]
    moved = analysis.compare(set={"lock.dc": 11}, study=mine, **QUICK)
    assert (moved["metric"][0], moved["before"][0]) == ("won", 0.05)


@pytest.mark.parametrize("name", ["seed", "exact", "two words"])
def test_an_input_cannot_take_the_name_of_an_option_or_column(name):
    with pytest.raises(InputError, match="cannot be called"):
        analysis.study("door", "?", Try, inputs=[analysis.Input(name, "")], metrics=[])


def test_every_option_and_column_is_a_taken_name():
    assert set(TAKEN_NAMES) == {*OPTIONS, *COLUMNS, "study", "value"}
