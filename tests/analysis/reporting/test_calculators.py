import random

import pytest
from pytest import approx

import analysis
from analysis.games.aether.report.calculators import calculators
from analysis.reporting.calculators import worked_out
from analysis.running.workers import Workers
from sims import load_rules

SHOWING_OFF = {"on": "chase", "rule": "if runner_total >= 17:\n    runner_total += 3"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "edits"),
    [
        ("chase", {"chase.dice": "2d6", "chase.slow_penalty": 3}),
        ("chase", {"chase.bands": ["close", "near"], "house_rules.showing_off": SHOWING_OFF}),
        ("fatigue", {"fatigue.free_days": 1}),
        ("fuel", {"ships.hauler.size": "large"}),
    ],
)
def test_picks_that_share_an_answer_really_have_the_same_one(study, edits):
    rules, pick = load_rules(set=edits), random.Random(1)
    calculator = next(each for each in calculators(rules) if each.study == study)
    page = worked_out(calculator, rules, Workers())
    assert len(page["held"]) == 2 * len(rules.house_rules)
    for _ in range(25):
        place, given = 0, {}
        for control, shown in zip(calculator.controls, page["controls"], strict=True):
            label, index = pick.choice(shown["options"])
            place, given[control.name] = place * shown["size"] + index, control.options[label]
        rulings = {name: given.pop(name) for name in list(given) if "." in name}
        table = analysis.ask(study, rules=rules, set=rulings, trials=1, **given)
        exact = table.set_index("metric")["exact"][list(calculator.metrics)]
        assert [value for value, _ in page["answers"][page["places"][place]]] == approx(
            list(exact), rel=1e-5
        )


@pytest.mark.slow
def test_with_too_many_cases_the_last_controls_are_held_and_every_band_is_kept(monkeypatch):
    monkeypatch.setattr("analysis.reporting.calculators._MAX_QUESTIONS", 150)
    rules = load_rules(set={"chase.bands": ["ramming", "close", "near", "far"]})
    page = worked_out(next(calculators(rules)), rules, Workers())
    assert page["held"] == ["To capture", "Speed modifiers stack"]
    assert [len(control["options"]) for control in page["controls"][-3:]] == [4, 1, 1]
