"""What to change: each failing target with its evidence, its mends and what else those move."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

import pandas as pd

from analysis.catalogue.wording import capitalised, figure, mid_sentence
from analysis.design.checking import Judgement
from analysis.design.mend_words import (
    departure_in_words,
    edits_in_words,
    named,
    neighbours_in_words,
    rest_in_words,
    what_to_try,
    what_was_tried,
)
from analysis.design.mending import Failure, Mend, Mending
from analysis.design.phrasing import metric_phrase, result_phrase
from analysis.design.questions import headlines
from analysis.design.refusals import refusal_in_words
from analysis.design.side_effects import most_telling
from analysis.design.targets import Target
from analysis.design.voyage_edits import Edits, is_to_a_voyage, of_the_variant, parts_of
from analysis.reporting.brief import Brief
from analysis.reporting.citations import unused_name
from analysis.reporting.facts import Claim
from analysis.rulebook.errata import as_lines
from analysis.running.question import Question, call
from analysis.running.results import frame
from sims import Rules
from sims.config.voyages import VoyageFile

_TIED = "There are two figures because best play has options that are equally good for the goal."


@dataclass(frozen=True)
class Download:
    """A file with a mend in it: the variant, or else this `voyage`."""

    path: str
    voyage: VoyageFile | None = None

    @property
    def title(self) -> str:
        return f"the voyage “{self.voyage}”" if self.voyage else "the rules"


@dataclass(frozen=True)
class Remedy:
    """One mend. `action` is its edit in words."""

    label: str
    action: str
    mend: Mend
    files: list[Download]
    outcome: Claim
    effects: list[Claim]


@dataclass(frozen=True)
class Advice:
    """About one failing target. It has either `remedies` or a `dead_end`."""

    target: str
    evidence: Claim
    caution: Claim | None
    remedies: list[Remedy]
    dead_end: list[Claim]

    @property
    def outcome(self) -> Claim:
        return self.remedies[0].outcome if self.remedies else self.dead_end[-1]

    @property
    def claims(self) -> list[Claim]:
        mended = (claim for each in self.remedies for claim in (each.outcome, *each.effects))
        return list(filter(None, [self.evidence, self.caution, *mended, *self.dead_end]))


@dataclass(frozen=True)
class Combined:
    """The combined edits in words, and what is true of exactly those."""

    actions: list[str]
    claims: list[Claim]


def advice_on(
    failure: Failure, rank: int, mending: Mending, brief: Brief, caution: Claim | None
) -> Advice:
    before, name = failure.before, failure.target.name
    evidence = f"{_told(before, brief.rules)}, where the target is {before.wanted}"
    remedies = [
        Remedy(
            label := f"{rank}{letter}",
            edits_in_words(brief.rules, mend.edits, failure.target.voyages),
            mend,
            _downloads(label, failure.target, mend.edits, brief.rules),
            _outcome(before, mend.after, mend.edits, brief),
            [*_on_other_targets(mend, failure.target, mending, brief), *_effects(mend, brief)],
        )
        for letter, mend in zip(ascii_lowercase, failure.mends, strict=False)
    ]
    dead_end = [] if remedies else list(_dead_end(failure, brief))
    tie = "" if math.isnan(before.found.exact_if_taken) else _TIED
    return Advice(name, Claim(evidence, (before.question,), tie), caution, remedies, dead_end)


def _downloads(label: str, target: Target, edits: Edits, rules: Rules) -> list[Download]:
    files: dict[str, VoyageFile | None] = {}
    if of_the_variant(rules, edits):
        files[unused_name(target.name, (), "-")] = None
    for voyage in target.voyages if is_to_a_voyage(rules, edits) else ():
        files[unused_name(f"voyage {Path(voyage.path).stem}", files, "-")] = voyage
    return [Download(f"mends/{label}-{name}.toml", voyage) for name, voyage in files.items()]


def _outcome(before: Judgement, after: Judgement, edits: Edits, brief: Brief) -> Claim:
    """It names the target's worst case again only if that is now another one."""
    is_another = after.inputs != before.inputs
    told = mid_sentence(_told(after, brief.rules, with_inputs=is_another))
    told = f"no case of the target does worse than this one: {told}" if is_another else told
    return Claim(f"With that edit, {told}", (after.question.with_(set=edits),))


def _on_other_targets(mend: Mend, own: Target, mending: Mending, brief: Brief) -> Iterator[Claim]:
    others = (each.target.name for each in mending.failures if each.target != own)
    also = [name for name in others if name not in mend.failing]
    for verb, names in ("breaks", mend.breaks), ("also mends", also):
        if names:
            yield Claim(f"It {verb} {named(names)}", _check(brief, mend.edits, own, names))


def _effects(mend: Mend, brief: Brief) -> Iterator[Claim]:
    moved, in_the_rules = mend.side_effects, of_the_variant(brief.rules, mend.edits)

    def both_ways(question: Question) -> tuple[Question, Question]:
        edits = mend.edits if question.study_in(brief.rules).takes_voyage else in_the_rules
        return question.with_(set=edits), question

    for near in mend.neighbours:
        text, detail = neighbours_in_words(near)
        yield Claim(text, both_ways(near.question), detail)
    told, rest = most_telling([each for each in moved.shifts if each.is_clear])
    for each in told:
        yield Claim(each.sentence.removesuffix("."), both_ways(each.question))
    if rest:
        yield Claim(rest_in_words(rest), (*(q for it in rest for q in both_ways(it.question)),))
    compare = (call("compare", set=in_the_rules, **brief.only_games),)
    if moved.refusal:
        why = refusal_in_words(moved.refusal, brief.rules)
        yield Claim("With it, a headline question has no answer", compare, why)
    elif in_the_rules and not told:
        noise = " by more than sampling noise" if moved.shifts else ""
        yield Claim(f"No other headline answer moves{noise}", compare)


def _dead_end(failure: Failure, brief: Brief) -> Iterator[Claim]:
    opening = "No playable edit was found that mends it"
    tried = what_was_tried(failure, brief.rules)
    if (nearest := failure.nearest) is None:
        nearer = " None of them comes any nearer." if failure.misses else ""
        yield Claim(opening, _check(brief, {}), f"{tried}{nearer} {what_to_try(failure)}")
        return
    target = failure.target
    yield Claim(opening, _check(brief, nearest.edits, target, [target.name]), tried)
    miss = f"The nearest miss is to {edits_in_words(brief.rules, nearest.edits, target.voyages)}"
    then = _outcome(failure.before, nearest.worst[target.name], nearest.edits, brief)
    yield Claim(f"{miss}. {then.text}", then.questions, what_to_try(failure))


def together(mending: Mending, brief: Brief) -> Combined | None:
    if not (edits := mending.edits):
        return None
    passing, failing, check = mending.passing, mending.failing, _check(brief, edits)
    count = figure(len(passing) + len(failing), "targets")
    outcome = f"pass {len(passing)} of {count}, but not {named(failing)}" if failing else ""
    these = f"these {len(edits)} edits" if len(edits) > 1 else "this edit"
    claims = [Claim(f"With exactly {these}, the rules {outcome or 'pass every target'}", check)]
    if broken := [name for name in failing if name in mending.met]:
        claims.append(Claim(f"That breaks {named(broken)}, which the rules pass today", check))
    for each in mending.departures:
        text, detail = departure_in_words(each, brief.rules, failing)
        shown = _check(brief, each.clash.edits) if each.clash and each.clash.spoiled else ()
        claims.append(Claim(text, (*shown, *check), detail))
    actions = [capitalised(edits_in_words(brief.rules, {k: v})) for k, v in edits.items()]
    return Combined(actions, claims)


def _check(
    brief: Brief, edits: Edits, own: Target | None = None, names: Sequence[str] = ()
) -> tuple[Question, ...]:
    """`check` would put an edit of `own`'s voyage in every voyage, so `names` are asked apart."""
    if not (own and is_to_a_voyage(brief.rules, edits)):
        return (call("check", brief.targets, **({"set": edits} if edits else {})),)
    targets = (each for each in brief.targets if each.name in names)
    parts = (part for each in targets for part in parts_of(each, brief.rules, edits, [own]))
    return tuple(
        case.question.with_(set=its) for part, its in parts for case in part.cases(brief.rules)
    )


def mends_table(failures: Sequence[Failure]) -> pd.DataFrame:
    """A row for each failing target, with its first mend."""
    rows = [
        {"target": each.target.name, "study": before.question.study, "inputs": before.inputs}
        | {"metric": before.metric.name, "unit": before.metric.unit, "wanted": before.wanted}
        | {"before": before.found.estimate, "trials": before.found.trials}
        | {"edit": first.edit if first else "", "after": first and first.after.found.estimate}
        | {"errata": as_lines(first.errata if first else [])}
        | {"other_edits": "\n".join(mend.edit for mend in each.mends[1:])}
        | {"nearest_miss": each.nearest.told if each.nearest else ""}
        for each in failures
        for before, first in [(each.before, next(iter(each.mends), None))]
    ]
    columns = ["target", "study", "inputs", "metric", "unit", "wanted", "before", "edit", "after"]
    return frame(rows, [*columns, "trials", "errata", "other_edits", "nearest_miss"])


def _told(case: Judgement, rules: Rules, with_inputs: bool = True) -> str:
    """A case's result as a sentence, in the words of a headline if one asks the same."""
    asked = case.question
    for headline in headlines():
        is_alike = (headline.study, headline.metric) == (asked.study, asked.metric)
        if is_alike and _unusual(headline, rules) == _unusual(asked, rules):
            return headline.answer(case.shown)
    whole = result_phrase(case.metric, asked.study_in(rules), asked.inputs)
    phrase = whole if with_inputs else metric_phrase(case.metric)
    return asked.measuring(asked.metric, phrase).answer(case.shown)


def _unusual(question: Question, rules: Rules) -> dict[str, object]:
    usual = {each.name: each.default for each in question.study_in(rules).inputs}
    return {name: value for name, value in question.inputs.items() if value != usual.get(name)}
