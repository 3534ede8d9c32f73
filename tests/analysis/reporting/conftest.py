import pytest

import analysis
from tests.support import TIRED_NAVIGATOR

VARIANT = """
# Keep this comment.
name = "<i id=marked>Ours</i> & $x$ rules"
chase.open_margin = 1
chase.bands = ["grappling", "close", "near", "far", "speck"]
fatigue.free_days = 20
fuel.crystal_price = 100
travel.across = { fast = 5, normal = 7, slow = 11 }
challenge.pass_share = 0.6
push.cooperation = "best_only"
void.table_ratings = [2, 3, 4, 5, 6, 7]
ships."=</script><img id=marked src=x>" = { size = "large", speed = "fast" }
ships.barge = { size = "large", speed = "slow" }
ships.cutter = { size = "small", speed = "normal" }
"""
TARGETS = """
[[targets]]
name = "Locks <b id=marked>hold</b>"
study = "lock"
inputs = { bonus = 5 }
metric = "opened"
max = 0.3

[[targets]]
name = "No edit can do this"
study = "patrol"
metric = "crowns"
min = 100000

[[targets]]
name = "We get there"
voyage = "our trip.toml"
metric = "arrived"
min = 0.5
"""


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The default report on few trials. Tests must leave it as it is."""
    folder = tmp_path_factory.mktemp("report")
    analysis.report(folder, trials=2_000, workers=1)
    return folder


@pytest.fixture(scope="session")
def variant_report(tmp_path_factory):
    """A team's report, beside its files. Its rules overturn most findings and hold markup."""
    folder = tmp_path_factory.mktemp("variant")
    (folder / "variant.toml").write_text(VARIANT)
    (folder / "targets.toml").write_text(TARGETS)
    (folder / "our trip.toml").write_text(TIRED_NAVIGATOR)
    given = {"rules": folder / "variant.toml", "targets": folder / "targets.toml"}
    analysis.report(folder, **given, trials=2_000, workers=1)
    return folder
