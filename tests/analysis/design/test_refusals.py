"""A refusal reads as prose once it is put in words, whatever was refused."""

import pytest

from analysis.design.refusals import refusal_in_words
from analysis.running.question import ask
from sims import InputError, load_rules
from tests.analysis.reporting.reading import raw_keys_of
from tests.support import EXAMPLES

SEA = {"tables.sea_state.rows": "1d6 | Sea state | Sea miles\n1-2 | Calm | 0\n3-6 | Wind | 2"}
CRATE = {"on": "chase", "before": "may throw_crate: runner_bonus += 1"}
GUNS = {"on": "chase", "before": "may fire_guns: chaser_bonus += 1"}
HEAT = {"on": "chase", "rule": "heat_level += 1\nif heat_level > 2: shift += 1"}
ROLL_TWICE = {"encounter": 10, "debris": 20, "sails": 30, "rigging": 40}


def mechanic(rule, **more):
    table = {"metrics": {"total_haul": "crowns"}, "rule": rule, **more}
    return {"mechanics.wreck_dive": table}, ask("wreck_dive")


def refused(edits, question):
    rules = load_rules(set=SEA | edits)
    with pytest.raises(InputError) as refusal:
        question.with_(trials=100, workers=1).run(rules)
    return refusal_in_words(refusal.value, rules)


@pytest.mark.parametrize(
    ("edits", "question", "opening"),
    [
        (*mechanic("total_haul = 6 / (1d2 - 1)"), "Line 1 of “Wreck dive” divides by zero."),
        (
            *mechanic("total_haul = (1d4 - 2)d6"),
            "On line 1 of “Wreck dive”, a negative number of dice is impossible.",
        ),
        (
            *mechanic("today = sea_state[1d8]\ntotal_haul = today.sea_miles"),
            "Line 1 of “Wreck dive” finds no row of “Sea state”, whose rows start at 1",
        ),
        (
            *mechanic("total_haul = 1d4", metrics={"total_haul": "chance"}),
            "On line 1 of “Wreck dive”, “total haul” is a chance, so it must end as 0 or 1.",
        ),
        (
            *mechanic("while 1:\n  may go_on: total_haul += 1\n  else: stop", goal="total_haul"),
            "The goal has no bound",
        ),
        ({"house_rules.light_ship": CRATE}, ask("chase"), "Best play needs a goal."),
        (
            {"house_rules.light_ship": CRATE | {"goal": "escaped"}}
            | {"house_rules.bow_guns": GUNS | {"goal": "caught"}},
            ask("chase"),
            "The house rules “Light ship” and “Bow guns” have opposite goals",
        ),
        (
            {"house_rules.hot_engine": HEAT},
            ask("voyage", file=EXAMPLES / "smugglers-run.toml"),
            "For “Hot engine”, this voyage could carry “heat level” from one chase into the next.",
        ),
        (
            {"house_rules.light": CRATE | {"goal": "escaped"}},
            ask("voyage", file=EXAMPLES / "smugglers-run.toml"),
            "Best play cannot use the goal of the house rule “Light” here: there is no metric",
        ),
        ({"challenge.table": ROLL_TWICE}, ask("challenge"), "For the top of the complication"),
        ({}, ask("push", navigator_level=30), "For the navigator level, the Ship Rating table"),
        ({}, ask("chase", start="mere_speck"), "For the start, there is no band called “mere sp"),
    ],
)
def test_it_names_its_place_and_cause_with_no_key_or_code(edits, question, opening):
    words = refused(edits, question)
    assert words.startswith(opening)
    assert raw_keys_of([words]) == {}
