"""Arithmetic, faces and groups, in settings and in rules alike, against icepool."""

import pickle
import random

import icepool
import numpy as np
import pytest
from icepool import d
from pytest import approx

from sims import Die, InputError
from sims.dice.die import roll
from sims.dice.notation import tidy
from sims.simulate.interpreter import play
from sims.solve.histogram import Histogram
from tests.sims.language.written import solved, written
from tests.support import assert_drawn_from

faces = icepool.Die


def assert_same(die, truth, text):
    ours = dict(zip(die.faces.tolist(), die.chances, strict=True))
    for face in ours.keys() | set(truth.outcomes()):
        assert ours.get(face, 0) == approx(float(truth.probability(face)), abs=1e-11), text
    uniform = np.random.default_rng(1).random
    rolled = Histogram.of(roll(die, lambda: uniform(3_000)), None)
    assert_drawn_from(rolled, Histogram.of(die.faces, die.chances), text)


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("1d6*10", 35),
        ("(2d6+3)/2", 4.75),
        ("max(1, 1d4-1)", 1.75),
        ("3d{0,0,1,2}", 2.25),
        ("{d6,d8,d12}kh2", 12.032986111),
        ("1d20+-5", 5.5),
    ],
)
def test_means(text, mean):
    die = Die.parse(text)
    assert die.faces @ die.chances == approx(mean, abs=1e-9)
    assert solved(written(f"x = {text}"))["x"] == approx(mean, abs=1e-9)
    assert solved(written("x = n", numbers={"n": text}))["x"] == approx(mean, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("1d6*10", d(6) * 10),
        ("(2d6+3)/2", (2 @ d(6) + 3) // 2),
        ("max(1, 1d4-1)", icepool.highest(1, d(4) - 1)),
        ("min(1d6, 1d8, 5)", icepool.lowest(d(6), d(8), 5)),
        ("abs(1d6-1d6)", abs(d(6) - d(6))),
        ("-1d6/2", -d(6) // 2),
        ("10-(1d6-1d4)*2", 10 - (d(6) - d(4)) * 2),
        ("1d20%3", d(20) % 3),
        ("1d6*1d4/1d2", d(6) * d(4) // d(2)),
        ("1d6*100000+1d6*1000+5000", d(6) * 100_000 + d(6) * 1_000 + 5_000),
        ("(1d20>=15)*2d6", (d(20) >= 15).if_else(2 @ d(6), 0)),
        ("(1+1)d6", 2 @ d(6)),
        ("d{0,0,1,1,2,2}", faces([0, 1, 2])),
        ("3d{-1,0,1}", 3 @ faces([-1, 0, 1])),
        ("d{1..66}", d(66)),
        ("2d{-2..1,7}", 2 @ faces([-2, -1, 0, 1, 7])),
        ("3d{100,500,5000}", 3 @ faces([100, 500, 5000])),
        ("4d{2,3,3,4,4,5}kh3", faces([2, 3, 3, 4, 4, 5]).highest(4, 3)),
        ("5d{0,0,1,2}cs>=1", 5 @ faces([0, 1])),
        ("2d{0,0,1,2}ro0", 2 @ faces([0, 0, 1, 2]).reroll([0], depth=1)),
        ("2d{0,0,1,2}rr0", 2 @ d(2)),
        ("d{0,0,0,1,2,2}!", faces([0, 0, 0, 1, 2, 2]).explode(depth=40)),
        ("{d6,d8,d12}kh2", icepool.highest(d(6), d(8), d(12), keep=2)),
        ("{3d6,1d20}kh1", icepool.highest(3 @ d(6), d(20))),
        ("{d6,d8,d12}dl1dh1", icepool.middle(d(6), d(8), d(12))),
        ("{d6+2,d8,4}kl2+1", icepool.lowest(d(6) + 2, d(8), 4, keep=2) + 1),
        ("{d8!,d6!}kh", icepool.highest(d(8).explode(depth=20), d(6).explode(depth=20))),
        (
            "{d4,d6,d6,d8,d8,d10,d12,d20}kh3",
            icepool.highest([*map(d, (4, 6, 6, 8, 8, 10, 12, 20))], keep=3),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_dice_and_rules_agree_with_icepool(text, truth):
    die = Die.parse(text)
    assert_same(pickle.loads(pickle.dumps(die)), truth, text)
    assert Die.parse(tidy(text)) == die
    assert solved(written(f"x = {text}"))["x"] == approx(float(truth.mean()), abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_random_groups_agree_with_icepool_whether_or_not_they_read_variables(seed):
    rng = random.Random(seed)
    sides = rng.choices([2, 3, 4, 6], k=rng.randint(2, 4))
    action, n = rng.choice(["kh", "kl", "dh", "dl"]), rng.randrange(len(sides))
    rest = len(sides) - n
    ranks = {"kh": slice(rest, None), "kl": slice(n), "dh": slice(rest), "dl": slice(n, None)}
    truth = icepool.map(lambda *x: sum(sorted(x)[ranks[action]]), *(d(s) - 2 for s in sides))
    text = "{" + ",".join(f"d{s}-2" for s in sides) + "}" + action
    assert_same(Die.parse(f"{text}{n}"), truth, text)
    rule = written(f"x = {text.replace('-2', '-b')}(n)", inputs={"n": n, "b": 2})
    assert solved(rule)["x"] == approx(float(truth.mean()), abs=1e-9)
    expected = Histogram.of(np.array(truth.outcomes()), np.array(truth.probabilities(), float))
    assert_drawn_from(play(rule.process(), 1, range(2_000)).histograms["x"], expected, text)


@pytest.mark.parametrize(
    ("rule", "mean"),
    [
        ("x = 2d6 in 7..9", 15 / 36),
        ("x = 2d6 not in 7..9", 21 / 36),
        ("x = 2d6 in (7..9)", 15 / 36),
        ("x = 1d10 in (1, 4..6)", 0.4),
        ("x = 4dF in -1..1", 51 / 81),
        ("n = 1d2\nx = 1d6 in n..n + 1 and n == 2", 1 / 6),
        ("t = 6\nx = 5d6cs=t", 5 / 6),
        ("t = 6\nx = 5d6cs==t", 5 / 6),
        ("t = 1\nx = 1d6rr=t", 4),
        ("n = 1d3\nx = (n)d{-4,0,1}", -2),
        ("n = 1d2\nx = {1d2, 3}kh(n)", 3.75),
        ("x = d{0, 0,\n  3}", 1),
    ],
)
def test_what_only_a_rule_can_say(rule, mean):
    assert solved(written(rule))["x"] == approx(mean)


def test_plain_numbers_are_not_shown_as_dice():
    shown, uniform = [], np.random.default_rng(1).random
    total = roll(Die.parse("{d6,d8,3}kh2*10"), lambda: uniform(1), shown)
    assert len(shown) == 2
    assert total == 10 * sum(sorted([*shown, 3])[1:])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1d6/(1d2-1)", "divide by zero"),
        ("1d6*1000000", "limit"),
        ("1d1000*1000+1d1000", "limit"),
        ("+".join(["1d2*400000"] * 50), "limit"),
        ("1000000*1000000", "limit"),
        ("d{1..999999999}", "limit"),
        ("100d{1,5000}", "limit"),
        ("d{0" + ",9000" * 50 + "}!", "limit"),
        ("{" + ",".join(["d100"] * 20) + "}kh10", "limit"),
        ("d{3,3}!", "for ever"),
        ("d{6..1}", "1..6"),
        ("d{1d4,2}", "whole numbers"),
        ("d{1,000}", "whole numbers"),
        ("d{}", "must be dice"),
        ("{d6,d8}", "kh, kl"),
        ("{d6,d8}kh1kl1", "kh, kl"),
        ("{d6,d8}kh(-1)", "negative"),
        ("(1d4)d6", "only a rule"),
        ("1d20+5>=15", "give the DC"),
    ],
    ids=lambda value: value[:25],
)
def test_refusals(text, said):
    with pytest.raises(InputError, match=said):
        Die.parse(text)
