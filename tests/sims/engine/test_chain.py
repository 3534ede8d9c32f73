"""The numbering of states and the solving of chains, against dictionaries and full matrices."""

import numpy as np
import pytest
from pytest import approx

from sims.explore.budget import TooLarge
from sims.explore.index import RowIndex
from sims.explore.transitions import Transitions, certain, joined, merged
from sims.solve.chain import MarkovChain
from tests.support import slow


@pytest.mark.parametrize("spacing", [1, 9, 2**40])
@pytest.mark.parametrize("batch", [7, 100, slow(2_000)])
def test_an_index_numbers_rows_as_a_dictionary_would(batch, spacing):
    generator, index, known = np.random.default_rng(1), RowIndex(2), {}
    for turn in range(1, 13):
        block = generator.integers(-(turn**2), 3 * turn, (2, batch * turn)) * [[1], [spacing]]
        numbers = index.add(block)
        for row, number in zip(map(tuple, block.T), numbers, strict=True):
            assert known.setdefault(row, number) == number
        assert sorted(known.values()) == list(range(index.count))
        assert np.array_equal(index.block[:, numbers], block)
    asked = generator.integers(-35, 35, (2, 3_000)) * [[9], [spacing]]
    assert index.find(asked).tolist() == [known.get(tuple(row), -1) for row in asked.T]


def test_rows_without_columns_are_all_one():
    assert RowIndex(0).add(np.zeros((0, 3), int)).tolist() == [0, 0, 0]


def test_an_index_loses_no_row_as_it_grows():
    for rows in np.random.default_rng(1).integers(10**9, size=(300, 1, 255)):
        numbers = (index := RowIndex(1)).add(rows)
        assert np.array_equal(index.find(rows), numbers)


def chain_of(size, source, target, chance):
    """With two more states, which are stopped."""
    going = merged(size, source, target, np.zeros((0, len(source)), int), chance)
    return MarkovChain(
        joined([going, certain(size + np.arange(2), np.zeros((0, 2), int))]),
        np.arange(size + 2) >= size,
    )


def random_chain(size, knot, seed=1):
    """States lead onward, or back within their knot. They are then numbered at random."""
    generator = np.random.default_rng(seed)
    source = np.arange(size).repeat(4)
    onward = np.minimum(source + generator.integers(0, 9, 4 * size), size + source % 2)
    back = np.maximum(source - generator.integers(0, 9, 4 * size), source // knot * knot)
    target = np.where(np.arange(4 * size) % 4 == 0, back, onward)
    target[1::4] = source[1::4] + 1
    number = np.append(generator.permutation(size), [size, size + 1])
    chance = generator.dirichlet([3] * 4, size).ravel()
    return chain_of(size, number[source], number[target], chance)


def full_matrix(chain, size):
    moves, flow = chain.transitions, np.zeros((size + 2, size + 2))
    np.add.at(flow, (moves.source, moves.target), moves.chance * (moves.source < size))
    return np.eye(size + 2) - flow


@pytest.mark.parametrize(("size", "knot"), [(30, 10), (300, 1), (300, 20), (450, 250)])
@pytest.mark.parametrize("columns", [1, 2])
def test_visits_are_those_of_the_full_matrix(size, knot, columns, monkeypatch):
    monkeypatch.setattr("sims.solve.chain._BLOCK", 150)
    chain, generator = random_chain(size, knot), np.random.default_rng(2)
    for low in 0, -0.5:
        start = generator.uniform(low, 1, (size + 2, columns))
        expected = np.linalg.solve(full_matrix(chain, size).T, start)
        assert np.allclose(chain.visits(start), expected, rtol=1e-10, atol=1e-10)


def test_each_block_leads_only_to_those_before_it(monkeypatch):
    """This rests on the order in which SciPy numbers strongly connected parts."""
    monkeypatch.setattr("sims.solve.chain._BLOCK", 50)
    solved = np.zeros(902, bool)
    blocks = list(random_chain(900, 7).blocks())
    for block in blocks:
        assert solved[block.target[block.leaves]].all()
        solved[block.states] = True
    assert solved.all()
    assert max(block.size for block in blocks) < 50 + 7


def test_a_large_component_is_a_block_alone():
    state = np.arange(700)
    back = np.where((state > 100) & (state < 300), state - 1, state + 1)
    chain = chain_of(700, state.repeat(2), np.ravel([state + 1, back], "F"), np.full(1_400, 0.5))
    assert list(range(100, 300)) in [sorted(block.states) for block in chain.blocks()]


def tangle(size):
    generator = np.random.default_rng(1)
    target = generator.integers(0, size, (size, 5))
    target[:, 0] = size + np.arange(size) % 2
    return chain_of(size, np.arange(size).repeat(5), target.ravel(), np.full(5 * size, 0.2))


def test_a_tangle_is_solved_unless_it_is_too_large():
    chain, start = tangle(400), np.ones((402, 1))
    assert np.allclose(chain.visits(start), np.linalg.solve(full_matrix(chain, 400).T, start))
    with pytest.raises(TooLarge, match="lead back"):
        tangle(9_000).visits(np.ones((9_002, 1)))


def test_a_long_line_is_solved_without_the_slow_way():
    state = np.arange(3_000)
    line = chain_of(3_000, state, state + 1, np.ones(3_000))
    assert line.visits(np.eye(3_002, 1))[:, 0].tolist() == [1] * 3_001 + [0]


def well(size, up):
    """A walk that must climb to the top against the odds, and cannot leave by the bottom."""
    source = np.arange(size).repeat(2)
    target = np.maximum(source + np.tile([1, -1], size), 0)
    return chain_of(size, source, target, np.tile([up, 1 - up], size))


@pytest.mark.parametrize(("size", "up"), [(20, 0.1), (150, 0.3)])
def test_a_chain_that_barely_ends_keeps_its_digits(size, up):
    visits = well(size, up).visits(np.eye(size + 2, 1))[:, 0]
    # What climbs from a level, less what falls back to it, is the one trial that gets out.
    expected = [1 / up]
    for _ in range(size - 1):
        expected.append((1 + (1 - up) * expected[-1]) / up)
    assert visits == approx([*reversed(expected), 1, 0], rel=1e-9)


@pytest.mark.parametrize(("size", "up"), [(1_001, 0.4), (300, 0.01)])
def test_a_chain_that_ends_too_seldom_is_refused(size, up):
    with pytest.raises(TooLarge, match="too seldom"):
        well(size, up).visits(np.eye(size + 2, 1))


@pytest.mark.parametrize("size", [40, 900])
def test_a_move_with_no_chance_leads_nowhere(size):
    target = np.minimum(np.arange(size).repeat(2) + np.tile([0, 1], size), size - 1)
    chance = np.full(2 * size, 0.5)
    chance[20:22] = 1, 0
    moves = Transitions(np.full(size, 2), target, np.zeros((0, 2 * size), int), chance)
    state = np.arange(size)
    assert (
        moves.can_reach(np.isin(state, [3, 30])).tolist()
        == ((state <= 3) | ((state > 10) & (state <= 30))).tolist()
    )
    assert not moves.can_reach(state < 0).any()
