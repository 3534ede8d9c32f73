"""Each stated limit is reached, and one more is refused."""

import itertools

import numpy as np
import pytest

from sims import InputError
from sims.dice.arithmetic import Operator
from sims.dice.pool import Pool
from sims.language.bounds import Bounds, bounds_after, variable_bounds
from sims.language.changes import VariedPool
from sims.language.conditions import Condition
from sims.language.formulas import Column, Constant, applied
from sims.language.goals import parse_goal
from sims.language.parsing import parse_rule
from sims.program.state import State
from sims.simulate.interpreter import play
from sims.simulate.model import Model
from tests.sims.language.written import written

BILLION = 10**9


def answer(rule, **table):
    process = written(rule, **table).process()
    return Model(process).solve(), play(process, 1, range(200))


def nested(levels):
    return "".join(f"{' ' * n}if 1:\n" for n in range(levels)) + " " * levels + "x = 1"


@pytest.mark.parametrize(
    ("rule", "most", "said"),
    [
        (lambda n: "#\n" * (n - 1) + "x = 1", 500, "at most 500 lines"),
        (lambda n: "x = 1 ".ljust(n, "#"), 50_000, "at most 50,000 characters"),
        (lambda n: "x =" + "1".rjust(n - 3), 1_000, "1,000 characters to a line"),
        (nested, 20, "20 levels"),
        (lambda n: "x = 1" + "+1" * n, 100, "over 100 operations"),
        (lambda n: f"x = {n}", BILLION, "limit on values"),
        (lambda n: f"x = {n - 2} + 1d2", BILLION, "past the limit"),
        (lambda n: f"x = -{n - 2} - 1d2", BILLION, "past the limit"),
        (lambda n: f"x += {n - 1}\nx += 1", BILLION, "past the limit"),
        (lambda n: f"x = ({n - 2} + 1d2)d2", 100, "limit on dice"),
        (lambda n: f"x = 1d({n - 2} + 1d2)", 2_000, "limit on dice"),
        (lambda n: f"x = (1d2 - {n})d6", 1, "negative number of dice"),
        (lambda n: f"x = 1d(1d2 - {n})", 0, "less than 1 side"),
        (lambda n: f"x = 6 / (1d2 - {n})", 0, "divides by zero"),
        (lambda n: f"x = 6 / ({n} - 1d2)", 0, "divides by zero"),
    ],
)
def test_a_rule_may_reach_a_limit_and_not_pass_it(rule, most, said):
    answer(rule(most))
    with pytest.raises(InputError, match=said):
        answer(rule(most + 1))


@pytest.mark.parametrize("value", ["1d2", "1d2 - 2"])
def test_a_chance_may_stray_so_long_as_it_ends_as_0_or_1(value):
    solution, _ = answer(f"x = {value}\nx = 1d2 - 1", metrics={"x": "chance"})
    assert solution.means["x"] == 0.5
    with pytest.raises(InputError, match=r"line 2, .* must end as 0 or 1"):
        answer(f"x = 0\nx = {value}", metrics={"x": "chance"})


@pytest.mark.parametrize(
    ("read", "most"),
    [
        (lambda n: parse_goal("won".ljust(n)), 1_000),
        (lambda n: parse_goal(f"{n} * won"), BILLION),
        (lambda n: Condition("leg".ljust(n), ("leg",)), 1_000),
    ],
)
def test_goals_and_conditions_have_limits_too(read, most):
    read(most)
    with pytest.raises(InputError, match="past the limit"):
        read(most + 1)


def test_dice_that_vary_may_be_of_2000_kinds_at_once():
    dice = VariedPool(Pool(Column("count"), Column("sides")))
    count, sides = np.indices((41, 50)).reshape(2, -1) + 1
    for kinds, is_refused in (2_000, False), (2_001, True):
        state = State({"count": count[:kinds], "sides": sides[:kinds]})
        assert set(dice.is_impossible(state)) == {is_refused}


@pytest.mark.parametrize("sign", ["+", "-", "*", "/", "%", "min", "max", "abs", "<"])
def test_no_value_falls_outside_its_bounds(sign):
    """Or it would overflow, or be divided by, unchecked."""
    operator = Operator(sign)
    spans = [Bounds(*ends) for ends in itertools.combinations_with_replacement(range(-2, 3), 2)]
    for operands in itertools.product(spans, repeat=1 if sign == "abs" else 2):
        low, high = bounds_after(operator, operands)
        for values in itertools.product(*(range(each.low, each.high + 1) for each in operands)):
            if sign not in "/%" or values[-1]:
                assert low <= applied(operator, *map(Constant, values)).value <= high, values


def test_bounds_stay_tight_unless_a_variable_feeds_on_itself():
    rule = parse_rule("a = 1d6\nb = a - 9\nwhile 1:\n  c = 2 * c + 1\n  d = 2 * d - 1")
    found = variable_bounds(rule, dict.fromkeys("abcd", Bounds(0, 0)))
    assert found == {"a": (0, 6), "b": (-9, 0), "c": (0, BILLION), "d": (-BILLION, 0)}
