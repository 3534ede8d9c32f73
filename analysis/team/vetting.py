"""What must hold before a button saves: a proposal passes, and each rule touched can be played."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from analysis.catalogue.declaration import PLAY
from analysis.catalogue.general import VOYAGE
from analysis.catalogue.register import STUDIES
from analysis.design.checking import Verdict
from analysis.running.question import Question
from analysis.team.places import voyage_file
from analysis.team.variant import Proposal, Variant
from sims import InputError, Rules, load_rules
from sims.config.written import HouseRuleTable, RuleTable
from sims.games import parts
from sims.language.moments import Moment
from sims.program.playing import Playing
from sims.rules import changes, written_rules
from sims.values import about, find

_FEW_TRIALS = {"trials": 200, "workers": 1}


def vet(tried: Variant, rules: Rules) -> list[str]:
    """Refuse `rules` if they are not fit to save. Returns whatever else is worth knowing."""
    notes = []
    with about("not saved"):
        if tried.proposal:
            _check_proposal(tried.proposal)
        for name, table in _touched(rules, load_rules(tried.path)):
            if isinstance(table, HouseRuleTable) and not table.enabled:
                notes.append(f"{name} is switched off in the file: it has enabled = false.")
            else:
                notes += _check_rule(name, table, rules)
    return notes


def questions_on(name: str, table: RuleTable) -> list[Question]:
    """A mechanic's own study. For a house rule, each moment's study, or else a voyage."""
    if not isinstance(table, HouseRuleTable):
        return [Question(name)]
    asked = [
        Question(it.name) if it.name in STUDIES else _voyage_with(it) for it in table.moments()
    ]
    return [each for number, each in enumerate(asked) if each not in asked[:number]]


def voyage_for(moment: Moment) -> Path:
    """The team's voyage, or an example if that is of another game than the moment."""
    games = parts("moments").items()
    return voyage_file(next(game for game, module in games if moment in module.MOMENTS))


def users_of(tables: Collection[str], rules: Rules) -> dict[str, RuleTable]:
    """The rules whose lines name any of these tables."""
    return {
        name: rule
        for (_, name), rule in written_rules(rules).items()
        if isinstance(rule, RuleTable) and any(mentions(rule.code, each) for each in tables)
    }


def mentions(code: str, name: str) -> bool:
    return bool(find(name, re.findall(r"\w+", re.sub("#.*", "", code))))


def _voyage_with(moment: Moment) -> Question:
    return Question(VOYAGE.name, {"file": [voyage_for(moment)]})


def _check_proposal(proposal: Proposal) -> None:
    if proposal.verdict != Verdict.PASS.value:
        raise InputError(
            "the proposal does not meet every target. Give tune more values to vary, or ease a "
            "target."
        )
    if (now := proposal.base.load().label) != proposal.searched:
        raise InputError(
            f"the proposal was found for other rules ({proposal.searched}) than these ({now}), so "
            "it may miss a target. Run tune again, under the variant as it is."
        )


def _touched(rules: Rules, stored: Rules) -> Iterator[tuple[str, RuleTable]]:
    """The rules whose lines or numbers change, or that use a table which does."""
    written = written_rules(rules)
    changed = {key[1] if key in written else key[0] for key in changes(rules, stored)}
    users = users_of(changed & rules.tables.keys(), rules)
    for (_, name), table in written.items():
        if isinstance(table, RuleTable) and (name in changed or name in users):
            yield name, table


def _check_rule(name: str, table: RuleTable, rules: Rules) -> list[str]:
    """Ask with no input given, as later questions will: the controls may be hiding a fault."""
    questions = questions_on(name, table)
    for question in questions:
        with about(f"{question.study} would be refused with the default inputs"):
            # Best play may be too large for one question, which is no fault of the rule.
            play = {PLAY.name: "random"} if question.scenario(rules).choices else {}
            question.with_(**_FEW_TRIALS, **play).run(rules)
    aimless = {each.study: why for each in questions if (why := _why_no_goal(each, rules))}
    notes = [f"In {study}, {why}" for study, why in aimless.items()]
    compiled = (*rules.house_rules, *rules.mechanics.values())
    if not notes or not any(each.name == name and each.choices for each in compiled):
        return notes
    if table.goal is None:
        raise InputError(f"{name} has a choice, but no `goal`. {notes[0]}")
    # A house rule's goal need not suit each of its moments: it may be meant for a voyage.
    if len(aimless) < len(questions):
        return notes
    if isinstance(table, HouseRuleTable):
        with suppress(InputError):
            _voyage_with(table.moments()[0]).with_(goal=table.goal).scenario(rules)
            return notes
    raise InputError(f"{name} has a choice, but its `goal` cannot be used. {notes[0]}")


def _why_no_goal(question: Question, rules: Rules) -> str:
    """Empty if best play has a goal, or needs none."""
    scenario = question.scenario(rules)
    goal = scenario.process.goal if isinstance(scenario.process, Playing) else None
    return goal if scenario.choices and isinstance(goal, str) else ""
