"""The notes under the report's figures and tables, for a reader who has never typed a command."""

import re
from collections.abc import Iterable, Iterator

from analysis.catalogue.wording import joined, mid_sentence
from analysis.design.phrasing import occasion_of
from analysis.design.refusals import refusal_in_words, sentences_of
from analysis.reporting.exhibits import Chapter, Dataset, Exhibit
from analysis.reporting.words import without_keys
from sims import Rules
from sims.config.written import HOUSE_RULES
from sims.program.nodes import Side
from sims.rules import written_rules

_SKIPPED = re.compile(r"Skipped (\S+ questions?) about (.+?): (.*)", re.DOTALL)
_SKIPPED_TARGET = re.compile(r"Skipped the target (“.*?”): (.*)", re.DOTALL)
_UNFELT = re.compile(r"No headline question moves with (.+) alone, nor do")
_OF_TARGETS = re.compile(r"(?:(For “.*?”): )?(.*)", re.DOTALL)
_WHO_CHOOSES = tuple(f"The {side} " for side in Side)
# The report's own words for some of the commands' sentences.
_REWORDED = {
    r"No exact value: (.*)": r"A figure here is sampled, since \1",
    r"A trial that ends as (\S+) (.*)": r"A trial that ends as “\1” \2",
    r"The work budget ran out on .*": "Some trials went on too long to follow to their end.",
    r"They count as unresolved, .*": "They count as unresolved, and leave no average.",
}
# A goal or a choice, whose name would read as a slip of grammar without quotation marks.
_NAMED = re.compile(
    r"(wants the most of|^The goal is|of the goal:|^The \w+ chooses) (.+?)"
    r"(?=, (?:and the|so|before|after) | in secret|\.$)"
)
# A line's number is enough, since its rule is printed in its own chapter.
_ITS_CODE = re.compile(r"(?<=\d), `[^`]*`")
_ONE_WORD_OF_CODE = re.compile(r"(?<![^ ])`([^` ]+)`")
# These are about what the command shows or could do next, and are of no use on the page.
_FOR_THE_COMMAND = re.compile(
    r"^(?:Every trial gave|No headline question|Compare on a|To hold it)"
    r"| had run from |`|--\w|\w=\""
)


def notes_in(chapters: Iterable[Chapter], rules: Rules) -> dict[Exhibit | Dataset, list[str]]:
    found: dict[Exhibit | Dataset, list[str]] = {}
    for chapter in chapters:
        notes = _Notes(rules)
        for each in chapter.contents:
            if isinstance(each, Exhibit | Dataset):
                source = each.source if isinstance(each, Exhibit) else each
                found[each] = [*notes.on_refusals(source.refusals), *notes.on(source.remarks)]
    return found


def notes_on_mends(remarks: Iterable[str], rules: Rules) -> list[str]:
    notes = _Notes(rules, "The search for side effects")
    return notes.on(without_who_chooses(remarks))


def without_who_chooses(remarks: Iterable[str]) -> list[str]:
    """Where many rules are named at once, that is left to each rule's own chapter."""
    return [each for each in remarks if not each.startswith(_WHO_CHOOSES)]


def has_skipped(source: Dataset) -> bool:
    return any(map(_SKIPPED.match, source.remarks))


class _Notes:
    """The notes of one chapter, which says a thing once."""

    def __init__(self, rules: Rules, subject: str = "This") -> None:
        self._rules, self._subject = rules, subject
        self._said, self._last_reason = set[tuple[str, str]](), ""

    def on_refusals(self, refusals: Iterable[str]) -> list[str]:
        opening = "There is no answer under these rules"
        return [self._with_reason(opening, each) for each in dict.fromkeys(refusals)]

    def on(self, remarks: Iterable[str]) -> list[str]:
        return [*filter(None, dict.fromkeys(map(self._note, remarks)))]

    def _note(self, remark: str) -> str:
        if skipped := _SKIPPED.match(remark):
            where = joined([*map(occasion_of, re.split(", | and ", skipped[2]))])
            opening = f"{self._subject} leaves out {skipped[1]} {where}, which had no answer"
            return self._with_reason(opening, skipped[3])
        if skipped := _SKIPPED_TARGET.match(remark):
            return self._with_reason(f"The target {skipped[1]} could not be judged", skipped[2])
        if unfelt := _UNFELT.match(remark):
            return self._on_unfelt(re.split(", | and ", unfelt[1]))
        parts = _OF_TARGETS.match(remark)
        assert parts
        whose, text = parts[1] or "", " ".join(self._sentences(parts[2], parts[1] or ""))
        text = without_keys(text, self._rules)
        return f"{whose}, {mid_sentence(text)}" if whose and text else text

    def _on_unfelt(self, keys: list[str]) -> str:
        """A house rule that is switched off moves nothing, and that needs no saying."""
        in_force = {rule.name for rule in self._rules.house_rules}
        off = {name for kind, name in written_rules(self._rules) if kind == HOUSE_RULES} - in_force
        names = [without_keys(key, self._rules) for key in keys if off.isdisjoint(key.split("."))]
        edit = "each of these edits" if names[1:] else "this edit"
        told = f"By itself, {edit} moves no standard question, though it may move others"
        return f"{told}: {'; '.join(names)}." if names else ""

    def _with_reason(self, opening: str, refusal: str) -> str:
        last, self._last_reason = self._last_reason, refusal_in_words(refusal, self._rules)
        if last == self._last_reason:
            return f"{opening}, for the same reason."
        return f"{opening}. {self._last_reason}"

    def _sentences(self, remark: str, whose: str) -> Iterator[str]:
        """One that was already said is left out, unless it is about these very figures."""
        for sentence in sentences_of(_ONE_WORD_OF_CODE.sub(r"“\1”", _ITS_CODE.sub("", remark))):
            matches = ((re.fullmatch(theirs, sentence), ours) for theirs, ours in _REWORDED.items())
            if ours := next((found.expand(ours) for found, ours in matches if found), None):
                yield ours
            elif (whose, sentence) not in self._said and not _FOR_THE_COMMAND.search(sentence):
                self._said.add((whose, sentence))
                yield _NAMED.sub(r"\1 “\2”", sentence)
