"""The button that saves into a team's variant. It shows the change first, and can undo it."""

import difflib
import re
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from pathlib import Path

import ipywidgets

from analysis.catalogue.wording import joined
from analysis.design.variants import Revision
from analysis.display.saving import FileChange, bytes_at, write, writing
from analysis.display.views import in_notebook
from analysis.team.buttons import Buttons
from analysis.team.notes import noting, paragraphs
from analysis.team.places import MEMORY, digest, from_home
from analysis.team.variant import Variant
from analysis.team.vetting import vet
from sims import InputError, Rules, load_rules
from sims.config.files import decode
from sims.rules import as_text, values_of
from sims.values import quoted

# The kernel knows a cell only as it was last run. JupyterLab marks one that was edited since.
_UNLESS_EDITED = """<style>
.helmsim-edited, .jp-mod-dirty .helmsim-keeper .widget-hbox { display: none !important; }
.jp-mod-dirty .helmsim-edited { display: block !important; }
</style><b class="helmsim-edited">The cell has been edited. Run it again before you save.</b>"""
_RELOAD = "If it is open in a tab, choose File > Reload from Disk there before you edit it."
_TINTS = {"+": "rgba(0,160,60,.18)", "-": "rgba(230,40,40,.18)"}


class Keeper(Buttons):
    """Saves what the variant is trying. `shown` may refuse, or give it with the controls' values.

    The button reads `words()`, followed by the name of the file.
    """

    def __init__(
        self,
        variant: Variant,
        words: Callable[[], str] = lambda: "Save into",
        shown: Callable[[], Variant] | None = None,
    ) -> None:
        super().__init__()
        self._variant, self._words, self._shown = variant, words, shown or (lambda: variant)
        self._last = variant.destination
        self.children = (ipywidgets.HTML(_UNLESS_EDITED), *self.children)
        self.add_class("helmsim-keeper")
        self._lay_out()

    def _lay_out(self) -> None:
        self._row.children = ()
        self.add(f"{self._words()} {self._variant.destination.name}", self._propose)
        if _undoing(self._last):
            self.add("Undo the last save", self._propose_undo)

    def _propose(self) -> str:
        tried = self._shown()
        with noting() as notes:
            if (revision := tried.revision()) is None:
                return "Nothing to save: those are the rules already."
            notes += vet(tried, revision.rules)
        notes += _losses(revision, load_rules(tried.path), tried.typed)
        return self._ask(revision, "Save this change", partial(self._save, revision), notes)

    def _save(self, previewed: Revision) -> str:
        with noting():
            if self._shown().revision() != previewed:
                return f"The file or the controls have changed since you looked. {self._propose()}"
        write(_copy_for(previewed), previewed.before or b"")
        is_in_use = previewed.path == self._variant.path or self._variant.chosen is None
        previewed.save()
        self._last = previewed.path
        self._lay_out()
        next_step = (
            "Run the notebook again for answers under the new rules."
            if is_in_use
            else f'To use it, start with workbench("{previewed.path.name}").'
        )
        return f"Saved in {from_home(previewed.path)}. {_RELOAD} {next_step}"

    def _propose_undo(self) -> str:
        if (change := _undoing(self._last)) is None:
            raise InputError(
                f"{self._last.name} has changed since that save, and undoing it would lose that. "
                f"Copies from before each save are in {from_home(self._last.parent / MEMORY)}."
            )
        return self._ask(change, "Undo it", partial(self._undo, change), [])

    def _undo(self, change: FileChange) -> str:
        change.save()
        with writing(copy := _copy_for(change.undone())):
            copy.unlink(missing_ok=True)
        self._lay_out()
        if change.after is None:
            return f"Removed {from_home(change.path)}, which that save had made."
        return f"{from_home(change.path)} is as it was before that save. {_RELOAD}"

    def _ask(self, change: FileChange, yes: str, act: Callable[[], str], notes: list[str]) -> str:
        answers = {yes: act, "Cancel": lambda: "Nothing was changed."}
        self.offer(answers, _difference_html(change) + paragraphs(*notes))
        verb = "make" if change.before is None else "remove" if change.after is None else "change"
        return (
            f"This would {verb} {from_home(change.path)}. Lines with + come, and those with - go."
        )


def _copy_for(save: FileChange) -> Path:
    """Where the file is kept as it was before this save. It outlasts the button and the kernel.

    The name comes from what was saved, so no copy is found for a file that was edited since.
    """
    ending = ".absent" if save.before is None else save.path.suffix
    return (
        save.path.parent / MEMORY / f"{save.path.stem}-before-{digest(save.after or b'')}{ending}"
    )


def _undoing(path: Path) -> FileChange | None:
    """The change that undoes the save which left the file as it is, if a save did."""
    if (now := bytes_at(path)) is None:
        return None
    if (earlier := bytes_at(_copy_for(FileChange(path, b"", now)))) is not None:
        return FileChange(path, now, earlier)
    return FileChange(path, now, None) if _copy_for(FileChange(path, None, now)).exists() else None


def _losses(revision: Revision, stored: Rules, typed: str) -> Iterator[str]:
    """What is easily missed among the lines that change."""
    old, new, books = values_of(stored), values_of(revision.rules), values_of(load_rules())
    replaced = [
        f"{'.'.join(key)} = {as_text(value)} "
        + (f"becomes {as_text(new[key])}" if key in new else "goes")
        for key, value in old.items()
        if value != new.get(key) and value != books.get(key)
    ]
    if replaced and revision.before is not None:
        yield f"It replaces what the file sets: {joined(replaced)}."
    before, after = _texts(revision)
    for whose, text in ("file", before), ("cell", typed):
        if lost := [it.strip() for it in re.findall(r"#.*", text) if it.strip() not in after]:
            yield f"These comments of the {whose} are not kept: {joined([*map(quoted, lost)])}."


def _texts(change: FileChange) -> list[str]:
    with noting():  # Any warning about the encoding has been given.
        return [decode(it, change.path) if it else "" for it in (change.before, change.after)]


def _difference_html(change: FileChange) -> str:
    before, after = (text.splitlines() for text in _texts(change))
    lines = list(difflib.unified_diff(before, after, n=2))[3:]
    rows = (
        f'<div style="background:{_TINTS.get(line[0], "none")}">'
        f"{'⋯' if line[0] == '@' else escape(f'{line[0]} {line[1:]}')}</div>"
        for line in lines
    )
    return in_notebook(f'<pre style="white-space:pre-wrap;margin:0">{"".join(rows)}</pre>')
