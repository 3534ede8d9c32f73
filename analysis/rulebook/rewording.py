"""Help for a team that words the passages itself."""

import re
from collections.abc import Iterator, Sequence

import tomlkit

from analysis.catalogue.wording import joined
from analysis.rulebook.passages import Excerpt
from sims import Rules
from sims.config.passages import PLACEHOLDER, TITLE, chapter_of, keys_in
from sims.config.written import RuleTable
from sims.rules import changes, wording_of, written_rules
from sims.values import find


def text_table(every: Sequence[Excerpt]) -> str:
    """The passages as a variant's `[text]` table, with their settings left as keys."""
    drafts = {".".join(each.draft_key): each.draft for each in every if each.draft_key}
    return tomlkit.dumps({"text": drafts})


def notes_on_wording(every: Sequence[Excerpt], rules: Rules) -> Iterator[str]:
    """Where a team's wording could part from their rules, and what of it is not printed."""
    changed = [".".join(key) for key in changes(rules)]
    for each in every:
        if each.source and each.draft_key:
            yield from _drift(each, each.source, changed)
        elif each.source and isinstance(rule := written_rules(rules).get(each.key), RuleTable):
            missing = [
                f"{{{name}}}" for name in rule.numbers if not find(name, keys_in(each.draft))
            ]
            if missing:
                yield _left_out(f"{'.'.join(each.key)}.text", missing)
    sections = {name for each in every if each.game for name in chapter_of(each.game).sections}
    worded = {each.key for each in every if each.source}
    for key in wording_of(rules):
        if key[0] in sections and key[-1] != TITLE and key[:2] not in worded:
            why = "is for another reading" if key[2:] else "words a passage that is replaced"
            yield f"text.{'.'.join(key)} {why}, so it is not printed."


def _drift(theirs: Excerpt, ours: Excerpt, changed: list[str]) -> Iterator[str]:
    name, used = ".".join(("text", *theirs.draft_key)), keys_in(theirs.draft)
    has_typed_number = re.search(r"\d", PLACEHOLDER.sub("", theirs.draft))
    missing = [
        f"{{{key}}}"
        for key in dict.fromkeys(keys_in(ours.draft))
        if not find(key, used) and (has_typed_number or key in changed)
    ]
    if missing:
        yield _left_out(name, missing)
    if theirs.draft_key != ours.draft_key:
        yield (
            f"{name} is printed however {'.'.join(ours.ruling)} is read. To tie it to the present "
            f"reading, name it {'.'.join(ours.draft_key)}."
        )


def _left_out(name: str, missing: list[str]) -> str:
    return f"{name} leaves out {joined(missing)}, so it may not say what the rules do."
