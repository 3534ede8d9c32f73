"""A replay tells a rule in its own words."""

import re

from sims.simulate.replay import retell
from tests.sims.language.written import TABLES, from_table, written


def test_each_line_is_told_with_its_dice_and_what_changed():
    rule = (
        "n = 2  # dice\nrepeat n - 1:\n  X += (n)d1 + 3d1kh2 + luck\nif x > 9: x = 0\nelif x: stop"
    )
    lines, metrics = retell(written(rule, inputs={"luck": "1d1+1"}).process(), 1, 0)
    assert lines == [
        "Line 1, `n = 2`: Now n is 2.",
        "Line 2, `repeat n - 1:`: Once.",
        "Line 3, `X += (n)d1 + 3d1kh2 + luck`: Rolled 2 on 2d1 (1, 1), 2 on 3d1kh2 (1, 1, 1), "
        "2 on 1d1+1. Now x is 6.",
        "Line 5, `elif x: stop`: Yes.",
        "Line 5, `elif x: stop`: The rule ends.",
    ]
    assert metrics["x"] == 6


def test_a_repeat_says_how_many_turns_it_takes():
    told = [retell(written(f"repeat {n}: x += 1").process(), 1, 0)[0][0] for n in (-1, 2)]
    assert [line.rpartition(": ")[2] for line in told] == ["0 times.", "2 times."]


def test_every_verdict_follows_from_its_roll():
    process = from_table("repairs", TABLES["repairs"]).process()
    for trial in range(20):
        lines, metrics = retell(process, 1, trial)
        checks = re.findall(r"Rolled (\d+) on 1d20\. (Yes|No)", "\n".join(lines))
        assert all((int(die) + 5 >= 12) == (verdict == "Yes") for die, verdict in checks)
        assert metrics["mended"] == (sum(verdict == "Yes" for _, verdict in checks) == 4)


def test_damage_is_told_only_after_a_hit():
    process = written("if 1d2 == 1:\n  x += 1d1 + 2").process()
    hit = "Line 1, `if 1d2 == 1:`: Rolled 1 on 1d2. Yes."
    assert {tuple(retell(process, 1, trial)[0]) for trial in range(10)} == {
        (hit, "Line 2, `x += 1d1 + 2`: Rolled 1 on 1d1. Now x is 3."),
        ("Line 1, `if 1d2 == 1:`: Rolled 2 on 1d2. No.",),
    }


def test_dice_that_are_not_reached_are_not_told():
    lines, _ = retell(written("x = x > 0 and 1d20 > 3").process(), 1, 0)
    assert lines == ["Line 1, `x = x > 0 and 1d20 > 3`: Now x is 0."]
