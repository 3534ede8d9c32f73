"""Saving rules into a variant file: the one way, for `tune --out` and the notebooks' buttons.

`VariantFile.read` notes how the file stands when work begins. Its `revision` merges the result of
that work into the file as it stands by then, and reads the new text back. Nothing is written
until that revision is saved.
"""

from collections.abc import Collection, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.design.toml_text import put
from analysis.display.saving import FileChange, bytes_at, check_name, check_writable, meant
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath, decode, encoded_like, parse_toml, read_bytes, read_text
from sims.config.passages import TEXT, is_wording, wording_key
from sims.config.settings import Key, flatten
from sims.config.tables import TABLES
from sims.rules import (
    changes,
    is_voyage_key,
    place_of,
    rules_from,
    tables_of,
    values_of,
    voyage_edits,
    wording_of,
    written_rules,
)
from sims.values import about, option


@dataclass(frozen=True)
class Revision(FileChange):
    """A change to a variant's file, after which it will load to `rules`.

    `kept` are the keys that someone else changed in it while the work went on.
    """

    after: bytes
    rules: Rules
    kept: list[str]


@dataclass(frozen=True)
class VariantFile:
    """A place to save to. `stored` is the variant that was there, and `layout` its bytes."""

    path: Path
    stored: Rules | None
    layout: bytes

    @staticmethod
    def read(path: FilePath, source: FilePath | None = None) -> "VariantFile":
        """A new file will take its comments and layout from `source`."""
        check_name(path, "a variant", [".toml"])
        check_writable(path := meant(path))
        with about(path):
            data = read_bytes(path) if path.is_file() else None
        if data is None:
            with about(source):
                return VariantFile(path, None, b"" if source is None else read_bytes(source))
        try:
            return VariantFile(path, _loaded(decode(data, path)), data)
        except InputError as fault:
            raise InputError(f"{path} is there already and is not a variant: {fault}") from None

    def check_fits(self, base: Rules, varied: Container[str]) -> None:
        """Refuse to save `base` here if the file would lose a setting other than those varied."""
        if self.stored is None:
            return
        for key in sorted(changes(self.stored).keys() & changes(self.stored, base).keys()):
            if (name := ".".join(key)) not in varied:
                raise InputError(
                    f"{self.path} sets {name}, which would be lost. Name another file, or start "
                    f"from that one with {option('rules')}."
                )

    def revision(
        self, rules: Rules, name: str | None = None, whole: Collection[Key] = (), typed: str = ""
    ) -> Revision:
        """The file as it is now, with what `rules` changes of the variant that was read.

        `name` is for a file that is made from nothing. The written rules in `whole` are saved even
        if only their words differ. If the file has none of them yet, it takes them as `typed`.
        """
        with about(f"{self.path}: was not saved"):
            refuse_voyage_keys(rules)
            before = bytes_at(self.path)
            layout = self.layout if before is None else before
            text, kept = decode(layout, self.path), list[str]()
            if before is None and not layout:
                text = _named("", rules, name)
            elif before is not None and (self.stored is None or before != self.layout):
                rules, kept = _merged(rules, _loaded(text), self.stored or load_rules())
            if typed and not written_rules(_loaded(text)).keys() & set(whole):
                text = _with_appended(text, typed)
            after = encoded_like(layout, _with_rules(text, rules, whole))
        return Revision(self.path, before, after, rules, kept)


def refuse_voyage_keys(rules: Rules, varied: Iterable[str] = ()) -> None:
    keys = [key for key in varied if is_voyage_key(rules, key)]
    if keys := keys + [".".join(key) for key in voyage_edits(rules)]:
        raise InputError(
            f"a variant cannot hold {keys[0]}, which belongs to a voyage. To keep a value of it, "
            "edit the voyage's file."
        )


def _merged(ours: Rules, theirs: Rules, start: Rules) -> tuple[Rules, list[str]]:
    """Both sides' edits of `start`, and the keys of those that are theirs alone."""
    edits, apart = changes(ours, start), _differences(ours, theirs)
    kept = {key: place for key, place in _differences(theirs, start).items() if key in apart}
    for key in edits.keys() & apart.keys():
        # A written rule's place holds those of its numbers, so one may lie within the other.
        if any(all(map(str.__eq__, apart[key], place)) for place in kept.values()):
            raise InputError(f"{'.'.join(key)} was edited there in the meantime.")
    merged = load_rules(theirs, {".".join(key): value for key, value in edits.items()})
    return merged, [".".join(key) for key in kept]


def _differences(one: Rules, other: Rules) -> dict[Key, Key]:
    """Each key on which they differ, with its place in a file."""
    sides = (one, other), (other, one)
    return {key: place_of(this, key) for this, that in sides for key in changes(this, that)}


def variant_text(rules: Rules, source: FilePath | None = None, name: str | None = None) -> str:
    """A variant file that loads to `rules`, with the comments and layout of `source`."""
    text = "" if source is None else read_text(source)
    return _with_rules(_named(text, rules, name) if name or source is None else text, rules)


def _named(text: str, rules: Rules, name: str | None) -> str:
    own = "Tuned" if rules.name == load_rules().name else rules.name
    return put(text, ("name",), name or own)


def _with_appended(text: str, typed: str) -> str:
    """As it was, if the file's layout leaves no room for more headings."""
    longer = f"{text.rstrip()}\n\n{typed.strip()}\n"
    with suppress(InputError):
        _loaded(longer)
        return longer
    return text


def _with_rules(text: str, rules: Rules, whole: Collection[Key] = ()) -> str:
    written, earlier = tables_of(rules), _loaded(text)
    stored = {home: table.as_written() for home, table in written_rules(earlier).items()}
    # A pasted table's cells are written into its rows.
    homes = [(TABLES, key[0]) if key[0] in rules.tables else key for key in changes(rules, earlier)]
    for home in dict.fromkeys([*whole, *homes]):
        if home in written:
            text = _with_table(text, home, written[home], stored.get(home, {}))
    for key in changes(rules, _loaded(text)):
        if key not in written:
            text = put(text, place_of(rules, key), values_of(rules)[key])
    text = _with_wording(text, rules)
    if wrong := list(_differences(_loaded(text), rules)):
        raise InputError(f"{'.'.join(wrong[0])} would not read back as intended.")
    return text


def _with_wording(text: str, rules: Rules) -> str:
    """The team's passages, each at the place where the file has it already, if it does."""
    if not wording_of(rules):
        return text
    stored = wording_of(_loaded(text))
    places = {wording_key(at): at for at, _ in flatten(parse_toml(text)) if is_wording(at)}
    for key, words in wording_of(rules).items():
        if stored.get(key) != words:
            text = put(text, places.get(key, (TEXT, ".".join(key))), words)
    return text


def _with_table(text: str, place: Key, table: Mapping[str, Any], stored: Mapping[str, Any]) -> str:
    """Only what differs is written, so that the rest keeps its spelling and its comments."""
    for field in dict.fromkeys([*table, *stored]):
        value, old = table.get(field), stored.get(field)
        if isinstance(value, dict) and isinstance(old, dict) and list(value) == list(old):
            text = _with_table(text, (*place, field), value, old)
        elif value != old:
            text = put(text, (*place, field), value)
    return text


def _loaded(text: str) -> Rules:
    return rules_from(parse_toml(text), "unnamed")
