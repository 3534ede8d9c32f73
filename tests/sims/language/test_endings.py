"""`end` in a mechanic. For house rules, see ../test_house_parts.py."""

import pytest
from pytest import approx

import analysis
from sims import InputError, load_rules
from sims.simulate.replay import retell
from tests.sims.language.written import solved, written

VOYAGE = "if 1d4 == 1: end sunk\nif 1d3 > calm: end lost\nif 1d2 == 1: end Sunk"


def mechanic(rule, **table):
    return written(rule, **{"metrics": {}} | table)


def test_each_ending_is_a_chance_and_a_trial_may_have_none():
    means = solved(mechanic(VOYAGE, inputs={"calm": 2}))
    assert means == approx({"sunk": 1 / 2, "lost": 1 / 4, "unresolved": 0})


def test_an_ending_leaves_every_loop_and_keeps_what_was_counted():
    means = solved(written("repeat 5:\n  while true:\n    x += 1\n    if 1d4 == 1: end out"))
    assert (means["x"], means["out"]) == approx((4, 1))


def test_a_replay_tells_the_ending():
    lines, metrics = retell(mechanic("if 1d1 == 1: end lost_at_sea").process(), 1, 0)
    assert lines[-1].endswith("The ending is lost at sea.")
    assert metrics["lost_at_sea"] == 1


def test_an_ending_may_be_named_after_a_row_or_an_option():
    rule = "mood = roll reaction\nif mood == attacks: end attacks"
    table = {"rows": "1d4 | Reaction\n1 | Attacks\n2-4 | Talks"}
    rules = load_rules(set={"tables.reaction": table, "mechanics.parley": {"rule": rule}})
    assert solved(rules.mechanics["parley"])["attacks"] == approx(1 / 4)
    fleeing = mechanic("choose move from fight, flee\nif move == flee: end flee", goal="flee")
    assert solved(fleeing)["flee"] == 1


@pytest.mark.parametrize(
    ("slip", "said", "mended"),
    [
        ("end", "`end sunk`", "end sunk"),
        ("end(sunk)", "`end sunk`", "end sunk"),
        ("end: sunk", "`end sunk`", "end sunk"),
        ("if 1: stop sunk", "`end sunk`", "if 1: end sunk"),
        ("return sunk", "`end sunk`", "end sunk"),
        ("end sunk as lost", "`end sunk`", "end sunk"),
        ("end sunk at sea", "`end lost_at_sea`", "end sunk"),
        ("end sunk if 1", "A test goes in front", "if 1: end sunk"),
        ("if 1: x = 1, end sunk", "`end sunk` on a line of its own", "if 1:\n  x = 1\n  end sunk"),
        ("sunk = 1\nend sunk", "`end sunk` is enough", "end sunk"),
        ("if sunk: stop\nend sunk", "cannot also be a variable", "end sunk"),
        ("end unresolved", "a row that helmsim adds", "end sunk"),
        ("repeat 2: x += 1\nend repeat", "where its indentation does", "end sunk"),
    ],
)
def test_a_slip_gets_advice_that_works(slip, said, mended):
    with pytest.raises(InputError) as raised:
        written(f"x = 0\n{slip}").process()
    assert said in str(raised.value).rpartition("`: ")[2]
    assert solved(written(f"x = 0\n{mended}"))["sunk"] == 1


def test_end_is_not_reserved():
    assert solved(written("end = 3\nend += 1\nx = end"))["x"] == 4


@pytest.mark.parametrize(
    ("above", "is_reached"),
    [
        ("end won", False),
        ("stop", False),
        ("if 1d2 == 1: end won\nelif 1d2 == 1: stop\nelse: end lost", False),
        ("if 1d2 == 1: end won\nelif 1d2 == 1: x = 2\nelse: end lost", True),
        ("if 1d2 == 1: end won", True),
    ],
)
def test_a_line_that_can_never_run_is_pointed_out(above, is_reached):
    rule = written(f"{above}\nx = 1")
    assert (solved(rule)["x"] > 0) == is_reached
    assert ("`x = 1` never runs" in rule.process().note) != is_reached


@pytest.mark.slow
@pytest.mark.parametrize("calm", [[2], [1, 3]])
def test_the_picture_has_every_ending_and_the_trials_with_none(calm):
    rules = {"mechanics.trip": {"rule": VOYAGE, "inputs": {"calm": 2}}}
    table = analysis.ask("trip", set=rules, calm=calm, trials=2_000)
    (axes,) = analysis.plot_endings(table).axes
    widths = [bar.get_width() for bar in axes.patches]
    named = [table["exact"][table["metric"] == name] for name in ("sunk", "lost")]
    assert widths[: 2 * len(calm)] == approx([*named[0], *named[1]])
    assert (len(widths), sum(widths)) == approx((3 * len(calm), len(calm)))
