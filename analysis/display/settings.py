"""Every setting, with its value, kind and meaning."""

from collections.abc import Mapping

import pandas as pd

from analysis.running.results import frame
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.config.settings import setting_of
from sims.rules import as_text, values_of


def rules(
    *, rules: Rules | FilePath | None = None, set: Mapping[str, object] | None = None
) -> pd.DataFrame:
    """A row for each setting of both games: printed, a ruling with its readings, or assumed."""
    usual = values_of(load_rules())
    rows = [
        {
            "key": ".".join(key),
            "value": as_text(value),
            "kind": setting.kind,
            "meaning": setting.meaning,
            "readings": " ".join(f"{name}: {words}" for name, words in setting.readings.items()),
            "default": as_text(usual.get(key, "")),
            "game": setting.game,
        }
        for key, value in values_of(load_rules(rules, set)).items()
        for setting in [setting_of(key)]
    ]
    return frame(rows, list(rows[0]))
