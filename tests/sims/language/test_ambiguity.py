"""Spellings with two meanings are refused, and each spelling that is offered instead works."""

import re

import numpy as np
import pytest
from pytest import approx

from sims import Die, InputError
from sims.dice.doubt import Ambiguous
from sims.language.conditions import Condition
from tests.sims.language.written import solved, written


def offers(refusal):
    respellings = str(refusal.value).rpartition("`: ")[2].partition("as a pool")[0]
    return re.findall(r"`([^`]+)`", respellings)


def mean_of(text):
    die = Die.parse(text)
    return die.faces @ die.chances


def rule(line):
    """The line among variables that it may use: the dice a and b, and the numbers t and n."""
    text = f"a = 1d6\nb = 1d6\ngold = 1800 + 0 * (a + b + t + n)\n{line}\nx += 0 * gold"
    return written(text, inputs={"t": 8, "n": 2})


# Each with the means of the spellings that are offered, in their order.
DICE = [
    ("[highest 1 of 3d20]+9", [24.4875, 9]),
    ("[1d6]+2", [5.5, 2]),
    ("[fire] 2d6", [7]),
    ("1d8[0,1,1,2]", [1, 4.5]),
    ("4d6[1]", [6797 / 1296, 15, 14]),
    ("1d20 [+5]", [15.5, 10.5]),
    ("1d8 [+1d6 fire]", [8, 4.5]),
    ("1d6[x10]", [35, 3.5]),
    ("4d6[drop lowest]", [15869 / 1296, 14]),
    ("1d20cs20+5", [15.5, 5.05]),
    ("2d20kh1cs>=19", [13.825, 0.19]),
    ("2d6rr1rr2", [25 / 3, 9]),
    ("2d6ro1ro2", [25 / 3, 9]),
    ("1d6rr1rr3", [4, 4.25]),
    ("4d6kh1kl1", [6797 / 1296, 2275 / 1296]),
    ("4d6kh3kh2", [12110 / 1296, 15869 / 1296]),
    ("4d6dl1dl1", [12110 / 1296, 15869 / 1296]),
    ("2d2kh1ro1", [2 - 1 / 16]),
    ("d66", [38.5, 33.5]),
    ("d666", [388.5, 333.5]),
    ("2d66min20", [2 * (20 / 6 + 43.5 * 5 / 6), 2 * (33.5 + 190 / 66)]),
    ("1d6+1d8kh1", [251 / 48, 8]),
    ("1d6+2+1d8kh1", [2 + 251 / 48, 10]),
    ("d6+d8+d12kh2", [12.032986111, 14.5]),
    ("1d6+1d8dl1", [251 / 48, 8]),
    ("1d12kh2", [19.5 - 6084 / 1728, 6.5]),
    ("1d20kh1", [13.825, 10.5]),
    ("{2d2,1d2}kh2", [3.375, 4.5]),
    ("min(1d2*1000, 1,500)", [1250, 1]),
    ("min(1d2*1500, 2,000)", [1750, 0]),
    ("2-12", [7, 7, -10]),
    ("0-8", [4, -8]),
    ("1–6", [3.5, -5]),
    ("2-7", [4.5, -5]),
    ("3/4 * 2d6", [176 / 36, 0]),
    ("1d6*(3/2)", [5, 3.5]),
    ("1/2d6", [1.5, 0]),
    ("1d100 + 00", [150.5, 50.5]),
]
LINES = [
    ("x = 4d6[n]", [12110 / 1296, 16, 14]),
    ("x = 1d20 [+n]", [12.5, 10.5]),
    ("x = gold [1]", [1801, 1800]),
    ("x = 6d10cs>=t-n", [3, -0.2]),
    ("x = 1 + 6d10cs>=t + 1", [2.2, 3.8]),
    ("x = 6d10cs>=8-n", [3, -0.2]),
    ("x = 1d6rr<=n+1", [5, 5.5]),
    ("x = 5d10>=7", [2, 1 - 6e-5]),
    ("x = 5d10>7", [1.5, 1 - 21e-5]),
    ("x = 5d10<t", [3.5, 21e-5]),
    ("x = (n)d10>=t", [0.6, 0.79]),
    ("x = 3d6==6", [0.5, 10 / 216]),
    ("x = 6 in (3d6)", [91 / 216, 10 / 216]),
    ("x = 6 not in (3d6)", [125 / 216, 206 / 216]),
    ("x = n + 4 in (3d6)", [91 / 216, 10 / 216]),
    ("x = 2 in (2d2, 1d4)", [13 / 16, 7 / 16]),
    ("x = min(gold, 2,000)", [1800, 0]),
    ("x = min(gold, 1,500)", [1500, 1]),
    ("x = min(gold, 1,000,000)", [1800, 0]),
    ("x = max(0, gold - 1,500)", [300, 1799]),
    ("x = gold in (1,800, 2)", [1, 0]),
    ("x = 2d6 == 7-9", [15 / 36, 0]),
    ("x = 2d6 != 7 - 9", [21 / 36, 1]),
    ("x = 1d100 == 96-00", [0.05, 0]),
    ("x = a in (1, 4-6)", [4 / 6, 1 / 6]),
    ("x = 1d100 == 00", [0.01, 0]),
    ("x = 1/4", [0.25, 0]),
    ("x = a != 1 or 2", [2 / 6, 4 / 6]),
    ("x = a == 1 or 2 or 3", [0.5, 0.5]),
    ("x = a > 4 or 5", [2 / 6]),
    ("x = a == 1 or 0", [1 / 6, 5 / 6]),
    ("x = a or b == 6", [11 / 36]),
    ("x = a and b == 6", [1 / 36]),
    ("x = a or b or 1d6 >= 4", [7 / 8]),
    ("x = a or b in (5, 6)", [20 / 36]),
    ("x = 6 == a or b", [11 / 36, 25 / 36]),
    ("x = a == t or n", [1 / 6, 5 / 6, 1]),
    ("x = a == (1 or 2)", [2 / 6]),
    ("x = a != (1 or 2)", [4 / 6]),
    ("x = a in (1 or 2)", [2 / 6]),
    ("x = (a or b) == 6", [11 / 36]),
    ("x = not a == 1 or 2", [5 / 6]),
    ("x = 7-9 == 2d6", [15 / 36, 0]),
    ("x = 5d10>=7 + 1", [3, 1 - 21e-5]),
    ("x = min(gold * 1,5, 9000)", [2700, 5]),
    ("if 1d6 or 1d6 == 6: x = 1", [11 / 36]),
]


@pytest.mark.parametrize(("text", "means"), DICE, ids=[text for text, _ in DICE])
def test_dice_offer_each_meaning(text, means):
    with pytest.raises(Ambiguous) as refusal:
        Die.parse(text)
    assert list(map(mean_of, offers(refusal))) == approx(means)


@pytest.mark.parametrize(
    ("line", "means"),
    cases := LINES + [(f"x = {text}", means) for text, means in DICE],
    ids=[line for line, _ in cases],
)
def test_a_rule_opens_and_then_offers_each_meaning(line, means):
    mechanic = rule(line)
    with pytest.raises(Ambiguous, match=r"^mechanics\.trap: line 4") as refusal:
        solved(mechanic)
    assert [solved(rule(offer))["x"] for offer in offers(refusal)] == approx(means)


@pytest.mark.parametrize(
    ("text", "means"),
    [
        ("1d6x10", [35, 4.2]),
        ("2d6 X 10", [70, 8.4]),
        ("1d20cs>19", [10.5, 0.1]),
        ("1d20cf1", [10.5, 0.05]),
        ("2D+1", [8]),
        ("3d", [10.5]),
        ("(1d6+1d8)kh1", [251 / 48]),
        ("{1d6+1d8}kh1", [251 / 48]),
        ("{4d6}kh3", [15869 / 1296]),
        ("2d[0,1,1,2]", [2]),
        ("[highest 1 of 3d20]", [15.4875]),
        ("[explode d6]", [4.2]),
        ("[[2d6]]", [7]),
        ("2..12", [7]),
    ],
)
def test_what_never_parsed_gets_a_spelling_that_does(text, means):
    for read in Die.parse, lambda text: written(f"x = {text}"):
        with pytest.raises(InputError) as refusal:
            read(text)
        assert list(map(mean_of, offers(refusal))) == approx(means)


@pytest.mark.parametrize(
    "text",
    [
        *("2d6[fire] + 3 [rage]", "1d8+1 [+1 sword]", "1d6 [level 3]", "2d6[sneak 2d6]", "1d6[火]"),
        *("d6[fire]", "4dF[fate]", "2d20kh[advantage]", "4d6dl1[drop lowest]", "1d6[a][b]"),
        *("3d20dl1dh1", "4d6ro1kh3", "4d6kh3min2", "1d6min2max5", "5d6kh3dl1", "3d6kh3"),
        *("1d6+2d8kh1", "2d10cs>=8", "6d10cs>=8+1", "2d6ro<=2+3", "1d(66)", "1d60", "d{1..66}"),
        *("5-2", "1d20+2-5", "2 - 5 + 1d4", "2d6*3/4", "8/2*1d6", "7/2", "max(1,100-1d6)"),
        *("min(1d6, 1, 500)", "d{1,500}", "1d100+01"),
    ],
)
def test_dice_with_one_meaning_are_let_be(text):
    assert solved(written(f"x = {text}"))["x"] == approx(mean_of(text), abs=1e-9)


@pytest.mark.parametrize(
    "line",
    [
        *("x = 5d10 >= 7", "x = 2d6>=7", "x = 2d6>=t", "x = 1d20>=7", "x = 2d20kh1>=15"),
        *("x = 4dF>=1", "x = 6d10cs>=t", "x = 6d10cs>=(t)-n", "x = 6d10cs>=t + 2d10cs>=t"),
        *("x = 6d10cs>=8 * n", "x = 2d6ro<=n + t", "x = 2d6ro<=2+t", "x = (n - 1)d10cs>=8"),
        *("x = 2d6kh(n)", "x = 6 in (1d6, 1d6)", "x = 2d6 in (7,11)", "x = gold in (100,200,300)"),
        *("x = 1d100 in (1,100)", "x = 0 - 8", "x = t / 2 * 3", "x = 1d6[n of them]"),
        *("x = a == 1 or true", "x = n and a == 6", "x = a - 1 or b == 6", "x = a > t and n"),
        "c = 1d2 - 1\nx = c or b == 6",
        "if a > 3: c = 1d6\nx = c and b == 6",
        "while a and b > 1: a -= 1",
        "c = a > 3\nx = c or b == 6",
        "if t > 1: a = 0\nx = a or b == 6",
    ],
)
def test_lines_with_one_meaning_are_let_be(line):
    assert solved(rule(line))["unresolved"] == 0


def test_a_condition_is_refused_only_when_it_is_tested():
    condition = Condition("exhaustion == 2 or 3", ("exhaustion",))
    with pytest.raises(Ambiguous, match=r"`exhaustion in \(2, 3\)`"):
        condition({"exhaustion": np.arange(3)})
