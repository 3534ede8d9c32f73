import weakref

import numpy as np

from sims.repeats import Memo, forget, without_repeats


def done(memo, keys):
    """The keys for which work was done."""
    worked = []
    for key in keys:
        assert memo.once(key, lambda key=key: worked.append(key) or [key]) == [key]
    return worked


def test_work_is_remembered_only_within_the_outermost_block():
    memo = Memo(9)
    assert done(memo, "aa") == ["a", "a"]
    with without_repeats():
        with without_repeats():
            assert done(memo, "aba") == ["a", "b"]
        assert done(memo, "abc") == ["c"]
        assert done(Memo(9), "a") == ["a"]
    with without_repeats():
        assert done(memo, "a") == ["a"]


@without_repeats()
def test_what_is_old_or_unhashable_is_done_again():
    assert done(Memo(2), "abcba") == list("abca")
    assert done(Memo(2), [[], []]) == [[], []]


@without_repeats()
def test_a_large_result_is_kept_only_until_the_next_is_begun():
    memo = Memo(9, np.size)
    first = weakref.ref(memo.once("a", lambda: np.zeros(10_000)))
    assert first() is memo.once("a", list)
    assert memo.once("b", first) is None


def test_what_lasts_is_kept_from_block_to_block_until_it_is_forgotten():
    memo = Memo(9, lasts=True)
    with without_repeats():
        assert done(memo, "a") == ["a"]
    assert done(memo, "abb") == ["b"]
    forget()
    assert done(memo, "a") == ["a"]


@without_repeats()
def test_work_done_afresh_takes_the_place_of_the_old():
    memo = Memo(3)
    memo.once("a", list)
    assert [memo.afresh("b", lambda n=n: n) for n in range(5)] == [*range(5)]
    assert (memo.once("a", str), memo.once("b", str)) == ([], 4)
