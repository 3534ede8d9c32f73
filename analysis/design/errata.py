"""A change to the rules, in words that could be pasted into the book."""

import re
from collections.abc import Mapping
from typing import Any

from analysis.catalogue.wording import captioned, joined, spaced
from sims import Rules
from sims.config.settings import Key, Kind, Setting, declared, flatten
from sims.rules import as_text, changes, settings_of, tables_of, values_of, voyage_edits
from sims.values import titled


def errata(before: Rules, after: Rules) -> list[str]:
    """An entry for each setting or written rule that differs."""
    was, settings = values_of(before), settings_of(before) | settings_of(after)
    old, new = tables_of(before), tables_of(after)
    differing = changes(after, before) | changes(before, after)
    rewritten = {key[-1] for key in differing if key in old | new}
    entries = []
    for key in differing:
        if key in old | new:
            entries.append(_of_rule(key[-1], old.get(key), new.get(key)))
        elif key[0] not in rewritten:
            entries.append(_of_setting(key, settings[key], was.get(key), values_of(after).get(key)))
    entries += [
        f"In the voyage, set {'.'.join(key)} to {as_text(value)}."
        for key, value in voyage_edits(after).items()
        if voyage_edits(before).get(key) != value
    ]
    return list(filter(None, entries))


def _of_setting(key: Key, setting: Setting, old: object, new: object) -> str:
    section = captioned(key[0])
    if setting.kind is Kind.HOUSE_RULE:
        return f"{section}. This house rule {'now applies' if new else 'no longer applies'}."
    subject = in_words(key, setting)
    if setting.readings:
        return f"{section}. {subject}: {setting.readings[as_text(new)]}"
    if new is None:
        return f"{section}. {subject}: remove {value_in_words(old)}."
    history = "new" if old is None else f"was {value_in_words(old)}"
    return f"{section}. {subject}: {value_in_words(new)} ({history})."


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


def _of_rule(name: str, old: Mapping[str, Any] | None, new: Mapping[str, Any] | None) -> str:
    old, new = (table if table and table.get("enabled", True) else None for table in (old, new))
    if new is None:
        return f"{captioned(name)}. This rule no longer applies." if old else ""
    moments = [new["on"]] if isinstance(new.get("on"), str) else new.get("on", [])
    numbers = [f"{number} is {value}" for number, value in new.get("numbers", {}).items()]
    opening = [
        "This rule now reads" if old else "A new rule",
        f"for {joined(list(moments))}" if moments else "",
        f"where {joined(numbers)}" if numbers else "",
    ]
    return f"{captioned(name)}. {', '.join(filter(None, opening))}:\n{new['rule'].strip()}"
