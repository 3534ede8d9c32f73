"""Best play, against linear programming and cases that can be worked by hand."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

from sims import Die, InputError
from sims.explore import budget
from sims.program.nodes import Side
from sims.program.playing import Play, Playing
from sims.program.state import State
from sims.simulate.model import Model
from sims.simulate.replay import retell
from sims.solve.offers import Offers, yes_or_no
from sims.solve.policy import policy_of
from tests.sims.engine.scripted import (
    COIN,
    D4,
    D6,
    Scripted,
    add,
    choose,
    count,
    in_turn,
    loop,
    may,
    put,
    stop,
    when,
)
from tests.support import assert_conforms

ONE = Die.parse("1")


def playing(script, goal, columns="x", shown="x", counted="n"):
    return Playing(Scripted(script, columns, shown, counted, True), tuple(goal.items()))


def means(process):
    return Model(process).solve().means


def always(now):
    return np.ones(np.shape(now.x), bool)


@pytest.mark.parametrize(("size", "reach"), [(12, 12), (260, 260), (400, 3)])
def test_best_play_solves_the_linear_program(size, reach, monkeypatch):
    monkeypatch.setattr("sims.solve.chain._BLOCK", 150)
    generator = np.random.default_rng(size)
    steps = generator.integers(-reach, reach + 1, (2, size, 4)) + np.array([0, 0, 1, 3 * reach])
    target = np.clip(np.arange(size)[:, np.newaxis] + steps, 0, size)
    reward = generator.integers(-9, 10, (2, size, 4))

    def move(way):
        def step(now, roll):
            return {"x": target[way, now.x, roll.die - 1], "n": reward[way, now.x, roll.die - 1]}

        return lambda builder: builder.apply(step, {"die": D4})

    maze = playing(loop(lambda now: now.x < size, may("a", move(1), otherwise=move(0))), {"n": 1})
    flow = np.zeros((2, size, size + 1))
    np.add.at(flow, (*np.indices(target.shape)[:2], target), 0.25)
    bounds = (flow[..., :size] - np.eye(size)).reshape(-1, size), -reward.mean(axis=2).ravel()
    best = linprog(np.ones(size), *bounds, bounds=(None, None)).x[0]
    assert means(maze)["goal"] == approx(best, abs=1e-7)
    if size == 12:
        assert_conforms(maze, 2_000, distributions=False)


REROLL = in_turn(count("n", ONE), add("x", D6), may("again", put(x=0), add("x", D6)))


def test_a_policy_tells_its_offers_and_prices_other_habits():
    process = playing(REROLL, {"x": 1, "n": 10, "": 100})
    offers = Offers(policy_of(process), "again")
    face = offers.sees["x"]
    assert sorted(face) == [1, 2, 3, 4, 5, 6]
    assert (offers.takes.tolist(), offers.gain) == ((face <= 3).tolist(), approx(3.5 - face))
    assert offers.visits == approx([1 / 6] * 6)
    assert offers.goal_with(offers.chance) == means(process)["goal"] == approx(114.25)
    assert offers.goal_with(yes_or_no(face == 1)) == approx(110 + 23.5 / 6)
    (line,), metrics = retell(process, 1, 0)
    assert "worth 113.5 on average if it is taken" in line
    assert "taken." in line or f"and {metrics['goal']:g} if not" in line


def test_two_choices_of_one_name_are_offered_together():
    twice = in_turn(add("x", COIN), may("a", add("y", ONE)), add("z", COIN), may("a", put(z=0)))
    offers = Offers(policy_of(playing(twice, {"x": 1, "y": 1, "z": -1}, "x y z", "x y z")), "a")
    assert (len(offers.takes), offers.visits.sum()) == (2 + 8, approx(2))
    assert (offers.visits * offers.takes).sum() == approx(1.5)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e9])
@pytest.mark.parametrize(("prize", "taken"), [(2e-11, 1), (5e-12, 0), (0, 0), (-1, 0)])
def test_a_tie_is_declined_at_any_scale(prize, taken, scale):
    script, goal = in_turn(put(y=1), may("a", put(x=1))), {"x": prize * scale, "y": scale}
    assert means(playing(script, {**goal, "": 10 * scale}, "x y", "x y"))["x"] == taken


def test_ties_can_be_broken_the_other_way():
    process = playing(in_turn(may("a", put(x=1)), may("b", count("n", ONE))), {"n": -1})
    eager = replace(process, play=Play(takes_ties=True))
    assert [(means(each)["x"], means(each)["n"]) for each in (process, eager)] == [(0, 0), (1, 0)]
    assert policy_of(process).meets_ties
    assert not policy_of(playing(REROLL, {"x": 1})).meets_ties


def test_a_tie_is_taken_only_where_play_would_otherwise_never_end():
    dither = loop(always, may("frill", put(x=1)), may("leave", stop), may("lose", put(y=1), stop))
    assert means(playing(dither, {"y": -1}, "x y", "x y")) == approx(
        {"x": 0, "y": 0, "n": 0, "goal": 0, "unresolved": 0}
    )


def test_the_way_out_of_a_loop_of_ties_keeps_the_choices_that_gain():
    ring = loop(always, may("a", put(x=1), otherwise=put(y=1)), may("leave", stop))
    assert means(playing(ring, {"x": 1, "y": -1}, "x y", "x y"))["goal"] == approx(1)


def test_a_habit_that_never_ends_is_the_worst():
    policy = policy_of(playing(loop(always, may("leave", stop)), {"x": 1}))
    assert Offers(policy, "leave").goal_with(np.array([1, 0])) == -np.inf


def test_a_loop_that_earns_has_no_bound_and_one_that_costs_is_avoided():
    script = loop(always, may("a", count("n", ONE), otherwise=stop))
    with pytest.raises(InputError, match="no bound"):
        means(playing(script, {"n": 1}))
    assert means(playing(script, {"n": -1, "": 1}))["goal"] == 1


@pytest.mark.parametrize("turn", [count("n", ONE), in_turn(add("y", COIN), put(y=0))])
def test_a_trap_is_avoided_whatever_it_earns(turn):
    trap = may("a", put(x=1), loop(always, turn))
    assert means(playing(trap, {"x": 1, "n": 1}, "x y"))["unresolved"] == 0


def test_a_tally_that_results_bend_is_known_to_the_player():
    class Quota(Scripted):
        def results(self, end):
            return {"met": end.n == 5}

    quota = Quota(in_turn(count("n", D4), may("a", count("n", ONE))), "", "", "n")
    assert means(Playing(quota, (("met", 1.0),)))["met"] == approx(0.25)


def test_a_fault_counts_even_if_best_play_would_avoid_it():
    def risky(verb, *words):
        halt = lambda builder: getattr(builder, verb)(lambda now: now.x == 1, *words)  # noqa: E731
        return playing(may("a", add("x", Die.coin(1.5e-13)), halt), {"x": -1})

    with pytest.raises(InputError, match="oops"):
        means(risky("refuse", "oops"))
    with pytest.raises(InputError, match="cannot be worked out: trials can stray"):
        means(risky("give_up"))


def test_a_walk_is_followed_as_far_as_any_play_could_take_it():
    """A coin at each choice would have stopped long before the best play does."""
    push = loop(lambda now: now.x < 150, may("a", add("x", ONE), otherwise=stop))
    assert means(playing(push, {"x": 1}))["x"] == 150


def test_best_play_is_found_without_the_records_and_then_follows_them(monkeypatch):
    def logged(builder):
        loop(
            lambda now: now.x < 9,
            add("y", D4),
            may("a", add("x", D6), otherwise=add("x", ONE)),
            count("n", ONE),
        )(builder)

    whole = means(playing(logged, {"n": -1}, "x y", "y"))
    assert whole["y"] == approx(2.5 * whole["n"])
    assert means(playing(logged, {"y": 1}, "x y", "y"))["goal"] == approx(2.5 * 9)
    monkeypatch.setattr(budget, "MAX_STATES", 60)
    assert means(playing(logged, {"n": -2}, "x y", "y")).keys() == {"n", "goal", "unresolved"}
    with pytest.raises(InputError, match="cannot be worked out: there are too many states"):
        means(playing(logged, {"y": 2}, "x y", "y"))


def test_a_goal_is_needed_only_if_a_choice_can_come_up():
    def asked(face):
        script = in_turn(add("x", D4), when(lambda now: now.x == face, may("a", put(x=0))))
        return Playing(Scripted(script), "there is no goal.")

    assert means(asked(5))["x"] == 2.5
    assert_conforms(asked(5), 500)
    with pytest.raises(InputError, match="there is no goal"):
        means(asked(4))


@pytest.mark.parametrize(
    ("text", "mean"), [("best", 4.25), ("Random", 3.5), ("always:again", 3.5), ("never:again", 3.5)]
)
def test_a_play_is_read_and_written_back(text, mean):
    play = Play.parse(text, ("again",))
    assert str(play) == text.lower()
    assert means(Playing(Scripted(REROLL, counted="n"), (("x", 1.0),), play))["x"] == approx(mean)


@pytest.mark.parametrize("seed", range(12))
def test_where_nothing_is_gained_play_still_ends_and_takes_no_loss(seed):
    """In a maze, declining leads round in circles. Some ways out cost something; one is free."""
    generator, size = np.random.default_rng(seed), 8
    target = np.array([generator.integers(0, size, size), np.arange(size) + 1])
    is_dear = generator.random(size) < 0.3
    shortcut = when(lambda now: is_dear[now.x], may("b", count("n", ONE), stop))

    def move(way):
        return lambda builder: builder.apply(lambda now, roll: {"x": target[way, now.x]}, {})

    maze = loop(
        lambda now: now.x < size, shortcut, may("a", move(1), count("m", ONE), otherwise=move(0))
    )
    fewest = np.append(np.full(size, size), 0)
    for _ in range(size):
        fewest[:size] = np.minimum(fewest[target[0]], fewest[target[1]] + 1)
    found = means(playing(maze, {"n": -1}, counted="n m"))
    assert (found["unresolved"], found["n"], found["m"]) == approx((0, 0, fewest[0]))


def test_a_tally_outside_the_goal_steers_nothing():
    assert means(playing(may("a", count("n", D6)), {"x": 1}))["n"] == 0


def test_a_choice_in_a_state_that_was_never_searched_is_declined():
    policy = policy_of(playing(in_turn(add("x", D4), may("a", add("x", ONE))), {"x": 1}))
    ((at, pick),) = policy.locations_of("a")
    for number, takes in (1, [0, 1, 1, 0]), (2, [0, 0, 0, 0]):
        state = State({"x": np.array([0, 1, 4, 5])})
        _, values, _ = policy.playbook.mix(replace(at.choice, number=number), state, 4)
        assert values[pick.variable].tolist() == takes


def test_a_choice_may_have_any_number_of_actions_and_either_owner():
    """A guess at a die that is seen, which the opponent then moves by up to one either way."""

    def score(builder):
        builder.apply(lambda now, roll: {"n": -abs(now.y + now.z - now.x - 2)}, {})

    guess = choose("y", lambda now: 0, lambda now: 2 * now.x)
    for side, lost in (Side.OPPONENT, 1.25), (Side.PLAYER, 0):
        nudge = choose("z", lambda now: -1, lambda now: 1, side)
        game = playing(in_turn(add("x", D4), guess, nudge, score), {"n": 1}, "x y z")
        assert means(game)["n"] == approx(-lost)
        assert_conforms(game, 500)


def test_a_cycle_is_solved_where_the_last_ones_best_play_would_never_end():
    def walk(builder):
        def step(now, roll):
            return {"x": np.clip(now.x + (2 * now.way - 1) * roll.moves, 0, 120), "n": 1}

        builder.apply(step, {"moves": COIN})

    def stairs(now):  # They are at opposite ends of the two floors.
        return now.x == 120 * now.floor

    floors = loop(
        lambda now: now.floor < 2,
        choose("way", lambda now: 0, lambda now: 1),
        walk,
        when(stairs, add("floor", ONE), put(x=60)),
    )
    process = playing(in_turn(put(x=60), floors), {"n": -1}, "x way floor", "floor")
    assert means(process)["n"] == approx(2 * 60 * 2)
