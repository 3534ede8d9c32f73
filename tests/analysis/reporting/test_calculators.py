import random

import pytest
from pytest import approx

import analysis
from analysis.games.aether.report.calculators import calculators
from analysis.reporting.calculators import worked_out
from analysis.running.workers import Workers
from sims import load_rules

SHOWING_OFF = {"on": "chase", "rule": "if runner_total >= 17:\n    runner_total += 3"}


@pytest.mark.parametrize(
    "edits",
    [{"chase.dice": "2d6", "chase.slow_penalty": 3}, {"house_rules.showing_off": SHOWING_OFF}],
)
def test_picks_that_share_an_answer_really_have_the_same_one(edits, monkeypatch):
    monkeypatch.setattr("analysis.reporting.calculators._MAX_QUESTIONS", 400)
    rules, pick = load_rules(set=edits), random.Random(1)
    chase = next(calculators(rules))
    (page,) = worked_out([chase], rules, Workers())
    assert page["held"][-1] == "Speed modifiers stack"
    for _ in range(12):
        place, given = 0, {}
        for control, shown in zip(chase.controls, page["controls"], strict=True):
            label, index = pick.choice(shown["options"])
            place, given[control.name] = place * shown["size"] + index, control.options[label]
        rulings = {name: given.pop(name) for name in list(given) if "." in name}
        table = analysis.chase(rules=rules, set=rulings, trials=1, **given)
        escaped = page["answers"][page["places"][place]][0][0]
        assert escaped == approx(table["exact"][0], rel=1e-5)
