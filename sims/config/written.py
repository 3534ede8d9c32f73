"""The mechanics, house rules and pasted tables of a variant, and their settings.

The rule language is imported only when a variant has one, since most commands read none.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import permutations
from textwrap import dedent, indent
from typing import TYPE_CHECKING, Annotated, Any, Self, cast

from pydantic import Field, model_validator

from sims.config.passages import check_rule_text, prose
from sims.config.readers import Reader, dice_or_between, lines_of
from sims.config.schema import Names, Section, Switch, Text
from sims.config.settings import Key, Kind, Setting
from sims.config.tables import TABLES, PastedTable
from sims.games import parts, without_clashes
from sims.language.moments import PARTS, RULE, WHOLE_VOYAGE, Moment
from sims.values import (
    MAX_VALUE,
    InputError,
    about,
    bare,
    choose,
    find,
    is_switch_word,
    nearest,
    option,
    quoted,
    switch,
)

if TYPE_CHECKING:
    from sims.language.house_rules import HouseRule
    from sims.language.mechanics import WrittenMechanic
    from sims.tables.table import Table

MECHANICS, HOUSE_RULES = "mechanics", "house_rules"
MAX_WRITTEN = 200
MAX_CHECKED_AT_ONCE = 30_000  # Characters. Later rules are checked when a question needs them.
_MAX_NAMES = 100
# The keys of a table that can change while it stays the same rule.
BESIDE_THE_RULE = {"enabled", "numbers", "question", "text", "cells"}
_NUMBER = dice_or_between(-MAX_VALUE, MAX_VALUE)


def _value(given: object) -> Any:
    return switch(given) if is_switch_word(given) else _NUMBER.read(given)


def _unit(given: object) -> str:
    if not isinstance(given, str) or len(given) > 60 or not given.isprintable():
        raise InputError(f'must be a unit, such as "chance" or "days", not {quoted(given)}.')
    return "chance" if bare(given) == "chance" else given.strip()


_Values = Annotated[
    dict[str, Annotated[bool | int | str, Reader(_value)]], Field(max_length=_MAX_NAMES)
]
_Code = Annotated[str, lines_of("rule")]
_Units = Annotated[dict[str, Annotated[str, Reader(_unit)]], Field(max_length=_MAX_NAMES)]


class RuleTable(Section):
    """What the two kinds of written rule have in common."""

    text: Annotated[str, Reader(prose)] | None = None
    numbers: _Values = Field(default_factory=dict)
    metrics: _Units = Field(default_factory=dict)
    goal: Text | None = None

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        """Refuse `Hits` beside `hits`, which `set` and the options could not tell apart."""
        for heading, table in self:
            names = list(table) if isinstance(table, dict) else []
            for name in names:
                if (first := find(name, names)) != name:
                    raise InputError(
                        f"{heading}: '{first}' and '{name}' are too alike. Rename one."
                    )
        return self

    @model_validator(mode="after")
    def _text_can_be_printed(self) -> Self:
        with about("text"):
            check_rule_text(self.text or "", self.values)
        return self

    @property
    def values(self) -> dict[str, bool | int | str]:
        """What its `text` may print."""
        return self.numbers

    def as_written(self) -> dict[str, Any]:
        """The table as a variant would hold it, with the rule's text last."""
        table = self.model_dump(mode="json", exclude_defaults=True)
        return dict(sorted(table.items(), key=lambda item: _ORDER.index(item[0])))

    def definition(self) -> dict[str, Any]:
        """The parts that make it a different rule: not its numbers' values, switch or words."""
        table = self.model_dump(mode="json", exclude=BESIDE_THE_RULE)
        return table | {"numbers": sorted(self.numbers), **self.texts}

    @property
    def texts(self) -> dict[str, str]:
        """Its lines, under the key of each text that it has."""
        return {part: text.strip() for part in PARTS if (text := getattr(self, part, None))}

    @property
    def code(self) -> str:
        """Its lines for a reader. Unless there is only a `rule`, each text is under its key."""
        texts = {part: dedent(getattr(self, part)).strip("\n").rstrip() for part in self.texts}
        if list(texts) == [RULE]:
            return texts[RULE]
        return "\n".join(f"{part}:\n{indent(text, '    ')}" for part, text in texts.items())

    def settings(self, name: str) -> Iterator[tuple[Key, Setting]]:
        for number, value in self.numbers.items():
            yield (name, number), Setting("", value, Kind.PRINTED, f"A number of {name}.")


class MechanicTable(RuleTable):
    question: Text | None = None
    inputs: _Values = Field(default_factory=dict)
    rule: _Code

    @property
    def values(self) -> dict[str, bool | int | str]:
        return self.inputs | self.numbers

    def compiled(self, name: str, tables: tuple[Table, ...] = ()) -> WrittenMechanic:
        from sims.language.mechanics import WrittenMechanic

        inputs, numbers = tuple(self.inputs.items()), _as_variables(self.numbers)
        metrics = tuple(self.metrics.items())
        fields = name, self.rule, inputs, numbers, metrics, self.goal, self.question or "", tables
        types = tuple(map(type, self.inputs.values()))
        return cast(WrittenMechanic, _checked(WrittenMechanic, fields, types))


class HouseRuleTable(RuleTable):
    on: Annotated[Names, Field(min_length=1)]
    enabled: Switch = True
    replaces: Switch = False
    lasts: Text | None = None
    before: _Code | None = None
    rule: _Code | None = None
    after: _Code | None = None

    @model_validator(mode="after")
    def _can_be_placed(self) -> Self:
        if taken := find("enabled", self.numbers):
            raise InputError(f"numbers: '{taken}' is the switch of the whole rule. Rename it.")
        if (self.before, self.rule, self.after) == (None, None, None):
            raise InputError("rule: is missing. A house rule needs a `before`, `rule` or `after`.")
        self._span()
        return self

    def _span(self) -> str | None:
        """What it `lasts` for, spelled properly."""
        contests = [moment.name for moment in self.moments() if moment.verdicts]
        with about("lasts"):
            return self.lasts and choose(self.lasts, [*contests, WHOLE_VOYAGE], "span")

    def moments(self) -> tuple[Moment, ...]:
        with about("on"):
            names = dict.fromkeys(choose(typed, every_moment(), "moment") for typed in self.on)
        return tuple(every_moment()[name] for name in names)

    def compiled(self, name: str, tables: tuple[Table, ...] = ()) -> HouseRule:
        from sims.language.house_rules import HouseRule

        numbers, metrics = _as_variables(self.numbers), tuple(self.metrics.items())
        shared = name, self.rule, self.moments(), numbers, metrics, self.goal
        own = self.before, self.after, self.replaces, self._span()
        return cast(HouseRule, _checked(HouseRule, (*shared, *own, tables)))

    def settings(self, name: str) -> Iterator[tuple[Key, Setting]]:
        meaning = f"Whether this house rule, on {', '.join(self.on)}, is in force."
        yield (name, "enabled"), Setting("", self.enabled, Kind.HOUSE_RULE, meaning)
        yield from super().settings(name)


HEADINGS: dict[str, type[MechanicTable | HouseRuleTable | PastedTable]] = {
    MECHANICS: MechanicTable,
    HOUSE_RULES: HouseRuleTable,
    TABLES: PastedTable,
}
_ORDER = (
    *("question", "on", "enabled", "replaces", "lasts", "text"),
    *("inputs", "numbers", "metrics", "goal", *PARTS),
)
Written = dict[Key, MechanicTable | HouseRuleTable | PastedTable]


def heading_of(key: Key) -> str | None:
    return find(key[0], HEADINGS)


def place_in(written: Written, key: Key) -> Key:
    """`luck.points` as a variant holds it: `house_rules.luck.numbers.points`."""
    home = next(home for home in written if home[1] == key[0])
    if isinstance(table := written[home], PastedTable):
        return (*home, "cells", *key[1:])
    return (*home, "numbers", key[1]) if key[1] in table.numbers else (*home, key[1])


def pasted_tables(written: Written) -> tuple[Table, ...]:
    return tuple(it.table(home[1]) for home, it in written.items() if isinstance(it, PastedTable))


def mechanics_in(written: Written) -> dict[str, MechanicTable]:
    return {name: it for (_, name), it in written.items() if isinstance(it, MechanicTable)}


def refuse_inputs(written: Written, keys: list[Key]) -> None:
    """Refuse a change to a mechanic's input, which is given with the question and is no setting."""
    for name, table in mechanics_in(written).items():
        for key in keys:
            if bare(key[0]) == bare(name) and (found := find(key[-1], table.inputs)):
                raise InputError(
                    f"{found} is an input of {name}, not one of its numbers. Ask with "
                    f"{option(found)}, or move it to `numbers`."
                )


def rewritten(written: Written, edits: list[tuple[Key, Any]], groups: list[str]) -> Written:
    """The written rules after edits, each of which gives a whole table or one key of a table."""
    tables: dict[Key, Any] = {}
    for typed, value in (each for edit in edits for each in _by_rule(*edit)):
        heading, inner = choose(typed[0], HEADINGS, "heading"), typed[2:]
        others = [name for kind, name in (*written, *tables) if kind == heading]
        home: Key = heading, find(typed[1], others) or typed[1].strip()
        if inner:
            table = tables.setdefault(home, written[home].as_written() if home in written else {})
            with about(".".join((*home, *inner))):
                _put(table, inner, value)
        elif home in tables:
            raise InputError(f"{'.'.join(home)} is given twice.")
        else:
            tables[home] = dict(value)
        if len(written.keys() | tables.keys()) > MAX_WRITTEN:
            raise InputError(
                f"is past the limit of {MAX_WRITTEN} mechanics, house rules and tables."
            )
    found = dict(written)
    for home, table in tables.items():
        with about(".".join(home)):
            others = [name for heading, name in written if heading == home[0]]
            if (
                home not in written
                and not any(find(part, table) for part in (*PARTS, "rows"))
                and (meant := nearest(home[1], others, 0.7))
            ):
                raise InputError(f"there is no such rule. Did you mean '{meant}'?")
            _check_name(
                home[1], [*groups, MECHANICS, HOUSE_RULES, *(o[1] for o in found if o != home)]
            )
            found[home] = HEADINGS[home[0]].read(table)
            if isinstance(pasted := found[home], PastedTable):
                pasted.table(home[1])
    # A change to a table may spoil any rule that uses it.
    checked = 0
    for home in found if any(heading == TABLES for heading, _ in tables) else tables:
        if not isinstance(rule := found[home], PastedTable) and checked < MAX_CHECKED_AT_ONCE:
            rule.compiled(home[1], pasted_tables(found))
            checked += sum(map(len, rule.texts.values()))
    return found


def check_decks(written: Written) -> None:
    """Refuse two house rules in force that share a deck."""
    if tables := pasted_tables(written):
        in_force = (
            rule.compiled(name, tables)
            for (_, name), rule in written.items()
            if isinstance(rule, HouseRuleTable) and rule.enabled
        )
        for one, other in permutations(in_force, 2):
            one.check_shares_no_deck(other)


def _by_rule(key: Key, value: Any) -> Iterator[tuple[Key, Any]]:
    """An edit of everything under a heading, as one edit for each rule."""
    if len(key) < 3 and not isinstance(value, Mapping):
        raise InputError(
            f"{'.'.join(key)}: each rule needs a heading with its name, in single brackets: "
            f"[{heading_of(key)}.NAME]."
        )
    if len(key) == 1:
        for name, table in value.items():
            yield from _by_rule((*key, str(name)), table)
    else:
        yield key, value


def _put(table: dict[str, Any], key: Key, value: object) -> None:
    name = find(key[0], table) or key[0]
    if len(key) == 1:
        table[name] = value
    elif isinstance(inner := table.get(name, {}), dict):
        table[name] = dict(inner)
        _put(table[name], key[1:], value)
    else:
        raise InputError(f"{name} is not a table.")


def _check_name(name: str, taken: list[str]) -> None:
    if not re.fullmatch(r"[^\W\d_][\w' -]{0,59}", name):
        raise InputError(
            "a name starts with a letter, and has up to 60 letters, digits, spaces and underscores."
        )
    if clash := find(name, taken):
        raise InputError(f"'{clash}' is the name of a group of settings. Give this rule another.")


@lru_cache(maxsize=2 * MAX_WRITTEN)
def _checked(kind: Any, fields: tuple[Any, ...], types: tuple[type, ...] = ()) -> Any:
    """Cached, since a sweep changes one rule of many. `types` tells a switch from the number 1."""
    return kind(*fields)


def _as_variables(values: Mapping[str, bool | int | str]) -> tuple[tuple[str, int | str], ...]:
    return tuple((name, v if isinstance(v, str) else int(v)) for name, v in values.items())


@cache
def every_moment() -> dict[str, Moment]:
    games = parts("moments").items()
    return without_clashes("moment", ((g, m.name, m) for g, file in games for m in file.MOMENTS))
