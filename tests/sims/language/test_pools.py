"""Pools: their answers, what they cost, their limits, their replays, and slips with them."""

import random
import re
import tomllib
from collections import Counter

import icepool
import pytest
from pytest import approx

from sims import InputError, load_rules
from sims.program.playing import Playing
from sims.simulate.interpreter import play
from sims.simulate.model import Model
from sims.simulate.replay import retell
from sims.solve.policy import policy_of
from tests.sims.language.written import from_table, solved, written
from tests.support import ROOT, assert_conforms, slow

TABLETOP = tomllib.loads((ROOT / "tests" / "tabletop.toml").read_text("utf-8"))["mechanics"]
HAND = "hand = roll 3d6\n"


def tabletop(name):
    return from_table(name, TABLETOP[name])


def mean(rule, **table):
    return solved(written(rule, **table))["x"]


def refusal(rule):
    with pytest.raises(InputError) as raised:
        play(written(rule).process(), 1, range(200))
    return str(raised.value).rpartition("`: ")[2]


@pytest.mark.parametrize(
    ("name", "inputs", "answers"),
    [
        ("tens", {}, {"hits": 2.5, "passed": 0.46864, "largest": 1.7879}),
        ("tens", {"size": 20, "needed": 12}, {"passed": 0.299485939, "largest": 4.409855528}),
        ("boarders", {}, {"defenders_lost": 1.079089506, "swept": 0.371656379}),
    ],
)
def test_known_answers(name, inputs, answers):
    means = solved(tabletop(name), **inputs)
    assert {metric: means[metric] for metric in answers} == approx(answers, abs=1e-9)


@pytest.mark.parametrize("name", ["tens", "boarders"])
def test_real_dice_and_the_table_agree(name):
    assert_conforms(tabletop(name).process(), trials=5_000)


KINDS = {
    "d4": icepool.d4,
    "d6": icepool.d6,
    "d8": icepool.d8,
    "dF": icepool.Die([-1, 0, 1]),
    "d{0,0,2,3,5}": icepool.Die([0, 0, 2, 3, 5]),
    "d6ro1": icepool.d6.reroll([1], depth=1),
    "d6min3": icepool.d6.clip(3, None),
}


def random_pool(rng):
    """As a rule has it, as icepool has it, and how many dice it keeps."""
    counts = {kind: rng.randint(1, 4) for kind in rng.sample(list(KINDS), rng.choice([1, 1, 2]))}
    dice = [kind for kind, count in counts.items() for _ in range(count)]
    pool, text = (
        icepool.Pool([KINDS[kind] for kind in dice]),
        [f"{n}{x}" for x, n in counts.items()],
    )
    if len(dice) < 2 or rng.random() < 0.6:
        return (f"{{{','.join(text)}}}" if text[1:] else text[0]), pool, len(dice)
    kept, end = rng.randint(1, len(dice) - 1), rng.choice(["highest", "lowest"])
    text = f"{{{','.join(dice)}}}" if text[1:] else text[0]
    return f"{text}k{end[0]}{kept}", getattr(pool, end)(kept), kept


def random_question(rng, size):
    """As a rule asks it, and as icepool does."""
    n, face = rng.randint(1, size), rng.randint(1, 5)
    return rng.choice(
        [
            ("sum(hand)", lambda pool: pool.sum()),
            (f"count(hand >= {face})", lambda pool: pool.keep_outcomes(lambda x: x >= face).size()),
            (f"count(hand in (0, {face}))", lambda pool: pool.keep_outcomes([0, face]).size()),
            (f"hand[{n}]", lambda pool: pool[-n]),
            (f"highest(hand, {n})", lambda pool: pool.highest(n).sum()),
            (f"lowest(hand, {n})", lambda pool: pool.lowest(n).sum()),
            ("matches(hand)", lambda pool: pool.largest_count()),
            ("straight(hand)", lambda pool: pool.largest_straight()),
        ]
    )


@pytest.mark.parametrize("batch", [0, *map(slow, range(1, 5))])
def test_icepool_agrees_on_the_joint_odds_of_two_random_questions(batch):
    for seed in range(20 * batch, 20 * batch + 20):
        dice, pool, size = random_pool(rng := random.Random(seed))
        (one, first), (other, second) = (random_question(rng, size) for _ in range(2))
        both = icepool.multiset_function(lambda hand, f=first, g=second: (f(hand), g(hand)))
        theirs = both(pool).map(lambda a, b: 1_000 * a + b)
        rule = f"hand = roll {dice}\nx = 1000 * {one} + {other}"
        ours = Model(written(rule).process()).solve().histograms["x"]
        assert list(ours.values) == list(theirs.outcomes()), rule
        assert ours.weights == approx(list(map(float, theirs.probabilities())), 1e-9), rule


def states(rule):
    process = Playing(written(f"{rule}\nmay rest: x += 0").process(), goal=(("x", 1),))
    return len(policy_of(process).visits)


@pytest.mark.parametrize(
    ("rule", "most"),
    [
        ("hand = roll 20d10\nx = count(hand >= 7)", 50),
        ("hand = roll 20d10\nx = count(hand >= 7) + count(hand == 10)", 100),
        ("hand = roll 30d10\nx = hand[2]", 30),
        ("hand = roll 30d10\nmay wait: x = 1\nx += count(hand >= 7)", 200),
        ("hand = roll 20d10\ntarget = 1d20\nx = count(hand >= target)", 100),
        ("hand = roll 20d10\nchoose target from 6..8\nx = count(hand >= target) * target", 2_000),
        ("repeat 3:\n  hand = roll 20d10\n  x = max(x, matches(hand))", 200),
    ],
)
def test_a_pool_costs_states_only_for_what_is_asked(rule, most):
    """20d10 has ten million sorted rolls."""
    assert states(rule) <= most


def test_a_pool_of_30_is_solved():
    theirs = icepool.d10.pool(30)
    means = solved(tabletop("tens"), size=30)
    assert means["hits"] == approx(15)
    assert means["largest"] == approx(float(theirs.largest_count().mean()))
    kept = mean("hand = roll 30d10\nx = highest(hand, 5)")
    assert kept == approx(float(theirs.highest(5).sum().mean()))


@pytest.mark.parametrize(
    ("dice", "most"), [("{}d2", 100), ("{}d40", 50), ("{{50d2,{}d4}}", 50), ("(1d2 + {})d2", 98)]
)
def test_a_pool_may_reach_the_limit_on_dice_and_not_pass_it(dice, most):
    assert mean(f"hand = roll {dice.format(most)}\nx = count(hand >= 1)") >= most
    assert "at most 100 dice" in refusal(f"hand = roll {dice.format(most + 1)}\nx = hand[1]")


@pytest.mark.slow
def test_questions_with_too_many_answers_are_still_played():
    process = written("hand = roll 100d20\nx = sum(hand) + 0 * hand[50] * matches(hand)").process()
    assert "too many answers" in Model(process).solve().why_not
    assert play(process, 1, range(2_000)).histograms["x"].mean == approx(1_050, abs=6)


def test_an_empty_pool_has_no_highest_die_and_otherwise_answers_0():
    empty = "n = 0\nhand = roll (n)d6\n"
    asked = "sum(hand) + count(hand >= 0) + highest(hand) + lowest(hand, 2) + straight(hand)"
    assert mean(f"{empty}x = {asked} + matches(hand)") == 0
    assert "does not have" in refusal(f"{empty}x = hand[1]")
    assert mean(f"{empty}x = n > 0 and hand[1] == 6") == 0


def test_an_input_that_is_dice_can_be_rolled_as_a_pool():
    mechanic = written("hand = roll dice\nx = hand[2]", inputs={"dice": "2d6"})
    assert solved(mechanic)["x"] == approx(91 / 36)
    assert solved(mechanic, dice="3d6")["x"] == approx(3.5)


def test_a_choice_sees_the_pool_that_was_rolled_before_it():
    rule = "hand = roll 2d6\nmay reroll: hand = roll 2d6\nx = hand[1]"
    usual = 161 / 36
    best = sum(max(face, usual) * (2 * face - 1) / 36 for face in range(1, 7))
    assert mean(rule, goal="x") == approx(best)


def test_a_replay_shows_the_dice_that_the_answers_come_from():
    process = tabletop("tens").process(size=7)
    for trial in range(20):
        lines, metrics = retell(process, 1, trial)
        told = re.fullmatch(r"Line 1, `hand = roll \(size\)d10`: Rolled (.*) on 7d10\.", lines[0])
        dice = list(map(int, told[1].split(", ")))
        assert (len(dice), dice) == (7, sorted(dice, reverse=True))
        assert metrics["hits"] == sum(die >= 7 for die in dice) + dice.count(10)
        assert metrics["largest"] == max(Counter(dice).values())


@pytest.mark.parametrize(
    ("dice", "told"),
    [
        ("{2d1,1d{3,3}}", "Rolled 1, 1 on 2d1; 3 on 1d{3,3}."),
        ("3d1kh2", "Rolled 1, 1, 1 on 3d1kh2. Kept 1, 1."),
        ("(x)d6", "Rolled no dice."),
    ],
)
def test_a_replay_tells_each_kind_of_dice_and_which_were_kept(dice, told):
    lines, _ = retell(written(f"hand = roll {dice}\nx = sum(hand)").process(), 1, 0)
    assert lines[0].endswith(f"`: {told}")


TOP, SIXES = 119 / 24, 0.5  # The means of the highest die of 3d6, and of its sixes.


# A slip, the words of the advice that go in its place, and the answer that was meant.
@pytest.mark.parametrize(
    ("slip", "advised", "meant"),
    [
        ("hand", "sum(hand)", 10.5),
        ("hand >= 5", "count(hand >= 5)", 1),
        ("hand + 0", "hand[1]", TOP),
        ("hand [1]", "hand[1]", TOP),
        ("sorted(hand)", "hand[2]", 3.5),
        ("sorted(hand)[0]", "lowest(hand)", 7 - TOP),
        ("sorted(hand, reverse=True)[0]", "hand[1]", TOP),
        ("hand[0]", "hand[1]", TOP),
        ("hand[-1]", "lowest(hand)", 7 - TOP),
        ("hand[1:2]", "highest(hand, 2)", TOP + 3.5),
        ("highest(2, hand)", "highest(hand, 2)", TOP + 3.5),
        ("highest 2 of hand", "highest(hand, 2)", TOP + 3.5),
        ("max(hand)", "highest(hand)", TOP),
        ("min(hand)", "lowest(hand)", 7 - TOP),
        ("len(hand)", "count(hand >= 1)", 3),
        ("count(hand)", "count(hand >= 1)", 3),
        ("count(hand, 6)", "count(hand == 6)", SIXES),
        ("hand.count(6)", "count(hand == 6)", SIXES),
        ("sum(hand == 6)", "count(hand == 6)", SIXES),
        ("count(hand 5+)", "count(hand >= 5)", 1),
        ("sum(die >= 5 for die in hand)", "count(hand >= 5)", 1),
        ("hand.sum()", "sum(hand)", 10.5),
        ("hand.sum", "sum(hand)", 10.5),
        ("sum of hand", "sum(hand)", 10.5),
        ("6 in hand", "count(hand == 6) >= 1", 91 / 216),
        ("6 not in hand", "count(hand == 6) == 0", 125 / 216),
        ("any(hand == 6)", "count(hand == 6) >= 1", 91 / 216),
        ("all(hand >= 2)", "count(not (hand >= 2)) == 0", 125 / 216),
    ],
)
def test_a_slip_in_a_question_gets_advice_that_works(slip, advised, meant):
    assert f"`{advised}`" in refusal(f"{HAND}x = {slip}")
    assert mean(f"{HAND}x = {advised}") == approx(meant)


@pytest.mark.parametrize(
    ("slip", "advised", "meant"),
    [
        ("3d6", "hand = roll 3d6", SIXES),
        ("pool 3d6", "roll 3d6", SIXES),
        ("pool(3d6)", "roll 3d6", SIXES),
        ("roll 3d6 + 2", "roll 3d6", SIXES),
        ("roll 3d6cs6", "hand = roll 3d6", SIXES),
        ("roll nd6", "roll (n)d6", SIXES),
        ("roll n", "roll (n)d6", SIXES),
        ("roll 3 dice", "roll 3d6", SIXES),
        ("roll n + 1d6", "roll (n + 1)d6", 4 / 6),
        ("roll 3d8!", "roll 3d8!!", 3 / 8),
        ("roll 2d6 + 1d8", "roll {2d6,1d8}", 2 / 6 + 1 / 8),
        ("roll 2d6, 1d8", "roll {2d6, 1d8}", 2 / 6 + 1 / 8),
        ("[d6, d8]", "roll {d6, d8}", 1 / 6 + 1 / 8),
        ("{d6,d8}", "hand = roll {d6,d8}", 1 / 6 + 1 / 8),
    ],
)
def test_a_slip_in_a_roll_gets_advice_that_works(slip, advised, meant):
    rule = "n = 3\nhand = {}\nx = count(hand == 6) * n / 3"
    assert f"`{advised}`" in refusal(rule.format(slip))
    assert mean(rule.format(advised.removeprefix("hand = "))) == approx(meant)


@pytest.mark.parametrize(
    ("slip", "mended", "meant"),
    [
        ("x = sorted(3d6)[1]", "{0}\nx = {2}", 3.5),
        ("x = count(3d6 >= 5)", "{0}\nx = {1}", 1),
        ("x = highest(3d6, 2)", "{0}\nx = {1}", TOP + 3.5),
        (HAND + "x = count(hand >= 4 and 1d6 >= 3)", HAND + "{1}\nx = count(again >= 3)", 1),
        (HAND + "x = count(hand + 1d4 >= 7)", HAND + "{0}\nx = count(hand + extra >= 7)", 1.25),
        (HAND + "hand += 1\nx = sum(hand)", HAND + "{1}\nx = total", 11.5),
        (HAND + "hand[3] = 1d6\nx = sum(hand)", HAND + "{0}\nx = sum(again)", 1.75),
        ("a, b = roll 2d6\nx = a + b", "{0}\n{1}\nx = a + b", 7),
        ("n = 8\nhand = roll {n!, d6!}\nx = sum(hand)", "n = 8\nx = {0}", 36 / 7),
        (HAND + "for die in hand: x += die", HAND + "x = {2}", 10.5),
    ],
)
def test_advice_that_takes_a_further_line_works(slip, mended, meant):
    """The mended rule is made of what the advice quotes."""
    assert mean(mended.format(*re.findall("`(.*?)`", refusal(slip)))) == approx(meant)


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (HAND + "x = hand[4]", "a die that hand does not have"),
        (HAND + "x = hand[1d2 - 1]", "a die before the first"),
        (HAND + "x = highest(hand, 1d2 - 2)", "negative number of dice"),
        (HAND + "x = pairs(hand)", "Of a pool, ask sum, count, highest, lowest, matches, straight"),
        (HAND + "x = straigt(hand)", "Did you mean straight()?"),
        (HAND + "other = roll 2d6\nx = count(hand > other)", "`count(hand > other[1])`"),
        ("x = sum(hand)\n" + HAND, "has not been rolled yet"),
        ("x = roll 3d6", "'x' must be a number"),
        ("n = 2\nx = 4d6[n]", "4d6kh(n)"),
    ],
)
def test_other_slips_are_named(rule, said):
    assert said in refusal(rule)


@pytest.mark.parametrize("test", ["hand == 10", "10 != hand", "hand in (9, 10)", "hand in 8..10"])
def test_no_exploding_die_ends_on_its_top_face(test):
    assert "write `hand >= 10`" in refusal(f"hand = roll 5d10!!\nx = count({test})")


def test_a_top_face_may_be_counted_where_some_die_can_end_on_it():
    assert mean("hand = roll 5d10!!\nx = count(hand >= 10)") == approx(5 / 10)
    assert mean("hand = roll {d6!!,d8}\nx = count(hand == 6)") == approx(1 / 8)


def test_several_dice_of_symbols_get_advice_that_works():
    def hits(rule):
        table = {"rows": "Count | Face\n1 | Hit\n3 | Blank"}
        mechanic = {"rule": rule, "metrics": {"hits": "hits"}}
        rules = load_rules(set={"tables.red": table, "mechanics.volley": mechanic})
        return solved(rules.mechanics["volley"])

    with pytest.raises(InputError, match="`repeat 3:`, and under it `face = roll red`"):
        hits("face = roll 3 red\nhits = count(face == hit)")
    assert hits("repeat 3:\n  face = roll red\n  hits += face == hit")["hits"] == approx(3 / 4)


def test_the_words_of_pools_are_not_reserved():
    rule = "roll = 1d2\ncount += roll\nsum = count + roll\nhighest = sum\nx = highest"
    assert mean(rule) == 3


def test_counting_like_dice_twice_is_said_to_be_two_rolls():
    twice = written("x = 5d10cs>=7 + 5d10cs=10 >= 3")
    dice, *counts = re.findall(r"`((?:hand|count).*?)`", twice.process().note)
    assert "are two rolls" in twice.process().note
    assert mean(f"{dice}\nx = {' + '.join(counts)} >= 3") == approx(0.46864)
    assert solved(twice)["x"] != approx(0.46864)


@pytest.mark.parametrize("seed", [0, *map(slow, (1, 2, 3))])
def test_any_text_about_pools_and_endings_is_answered_or_refused(seed):
    pieces = [
        *" \n():=,.{}[]-+*!d01",
        "roll ",
        "end ",
        " as ",
        "hand",
        "attack",
        "kh",
        "..",
        " in ",
    ]
    pieces += ["count(", "sum(", "highest(", "[1]", ">= 2", " and ", " not ", "1d2", "{d2,d4}"]
    small = TABLETOP["tens"] | {"rule": TABLETOP["tens"]["rule"] + "if hand[1] < 9: end botched"}
    rng, answered = random.Random(seed), 0
    for _ in range(400):
        text = (table := rng.choice([small, TABLETOP["boarders"]]))["rule"]
        for _ in range(rng.randint(1, 2)):
            at = rng.choice([word.start() for word in re.finditer(r"\w+|\W", text)])
            rest = re.sub(r"\A(\w+|\W)", "", text[at:]) if rng.random() < 0.6 else text[at:]
            text = text[:at] + rng.choice(["", *pieces]) + rest
        try:
            answered += bool(
                play(from_table("fuzz", table | {"rule": text}).process(), 1, range(5))
            )
        except InputError as error:
            assert str(error).startswith("mechanics.fuzz: "), text  # noqa: PT017
    assert answered > 10
