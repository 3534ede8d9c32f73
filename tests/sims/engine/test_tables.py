"""From a script to tables and exact answers: what costs states, stages, cuts and budgets."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from sims import Die, InputError
from sims.explore import budget
from sims.program.nodes import Scope, Varied
from sims.program.process import program_of
from sims.simulate.model import Model
from sims.solve.stages import chain_of
from tests.sims.engine.scripted import (
    COIN,
    D4,
    D6,
    Scripted,
    add,
    count,
    in_turn,
    loop,
    put,
    stage,
    stop,
    when,
)
from tests.support import assert_conforms, process


def sizes(process):
    return [each.table.size for each in chain_of(process, program_of(process)).stages]


def means(process):
    return Model(process).solve().means


def test_only_what_a_later_step_reads_costs_states():
    script = in_turn(add("y", D6), count("n", D6), add("x", D4))
    assert sizes(Scripted(script, "x y", "x", "n")) == [3 + 4]
    assert sizes(Scripted(script, "x y", "x y", "n")) == [1 + 6 + 6 + 24]
    assert means(Scripted(script, "x y", "x", "n")) == approx({"x": 2.5, "n": 3.5, "unresolved": 0})


LEGS = (
    in_turn(put(y=2), count("n", D4), add("x", D6), when(lambda now: now.x == 6, stop)),
    in_turn(count("n", Die.parse("3")), loop(lambda now: now.y < 9, add("y", D4), count("m", D4))),
    lambda builder: builder.apply(lambda now, roll: {"n": now.x * now.y, "z": now.x % 2}, {}),
    in_turn(add("z", COIN), when(lambda now: now.z == 2, count("m", D6), stop), add("x", D4)),
)


@pytest.mark.parametrize("is_linear", [True, False])
def test_stages_change_no_answer_and_hold_only_their_own_columns(is_linear):
    class Trip(Scripted):
        def results(self, end):
            gains = {"paid": end.n * (end.z == 2) + end.m} if is_linear else {"most": end.m > 6}
            return super().results(end) | gains

    whole = Trip(in_turn(*LEGS), "x y z", "x z", "n m")
    staged = replace(whole, script=in_turn(*(stage(f"{n}", leg) for n, leg in enumerate(LEGS))))
    assert means(staged) == approx(means(whole), rel=1e-12)
    assert sizes(staged)[1] == 1 + 7 + 10 + 4
    assert_conforms(staged, 3_000)


def test_a_result_that_bends_a_tally_may_take_its_name():
    class Capped(Scripted):
        def results(self, end):
            return {"n": np.minimum(end.n, 2)}

    assert means(Capped(count("n", D4), counted="n"))["n"] == approx(7 / 4)


def test_two_endings_each_have_their_own_share_of_a_tally():
    class Paid(Scripted):
        def results(self, end):
            return {"paid": np.where(end.x, end.n, np.nan)}

    out = stage("out", add("x", COIN), when(lambda now: now.x == 1, count("n", D6), stop))
    assert means(Paid(in_turn(out, stage("home", count("n", D4))), counted="n")) == approx(
        {"paid": 3.5, "n": 3, "unresolved": 0}
    )


def test_a_stage_that_no_trial_reaches_is_not_made():
    halted = Scripted(in_turn(stage("a", add("x", D4), stop), stage("b", add("x", D6))))
    assert (sizes(halted), means(halted)["x"]) == ([5], 2.5)


def test_a_die_may_depend_on_the_state():
    die = Varied(("x",), lambda x: Die.parse(f"{x + 1}d6"))
    script = in_turn(add("y", D4), add("x", COIN), add("y", die))
    assert means(Scripted(script, "x y", "y"))["y"] == approx(2.5 + 1.5 * 3.5)


def test_two_ways_that_join_again_both_go_on():
    script = in_turn(add("x", D4), when(lambda now: now.x == 4, put(x=0)), put(y=1), add("x", D6))
    assert means(Scripted(script, "x y", "x y")) == approx({"x": 5, "y": 1, "unresolved": 0})


def test_large_batches_are_split_and_change_nothing(monkeypatch):
    walk = in_turn(add("x", Die.parse("1d300")), add("y", D6), add("x", Die.parse("1d20")))
    monkeypatch.setattr("sims.explore.search._TRANSITIONS_AT_ONCE", 900)
    monkeypatch.setattr("sims.explore.outcomes._ROLLS_AT_ONCE", 70)
    assert means(Scripted(walk, "x y", "x y")) == approx({"x": 161, "y": 3.5, "unresolved": 0})


def test_a_limit_costs_no_states():
    class Tries(Scripted):
        def is_over(self, state):
            return state.x > 0

    tries = Tries(loop(lambda now: now.x == 0, add("x", COIN), count("n", D4), most=3), counted="n")
    assert sizes(tries) == [5]
    assert means(tries) == approx({"x": 7 / 8, "n": 2.5 * 1.75, "unresolved": 1 / 8})
    assert_conforms(tries, 2_000)


TURNS = {
    "a roll": in_turn(add("x", COIN), count("n", D4)),
    "no roll": in_turn(put(y=1), lambda builder: builder.apply(lambda now, roll: {"n": now.x}, {})),
    "a branch": in_turn(add("x", COIN), when(lambda now: now.x == 2, count("n", D6), put(x=0))),
    "a loop": in_turn(put(y=0), loop(lambda now: now.y == 0, add("y", COIN), count("n", COIN))),
    "a way out": in_turn(count("n", D4), add("x", COIN), when(lambda now: now.x == 3, stop)),
}


@pytest.mark.parametrize("turn", TURNS.values(), ids=TURNS)
def test_a_counted_loop_gives_what_its_turns_written_out_do(turn):
    class Paid(Scripted):
        def results(self, end):
            return {"x": end.x, "paid": end.n * (end.x == 3)}

    def around(*middle):
        return Paid(in_turn(add("x", COIN), *middle, add("x", COIN)), "x y", counted="n")

    counted = around(loop(lambda now: now.x != 4, turn, most=5))
    assert means(counted) == approx(means(around(*[when(lambda now: now.x != 4, turn)] * 5)))
    assert_conforms(counted, 2_000)


def test_the_turns_of_a_counted_loop_cost_no_states():
    few, many = (
        Scripted(loop(lambda now: now.x >= 0, TURNS["a branch"], most=n), counted="n")
        for n in (10, 5_000)
    )
    assert sizes(few) == sizes(many)
    assert means(many)["n"] == approx(3.5 * (5_000 / 4 - 1 / 4))


def scoped(*parts):
    return lambda builder: builder.add(Scope(builder.block(in_turn(*parts))))


def either(condition, body, otherwise):
    return lambda builder: builder.when(condition, body, otherwise)


PLACES = {
    "a branch": lambda turns: when(lambda now: now.x == 1, add("x", COIN), turns, count("n", D4)),
    "each way": lambda turns: either(lambda now: now.x == 1, turns, in_turn(put(x=1), turns)),
    "two branches": lambda turns: when(
        lambda now: now.x == 0, add("x", COIN), when(lambda now: now.x == 1, turns), turns
    ),
    "a scope": lambda turns: in_turn(
        when(lambda now: now.x == 1, scoped(turns, count("n", D6)), count("n", D4)), add("x", COIN)
    ),
}


@pytest.mark.parametrize("turn", ["a branch", "a way out"])
@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_a_counted_loop_in_a_branch_costs_no_states_either(place, turn):
    def rule(turns):
        return Scripted(in_turn(add("x", COIN), place(turns)), counted="n")

    few, many = (rule(loop(lambda now: now.x < 4, TURNS[turn], most=n)) for n in (3, 200))
    assert sum(sizes(many)) < 60
    written_out = rule(in_turn(*[when(lambda now: now.x < 4, TURNS[turn])] * 3))
    assert means(few) == approx(means(written_out))
    assert_conforms(few, 2_000)


def test_a_counted_loop_that_is_entered_in_many_ways_takes_its_turns(monkeypatch):
    monkeypatch.setattr("sims.solve.truncation._FIRST_SIZE", 6)
    turns = loop(lambda now: now.x > 0, add("x", D4), most=2)
    assert means(Scripted(in_turn(add("x", D6), turns)))["x"] == approx(3.5 + 2 * 2.5)


@pytest.mark.parametrize("most", [70, 5_000])
def test_a_limit_may_end_a_walk_before_its_end(most):
    walk = Scripted(loop(lambda now: now.x < 100, add("x", Die.parse("1")), most=most))
    assert means(walk)["x"] == min(most, 100)


def test_a_walk_is_followed_until_no_chance_is_left():
    goes_on = Die.coin(0.9)

    def step(builder):
        builder.apply(lambda now, roll: {"x": now.x + 1, "y": 1 - roll.on}, {"on": goes_on})

    walk = Scripted(loop(lambda now: now.y == 0, step), "x y")
    (size,) = sizes(walk)
    assert 2 * math.log(1e-15, 0.9) < size < 3 * math.log(1e-15, 0.9)
    assert means(walk) == approx({"x": 10, "unresolved": 0}, rel=1e-12, abs=1e-15)


def test_a_walk_that_never_closes_is_given_up(monkeypatch):
    monkeypatch.setattr("sims.solve.truncation.MAX_DEPTH", 50)
    walks = (
        Scripted(loop(lambda now, end=end: now.x < end, add("x", Die.parse("1"))))
        for end in (51, 52)
    )
    assert [Model(walk).solve().why_not[:20] for walk in walks] == ["", "trials can last over"]


@pytest.mark.parametrize(("gain", "mean"), [("1", math.inf), ("-1", -math.inf), ("0", 0)])
def test_trials_that_never_end_take_a_tally_with_them(gain, mean):
    trap = in_turn(add("x", D4), loop(lambda now: now.x == 1, count("n", Die.parse(gain))))
    solution = Model(Scripted(trap, counted="n")).solve()
    assert (solution.endless, solution.means["unresolved"], solution.means["n"]) == (
        0.25,
        0.25,
        mean,
    )


@pytest.mark.parametrize(("chance", "counts"), [(2e-13, True), (5e-14, False)])
def test_a_fault_or_a_stray_counts_unless_it_is_negligible(chance, counts):
    def ending(verb, *words):
        halt = lambda builder: getattr(builder, verb)(lambda now: now.x == 1, *words)  # noqa: E731
        return Model(Scripted(in_turn(add("x", Die.coin(chance)), halt)))

    stray = ending("give_up")
    assert ("stray" in stray.solve().why_not, not stray.solve().means) == (counts, counts)
    if counts:
        with pytest.raises(InputError, match="oops"):
            ending("refuse", "oops")
    else:
        assert ending("refuse", "oops").solve().means["x"] == 0


def logged(builder):
    loop(lambda now: now.x < 20, add("x", D6), add("y", D4))(builder)


def test_a_record_is_left_to_the_trials_when_there_is_no_room_for_it(monkeypatch):
    walk = Scripted(logged, "x y", "x y", has_records=True)
    whole = means(walk)
    monkeypatch.setattr(budget, "MAX_STATES", 200)
    solution = Model(walk).solve()
    assert solution.means == approx({"x": whole["x"], "unresolved": 0})
    assert "too many states" in solution.why_not
    assert Model(walk).sample(1, range(4_000)).histograms["y"].mean == approx(whole["y"], abs=0.4)


@pytest.mark.parametrize(
    ("limit", "enough", "words"),
    [
        ("MAX_STATES", 1 + 6 + 9, "too many states"),
        ("MAX_CELLS", 1 + 6 + 9, "too many states"),
        ("MAX_TRANSITION_CELLS", 2 * (6 + 24), "moves between them"),
    ],
)
def test_a_budget_allows_exactly_its_limit(limit, enough, words, monkeypatch):
    rolls = Scripted(in_turn(add("x", D6), add("x", D4)))
    monkeypatch.setattr(budget, limit, enough)
    assert means(rolls)["x"] == approx(6)
    monkeypatch.setattr(budget, limit, enough - 1)
    assert words in Model(rolls).solve().why_not


def test_work_has_a_budget_too(monkeypatch):
    monkeypatch.setattr(budget, "MAX_WORK", 200_000)
    walks = (Scripted(loop(lambda now, n=n: now.x < n, add("x", D6))) for n in (10, 200))
    assert ["work through" in Model(walk).solve().why_not for walk in walks] == [False, True]


def test_totals_with_too_many_values_are_left_to_the_trials(monkeypatch):
    class Squared(Scripted):
        def results(self, end):
            return {"square": end.n**2}

    walk = Squared(
        loop(lambda now: now.x == 0, add("x", COIN), count("n", Die.parse("1")), count("m", D4)),
        counted="n m",
    )
    assert means(walk) == approx({"square": 6, "n": 2, "m": 5, "unresolved": 0}, rel=1e-12)
    monkeypatch.setattr("sims.solve.totals.MAX_TOTALS_WORK", 5_000)
    solution = Model(walk).solve()
    assert (solution.means, solution.why_not) == (
        approx({"n": 2, "m": 5}),
        "the totals can take too many values",
    )


@pytest.mark.parametrize("trials", [10, 1e9])
def test_a_model_is_the_same_after_a_journey_to_a_worker(trials):
    model = Model(process("navigation", lane_days=20), trials)
    there, here = (
        each.sample(1, range(500)) for each in (pickle.loads(pickle.dumps(model)), model)
    )
    assert np.array_equal(there.histograms["days"].weights, here.histograms["days"].weights)
