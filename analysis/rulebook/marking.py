"""A passage as blocks of a document, with what differs from another version of it marked."""

from collections.abc import Iterator
from difflib import SequenceMatcher

from analysis.display.documents import Block, Code, Paragraph, Tabular, words_of
from analysis.rulebook.passages import Excerpt
from analysis.rulebook.written import Cells

# Texts that are less alike than this are different sentences, and marks would only speckle them.
_ALIKE = 0.7


def blocks_of(passage: Excerpt, lead: str, other: Excerpt | None, aside: str) -> Iterator[Block]:
    """The first paragraph opens with `lead`, and the last ends with `aside`."""
    paragraphs = passage.text.split("\n")
    for number, text in enumerate(paragraphs, 1):
        marked = differing_words(text, other.text) if other else frozenset()
        is_first, is_last = number == 1, number == len(paragraphs)
        yield Paragraph(text, lead if is_first else "", marked, aside if is_last else "")
    if passage.table:
        marks = differing_cells(passage.table, other.table) if other else frozenset()
        yield Tabular(passage.table, marks)
    if passage.code:
        yield Code(passage.code)


def differing_words(text: str, other: str) -> frozenset[int]:
    words = words_of(text)
    matcher = SequenceMatcher(None, words, words_of(other), autojunk=False)
    if matcher.ratio() < _ALIKE:
        return frozenset()
    same = {start + n for start, _, size in matcher.get_matching_blocks() for n in range(size)}
    return frozenset(range(len(words))) - same


def differing_cells(table: Cells, other: Cells) -> frozenset[tuple[int, int]]:
    """Each row is held against the other table's row that is most like it."""
    marked = set[tuple[int, int]]()
    for place, row in enumerate(table[1:], 1):
        if row not in other:
            twin = twin_of(row, table, other)
            marked |= {(place, n) for n, cell in enumerate(row) if not twin or twin[n] != cell}
    return frozenset(marked)


def twin_of(row: tuple[str, ...], table: Cells, other: Cells) -> tuple[str, ...] | None:
    """The row that this one replaces: one that opens or else ends as it does, and is now gone."""
    gone = [each for each in other[1:] if each not in table and len(each) == len(row)]
    alike = [*(it for it in gone if it[0] == row[0]), *(it for it in gone if it[1:] == row[1:])]
    return next(iter(alike), None)
