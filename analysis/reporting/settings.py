"""The rules that a report was made under, and where each came from."""

from dataclasses import replace

from analysis.catalogue.wording import capitalised, captioned
from analysis.design.mend_words import as_printed, setting_in_words
from analysis.display.settings import value_in_words
from analysis.display.views import records
from analysis.reporting.desk import Desk
from analysis.reporting.exhibits import Dataset, Exhibit
from analysis.reporting.words import settings_in_words
from sims import load_rules
from sims.config.settings import Key, Kind, Setting
from sims.rules import as_text, key_of, settings_of, values_of


def settings(desk: Desk) -> Dataset:
    """The table of the covered games' settings. A changed one is not marked as printed."""
    rows = desk["rules"].rows
    rows = rows[rows["game"].isin(["", *desk.brief.games])].reset_index(drop=True)
    is_changed = (rows["value"] != rows["default"]) & (rows["kind"] != Kind.HOUSE_RULE)
    rows.loc[is_changed & (rows["default"] == ""), "kind"] = "added"
    rows.loc[is_changed & (rows["default"] != ""), "kind"] = "changed"
    return replace(desk["rules"], rows=rows)


def settings_in_play(desk: Desk) -> Exhibit:
    """The readings taken, and whatever is not as in the default rules."""
    source, names, declared = settings(desk), settings_in_words(desk.rules), settings_of(desk.rules)
    rows = source.rows[~source.rows["kind"].isin([Kind.PRINTED, Kind.ASSUMPTION])]
    body, usual, pasted = [], values_of(load_rules()), desk.rules.tables
    rows = rows[[key_of(desk.rules, key)[0] not in pasted for key in rows["key"]]]
    for row in records(rows):
        key = key_of(desk.rules, row["key"])
        setting, value = declared[key], values_of(desk.rules)[key]
        origin = "our reading" if row["kind"] == Kind.RULING else row["kind"]
        if row["kind"] == "changed":
            origin = f"changed from: {_in_words(key, setting, usual[key])}"
        name = names[row["key"]]
        if setting.kind is Kind.HOUSE_RULE:
            name = captioned(key[0])
        elif not setting.readings:
            name = capitalised(setting_in_words(desk.rules, row["key"]))
        body.append([name, _in_words(key, setting, value), origin, row["key"]])
    caption = "The readings taken, and every setting that is not as in the default rules."
    caption += " The cells of your own tables are in the errata." if pasted else ""
    return replace(source, rows=rows).showing(caption, ["Rule", "In force", "Source", "Key"], body)


def _in_words(key: Key, setting: Setting, value: object) -> str:
    if setting.kind is Kind.HOUSE_RULE and isinstance(value, bool):
        return f"Switched {'on' if value else 'off'}"
    if setting.readings:
        return setting.readings[as_text(value)]
    return value_in_words(value) if isinstance(value, list) else as_printed(".".join(key), value)
