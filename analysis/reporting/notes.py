"""The notes under the report's figures and tables, for a reader who has never typed a command."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from analysis.catalogue.wording import joined
from analysis.design.phrasing import occasion_of
from analysis.reporting.exhibits import Chapter, Dataset, Exhibit
from analysis.reporting.words import without_keys
from sims import Rules

_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_SKIPPED = re.compile(r"Skipped (.+?) about (.+?): (.*)", re.DOTALL)
_NOT_EXACT = re.compile(r"No exact value: (.*)")
# These are about what the command shows or could do next, and are not true of the page.
_FOR_THE_COMMAND = re.compile(r"Every trial gave the same|Compare on a study|To hold it still")


@dataclass(frozen=True)
class Note:
    """Sentences, and perhaps the `message` of a refusal, which is shown as it was given."""

    text: str
    message: str = ""


def notes_in(chapters: Iterable[Chapter], rules: Rules) -> dict[Exhibit | Dataset, list[Note]]:
    found: dict[Exhibit | Dataset, list[Note]] = {}
    for chapter in chapters:
        said = set[str]()
        for each in chapter.contents:
            if isinstance(each, Exhibit | Dataset):
                source = each.source if isinstance(each, Exhibit) else each
                refused = [Note("Not answered under these rules:", why) for why in source.refusals]
                found[each] = [*dict.fromkeys(refused), *as_notes(source.remarks, rules, said)]
    return found


def as_notes(remarks: Iterable[str], rules: Rules, said: set[str]) -> Iterator[Note]:
    """A sentence that was already `said` is left out, unless it is about these very figures."""
    sentences = []
    for remark in remarks:
        if skipped := _SKIPPED.fullmatch(remark):
            where = joined([*map(occasion_of, re.split(", | and ", skipped[2]))])
            yield Note(f"This leaves out {skipped[1]}, {where}:", skipped[3])
            continue
        for sentence in _SENTENCE_END.split(remark):
            if not_exact := _NOT_EXACT.fullmatch(sentence):
                sentences.append(f"A figure here is sampled, since {not_exact[1]}")
            elif sentence not in said and not _FOR_THE_COMMAND.match(sentence):
                said.add(sentence)
                sentences.append(sentence)
    if sentences:
        yield Note(without_keys(" ".join(dict.fromkeys(sentences)), rules))
