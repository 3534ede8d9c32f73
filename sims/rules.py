"""A rule set: every game's default rules, with a designer's changes and written rules."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import PrivateAttr

from sims.config import passages, settings, written
from sims.config.edits import Edits, as_list, like, refuse_misplaced_rule, spelled, voyage_key
from sims.config.files import FilePath, read_toml
from sims.config.schema import Section, Text
from sims.config.settings import Key, Setting
from sims.config.tables import PastedTable
from sims.games import parts, without_clashes
from sims.on_demand import OnDemand
from sims.values import InputError, about, find, fraction, keyed, plain

if TYPE_CHECKING:
    from sims.language.house_rules import HouseRule
    from sims.language.mechanics import WrittenMechanic
    from sims.language.moments import Moment
    from sims.tables.table import Table

Pairs = Mapping[str, object] | str | Iterable[str] | None


def _every_game() -> Any:
    """A class that inherits each game's Section, which its rules.py names after the game."""
    games = {g: getattr(file, f"{g.title()}Rules") for g, file in parts("rules").items()}
    claims = [
        ("helmsim", name, "") for name in ("name", "label", "read", "text", *written.HEADINGS)
    ]
    for game, section in games.items():
        # Inheritance would keep the first of two groups or validators with one name, in silence.
        validators = section.__pydantic_decorators__.model_validators.keys() - vars(Section).keys()
        claims += [(game, name, game) for name in (*section.model_fields, *validators)]
    without_clashes("group of settings or a validator", claims)
    written.every_moment()  # A clash of moments is refused now, not at the first house rule.
    return type("_EveryGame", tuple(games.values()), {"__module__": __name__})


class Rules(_every_game()):  # type: ignore[misc]
    """Every setting of every game, read as `rules.GROUP.KEY`. Get one from `load_rules`."""

    name: Text = "default"
    _values: dict[Key, Any] = PrivateAttr()
    _written: written.Written = PrivateAttr(default_factory=dict)
    _voyage: dict[Key, Any] = PrivateAttr(default_factory=dict)
    _wording: passages.Wording = PrivateAttr(default_factory=dict)
    _put_back: dict[Key, Any] = PrivateAttr(default_factory=dict)

    @cached_property
    def label(self) -> str:
        """The variant's name, and everything that differs from the default or from the variant."""
        changed = (changes(self) | self._put_back | self._voyage).items()
        return "; ".join([self.name, *(f"{'.'.join(k)}={as_text(v)}" for k, v in changed)])

    @cached_property
    def mechanics(self) -> Mapping[str, WrittenMechanic]:
        """The variant's own mechanics, by name."""
        return OnDemand(written.mechanics_in(self._written), partial(_mechanic, self._written))

    @cached_property
    def tables(self) -> dict[str, Table]:
        """The variant's own tables and decks, by name."""
        pasted = self._written.items()
        return {name: it.table(name) for (_, name), it in pasted if isinstance(it, PastedTable)}

    @cached_property
    def house_rules(self) -> tuple[HouseRule, ...]:
        """The house rules in force, in the order in which they run."""
        return tuple(
            table.compiled(name, written.pasted_tables(self._written))
            for (_, name), table in self._written.items()
            if isinstance(table, written.HouseRuleTable) and table.enabled
        )


def load_rules(variant: Rules | FilePath | None = None, set: Pairs = None) -> Rules:
    """The default rules or a variant of them, with any further changes.

    `set` is a mapping from dotted keys to values, or text such as "GROUP.KEY=3". It may also hold
    keys of a voyage, which apply to each voyage that is asked about under these rules.
    """
    if variant is None:
        rules = _default_rules()
    elif isinstance(variant, Rules):
        rules = variant
    elif isinstance(variant, Mapping):
        raise InputError("rules: takes a variant's file. Give a dict of changes as set=.")
    else:
        with about(variant):
            rules = rules_from(read_toml(variant), Path(variant).stem)
    edits = [(settings.split(key), value) for key, value in pairs(set, "set").items()]
    return _changed(rules, edits, rules.name, as_typed=True) if edits else rules


def rules_from(tables: Mapping[str, Any], name: str) -> Rules:
    """The rules of a variant that is already parsed. `name` is used if the variant gives none."""
    given = dict(tables)
    name = given.pop(find("name", given) or "name", name)
    return _changed(_default_rules(), [((key,), value) for key, value in given.items()], name)


def values_of(rules: Rules) -> Mapping[Key, Any]:
    """Each setting's value, as a variant file would hold it."""
    return rules._values


def settings_of(rules: Rules) -> dict[Key, Setting]:
    """What is known of each setting: the games' own, and those of written rules."""
    own = _written_settings(rules._written)
    return {key: own.get(key) or settings.setting_of(key) for key in values_of(rules)}


def choices_of(rules: Rules) -> list[str]:
    """The choices of the house rules, in force or not."""
    tables = rules._written.items()
    compiled = (
        table.compiled(name, written.pasted_tables(rules._written))
        for (_, name), table in tables
        if isinstance(table, written.HouseRuleTable)
    )
    return [choice for rule in compiled for choice in rule.choices]


def dice_of(moment: Moment, rules: Rules) -> object:
    """What its `die` is rolled on under these rules, or None if it has none."""
    if (table := rules.tables.get(moment.table)) and table.has_chances:
        return table.as_rolled().dice
    return values_of(rules).get((moment.name, "dice"), moment.dice or None)


def tables_of(rules: Rules) -> dict[Key, dict[str, Any]]:
    """Each mechanic, house rule and table as a file would hold it, with its numbers as set."""
    return {
        home: table.as_saved() if isinstance(table, PastedTable) else table.as_written()
        for home, table in rules._written.items()
    }


def written_rules(rules: Rules) -> written.Written:
    """Each written rule by its heading, in force or not."""
    return rules._written


def wording_of(rules: Rules) -> passages.Wording:
    """The variant's own words for passages of the book. They change no answer."""
    return rules._wording


def voyage_edits(rules: Rules) -> Mapping[Key, Any]:
    return rules._voyage


def changes(rules: Rules, since: Rules | None = None) -> dict[Key, Any]:
    """The written rules that are new or reworded, and the settings that differ."""
    base = _default_rules() if since is None else since
    reworded = {
        home: table.as_written()
        for home, table in rules._written.items()
        if home not in base._written or base._written[home].definition() != table.definition()
    }
    usual = dict(values_of(base))
    for home in reworded:  # The cells of a new table come with it.
        if isinstance(table := rules._written[home], PastedTable):
            usual |= table.pasted(home[1])
    return reworded | {k: value for k, value in values_of(rules).items() if usual.get(k) != value}


def key_of(rules: Rules, dotted: str) -> Key:
    """A setting's or a voyage's key, spelled properly."""
    typed, values = settings.split(dotted), values_of(rules)
    key = voyage_key(typed, values)
    return settings.spell(typed, values) if key is None else like(key, rules._voyage)


def is_voyage_key(rules: Rules, dotted: str) -> bool:
    return voyage_key(settings.split(dotted), values_of(rules)) is not None


def place_of(rules: Rules, key: Key) -> Key:
    """Where a variant file holds a setting."""
    is_written = key in _written_settings(rules._written)
    return written.place_in(rules._written, key) if is_written else key


def pairs(given: Pairs, what: str) -> dict[str, object]:
    """A mapping, or the one that "KEY=VALUE" or a list of such texts spells."""
    if isinstance(given, Mapping):
        return dict(given)
    if given is None or (isinstance(given, str) and not given):
        return {}
    texts = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return keyed(texts, what, 'be a dict, or text like "KEY=3"')


def as_text(value: object) -> str:
    """A setting's value as `--set` takes it. A written rule's whole table gets a fingerprint."""
    if isinstance(value, Mapping):
        kept = {key: value[key] for key in value.keys() - written.BESIDE_THE_RULE}
        return f"text#{zlib.crc32(json.dumps(kept, sort_keys=True).encode()):08x}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _mechanic(tables: written.Written, name: str) -> WrittenMechanic:
    return written.mechanics_in(tables)[name].compiled(name, written.pasted_tables(tables))


@cache
def _default_rules() -> Rules:
    values = {key: setting.value for key, setting in settings.defaults().items()}
    rules: Rules = Rules.read(settings.as_tables(values))
    rules._values = {key: plain(_look_up(rules, key)) for key in values}
    return rules


def _changed(base: Rules, given: Edits, name: object, as_typed: bool = False) -> Rules:
    """The rules after edits. Those `as_typed` in `set` may have lists as text, and voyage keys."""
    tables, own = base._written, _written_settings(base._written)
    values = {key: value for key, value in values_of(base).items() if key not in own}
    words = [edit for edit in given if passages.is_wording(edit[0]) and edit[0] not in own]
    given = [edit for edit in given if edit not in words]
    for key, value in given:
        refuse_misplaced_rule(key, value)
    if rewrites := [edit for edit in given if written.heading_of(edit[0]) and edit[0] not in own]:
        tables = written.rewritten(tables, rewrites, list(Rules.model_fields))
        own = _written_settings(tables)
    edits = [
        edit
        for key, value in given
        if not written.heading_of(key) or key in own
        for edit in settings.flatten(as_list(value) if as_typed else value, key)
    ]
    written.refuse_inputs(tables, [key for key, _ in edits])
    found, voyage = spelled(edits, values | own, base._voyage, as_typed)
    if numbers := [(written.place_in(tables, k), v) for k, v in found.items() if k in own]:
        tables = written.rewritten(tables, numbers, [])
        own = _written_settings(tables)
    rules = _validated(base, values, {k: v for k, v in found.items() if k not in own}, name)
    rules._values |= {key: setting.value for key, setting in own.items()}
    rules._written, rules._voyage = tables, base._voyage | voyage
    rules._put_back = _put_back(rules, base, found)
    if tables is not base._written:
        written.check_decks(tables)
    if rules.tables:
        usual = values_of(_default_rules())
        for game in parts("own_tables").values():
            game.check(rules, [key for key in usual if rules._values[key] != usual[key]])
    rules._wording = passages.reworded(base._wording, words) if words else base._wording
    if words or (rewrites and rules._wording):
        passages.check_placeholders(rules._wording, rules._values)
    return rules


def _put_back(rules: Rules, base: Rules, edited: Iterable[Key]) -> dict[Key, Any]:
    """The settings that an edit has returned to their defaults, which `changes` would not list."""
    old, new = values_of(base), values_of(rules)
    moved = [*base._put_back, *(key for key in edited if key in old and old[key] != new[key])]
    listed = changes(rules) if moved else {}
    return {key: new[key] for key in moved if key in new and key not in listed}


def _written_settings(tables: written.Written) -> dict[Key, Setting]:
    return dict(pair for (_, name), table in tables.items() for pair in table.settings(name))


def _validated(base: Rules, values: dict[Key, Any], edits: dict[Key, Any], name: object) -> Rules:
    """The rules with edited settings. To keep sweeps quick, only edited groups are checked."""
    groups = {key[0] for key in edits}
    stale = {key: value for key, value in (values | edits).items() if key[0] in groups}
    kept = {group: getattr(base, group) for group in Rules.model_fields}
    rules: Rules = Rules.read(kept | settings.as_tables(stale) | {"name": name})
    rules._values = values | {key: plain(_look_up(rules, key)) for key in stale}
    return rules


def _look_up(table: Any, key: Key) -> Any:
    for name in key:
        if isinstance(table, Section):
            table = getattr(table, name)
        else:
            entries = dict(table)
            table = entries[name] if name in entries else entries[int(fraction(name) or 0)]
    return table
