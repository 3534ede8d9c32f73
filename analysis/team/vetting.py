"""What must hold before a button saves: a proposal passes, and each rule touched can be played."""

import re
from collections.abc import Iterator

from analysis.catalogue.declaration import PLAY
from analysis.catalogue.general import VOYAGE
from analysis.catalogue.register import STUDIES
from analysis.design.checking import Verdict
from analysis.running.question import Question
from analysis.team.places import voyage_file
from analysis.team.variant import Proposal, Variant
from sims import InputError, Rules, load_rules
from sims.config.tables import PastedTable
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


def questions_on(table: HouseRuleTable) -> list[Question]:
    """For each moment of a house rule, its study, or else a voyage. The first moment's leads."""
    moments = table.moments()
    games = dict.fromkeys(game_of(each) for each in moments if each.name not in STUDIES)
    studies = [Question(each.name) for each in moments if each.name in STUDIES]
    voyages = [Question(VOYAGE.name, {"file": [voyage_file(game)]}) for game in games]
    return studies + voyages if moments[0].name in STUDIES else voyages + studies


def game_of(moment: Moment) -> str:
    return next(game for game, module in parts("moments").items() if moment in module.MOMENTS)


def _mentions(table: RuleTable, name: str) -> bool:
    """Whether a rule's lines hold this name, such as a table's."""
    return bool(find(name, re.findall(r"\w+", re.sub("#.*", "", table.code))))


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
    for (_, name), table in written.items():
        if not isinstance(table, PastedTable) and (
            name in changed or any(_mentions(table, each) for each in changed & rules.tables.keys())
        ):
            yield name, table


def _check_rule(name: str, table: RuleTable, rules: Rules) -> list[str]:
    """Ask with no input given, as later questions will: the controls may be hiding a fault."""
    questions = questions_on(table) if isinstance(table, HouseRuleTable) else [Question(name)]
    aimless, mechanics = {}, rules.mechanics.values()
    for question in questions:
        with about(f"{question.study} would be refused with the default inputs"):
            scenario = question.scenario(rules)
            # Best play may be too large for one question, which is no fault of the rule.
            play = {PLAY.name: "random"} if scenario.choices else {}
            question.with_(**_FEW_TRIALS, **play).run(rules)
        process = scenario.process
        if scenario.choices and isinstance(process, Playing) and isinstance(process.goal, str):
            aimless[question.study] = process.goal
    # A house rule's goal need not suit every one of its moments.
    has_choice = any(it.name == name and it.choices for it in (*rules.house_rules, *mechanics))
    if has_choice and aimless and (table.goal is None or len(aimless) == len(questions)):
        study, why = next(iter(aimless.items()))
        raise InputError(f"{name} has a choice, and with its `goal` as it is, in {study} {why}")
    return [f"In {study}, {why}" for study, why in aimless.items()]
