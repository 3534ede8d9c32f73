"""Rolls share a step, and so its states, only where that cannot change the answer."""

import pytest

from sims.language.compiler import compile_rule
from sims.language.parsing import parse_rule
from sims.language.source import Source


@pytest.mark.parametrize(
    ("rule", "steps"),
    [
        ("a = 1d20\nb = 1d20", 1),
        ("a = 1d20\nb = 1d21", 2),
        ("a = 1d6\na = 1d4", 2),
        ("a = 1d6\nb = a + 1d4", 2),
        ("if 1d20 >= 11: a -= 1d10", 1),
        ("if 1d20 >= a: a -= 1d10\nb = 1", 2),
        ("if 1d20 >= b: a -= 1d10\nb = 1", 3),
    ],
)
def test_neighbouring_rolls_are_joined(rule, steps):
    assert len(compile_rule(Source("trap", parse_rule(rule), {}, {})).parts["rule"]) == steps
