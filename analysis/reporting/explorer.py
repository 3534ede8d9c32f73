"""Precomputed exact answers, for the page's controls to pick from. The page knows no rule."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from analysis.catalogue.register import STUDIES
from analysis.catalogue.wording import figure, spaced
from analysis.inputs.scenarios import Scenario, combinations, scenarios_of
from analysis.reporting.runs import CON_SAVE, LANE_DAYS, NAV_BONUS, some_bands
from analysis.running.exact import exact_in, solved
from analysis.running.workers import Workers
from sims import Rules, load_rules
from sims.aether.terms import SPEEDS
from sims.config.settings import setting_of
from sims.rules import as_text, key_of, values_of
from sims.values import bare, titled


@dataclass(frozen=True)
class _Control:
    """`options` maps each label to a value. Labels that behave alike share one, and its answers."""

    name: str
    label: str
    options: Mapping[str, object]
    start: object
    hint: str = ""

    @property
    def values(self) -> list[object]:
        return list(dict.fromkeys(self.options.values()))


def explorers(rules: Rules, workers: Workers) -> list[dict[str, Any]]:
    """In each, the first control is the one that the table of bars runs over."""

    def ruling(key: str, label: str) -> _Control:
        path = key_of(rules, key)
        meanings = setting_of(path).readings
        hint = " ".join(f"“{spaced(name)}”: {words}" for name, words in meanings.items())
        names = {spaced(name): name for name in meanings}
        return _Control(key, f"Ruling: {label}", names, as_text(values_of(rules)[path]), hint)

    def numbers(
        name: str, label: str, values: Iterable[int], start: int, form: str = "+"
    ) -> _Control:
        return _Control(name, label, {format(value, form): value for value in values}, start)

    ships = {f"{titled(speed)} speed": speed for speed in SPEEDS}
    ships |= {f"{titled(name)} ({ship.speed})": ship.speed for name, ship in rules.ships.items()}
    sizes = _ship_of_each_size(rules)
    hulls = {titled(name): sizes[bare(ship.size)] for name, ship in rules.ships.items()}
    bands = {titled(band): band for band in some_bands(rules)}
    rests = {"Never": "never", **{f"After every {days}": days for days in (3, 4, 6)}}
    chase = [
        numbers("runner_bonus", "Running pilot's edge", range(-5, 6), 0),
        _Control("runner", "Runner", ships, "normal"),
        _Control("chaser", "Chaser", ships, "normal"),
        _Control("start", "Starting band", bands, rules.chase.bands[rules.chase.middle_band]),
        ruling("chase.capture", "capture"),
        ruling("chase.stack_speed", "speed modifiers stack"),
    ]
    fatigue = [
        numbers("days", "Helm days", range(3, 13), 9, ""),
        numbers("con_save", "Constitution save", range(0, 9, 2), CON_SAVE),
        _Control("rest_every", "Rest day", rests, "never"),
        ruling("fatigue.nightly_rest", "nightly rest"),
        ruling("exhaustion.edition", "edition"),
    ]
    fuel = [
        numbers("lane_days", "Lane days", (1, 2, 3, 4, 6, 8, 9, 12), LANE_DAYS, ""),
        _Control("ship", "Ship", hulls, sizes[bare(rules.ships["raider"].size)]),
        _Control("off_lane", "Route", {"On the lanes": False, "Off the lanes": True}, True),
        numbers("nav_bonus", "Navigator's bonus", (0, 2, NAV_BONUS, 8), NAV_BONUS),
        _Control("charts", "Charts", {"None": "none", "Fresh": "fresh"}, "none"),
        ruling("fuel.rounding", "rounding"),
    ]
    return [
        _explorer("chase", "Escape odds", chase, ["escaped", "rounds"], rules, workers),
        _explorer("fatigue", "Exhaustion", fatigue, ["exhaustion", "dead"], rules, workers),
        _explorer("fuel", "Fuel cost", fuel, ["crowns", "crystals_to_carry"], rules, workers),
    ]


def _ship_of_each_size(rules: Rules) -> dict[str, str]:
    """The first ship of each size, since ships of one size burn alike."""
    first: dict[str, str] = {}
    for name, ship in rules.ships.items():
        first.setdefault(bare(ship.size), name)
    return first


def _explorer(
    study: str,
    title: str,
    controls: list[_Control],
    metrics: list[str],
    rules: Rules,
    workers: Workers,
) -> dict[str, Any]:
    inputs = {each.name: each.values for each in controls if "." not in each.name}
    rulings = {each.name: each.values for each in controls if "." in each.name}
    # One job for each set of readings. They come last, so their answers are interleaved.
    jobs = list(combinations(rulings))
    answers = workers.map(partial(_answers, study, inputs, metrics, rules), jobs)
    declared = {metric.name: metric for metric in STUDIES[study].metrics}
    return {
        "study": study,
        "title": title,
        "metrics": [vars(declared[name]) for name in metrics],
        "controls": [
            {
                "name": each.name,
                "label": each.label,
                "hint": each.hint,
                "size": len(each.values),
                "options": [
                    (text, each.values.index(value)) for text, value in each.options.items()
                ],
                "start": list(each.options.values()).index(each.start),
            }
            for each in controls
        ],
        "answers": [answer for group in zip(*answers, strict=True) for answer in group],
    }


def _answers(
    study: str,
    inputs: dict[str, list[object]],
    metrics: list[str],
    rules: Rules,
    edits: dict[str, Any],
) -> list[list[tuple[float | None, str]]]:
    """For each combination of inputs in order, each metric's value and its wording."""
    variant = load_rules(rules, edits)
    return [
        [_answer(scenario, metric) for metric in metrics]
        for picked in combinations(inputs)
        for scenario in scenarios_of(STUDIES[study], picked, variant)
    ]


def _answer(scenario: Scenario, name: str) -> tuple[float | None, str]:
    metric = scenario.metric(name)
    exact = exact_in(solved(scenario.process), metric)
    if exact is None:
        return None, "not solved"
    return float(f"{exact:.6g}") if math.isfinite(exact) else None, figure(exact, metric.unit)
