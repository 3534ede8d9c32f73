"""Every setting, with its value, kind and meaning."""

import re

import pandas as pd

from analysis.catalogue.register import check_names
from analysis.catalogue.wording import captioned, joined, spaced
from analysis.inputs.rule_keys import rules_with
from analysis.running.results import frame
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.config.settings import Key, Setting, declared, flatten
from sims.rules import Pairs, as_text, settings_of, values_of
from sims.values import titled


def rules(*, rules: Rules | FilePath | None = None, set: Pairs = None) -> pd.DataFrame:
    """A row for each setting and written number, with its value, kind and meaning."""
    usual, variant = values_of(load_rules()), rules_with(rules, set)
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


def in_words(key: Key, setting: Setting) -> str:
    """The first sentence of a setting's meaning, and which entry of its table this is."""
    if not setting.game:
        return captioned(key[-1])
    root = next(root for root in declared() if key[: len(root)] == root)
    meaning = re.sub(r" \([^()]*\)$", "", setting.meaning.split(". ")[0].rstrip("."))
    entry = ", ".join(map(spaced, key[len(root) :]))
    # A heading that is one table of words explains them, where others name what they hold.
    if (
        len(root) == 1
        and entry
        and all(isinstance(it, str) for _, it in flatten(declared()[root].value))
    ):
        return captioned(entry)
    return f"{meaning} ({entry})" if entry else meaning


def value_in_words(value: object) -> str:
    if isinstance(value, list):
        pairs = any(isinstance(item, list) for item in value)
        items = [titled(item) if isinstance(item, str) else value_in_words(item) for item in value]
        return ("; ".join(items) if pairs else joined(items)) or "none"
    return spaced(as_text(value))
