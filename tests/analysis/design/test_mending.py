import pytest

import analysis
from analysis.design.mending import mend
from analysis.design.targets import default_targets, default_targets_text, read_targets
from analysis.design.variants import variant_text
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, load_rules
from tests.support import TIRED_NAVIGATOR, exact


def target(name, study, metric, *lines):
    return "\n".join(
        [f'[[targets]]\nname = "{name}"\nstudy = "{study}"\nmetric = "{metric}"', *lines, ""]
    )


@pytest.fixture
def mended(write):
    def mended(*entries):
        targets = read_targets(write("t.toml", "".join(entries))) if entries else default_targets()
        return mend(targets, load_rules(), Sampling.of(10_000, None, 1), Workers())

    return mended


def test_the_default_targets_are_mended_worst_first_and_the_variant_passes(mended, write):
    mending = mended()
    misses = [each.before.miss for each in mending.mends]
    assert misses == sorted(misses, reverse=True)
    worst = mending.mends[0]
    assert (worst.target.is_default, worst.edits) == (True, {"fatigue.free_days": 7})
    assert (
        worst.after.found.estimate
        == exact("fatigue", worst.edits, **worst.after.question.inputs)["dead"]
    )
    assert [each.passage.key for each in worst.errata] == [("fatigue", "save"), ("fatigue", "rest")]
    assert "Now: You can work 7 helm days" in worst.errata[0].text()
    assert "After 6 helm days a +2 mage has 0 levels" in worst.side_effects[0].sentence
    variant = write("mended.toml", variant_text(mending.rules))
    table = analysis.check(write("copy.toml", default_targets_text()), rules=variant)
    assert set(table["verdict"]) == {"pass"}
    assert (mending.passing, mending.failing) == (list(table["target"].unique()), [])


@pytest.mark.parametrize(
    "vary",
    [
        '["lock.dc"]',
        '"lock.dc"',
        '["lock.dc=10..20"]',
        '{ "lock.dc" = "10..20" }',
        "{ lock.dc = [9, 15] }",
    ],
)
def test_a_target_lists_what_to_vary(mended, vary):
    (found,) = mended(target("Open", "lock", "opened", "min = 0.3", f"vary = {vary}")).mends
    assert (found.edit, found.after.shown) == ("lock.dc 18 -> 15", "30.0%")


def test_with_no_list_one_number_moves_up_to_five_steps(mended):
    assert mended(target("Open", "lock", "opened", "min = 0.4")).edits == {"lock.dc": 13}
    mending = mended(target("Open", "lock", "opened", "min = 0.45"))
    (found,) = mending.mends
    assert (found.after, found.edits, mending.failing) == (None, {}, ["Open"])
    assert found.tried == "up to 5 steps each way on the 1 printed number that it depends on"


def test_a_chance_that_one_step_does_not_stir_is_mended_too(write):
    targets = read_targets(write("t.toml", target("Open", "lock", "opened", "min = 0.05")))
    near, far = (
        mend(targets, load_rules(set={"lock.dc": dc}), Sampling.of(1, None, 1), Workers())
        for dc in (23, 40)
    )
    assert near.edits == {"lock.dc": 20}
    assert far.mends[0].tried.endswith("each printed number, none of which moves it")


def test_a_mend_keeps_what_passes_if_it_can_and_says_so_if_not(mended):
    cheap = target("Cheap", "fuel", "crowns", "max = 24")
    fed = target("Fed", "fuel", "crystals_needed", "min = 6")
    assert mended(cheap, fed).edits == {"fuel.crystal_price": 4}
    mending = mended(cheap + 'vary = ["fuel.burn.medium"]\n', fed)
    assert mending.mends[0].breaks == ["Fed"]
    assert (mending.passing, mending.failing) == (["Cheap"], ["Fed"])


def test_mends_that_clash_are_not_both_claimed(mended):
    easy, hard = (
        target("Easy", "lock", "opened", "min = 0.4"),
        target("Hard", "lock", "opened", "max = 0.1"),
    )
    mending = mended(hard, easy)
    assert [each.edits for each in mending.mends] == [{"lock.dc": 13}, {"lock.dc": 19}]
    assert (mending.edits, mending.passing, mending.failing) == (
        {"lock.dc": 13},
        ["Easy"],
        ["Hard"],
    )


def test_a_mend_that_an_earlier_one_spoils_is_found_again(mended):
    less = target("Less", "fuel", "crystals_needed", "max = 3", 'vary = ["fuel.burn.medium"]')
    dear = target("Dear", "fuel", "crowns", "min = 33", "vary = { fuel.crystal_price = '1..20' }")
    mending = mended(less, dear)
    assert mending.mends[1].edits == {"fuel.crystal_price": 6}
    assert mending.edits == {"fuel.burn.medium": 0.5, "fuel.crystal_price": 11}


def test_a_mend_to_a_voyage_is_not_claimed_for_the_variant(mended, write):
    write("v.toml", TIRED_NAVIGATOR)
    vary = "vary = { crew.Isa.con_save = [30] }"
    mending = mended(target("Safe", "voyage", "dead", 'voyage = "v.toml"', "max = 0.01", vary))
    (erratum,) = mending.mends[0].errata
    assert erratum.text() == "In the voyage's file\nSet: crew.Isa.con_save = 30"
    assert (mending.edits, mending.failing) == ({}, ["Safe"])


@pytest.mark.parametrize(
    ("vary", "words"),
    [("['lock.dx']", "lock.dc"), ("['lock.dice']", "list the values"), ("3", "list of keys")],
)
def test_a_bad_vary_is_refused_with_its_place(mended, vary, words):
    with pytest.raises(InputError, match=rf"targets\[1\].*vary.*{words}"):
        mended(target("Open", "lock", "opened", "min = 0.3", f"vary = {vary}"))
