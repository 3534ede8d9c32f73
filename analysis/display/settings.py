"""Every setting, with its value, kind and meaning."""

import pandas as pd

from analysis.catalogue.register import check_names
from analysis.running.results import frame
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.rules import Pairs, as_text, settings_of, values_of


def rules(*, rules: Rules | FilePath | None = None, set: Pairs = None) -> pd.DataFrame:
    """A row for each setting and written number, with its value, kind and meaning."""
    usual, variant = values_of(load_rules()), load_rules(rules, set)
    check_names(variant)
    rows = [
        {
            "key": ".".join(key),
            "value": as_text(values_of(variant)[key]),
            "kind": str(setting.kind),
            "meaning": setting.meaning,
            "readings": " ".join(f"{name}: {words}" for name, words in setting.readings.items()),
            "default": as_text(usual.get(key, "")),
            "game": setting.game,
        }
        for key, setting in settings_of(variant).items()
    ]
    return frame(rows, list(rows[0]))
