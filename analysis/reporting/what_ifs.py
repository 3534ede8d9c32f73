"""A calculator for each of the team's mechanics and house rules, over its inputs and numbers."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from analysis.catalogue.declaration import DiceInput, Metric
from analysis.catalogue.register import STUDIES, parts
from analysis.catalogue.wording import capitalised, captioned, joined
from analysis.design.phrasing import case_in_words
from analysis.design.questions import headlines
from analysis.design.reach import further_questions
from analysis.design.shifts import effect
from analysis.inputs.cases import UNRESOLVED, Scenario
from analysis.reporting.brief import Brief
from analysis.reporting.calculators import WORK, Calculator, Menu, Picks
from analysis.running.exact import exact_in, solved
from analysis.running.question import Question, ask
from sims import InputError, Rules, load_rules
from sims.config.voyages import read_voyage
from sims.config.written import HouseRuleTable, MechanicTable
from sims.rules import written_rules
from sims.values import MAX_VALUE

# What one of these calculators may take, and all of them together.
_WORK_OF_ONE, _WORK_OF_ALL = WORK // 4, 2 * WORK
_MAX_CONTROLS, _MAX_METRICS = 10, 8
_STEPS = 5
_SIDES = 4, 6, 8, 10, 12, 20
_FIXED = (
    "This mechanic names no inputs or numbers, so there is nothing to change here.",
    "To get a menu for one of its figures, ask its authors to list that among its numbers.",
)

# How far a rule moves each metric that it moves.
Effects = dict[str, float]


def calculators(brief: Brief, anchors: Mapping[tuple[str, str], str]) -> list[Calculator]:
    """`anchors` has the chapter of each written rule, by its heading and name."""
    found = []
    for home, anchor in anchors.items():
        name, rule = home[1], written_rules(brief.rules)[home]
        with suppress(InputError):  # Its chapter says why these rules give no answer.
            if isinstance(rule, MechanicTable):
                found.append(_placed(_of_mechanic(name, rule, brief.rules), anchor, anchor))
            elif isinstance(rule, HouseRuleTable):
                for each in _of_house_rule(name, rule, brief):
                    found.append(_placed(each, anchor, f"{anchor}-{each.study}"))
    return [replace(each, work=min(_WORK_OF_ONE, _WORK_OF_ALL // len(found))) for each in found]


def _placed(calculator: Calculator, chapter: str, anchor: str) -> Calculator:
    """It is cut down to what fits on a page, and says so."""
    controls, metrics, notes = calculator.controls, calculator.metrics, [*calculator.notes]
    if held := [f"“{each.label}”" for each in controls[_MAX_CONTROLS:]]:
        notes.append(f"There is no room to change {joined(held)}.")
    if unshown := [f"“{each.help}”" for each in metrics[_MAX_METRICS:]]:
        notes.append(f"There is no room to show {joined(unshown)}.")
    cut = replace(calculator, controls=controls[:_MAX_CONTROLS], metrics=metrics[:_MAX_METRICS])
    return replace(cut, notes=notes, chapter=chapter, anchor=anchor)


def _of_mechanic(name: str, rule: MechanicTable, rules: Rules) -> Calculator:
    controls = [_menu(key, key, value) for key, value in rule.inputs.items()]
    controls += _numbers(name, rule.numbers)
    # The bars run along the first control, which is of most use if it is a number.
    if first := next((n for n, each in enumerate(controls) if type(each.start) is int), 0):
        controls.insert(0, controls.pop(first))
    scenario = ask(name).scenario(rules)
    solved(scenario.process)  # This refuses a rule that has no answer, which gets no calculator.
    return Calculator(
        name, "What if?", controls, scenario.metrics, notes=() if controls else _FIXED
    )


def _numbers(name: str, numbers: Mapping[str, bool | int | str]) -> list[Menu]:
    return [_menu(f"{name}.{key}", key, value) for key, value in numbers.items()]


def _menu(name: str, key: str, value: bool | int | str) -> Menu:
    if isinstance(value, bool):
        return Menu(name, captioned(key), {"No": False, "Yes": True}, value)
    if isinstance(value, str):
        return Menu(name, captioned(key), {each: each for each in dice_near(value)}, value)
    return Menu.of_numbers(name, captioned(key), numbers_near(value), value, ",")


def numbers_near(value: int) -> list[int]:
    """Every whole number near a small one, and round steps from a large one, on its side of 0."""
    sizes = (digit * 10**power for power in range(1, 10) for digit in (1, 2, 5))
    step = 1 if abs(value) <= 30 else max(size for size in (5, *sizes) if size <= abs(value) / 6)
    near = (value + steps * step for steps in range(-_STEPS, _STEPS + 1))
    return [each for each in near if each * value >= 0 and abs(each) <= MAX_VALUE]


def dice_near(dice: str) -> list[str]:
    """With one die fewer or more, and with the next smaller and larger dice."""
    if not (found := re.fullmatch(r"(.*?)\b(\d*)d(\d+)(.*)", dice)):
        return [dice]
    count, sides = int(found[2] or 1), int(found[3])
    smaller, larger = [n for n in _SIDES if n < sides][-1:], [n for n in _SIDES if n > sides][:1]
    below = [*([(count - 1, sides)] if count > 1 else []), *((count, n) for n in smaller)]
    above = [*((count, n) for n in larger), (count + 1, sides)]
    spelled = [[f"{found[1]}{n}d{size}{found[4]}" for n, size in side] for side in (below, above)]
    return [*spelled[0], dice, *spelled[1]]


def _of_house_rule(name: str, rule: HouseRuleTable, brief: Brief) -> Iterator[Calculator]:
    """One for each study that it steps into, and that has an answer."""
    rivals = _rivals(name, rule, brief)
    rules = load_rules(brief.rules, {f"{rival}.enabled": False for rival in rivals})
    sides = [load_rules(rules, {f"{name}.enabled": is_on}) for is_on in (False, True)]
    found = (_where_it_matters_most(_cases(it.name, brief, sides), sides) for it in rule.moments())
    for case, effects in {each[0].study: each for each in found if each}.values():
        scenario = case.scenario(sides[1])
        switch = Menu(f"{name}.enabled", "This rule", {"Off": False, "On": True}, True)
        controls = [*_main_input(case, scenario, sides[1]), switch, *_numbers(name, rule.numbers)]
        given = {key: it for key, it in case.inputs.items() if key != controls[0].name}
        notes = [
            f"“{captioned(rival)}” is switched off here, as the two cannot be in force together."
            for rival in rivals
        ]
        if not any(effects.values()) and not solved(scenario.process).why_not:
            notes.append("With the controls as they start, this rule changes none of the answers.")
        yield Calculator(
            case.study,
            f"What if? {capitalised(case_in_words(case.study_in(sides[1]), given))}",
            controls,
            _telling(scenario, effects, case.metric),
            partial(_without_idle_numbers, switch.name),
            given=given,
            notes=notes,
            rules=rules,
        )


def _rivals(name: str, rule: HouseRuleTable, brief: Brief) -> list[str]:
    """Any rule in force that this one could only replace, as a second draft of it would."""
    studies = {moment.name for moment in rule.moments()}
    asked = [each for each in headlines() if each.study in studies] or [*_voyages(brief)][:1]
    for rivals in [], *([it.name] for it in brief.rules.house_rules if it.name != name):
        with suppress(InputError):
            switches = {f"{each}.enabled": each == name for each in (*rivals, name)}
            rules = load_rules(brief.rules, switches)
            if all(each.scenario(rules) for each in asked):
                return rivals
    return []


def _cases(moment: str, brief: Brief, sides: Sequence[Rules]) -> Iterator[list[Question]]:
    """Where to try a rule, best first: the study of its moment's name, and then each voyage."""
    yield [each for each in headlines() if each.study == moment]
    if moment in STUDIES:
        yield [each for each in further_questions(sides, None) if each.study == moment]
    for each in _voyages(brief):
        with suppress(InputError):
            without, with_it = (each.scenario(rules) for rules in sides)
            if without.process != with_it.process:
                yield [each.measuring(with_it.metrics[0].name)]


def _voyages(brief: Brief) -> Iterator[Question]:
    """The team's own, and then each game's sample. The report's games go first."""
    yield from (ask("voyage", file=file) for file in brief.voyages)
    modules = parts("headlines")
    for game in dict.fromkeys([*brief.games, *modules]):
        if path := getattr(modules.get(game), "SAMPLE_VOYAGE", None):
            yield ask("voyage", file=read_voyage(path))


def _where_it_matters_most(
    groups: Iterable[Sequence[Question]], sides: Sequence[Rules]
) -> tuple[Question, Effects] | None:
    """A case from the first group that feels the rule, or else the first with an answer."""
    unfelt = None
    for cases in groups:
        tried = []
        for case in cases:
            with suppress(InputError):
                tried.append((case, _effects(case, sides)))
        if felt := [pair for pair in tried if any(pair[1].values())]:
            return max(felt, key=lambda pair: _largest(*pair))
        unfelt = unfelt or next(iter(tried), None)
    return unfelt


def _effects(case: Question, sides: Sequence[Rules]) -> Effects:
    """One that the rule brings with it is always listed, and counts in full unless it is 0."""
    without, with_it = (case.scenario(rules) for rules in sides)
    known, effects = {each.name for each in without.metrics}, {}
    for metric in with_it.metrics:
        was, now = (exact_in(solved(side.process), metric) for side in (without, with_it))
        if metric.name not in known:
            effects[metric.name] = float(bool(now))
        elif was is not None and now is not None and was != now:
            effects[metric.name] = effect(was, now, metric.unit)
    return {name: size for name, size in effects.items() if size > 1e-9 or name not in known}


def _largest(case: Question, effects: Effects) -> float:
    """Of the headline's own metric. Tenths are enough, so that the plainest case wins near ties."""
    return round(effects.get(case.metric, 0), 1)


def _telling(scenario: Scenario, effects: Effects, headline: str) -> list[Metric]:
    """The metrics that the rule moves, most first. The headline's leads if it is one of them.

    If it moves none, the controls may move any, so the study's first few are shown too.
    """
    spare = [] if any(effects.values()) else [it.name for it in scenario.metrics[:_MAX_METRICS]]
    wanted = [*dict.fromkeys([*effects, headline, *spare])][: max(_MAX_METRICS, len(effects) + 1)]
    shown = [it for it in scenario.metrics if it.name in wanted and it != UNRESOLVED]
    sizes = {**effects, headline: math.inf if headline in effects else -1}
    return sorted(shown, key=lambda it: -round(sizes.get(it.name, -2), 9))


def _main_input(case: Question, scenario: Scenario, rules: Rules) -> Iterable[Menu]:
    """The study's first bonus, or else its first whole number, over its usual span."""
    inputs = case.study_in(rules).inputs
    whole = [each for each in inputs if each.usual and type(scenario.cells[each.name]) is int]
    for each in sorted(whole, key=lambda it: not isinstance(it, DiceInput))[:1]:
        assert each.usual
        (low, high), start = each.usual, int(str(scenario.cells[each.name]))
        values = range(low, high + 1, 1 + (high - low) // 20)
        label = capitalised(each.help.split(",")[0].removeprefix("The ").rstrip("."))
        yield Menu.of_numbers(each.name, label, values, start, "+" if low < 0 else "")


def _without_idle_numbers(switch: str, picks: Picks) -> Picks:
    """A rule that is off gives the same answers whatever its numbers."""
    inputs = {name: value for name, value in picks.items() if "." not in name}
    return picks if picks[switch] else inputs | {switch: False}
