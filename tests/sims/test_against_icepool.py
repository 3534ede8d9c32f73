from itertools import product

import pytest
from icepool import d6, d10, d20
from pytest import approx

from sims.simulate.model import Model
from tests.sims import by_icepool
from tests.support import exact, process, slow


@pytest.mark.parametrize("capture", ["win_at_close", "reach_close"])
@pytest.mark.parametrize(
    ("text", "die"), [("1d20", d20), slow("2d10", 2 @ d10), slow("3d6", 3 @ d6)]
)
def test_chases(capture, text, die):
    starts = enumerate(["close", "near", "far"])
    for edge, (band, start), roll, margin in product([-3, 0, 4], starts, by_icepool.ROLLS, [2, 5]):
        changes = {"chase.capture": capture, "chase.dice": text, "chase.open_margin": margin}
        ours = exact("chase", changes, runner_bonus=edge, start=start, runner_roll=roll)
        assert ours["escaped"] == approx(
            by_icepool.chase(edge, band, capture, die, roll, margin), 1e-9
        )


@pytest.mark.parametrize("edition", ["2024", "2014"])
@pytest.mark.parametrize("night", ["none", "heals"])
def test_fatigue(edition, night):
    for days, save in product([3, 4, 7, 12, 15], [-1, 2, 8]):
        changes = {"exhaustion.edition": edition, "fatigue.nightly_rest": night}
        ours = exact("fatigue", changes, days=days, con_save=save)
        theirs = by_icepool.fatigue(days, save, edition, night == "heals")
        assert ours["exhaustion"] == approx(float(theirs.mean()), 1e-9)
        assert ours["dead"] == approx(float(theirs.probability(6)), 1e-9)


@pytest.mark.parametrize(
    ("charts", "dark_rim", "dc", "roll"),
    [
        ("none", False, 15, "normal"),
        ("old", False, 15, "advantage"),
        ("old", True, 20, "normal"),
        ("fresh", True, 20, "advantage"),
    ],
)
def test_navigation_and_fuel(charts, dark_rim, dc, roll):
    for days, bonus in product([1, 4], [0, 6]):
        trip = {"lane_days": days, "nav_bonus": bonus, "charts": charts, "dark_rim": dark_rim}
        halves = by_icepool.navigation(days, bonus, dc, roll)
        assert exact("navigation", **trip)["days"] == approx(float(halves.mean()) / 2, 1e-9)
        crystals = halves.map(lambda time: -(-time // 6))
        ours = exact("fuel", ship="skiff", off_lane=True, crystals=days, **trip)
        assert ours["crystals_needed"] == approx(float(crystals.mean()), 1e-9)
        assert ours["stranded"] == approx(float(crystals.probability(">", days)), 1e-9)


@pytest.mark.parametrize(
    ("name", "dc"), [("storm_dock", 12), ("wreck_field", 15), ("narrow_gap", 20)]
)
def test_the_whole_distribution_of_hazard_damage(name, dc):
    ours = Model(process("hazard", hazard=name, pilot_bonus=2)).tally_distribution("damage")
    theirs = by_icepool.hazard(dc, 2)
    assert list(ours.values) == list(theirs.outcomes())
    assert ours.weights == approx([float(chance) for chance in theirs.probabilities()], 1e-9)
