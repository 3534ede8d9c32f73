"""What a designer is told, and the slips of the keyboard that make no difference."""

import random

import pytest

from sims import InputError
from sims.dice.odds import work_of
from sims.dice.pool import Pool
from sims.language import expressions
from sims.simulate.interpreter import play
from tests.sims.language.written import TABLES, from_table, solved, written

CLEAN = "while hits < 2:\n    tries += 1\n    if 1d6 - 1 >= 3:\n        hits += 1\n"


def refusal(text, **more):
    with pytest.raises(InputError) as raised:
        play(written(text, **more).process(), 1, range(5_000))
    return str(raised.value)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("    ", "\t"),
        CLEAN.replace("    ", "\u00a0 "),
        CLEAN.replace("\n", "  \r\n\r\n"),
        "\ufeff" + CLEAN.replace("hits", "hi\u200bts", 1),
        "".join(f"\t  {line}\n" for line in CLEAN.splitlines()),
        CLEAN.upper(),
        CLEAN.replace("while hits", "While Hits"),
        CLEAN.replace("- 1 >=", "– 1 ≥"),
        CLEAN.replace("1d6", "d 6 [trap #1]"),
        CLEAN.replace(":\n        hits", ": hits"),
        CLEAN.replace("1d6 - 1", "(1d6  # it’s “fair”\n  - 1)"),  # noqa: RUF001
        "# A comment\n  # that wanders\n" + CLEAN,
        "tries = 0\n" + CLEAN.replace("tries += 1", "tries = tries + 1"),
    ],
)
def test_a_rule_as_people_type_it(text):
    mechanic = written(text, metrics={"Tries": "tries"})
    assert mechanic.process().tallies == ("Tries",)
    assert solved(mechanic)["Tries"] == pytest.approx(4)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("if x > 1", "needs a colon"),
        ("if x => 3: end low", "write `>=`"),
        ("if x in 1-3: end low", "write `in 1..3`"),
        ("if x = 3: end low", "write == in place of ="),
        ("if x > 3: end very low", "`end` takes a name of one word"),
        ("if x > 3: x == 0", "to set x, write a single ="),
        ("if x > 3: x *= 2", "Write `x = x * (2)`"),
        ("if x > 3: break", "there is no `break`"),
        ("opponent may hit: x *= 2", "Write `x = x * (2)`"),
        ("if x > 3: x += 1 and y += 1", "put `y += 1` on a line of its own"),
        ("may push: x += push", "It names a choice"),
        ("else", "needs a colon"),
        ("while 1d6! >= 3", "needs a colon"),
        ("repeat 3", "needs a colon"),
        ("if x = 1:", "write =="),
        ("if d20 = 20:", "write =="),
        ("x == 1", "a single ="),
        ("else if x > 2:", "`elif`"),
        ("Else If x > 2:", "`elif`"),
        ("else x > 2:", "`elif`"),
        ("if x == “near”:", "quotes"),
        ("if x => 2:", "`>=`"),
        ("if x > 1 then", "colon in place of `then`"),
        ("if x && y:", "`and`"),
        ("if !x:", "`not`"),
        ("if x is 3:", "`==`"),
        ("if x in [7, 11]:", "round brackets"),
        ("if x in 3-5:", "`in 3..5`"),
        ("if x == 3..5:", "`in 3..5`"),
        ("if x > 1 {", "no braces"),
        ("x = x * 1.5", "whole numbers"),
        ("if 30%:", "1d100 <= 30"),
        ("if 1d100 <= 30% - x:", "1d100 <= 30"),
        ("x = 7 % (x - 1)", "divides by zero"),
        ("x = x // 2", "single /"),
        ("x = x ** 2", "no powers"),
        ("x *= 2", "`x = x * (2)`"),
        ("x++", "`x += 1`"),
        ("x + = 1", "`+=`"),
        ("x = 1; x = 2", "semicolons"),
        ("x = 1,000", "without commas"),
        ("x = [1, 2]", "no lists"),
        ("x = (1 + 2", "never closed"),
        ("x = 1 + 2)", "has no ("),
        ("x = 1 +", "ends too soon"),
        ("x = 1 2", "`2` cannot come after `x = 1`"),
        ("x = 2 if y else 3", "lines of their own"),
        ("x =+ 1", "write `+=`"),
        ("x =- 1", "write `-=`"),
        ("if x == 1 or 2:", "`if x in (1, 2):`"),
        ("if x == 1, 2:", "`in (1, 2)`"),
        ("if x in (1, 4–6):", "`if x in (1, 4..6):`"),
        ("if x >= 4 and <= 5:", "again after `and`"),
        ("x = 2d6 x 10", "`2d6*10`"),
        ("x = d6x10", "`d6*10`"),
        ("x = 3(1d6)", "write *"),
        ("x = roll 1d6", "leave out `roll`"),
        ("x = 1d20 with advantage", "2d20kh1"),
        ("2. x = 1", "number or bullet"),
        ("• x = 1", "number or bullet"),
        ("```", "not part of the rule"),
        ("break", "`stop`"),
        ("end", "indentation"),
        ("for i in range(3):", "`repeat 3:`"),
        ("repeat 3 times:", "leave out `times`"),
        ("whlie x < 3:", "Did you mean `while`"),
        ("may spend luck:", "one name"),
        ("hit points = 3", "such as points or hit_points"),
        ("hit-points = 3", "underscore"),
        ("while = 3", "word of the rule language"),
        ("d1 = 1d6", "is a die"),
        ("x = x d6", "`(x)d6`"),
        ("x = xd6", "`(x)d6`"),
        ("x = 1dx", "`1d(x)`"),
        ("x = floor(x / 2)", "/ rounds down"),
        ("x = max(1d6)", "two values"),
        ("x = __import__(1)", "no __import__()"),
        ("x = 6d10cs>7", "6d10cs>=8"),
        ("x = (x)d6r1", "(x)d6ro1"),
        ("x = 4d6!kh3", "4d6!!kh3"),
        ("x = (x)d6!kh3", "!!"),
        ("x = 1d6!>=5", "leave a space"),
        ("x = 1000d6", "limit on dice"),
        ("x = (1000000)d6", "limit on dice"),
        ("x = 1000000001", "limit on values"),
        ("x = " + "1 + " * 150 + "1", "several lines"),
        ("x = " + "-" * 900 + "1", "several lines"),
        ("x = " + "1" * 2_000, "characters"),
        ("elif x:", "in line with an `if`"),
        ("else:", "in line with an `if` or a `may`"),
        ("x = bonus", "'bonus' is read but never set. Set it"),
        ("y = 2", "'y' is set but never read or reported. Add it"),
        ("y += 2", "'y' is set but never read"),
        ("x = 6 / (1d6 - 1)", "divides by zero"),
        ("x = 1 / 0", "divides by zero"),
        ("x = 100000 * 100000 / 100000", "past the limit of ±1,000,000,000"),
        ("x = (-1)d6", "negative"),
        ("x = (1d2 - 2)d6", "negative"),
        ("x = 1d(x - 1)", "1 side"),
        ("x = (x * 1000000)d6", "limit on dice"),
        ("x = (50 + 1d50)d20kh(1d30)", "fewer if they keep or drop"),
        ("x = (1d3 - 1)d(1d1000)", "2,000 different kinds"),
        ("x = 1d(x)!", "for ever"),
        ("x = (1d100)d(1d20)kh(1d100)", "2,000 different kinds"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_told_with_its_line(line, said):
    body = "\n    x = 2" if line.endswith(":") else ""
    message = refusal(f"x = 1\n\n{line}{body}")
    assert message.startswith(f"mechanics.trap: line 3, `{line[:50]}")
    assert said in message.rpartition("`: ")[2]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("if 1d6 > 1:\nx = 1", "line 1, `if 1d6 > 1:`: nothing is indented"),
        ("x = 1\n  x = 2", "line 2, `x = 2`: it is indented"),
        ("if x:\n    x = 1\n  x = 2", "line 3, `x = 2`: its indentation"),
        ("if x:\n    x = 1\n\tx = 2", "line 3, `x = 2`: between this line and line 2, tabs"),
        ("saves = 1\nx = savse", "'savse' is read but never set. Did you mean 'saves' (line 1)?"),
        ("saves = 1\nsavse += 1\nx = saves", "never read or reported. Did you mean 'saves'"),
        ("# Nothing yet", "the rule is empty"),
        ("stop", "'x' is reported but never set"),
        ("x = 1\nwhile 1d20 > 1:\n  x = x * 2", "line 3, `x = x * 2`: a value goes past the limit"),
        ("x = 1\nwhile 1:\n  x += x", "line 3, `x += x`: a value goes past the limit"),
        ("repeat 3:\n  x += 900000000", "line 2, `x += 900000000`: a value goes past the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_over_several_lines(text, said):
    assert said in refusal(text)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"metrics": {}}, "name the variables to report"),
        ({"metrics": {"x": "chance"}}, "line 1, `x = n`: 'x' is a chance"),
        ({"metrics": {"x": "", "goal": ""}}, "'goal' is a row that helmsim adds"),
        ({"numbers": {"N": 1}}, "both `inputs` and `numbers`"),
        ({"numbers": {"dc": 1}}, "'dc' is given a value but never read"),
        ({"numbers": {"d20": 1}}, "could not spell 'd20'"),
        ({"numbers": {"con-save": 1}}, "could not spell 'con-save'"),
        ({"numbers": {"x": "1d4"}}, "line 1, `x = n`: 'x' is dice"),
        ({"goal": "x * x"}, "goal: must be a weighted sum"),
    ],
)
def test_mistakes_in_the_table(more, said):
    assert said in refusal("x = n", inputs={"n": 2}, **more)


def test_dice_that_would_take_minutes_to_work_out_are_refused(monkeypatch):
    pools = {f"n{count}": f"{count}d20kh50" for count in range(51, 101)}
    pools |= {f"m{count}": f"{count}d20dl1" for count in range(80, 100)}
    assert "numbers go past the limit on dice" in refusal("x = " + "+".join(pools), numbers=pools)
    monkeypatch.setattr(expressions, "MAX_WORK", 2 * work_of(Pool(1, 6)))
    assert "line 3, `x += 1d4`: the rule goes past" in refusal("x = 1d6\nx += d6 + d8\nx += 1d4")


def test_an_input_that_the_rule_sets_cannot_be_asked_as_dice():
    with pytest.raises(InputError, match="line 1, `x -= 1`: 'x' is dice"):
        written("x -= 1", inputs={"x": 3}).process(x="1d4")


@pytest.mark.slow
def test_a_rule_at_the_limits_is_answered():
    deep = "".join(f"{' ' * n}if x < 1:\n" for n in range(20)) + " " * 20 + "x = " + "1+" * 99 + "1"
    table = "".join(f"\nelif x == {n}: x = {2 * n}" for n in range(478))
    mechanic = written(f"{deep}\nif x < 0: stop{table}")
    assert solved(mechanic)["x"] == 200
    assert play(mechanic.process(), 1, range(3)).histograms["x"].mean == 200


@pytest.mark.slow
def test_any_text_is_answered_or_refused():
    pieces = [*" \t\n():=<>!#[]-+*/,.%\\d0x²\0", "if ", "else", "may ", "1d", "kh", "cs>=", " not "]
    rng, answered = random.Random(1), 0
    for _ in range(1_500):
        table = rng.choice(list(TABLES.values()))
        text = table["rule"]
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(["", *pieces]) + text[at + rng.randint(0, 2) :]
        try:
            answered += bool(from_table("fuzz", table | {"rule": text}).process().start)
        except InputError as error:
            assert str(error).startswith("mechanics.fuzz: ")  # noqa: PT017
    assert answered > 50
