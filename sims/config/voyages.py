"""A voyage file of any game, and its keys as `set` and `vary` name them: `legs.2.repair`."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, get_args, get_origin

from sims.config.files import FilePath, parse_toml, read_text
from sims.config.schema import Section
from sims.config.settings import Key, declared, split
from sims.games import parts, without_clashes
from sims.values import InputError, about, bare, choose, find, is_unset, nearest, plain, quoted

_ANY_ENTRY = "N"


@dataclass(frozen=True)
class VoyageFile:
    """`tables` is what the file holds, and `plan` what its game makes of that.

    `text` is the file as it was typed. An edited voyage has none.
    """

    path: str
    game: str
    plan: Any
    tables: dict[str, Any] = field(compare=False, repr=False)
    text: str = field(default="", compare=False, repr=False)

    def __str__(self) -> str:
        return self.plan.name or Path(self.path).stem

    @cached_property
    def values(self) -> dict[Key, Any]:
        """Every key's value, with the default of each that the file leaves out."""
        return dict(_values(self.plan))

    def value_at(self, dotted: str) -> Any:
        return self.values[self.key_of(dotted)]

    def key_of(self, dotted: str) -> Key:
        return tuple(name for name, _, _ in self._steps(split(dotted)))

    def edited(self, edits: Mapping[str, object]) -> "VoyageFile":
        tables, done = deepcopy(self.tables), set()
        for dotted, value in edits.items():
            if (key := self.key_of(dotted)) in done:
                raise InputError(f"{'.'.join(key)} is given twice.")
            done.add(key)
            *parents, (name, _, section) = self._steps(key)
            table: Any = tables
            for _, at, _ in parents:
                table = table[at if isinstance(at, int) else find(at, table)]
            table[spelled := find(name, table) or name] = value
            if is_unset(value) and type(section).model_fields[name].default in (None, ()):
                del table[spelled]
        return _read(self.path, tables)

    def _steps(self, key: Key) -> Iterator[tuple[str, str | int, Any]]:
        """For each part of a key: its proper spelling, its field or index, and what holds it."""
        node = self.plan
        for depth, typed in enumerate(key):
            with about(".".join(key)):
                if isinstance(node, Section):
                    name = choose(typed, type(node).model_fields, "key")
                    yield name, name, node
                    node = getattr(node, name)
                elif _is_entries(node) and depth < len(key) - 1:
                    index = _index(typed, node, key[depth - 1])
                    yield _names(node)[index], index, node
                    node = node[index]
                else:
                    raise InputError("is not a key of this voyage.")
        if isinstance(node, Section) or _is_entries(node):
            raise InputError(f"{'.'.join(key)}: is a table. Set one of its keys.")


def read_voyage(path: FilePath) -> VoyageFile:
    text = read_text(path)
    return replace(_read(str(path), parse_toml(text)), text=text)


def open_voyage(path: FilePath) -> VoyageFile:
    """`read_voyage`, with the path in front of any refusal."""
    with about(path):
        return read_voyage(path)


def set_up(rules: Any, *, file: VoyageFile) -> Any:
    with about(file.path):
        return parts("voyage")[file.game].set_up(rules, plan=file.plan)


def spell(key: Key) -> Key | None:
    """A key as voyages spell it, or None if it is like no key of any game's voyages."""
    patterns, typed_bare = _patterns(), list(map(bare, key))
    for pattern in patterns:
        if len(pattern) == len(key):
            pairs = zip(pattern, key, strict=True)
            spelled = tuple(typed.strip() if ours == _ANY_ENTRY else ours for ours, typed in pairs)
            if list(map(bare, spelled)) == typed_bare:
                return spelled
    akin = [".".join(pattern) for pattern in patterns if bare(pattern[0]) == bare(key[0])]
    ending_so = (".".join(pattern) for pattern in patterns if [bare(pattern[-1])] == typed_bare)
    if closest := nearest(".".join(key), akin, 0.75) or next(ending_so, None):
        entry = key[1] if len(key) > 2 else "1"
        meant = closest.replace(f".{_ANY_ENTRY}.", f".{entry}.")
        raise InputError(f"unknown voyage key {quoted('.'.join(key))}. Did you mean '{meant}'?")
    return None


@cache
def _plans() -> dict[str, type[Section]]:
    """A game's `voyage` module gives its `PLAN`, and a `set_up(rules, plan=...)` that sails it."""
    plans = {game: voyage.PLAN for game, voyage in parts("voyage").items()}
    # Games may share a voyage's key, but `set` would take a group of that name for a setting.
    keys = [(game, name, "") for game, plan in plans.items() for name in plan.model_fields]
    groups = [(setting.game, key[0], setting.game) for key, setting in declared().items()]
    without_clashes("group of settings", [*keys, *groups])
    return plans


@cache
def _patterns() -> list[Key]:
    def keys(section: type[Section]) -> Iterator[Key]:
        for name, model_field in section.model_fields.items():
            kind, step = model_field.annotation, (name,)
            if get_origin(kind) is tuple:
                kind, step = get_args(kind)[0], (name, _ANY_ENTRY)  # type: ignore[assignment]
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from ((*step, *inner) for inner in keys(kind))
            elif name != "name":
                yield (name,)

    return [key for plan in _plans().values() for key in keys(plan)]


def _read(path: str, tables: dict[str, Any]) -> VoyageFile:
    given, plans = dict(tables), _plans()
    with about("game"):
        game = choose(given.pop(find("game", given) or "game", next(iter(plans))), plans, "game")
    return VoyageFile(path, game, plans[game].read(given), tables)


def _values(section: Section, parent: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in section:
        if isinstance(value, Section):
            yield from _values(value, (*parent, name))
        elif _is_entries(value):
            for label, entry in zip(_names(value), value, strict=True):
                yield from _values(entry, (*parent, name, label))
        elif name != "name":
            yield (*parent, name), plain(value)


def _is_entries(value: object) -> bool:
    return isinstance(value, tuple) and any(isinstance(entry, Section) for entry in value)


def _names(entries: tuple[Section, ...]) -> list[str]:
    """What keys call each entry of a list: its name if a key can hold that, else its number."""
    names = [getattr(entry, "name", None) or "" for entry in entries]
    spellings = list(map(bare, names))
    return [
        name
        if name and "." not in name and not name.isdigit() and spellings.count(bare(name)) == 1
        else str(number)
        for number, name in enumerate(names, 1)
    ]


def _index(typed: str, entries: tuple[Section, ...], heading: str) -> int:
    names, numbers = _names(entries), [str(n) for n in range(1, len(entries) + 1)]
    for labels in numbers, names:
        if found := find(typed, labels):
            return labels.index(found)
    choices = ", ".join(names) if names != numbers or len(names) < 3 else f"1 to {len(names)}"
    raise InputError(f"there is no {quoted(typed)} in {heading}. Choose from: {choices}.")
