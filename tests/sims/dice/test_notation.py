"""Dice as text: what is read, how it is spelled back, and what is refused."""

import pickle
import random

import numpy as np
import pytest
from pytest import approx

from sims import Die, InputError
from sims.dice.notation import tidy


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [
        ("d20", "1d20"),
        (" 3D6 + 1 ", "3d6+1"),
        ("d%", "1d100"),
        ("4df", "4dF"),
        ("dF", "1dF"),
        ("9+2d6", "9+2d6"),
        ("+1d20 + 1d4 − 1", "1d20+1d4-1"),
        ("-d4", "-1d4"),
        ("2d20KL", "2d20kl1"),
        ("2d20kl-1", "2d20kl1-1"),
        ("2 d 20 k h 1", "2d20kh1"),
        ("d20ro=1", "1d20ro1"),
        ("4dFro=-1", "4dFro-1"),
        ("1d6!!", "1d6!"),
        ("4d6!!kh3", "4d6!!kh3"),
        ("6d10 ro1 cs ≥ 8 kh3", "6d10ro1kh3cs>=8"),
        ("2d6[fire] + 3 [rage]", "2d6+3"),
        ("1d20\u00a0+\u00a05", "1d20+5"),
        ("2d6 × 10", "2d6*10"),
        ("1d20 + -5", "1d20-5"),
        ("MAX(1,d4 - 1)", "max(1, 1d4-1)"),
        ("d{4, 2, 1, 3, 9}", "1d{1..4,9}"),
        ("{d6,d8}KH", "{1d6, 1d8}kh1"),
        ("(d6! >= 5)", "(1d6! >= 5)"),
        ("2001", "2001"),
        ("-3", "-3"),
    ],
)
def test_spellings(typed, spelled):
    assert tidy(typed) == tidy(spelled) == spelled
    assert Die.parse(typed) == Die.parse(spelled)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("2d6ro<3", ["2d6ro<=3", "2d6ro<=2"]),
        ("6d10cs>7", ["6d10cs>=7", "6d10cs>=8"]),
        ("1d6rr>5+1", ["1d6rr>=5", "1d6rr>=6"]),
        ("1d20r1", ["1d20ro1", "1d20rr1"]),
        ("2d6r<=2", ["2d6ro<=2", "2d6rr<=2"]),
        ("4d6!kh3", ["4d6!!kh3", "new die"]),
        ("6d10!cs>=8", ["6d10!!cs>=8"]),
        ("4d6k3", ["4d6kh3", "4d6kl3"]),
        ("4d6d1", ["4d6dh1", "4d6dl1"]),
        ("6d10cs", ["needs a test"]),
        ("6d10cs1cs2", ["only once"]),
        ("1d6!ro1", ["cannot go with"]),
        ("1d6min2!!", ["cannot go with"]),
        ("1d6!>5", ["takes no test"]),
        ("1d6!=3", ["takes no test"]),
        ("1d6!5", ["takes no test"]),
        ("1d1!", ["for ever"]),
        ("1d6rr<=6", ["for ever"]),
        ("2d0", ["at least 1 side"]),
        ("1 0d6", ["must be dice"]),
        ("1d2 0", ["must be dice"]),
        ("6d10>=8", ["must be dice"]),
        ("0d6", ["limit"]),
        ("60d2+60d2", ["limit"]),
        ("1d2000+1d2", ["limit"]),
        ("1d20+1000000", ["limit"]),
        ("1d6min999999999", ["limit"]),
        ("2d1000!!kh1", ["limit"]),
        ("100d20!!kh90", ["limit"]),
        ("1d6" + "ro1" * 11, ["at most 10"]),
        ("1d" + "9" * 900, ["limit"]),
        ("1+" * 900 + "1", ["limit"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_say_what_to_write(typed, said):
    with pytest.raises(InputError) as refusal:
        Die.parse(typed)
    assert [words for words in said if words not in str(refusal.value)] == []


@pytest.mark.parametrize(
    ("dice", "most"),
    [
        ("{}d2".format, 100),
        ("50d2+{}d2".format, 50),
        ("1d{}".format, 2_000),
        ("1d1000+1d{}".format, 1_000),
        ("1d6+{}".format, 999_994),
        ("d{{1..{}}}".format, 2_000),
        ("2d{{0,{}}}".format, 100_000),
        ("1d6min{}".format, 2_000),
        (lambda n: "1d6" + "min1" * n, 10),
        (lambda n: "2d6cs" + "1" * n, 9),
        ("1d6".ljust, 1_000),
    ],
)
def test_dice_may_reach_a_limit_and_not_pass_it(dice, most):
    Die.parse(dice(most))
    with pytest.raises(InputError):
        Die.parse(dice(most + 1))


def test_a_die_is_a_value():
    same = [Die.parse(text) for text in ("1d20+1d4+2", "2 + d4 + D20")]
    same.append(pickle.loads(pickle.dumps(same[0])))
    assert len({*same, Die.parse("1d20+1d4"), Die.coin(0.3), Die.coin(0.3), Die.coin(0.4)}) == 4
    assert Die.parse("1d2") == Die([1, 2], [0.5, 0.5]) != "1d2"
    with pytest.raises(ValueError, match="read-only"):
        same[0].faces[0] = 0


def test_any_text_is_answered_or_refused():
    pieces = [
        *"dddd0112346!!+-%F <>=[](){},*/r²٣",
        "kh",
        "dl",
        "ro",
        "rr",
        "cs",
        "min",
        "max",
        "2d6",
    ]
    rng, answered = random.Random(1), 0
    for _ in range(4_000):
        text = rng.choice(["", "3d6"]) + "".join(rng.choices(pieces, k=rng.randint(0, 5)))
        try:
            die = Die.parse(text)
        except InputError:
            continue
        answered += 1
        assert die.chances.sum() == approx(1), text
        assert (np.diff(die.faces) > 0).all(), text
        assert Die.parse(tidy(text)) == die, text
    assert answered > 200
