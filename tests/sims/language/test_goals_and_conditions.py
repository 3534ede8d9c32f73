import pickle

import numpy as np
import pytest

from sims import InputError
from sims.language.conditions import Condition
from sims.language.goals import parse_goal


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("lives", {"lives": 1}),
        ("−dead", {"dead": -1}),
        ("100 * arrived - days_out", {"arrived": 100, "days_out": -1}),
        ("2 * (1 - dead) + crowns / 4 + dead * .5", {"": 2, "crowns": 0.25, "dead": -1.5}),
        ("3/4 * Won + 1e-3*days - 5. * dead", {"days": 0.001, "dead": -5, "won": 0.75}),
        ("(0.1 + 0.2 - 0.3) * dead + 20000000000 * won / 100", {"dead": 0, "won": 2e8}),
    ],
)
def test_goals(text, weights):
    assert parse_goal(text) == tuple(weights.items())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "ends too soon. A formula looks like"),
        ("3", "names no metric"),
        ("c + a * b", "weighted sum of metrics, .* not 'a . b'"),
        ("1 / a", "weighted sum"),
        ("a >= 1", "weighted sum.* set a metric to 1 when it holds"),
        ("not dead", 'write "-dead"'),
        ("Minimize turns", 'write "-turns"'),
        ("most gold", 'write "gold"'),
        ("won - hull damage", "Write `hull_damage`"),
        ("a / 0", "divides by zero"),
        ("0.5 a", "`a` cannot come after `0.5`"),
        ("2dead", "A formula looks like"),
        ("1,000 * a", "without commas"),
        ("a ^ 2", "no powers"),
        ("a + 1d6", "cannot roll dice"),
        ("a [2]", "left out as a label"),
        ("9e9 * a", "limit"),
        pytest.param("a+" * 600, "limit", id="long"),
    ],
)
def test_what_is_no_goal_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        parse_goal(text)


NAMES = "level", "streak", "leg"
COLUMNS = {"level": np.array([0, 1, 2, 3]), "streak": np.array([0, 4, 1, 6])}


@pytest.mark.parametrize(
    ("text", "met"),
    [
        ("Level >= 2", [0, 0, 1, 1]),
        ("level", [0, 1, 1, 1]),
        ("1 <= level < streak - 1 < 4", [0, 1, 0, 0]),
        ("level == 0 or streak / level >= 3", [1, 1, 0, 0]),
    ],
)
def test_conditions(text, met):
    condition = pickle.loads(pickle.dumps(Condition(text, NAMES)))
    assert condition(COLUMNS).tolist() == list(map(bool, met))
    assert condition == Condition(text, NAMES)
    assert "leg" not in condition.reads


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("levle > 1", "Did you mean 'level'"),
        ("1d6 > level", "cannot roll dice"),
        ("level > 1.5", "values are whole numbers"),
        ("level = 2", "write =="),
        ("level >", "ends too soon"),
        ("streak / level", "divides by zero"),
    ],
)
def test_a_condition_that_cannot_be_asked_is_refused(text, said):
    with pytest.raises(InputError, match=said):
        Condition(text, NAMES)(COLUMNS)
