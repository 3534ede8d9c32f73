"""A calculator for each of the team's mechanics and house rules, over its inputs and numbers."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from analysis.catalogue.declaration import DiceInput, Metric
from analysis.catalogue.wording import capitalised, captioned, joined
from analysis.design.phrasing import case_in_words
from analysis.design.questions import headlines
from analysis.design.reach import further_questions
from analysis.design.shifts import effect
from analysis.inputs.scenarios import UNRESOLVED, Scenario
from analysis.reporting.brief import Brief
from analysis.reporting.calculators import WORK, Calculator, Menu, Picks
from analysis.running.exact import exact_in, solved
from analysis.running.question import Question, ask
from sims import InputError, Rules, load_rules
from sims.config.written import HOUSE_RULES, MECHANICS, HouseRuleTable, MechanicTable
from sims.rules import written_rules
from sims.values import MAX_VALUE

# What one of these calculators may take, and all of them together.
_WORK_OF_ONE, _WORK_OF_ALL = WORK // 4, 2 * WORK
_MAX_CONTROLS, _MAX_METRICS = 10, 8
_STEPS = 5
_SIDES = 4, 6, 8, 10, 12, 20


def calculators(brief: Brief, anchors: Mapping[tuple[str, str], str]) -> list[Calculator]:
    """`anchors` has the chapter of each written rule, by its heading and name."""
    found = []
    for (heading, name), anchor in anchors.items():
        rule = written_rules(brief.rules)[heading, name]
        with suppress(InputError):  # Its chapter says why these rules give no answer.
            if heading == MECHANICS and isinstance(rule, MechanicTable) and rule.values:
                found.append(_placed(_of_mechanic(name, rule, brief.rules), anchor, anchor))
            elif heading == HOUSE_RULES and isinstance(rule, HouseRuleTable):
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
    controls.insert(0, controls.pop(max(range(len(controls)), key=lambda n: _is_int(controls[n]))))
    scenario = ask(name).scenario(rules)
    solved(scenario.process)  # This refuses a rule that has no answer, which gets no calculator.
    return Calculator(name, "What if?", controls, scenario.metrics)


def _is_int(menu: Menu) -> bool:
    return type(menu.start) is int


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
    if not (found := re.fullmatch(r"(\d*)d(\d+)(.*)", dice)):
        return [dice]
    count, sides = int(found[1] or 1), int(found[2])
    smaller, larger = [n for n in _SIDES if n < sides][-1:], [n for n in _SIDES if n > sides][:1]
    below = [*([(count - 1, sides)] if count > 1 else []), *((count, n) for n in smaller)]
    above = [*((count, n) for n in larger), (count + 1, sides)]
    spelled = [[f"{n}d{size}{found[3]}" for n, size in side] for side in (below, above)]
    return [*spelled[0], dice, *spelled[1]]


def _of_house_rule(name: str, rule: HouseRuleTable, brief: Brief) -> Iterator[Calculator]:
    """One for each study that it steps into, and that has an answer."""
    sides = [load_rules(brief.rules, {f"{name}.enabled": is_on}) for is_on in (False, True)]
    asked = dict.fromkeys(_cases(moment.name, brief, sides) for moment in rule.moments())
    for cases in filter(None, asked):
        with suppress(InputError):
            yield _where_it_matters_most(name, rule, cases, sides)


def _where_it_matters_most(
    name: str, rule: HouseRuleTable, cases: Sequence[Question], sides: Sequence[Rules]
) -> Calculator:
    moved = [(_effects(case, sides), case) for case in cases]
    effects, case = max(moved, key=lambda pair: _largest(*pair))
    scenario = case.scenario(sides[1])
    switch = Menu(f"{name}.enabled", "This rule", {"Off": False, "On": True}, True)
    controls = [*_main_input(case, scenario, sides[1]), switch, *_numbers(name, rule.numbers)]
    given = {key: it for key, it in case.inputs.items() if key != controls[0].name}
    return Calculator(
        case.study,
        f"What if? {capitalised(case_in_words(case.study_in(sides[1]), given))}",
        controls,
        _telling(scenario, effects, case.metric),
        partial(_without_idle_numbers, switch.name),
        given=given,
    )


def _cases(moment: str, brief: Brief, sides: Sequence[Rules]) -> tuple[Question, ...]:
    """The headlines of the study of that name, or else the first voyage that feels the rule."""
    if own := tuple(each for each in headlines() if each.study == moment):
        return tuple(each for each in own if each in headlines(brief.games))
    voyages = [ask("voyage", file=file) for file in brief.voyages]
    voyages += (each for each in further_questions(sides, brief.games) if each.study == "voyage")
    for each in voyages:
        without, with_it = (each.scenario(rules) for rules in sides)
        if without.process != with_it.process:
            return (each.measuring(with_it.metrics[0].name),)
    return ()


def _effects(case: Question, sides: Sequence[Rules]) -> dict[str, float]:
    """How far the rule moves each metric. One that it brings with it counts as moved in full."""
    without, with_it = (case.scenario(rules) for rules in sides)
    known = {each.name for each in without.metrics}
    effects = {each.name: 1.0 for each in with_it.metrics if each.name not in known}
    for metric in (each for each in with_it.metrics if each.name in known):
        was, now = (exact_in(solved(side.process), metric) for side in (without, with_it))
        if was is not None and now is not None and was != now:
            effects[metric.name] = effect(was, now, metric.unit)
    return {name: size for name, size in effects.items() if size > 1e-9}


def _largest(effects: Mapping[str, float], case: Question) -> float:
    """Of the headline's own metric. Tenths are enough, so that the plainest case wins near ties."""
    return round(effects.get(case.metric, 0), 1)


def _telling(scenario: Scenario, effects: Mapping[str, float], headline: str) -> list[Metric]:
    """The metrics that the rule moves, most first. The headline's leads if it is one of them."""
    shown = [it for it in scenario.metrics if it.name in (*effects, headline) and it != UNRESOLVED]
    sizes = {**effects, headline: math.inf if headline in effects else 0}
    return sorted(shown, key=lambda it: -round(sizes[it.name], 9))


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
