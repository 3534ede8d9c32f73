import pytest

import analysis


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    """The default report on few trials. Tests must leave it as it is."""
    folder = tmp_path_factory.mktemp("report")
    analysis.report(folder, trials=5_000, workers=1)
    return folder


@pytest.fixture(scope="session")
def variant_report(tmp_path_factory):
    """A report on rules that overturn most findings, with markup in its names."""
    folder = tmp_path_factory.mktemp("variant")
    variant = folder / "variant.toml"
    variant.write_text(
        """
        name = "<i id=marked>Ours</i> & $x$"
        chase.open_margin = 1
        fatigue.free_days = 20
        fuel.crystal_price = 100
        travel.across = { fast = 5, normal = 7, slow = 11 }
        challenge.pass_share = 0.6
        push.cooperation = "best_only"
        void.table_ratings = [2, 3, 4, 5, 6, 7]
        ships."=</script><img id=marked src=x>" = { size = "large", speed = "fast" }
        """
    )
    analysis.report(folder, rules=variant, targets=analysis.example("targets"), trials=5_000)
    return folder
