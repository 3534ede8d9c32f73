"""The odds of dice, against known answers, icepool and real rolls."""

import operator
import random

import icepool
import numpy as np
import pytest
from pytest import approx

from sims import Die, InputError
from sims.dice.die import roll
from sims.solve.histogram import Histogram
from tests.support import assert_drawn_from


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("4d6dl1", 12.244598765),
        ("1d6!", 4.2),
        ("1d2!", 3),
        ("2d6ro<=2", 8.333333333),
        ("1d20min10", 12.75),
        ("6d10cs>=8", 1.8),
        ("2d20kl1", 7.175),
        ("3d20dl1dh1", 10.5),
        ("4dF", 0),
        ("1dF!", 0),
        ("100d20!", 100 * 10.5 * 20 / 19),
        ("2d6kh2", 7),
        ("1d6min3ro3", 4.25),
        ("1d6ro3min3", (7 * (4 + 5 + 6) + 15 * 3) / 36),
    ],
)
def test_means(text, mean):
    die = Die.parse(text)
    assert die.faces @ die.chances == approx(mean, abs=1e-9)


@pytest.mark.parametrize(
    ("text", "dc", "chance"), [("2d20kh1+8", 18, 0.7975), ("1d8!", 10, 7 / 64)]
)
def test_chances(text, dc, chance):
    die = Die.parse(text)
    assert die.chances[die.faces >= dc].sum() == approx(chance, abs=1e-12)


def test_the_kept_and_the_dropped_dice_of_a_large_pool_add_up():
    kept, dropped = Die.parse("100d20kh60"), Die.parse("100d20kl40")
    assert kept.faces @ kept.chances + dropped.faces @ dropped.chances == approx(1050, abs=1e-8)


def random_test(rng, faces):
    sign, meets = rng.choice([("=", operator.eq), ("<=", operator.le), (">=", operator.ge)])
    face = rng.choice(faces[1:-1])
    return f"{sign}{face}", lambda shown: meets(shown, face)


def random_die(rng):
    sides = rng.choice([3, 4, 6, 10, "F"])
    faces = [-1, 0, 1] if sides == "F" else list(range(1, sides + 1))
    text, fresh = f"d{sides}", icepool.Die(faces)
    if sides in (6, 10) and rng.random() < 0.3:
        return f"{text}!!", fresh.explode(depth=16), faces
    die = fresh
    for action in rng.sample([rng.choice(["ro", "rr"]), "min", "max"], k=rng.randint(0, 2)):
        if action in ("min", "max"):
            face = rng.choice(faces)
            text += f"{action}{face}"
            die = die.clip(face, None) if action == "min" else die.clip(None, face)
        else:
            test, meets = random_test(rng, faces)
            again = fresh if action == "ro" else icepool.Die([f for f in faces if not meets(f)])
            text += action + test
            die = die.map({face: again for face in die.outcomes() if meets(face)})
    return text, die, faces


def random_pool(rng):
    count = rng.randint(1, 5)
    text, die, faces = random_die(rng)
    ranks = list(range(count))
    for action in rng.sample([rng.choice(["kh", "kl"]), "dh", "dl"], k=rng.randint(0, 2)):
        if len(ranks) > 1:
            n = rng.randrange(1, len(ranks))
            text += f"{action}{n}"
            ranks = {"kh": ranks[-n:], "kl": ranks[:n], "dh": ranks[:-n], "dl": ranks[n:]}[action]
    kept = die.pool(count)[[int(rank in ranks) for rank in range(count)]]
    if len(ranks) > 1 and rng.random() < 0.3:
        test, meets = random_test(rng, faces)
        return f"{count}{text}cs{test}", kept.keep_outcomes(meets).size()
    return f"{count}{text}", kept.sum()


@pytest.mark.parametrize("seed", range(60))
def test_random_dice_agree_with_icepool_and_with_real_rolls(seed):
    rng = random.Random(seed)
    (first, one), (second, other), added = random_pool(rng), random_pool(rng), rng.randint(0, 5)
    text, truth = rng.choice(
        [(first, one), (f"{added}+{first}-{second}", added + one - other)],
    )
    die = Die.parse(text)
    ours = dict(zip(die.faces.tolist(), die.chances, strict=True))
    for face in ours.keys() | set(truth.outcomes()):
        assert ours.get(face, 0) == approx(float(truth.probability(face)), abs=1e-11), text

    uniform = np.random.default_rng(seed).random
    rolled = Histogram.of(roll(die, lambda: uniform(5_000)), None)
    assert_drawn_from(rolled, Histogram.of(die.faces, die.chances), text)


@pytest.mark.parametrize(("dice", "total"), [("3d1kh0", 0), ("3d1dl2", 1), ("3d1kh3", 3), ("7", 7)])
def test_dice_that_can_fall_only_one_way(dice, total):
    assert Die.parse(dice) == Die([total], [1])


@pytest.mark.parametrize("count", range(1, 7))
def test_a_pool_made_in_python(count):
    made, parsed = Die.parse("d4").pool(count, np.maximum), Die.parse(f"{count}d4dl{count - 1}")
    assert (made.faces, made.chances) == (approx(parsed.faces), approx(parsed.chances))


def test_a_coin_falls_by_its_chance():
    assert (Die.coin(0), Die.coin(1)) == (Die.parse("0"), Die.parse("1"))
    assert roll(Die.coin(0.25), lambda: np.array([0, 0.74, 0.75])).tolist() == [0, 0, 1]
    with pytest.raises(InputError, match="from 0 to 1"):
        Die.coin(1.5)


def test_every_real_die_is_shown():
    shown, uniform = [], np.random.default_rng(1).random
    total = roll(Die.parse("4d6dl1-1d4+2"), lambda: uniform(1), shown)
    assert len(shown) == 5
    assert total == sum(sorted(shown[:4])[1:]) - shown[4] + 2
