"""Random rules, solved, played and sampled, against a plain interpreter."""

import itertools
from contextlib import suppress

import numpy as np
import pytest
from pytest import approx

from sims import InputError
from sims.language import pools
from sims.language.goals import parse_goal
from sims.program.playing import Play, Playing
from sims.simulate.interpreter import play
from sims.simulate.model import Model
from sims.solve.histogram import Histogram
from tests.sims.language.plain_interpreter import RefusedError, TooManyPathsError, every_ending
from tests.sims.language.random_rules import (
    GIVEN,
    METRICS,
    Author,
    PoolAuthor,
    TableAuthor,
    mechanic_of,
    random_rule,
)
from tests.support import assert_drawn_from, batches, slow


def agrees(text):
    """Whether there was an answer to agree on. If there is none, the rule must be refused."""
    try:
        endings = every_ending(text, GIVEN)
    except RefusedError:
        with pytest.raises(InputError, match=r"mechanics\.random: line \d+"):
            answer(mechanic_of(text).process())
        return False
    process = mechanic_of(text).process()
    model, chances = Model(process), np.array([float(ending.chance) for ending in endings])
    means = model.solve().means
    samples = play(process, 1, range(2_000)), model.sample(1, range(2_000))
    for name in (*dict(METRICS), *process.ending_names):
        truth = Histogram.of(np.array([ending.variables[name] for ending in endings]), chances)
        assert means[name] == approx(truth.mean, rel=1e-9, abs=1e-7), text
        for sample in samples:
            assert_drawn_from(sample.histograms[name], truth, text)
    assert means["unresolved"] == 0
    return True


def answer(process):
    return Model(process).solve(), play(process, 1, range(20_000))


@pytest.mark.parametrize("seeds", batches(30, 6, quick=6), ids=str)
def test_random_rules(seeds):
    assert answered(seeds, Author) >= len(seeds) // 3


# The sizes at which the engine changes its method, made so small that any rule passes them.
THRESHOLDS = {
    "explore.index": {"_A_TRICKLE": 1, "_A_STREAM": 3, "_FEW": 5, "_AT_ONCE": 16, "_SMALL_BOX": 16},
    "explore.outcomes": {"_ROLLS_AT_ONCE": 300},
    "explore.search": {"_TRANSITIONS_AT_ONCE": 500, "_WORTH_MERGING": 1},
    "explore.transitions": {"_FEW": 2, "_AT_ONCE": 7},
    "solve.chain": {"_LARGE_COMPONENT": 2, "_BLOCK": 40, "_WORTH_LEVELS": 1, "DENSE": 3},
    "solve.equations": {"DENSE": 3},
    "solve.truncation": {"_FIRST_SIZE": 2, "_FIRST_DEPTH": 2},
}


@pytest.mark.slow
def test_random_rules_by_the_methods_for_large_ones(monkeypatch):
    for module, sizes in THRESHOLDS.items():
        for name, size in sizes.items():
            monkeypatch.setattr(f"sims.{module}.{name}", size)
    assert answered(range(180, 240), Author) >= 20


@pytest.mark.parametrize("is_large", [slow(False), True])
@pytest.mark.parametrize("batch", [0, *map(slow, range(1, 4))])
def test_random_rules_with_pools(batch, is_large, monkeypatch):
    if is_large:  # Small pools then go the ways that are meant for large ones.
        monkeypatch.setattr(pools, "_SMALL", 0)
        monkeypatch.setattr(pools, "FEW", 1)
        monkeypatch.setattr("sims.solve.truncation._FIRST_SIZE", 1)
    first = 24 * batch + 12 * is_large
    assert answered(range(first, first + 12), PoolAuthor) >= 4


@pytest.mark.parametrize("seeds", batches(10, 6, quick=4), ids=str)
def test_random_rules_with_tables_and_decks(seeds):
    assert answered(seeds, TableAuthor) >= len(seeds) // 3


def answered(seeds, author):
    count = 0
    for seed in seeds:
        with suppress(TooManyPathsError):
            count += agrees(random_rule(seed, author=author))
    return count


def worth(ending):
    return float(ending.chance) * (3 * ending.variables["won"] + ending.variables["gold"] / 2)


def best_of_all_policies(endings, fixed):
    """Tries every way to decide each situation in which a choice that is not `fixed` comes up."""
    open_ones = {at for e in endings for name, at, _ in e.decisions if name not in fixed}
    if len(open_ones) > 8:
        raise TooManyPathsError
    return max(
        sum(
            worth(ending)
            for ending in endings
            if all(takes == fixed.get(name, policy.get(at)) for name, at, takes in ending.decisions)
        )
        for decided in itertools.product((0, 1), repeat=len(open_ones))
        for policy in [dict(zip(open_ones, decided, strict=True))]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("batch", "author"), [*((n, Author) for n in range(4)), (0, PoolAuthor), (0, TableAuthor)]
)
def test_best_play_is_the_best_of_all_policies(batch, author):
    goal, matters = parse_goal("3 * won + gold / 2"), 0
    for seed in range(50 * batch, 50 * batch + 50):
        mechanic = mechanic_of(text := random_rule(seed, choices=True, author=author))
        if not mechanic.choices:
            continue
        first = mechanic.choices[0]
        try:
            endings = every_ending(text, GIVEN)
            plays = {"best": {}, f"always:{first}": {first: 1}, f"never:{first}": {first: 0}}
            truth = {how: best_of_all_policies(endings, fixed) for how, fixed in plays.items()}
        except (RefusedError, TooManyPathsError):
            continue
        truth["random"] = sum(worth(ending) / 2 ** len(ending.decisions) for ending in endings)
        for how, expected in truth.items():
            playing = Playing(mechanic.process(), goal, Play.parse(how, mechanic.choices))
            solved = Model(playing).solve().means["goal"]
            assert solved == approx(expected, rel=1e-9, abs=1e-9), (how, text)
            assert solved <= truth["best"] + 1e-9 * max(1, abs(solved))
        matters += truth["best"] > truth["random"] + 1e-6
    assert matters >= 3
