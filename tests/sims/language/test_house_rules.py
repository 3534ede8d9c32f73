"""House rules, on moments made up for the purpose."""

import re
from dataclasses import dataclass

import pytest
from pytest import approx

from sims import Die, InputError
from sims.language.house_rules import HouseRule
from sims.language.moments import Moment
from sims.program.process import Process
from sims.program.variables import offered
from sims.simulate.model import Model
from sims.simulate.replay import retell

CLIMB = Moment("climb", ("die", "wind"), ("total", "height"), ("bruises",))
SWIM = Moment("swim", ("die",), ("total",), ("bruises",))


@dataclass(frozen=True)
class ThreeClimbs(Process):
    rule: HouseRule

    @property
    def start(self):
        names = *map(offered, ["die", "wind", "total", "height", "bruises"]), "made"
        return dict.fromkeys(names, 0) | self.rule.start

    @property
    def tallies(self):
        return self.rule.tallies

    def run(self, builder):
        for _ in range(3):
            builder.apply(
                lambda _, roll: {offered("die"): roll.d, offered("total"): roll.d},
                {"d": Die.parse("d6")},
            )
            self.rule.run(builder)
            builder.apply(
                lambda state, _: {"made": state.made + (state[offered("total")] >= 4)}, {}
            )

    def results(self, end):
        return {"made": end.made, "bruises": end[offered("bruises")], **self.rule.results(end)}


def test_a_rule_changes_the_outcome_and_keeps_its_own_variables():
    text = "if luck == 0 or total >= 4: stop\nluck -= 1\ntotal = 6\nSpent += 1\nbruises += 1d3"
    rule = HouseRule("luck", text, (CLIMB,), (("luck", 1),), (("Spent", "points"),))
    assert ([each.label for each in rule.tallies], rule.adds) == (["spent"], ("bruises",))
    means = Model(ThreeClimbs(rule)).solve().means
    assert (means["Spent"], means["made"], means["bruises"]) == approx((7 / 8, 1.5 + 7 / 8, 7 / 4))


def test_a_rule_speaks_only_when_it_steps_in():
    process = ThreeClimbs(HouseRule("sore", "if die > 0:\n  bruises += 2 * (die == 1)", (CLIMB,)))
    stories = [retell(process, 1, trial) for trial in range(20)]
    said = "sore, line 2, `bruises += 2 * (die == 1)`: Adds 2 to bruises."
    assert all(lines == [said] * int(metrics["bruises"] / 2) for lines, metrics in stories)
    assert {bool(lines) for lines, _ in stories} == {True, False}


@pytest.mark.parametrize(
    ("text", "moments", "said"),
    [
        ("die = 6", (CLIMB,), "can be read but not changed. On climb, a rule may change: total,"),
        ("total += wind", (CLIMB, SWIM), "'wind' is not shared"),
        ("height += 1\ntotal = height", (CLIMB, SWIM), "'height' is not shared"),
        ("total += wind", (SWIM,), "never set. Set it on a line"),
        ("totl += 1", (SWIM,), "Did you mean 'total'?"),
        ("bruises = 2", (SWIM,), "can only be added to"),
        ("total -= bruises", (SWIM,), "can only be added to"),
    ],
)
def test_a_name_out_of_place_is_refused(text, moments, said):
    with pytest.raises(InputError, match=rf"house_rules\.odd: line \d.*{re.escape(said)}"):
        HouseRule("odd", text, moments)


def test_a_moments_name_cannot_be_a_number():
    with pytest.raises(InputError, match="'die' belongs to the moment"):
        HouseRule("odd", "total += die", (SWIM,), (("die", 6),))
