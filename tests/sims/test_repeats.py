from sims.repeats import Memo, without_repeats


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
def test_what_is_old_large_or_unhashable_is_done_again():
    assert done(Memo(2), "abcba") == list("abca")
    assert done(Memo(2, lambda result: 10**6), "aa") == ["a", "a"]
    assert done(Memo(2), [[], []]) == [[], []]
