"""The last step of the work: the rules as a book would print them."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Self

from analysis.catalogue.register import check_names
from analysis.catalogue.wording import joined
from analysis.design.questions import games_named
from analysis.display import documents
from analysis.display.documents import Block, Paragraph
from analysis.display.saving import check_name, write
from analysis.display.views import in_notebook
from analysis.inputs.rule_keys import rules_with
from analysis.rulebook.chapters import chapter_blocks, errata_blocks
from analysis.rulebook.passages import passages
from analysis.rulebook.rewording import notes_on_wording, text_table
from sims import InputError, Rules
from sims.config.files import FilePath
from sims.config.passages import chapter_of
from sims.rules import Pairs, voyage_edits
from sims.values import option


class Book(str):
    """A document in Markdown. `html` is the same as a page, and `notes` are for its editor."""

    html: str
    notes: list[str]
    _body: str

    @classmethod
    def of(cls, title: str, blocks: Sequence[Block], notes: list[str], text: str = "") -> Self:
        made = cls(text or documents.markdown(blocks))
        made.html, made._body = documents.page(title, blocks), documents.html(blocks)
        made.notes = notes
        return made

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        notes = documents.html(Paragraph(aside=note) for note in self.notes)
        return in_notebook(notes + self._body)


def book(
    *,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    games: Collection[str] | str | None = None,
    errata: bool = False,
    clean: bool = False,
    keys: bool = False,
    out: FilePath | None = None,
) -> Book:
    """Each game's travel chapter under these rules, as Markdown. `out` saves it as .md or .html.

    What differs from the book as printed is marked, unless `clean`. With `errata`, it is only
    those passages, as they were and as they now read. With `keys`, it is every passage as a line
    of a variant's `[text]` table, to be reworded.
    """
    if errata + clean + keys > 1:
        raise InputError(f"give only one of {joined([*map(option, ('errata', 'clean', 'keys'))])}.")
    if out is not None:
        check_name(out, "the book", [".txt"] if keys else documents.ENDINGS)
    variant, covered = rules_with(rules, set), list(dict.fromkeys(games_named(games or None)))
    check_names(variant)
    if edits := voyage_edits(variant):
        raise InputError(
            f"{'.'.join(next(iter(edits)))} is a key of a voyage, which no book prints."
        )
    every = [each for each in passages(variant).values() if each.game in ("", *covered)]
    title = joined([chapter_of(game).title for game in covered])
    notes = list(dict.fromkeys(notes_on_wording(every, variant)))
    if keys:
        text = text_table(every)
        made = Book.of(title, [documents.Code(text)], notes, text)
    elif errata:
        made = Book.of(f"Errata: {title}", list(errata_blocks(variant, covered)), notes)
    else:
        made = Book.of(title, list(chapter_blocks(variant, covered, not clean)), notes)
    if out is not None:
        is_page = Path(out).suffix.lower() in documents.PAGE_ENDINGS
        write(out, (made.html if is_page else made).encode())
    return made
