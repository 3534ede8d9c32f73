"""Saving an explorer's answer as files, by its button or from a cell.

A cell runs again at every Run All, with nobody watching. So it replaces only files that a cell
wrote, and it knows those by a mark that it keeps for each.
"""

import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import ipywidgets

from analysis.catalogue.wording import joined
from analysis.display.export import table_bytes
from analysis.display.saving import FileChange, bytes_at, check_writable, meant, write
from analysis.team.answers import Shown
from analysis.team.buttons import Buttons
from analysis.team.places import MEMORY, digest, from_home
from sims.config.files import FilePath
from sims.values import InputError, quoted

_SHEETS, _PICTURES = ("csv", "xlsx"), ("png", "svg", "pdf")
_TABLES = {"": "table", "-distribution": "spread", "-grid": "grid"}


@dataclass(frozen=True)
class Export:
    """The files that go by one name. A name ending in .xlsx, .svg or .pdf sets that format."""

    stem: Path
    sheet: str
    picture: str

    @staticmethod
    def named(name: FilePath) -> "Export":
        text = str(name).strip()
        if (path := meant(text)).name in ("", "..") or text == "~" or text.endswith(("/", "\\")):
            raise InputError(f"needs a file's name to save as, not {quoted(name)}.")
        kind = path.suffix.lower()[1:]
        stem = path.with_suffix("") if kind in _SHEETS + _PICTURES else path
        return Export(stem, *(kind if kind in each else each[0] for each in (_SHEETS, _PICTURES)))

    @property
    def paths(self) -> list[Path]:
        endings = [*(f"{which}.{self.sheet}" for which in _TABLES), f".{self.picture}"]
        return [Path(f"{self.stem}{ending}") for ending in endings]

    @property
    def there_already(self) -> list[Path]:
        return list(filter(os.path.lexists, self.paths))

    def and_numbered(self) -> Iterator["Export"]:
        yield self
        for number in itertools.count(2):
            yield replace(self, stem=Path(f"{self.stem}-{number}"))

    def save(self, answer: Shown) -> list[FileChange]:
        """A file that this answer has no use for is removed, or it would pass for part of it."""
        tables = (getattr(answer, part) for part in _TABLES.values())
        contents = [None if it is None else table_bytes(it, self.paths[0]) for it in tables]
        contents.append(answer.chart.render(self.picture) if answer.chart else None)
        every = map(FileChange, self.paths, map(bytes_at, self.paths), contents)
        changes = [it for it in every if it.after is not None or self._is_left_over(it.path)]
        for change in changes:
            check_writable(change.path)
        for change in changes:
            change.save()
        return changes

    def _is_left_over(self, path: Path) -> bool:
        """Not so a table that was saved as NAME-grid, say, and has a picture of its own."""
        pictures = (path.with_suffix(f".{kind}") for kind in _PICTURES)
        return path.is_file() and (
            path.stem == self.stem.name or not any(map(Path.exists, pictures))
        )

    def told(self, changes: Sequence[FileChange]) -> str:
        """Where the files went, and what became of any that were there."""
        formats = itertools.product(_SHEETS, _PICTURES)
        namesakes = {path for kinds in formats for path in Export(self.stem, *kinds).there_already}
        sentences = {
            "Saved {}.": [from_home(each.path) for each in changes if each.after is not None],
            "That replaced the earlier {}.": [
                each.path.name for each in changes if None not in (each.before, each.after)
            ],
            "Removed {}, which went with an earlier answer.": [
                each.path.name for each in changes if each.after is None
            ],
            "From an earlier save there is still {}.": sorted(
                path.name for path in namesakes.difference(self.paths)
            ),
        }
        return " ".join(words.format(joined(names)) for words, names in sentences.items() if names)


def save_from_cell(answer: Shown, name: FilePath, replacing: bool) -> str:
    """Unless `replacing`, the name gets a number if it is taken by files that no cell wrote."""
    asked = Export.named(name)
    free = (each for each in asked.and_numbered() if all(map(_is_a_cells, each.there_already)))
    export = asked if replacing else next(free)
    changes = export.save(answer)
    with suppress(InputError):  # Without its mark, a file is only the safer.
        for change in changes:
            write(_mark(change.path), digest(change.after or b"").encode())
    if export == asked:
        return export.told(changes)
    kept = joined([path.name for path in asked.there_already])
    return (
        f"{export.told(changes)} That name keeps {kept} safe, since a cell replaces only its own "
        "files unless you give replace=True."
    )


class SaveAs(Buttons):
    """A name and a button. It offers a name that no file has, and replaces files of any other."""

    def __init__(self, name: str, answer: Callable[[], Shown]) -> None:
        self._usual, self._answer = Export.named(name), answer
        self._offered: str | None = self._unused_name()
        look = {"description": "Save as", "layout": {"width": "29em"}}
        self._name = ipywidgets.Text(self._offered, **look)
        super().__init__(self._name)
        self.add("Save table and picture", self._save)

    def _unused_name(self) -> str:
        return next(it for it in self._usual.and_numbered() if not it.there_already).stem.as_posix()

    def _save(self) -> str:
        answer = self._answer()
        if self._name.value == self._offered:  # Another explorer may have taken it since.
            self._name.value, self._offered = self._unused_name(), None
        export = Export.named(self._name.value)
        changes = export.save(answer)
        for change in changes:
            with suppress(OSError):
                _mark(change.path).unlink()
        if any(each.before is not None for each in changes):
            self.offer({"Undo": partial(_undo, changes)})
        return export.told(changes)


def _undo(changes: Sequence[FileChange]) -> str:
    if edited := [each.path.name for each in changes if bytes_at(each.path) != each.after]:
        raise InputError(f"nothing was undone, because of later changes to {joined(edited)}.")
    for change in changes:
        change.undone().save()
    return f"Put back {joined([from_home(it.path) for it in changes if it.before is not None])}."


def _is_a_cells(path: Path) -> bool:
    return bytes_at(_mark(path)) == digest(bytes_at(path) or b"").encode()


def _mark(path: Path) -> Path:
    return Path(MEMORY, "saved-by-cells", digest(os.fsencode(from_home(path))))
