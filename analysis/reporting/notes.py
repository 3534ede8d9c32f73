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
_SKIPPED = re.compile(r"Skipped (.+?) about (.+?): ")
_NOT_EXACT = re.compile(r"No exact value: (.*)")
_UNFELT = re.compile(r"No headline question moves with (.+) alone, nor do")
# A goal or a choice, whose name would read as a slip of grammar without quotation marks.
_NAMED = re.compile(
    r"(wants the most of|^The goal is|of the goal:|^The \w+ chooses) (.+?)"
    r"(?=, (?:and the|so|before|after) | in secret|\.$)"
)
# These are about what the command shows or could do next, and are of no use on the page.
_FOR_THE_COMMAND = re.compile(r"Every trial gave|No headline question|Compare on a|To hold it")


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


def as_notes(remarks: Iterable[str], rules: Rules, said: set[str]) -> list[Note]:
    texts = (" ".join(_sentences(remark, said)) for remark in remarks)
    return [Note(without_keys(text, rules)) for text in dict.fromkeys(texts) if text]


def _sentences(remark: str, said: set[str]) -> Iterator[str]:
    """One that was already `said` is left out, unless it is about these very figures."""
    if skipped := _SKIPPED.match(remark):
        where = joined([*map(occasion_of, re.split(", | and ", skipped[2]))])
        yield f"This leaves out {skipped[1]}, {where}, that could not be answered."
        return
    for sentence in _SENTENCE_END.split(remark):
        if not_exact := _NOT_EXACT.fullmatch(sentence):
            yield f"A figure here is sampled, since {not_exact[1]}"
        elif unfelt := _UNFELT.match(sentence):
            yield f"No standard question is moved by {unfelt[1]} alone, but other answers may be."
        elif sentence not in said and not _FOR_THE_COMMAND.match(sentence):
            said.add(sentence)
            yield _NAMED.sub(r"\1 “\2”", sentence)
