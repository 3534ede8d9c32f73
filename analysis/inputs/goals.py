"""Which goal a scenario is played for, or why it has none."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from analysis.catalogue.declaration import Metric, Percentile
from analysis.catalogue.wording import joined
from analysis.inputs.cases import UNRESOLVED
from sims.language.house import house_rules_of
from sims.program.playing import Goal
from sims.program.process import Process
from sims.values import InputError, Unplayable, about, choose, quoted

_USE_OPPONENT = (
    "keep only the player's goal, and write the other side's choices with `opponent may` or "
    "`opponent chooses`."
)


def goal_of(
    process: Process, metrics: Sequence[Metric], given: str | None, open_choices: Collection[str]
) -> tuple[Goal | str, str | None]:
    """The goal in force and its text; or why there is none, which matters only to best play.

    The `open_choices` are those that the player is left to make best.
    """
    if refusal := next(_rivalries(process, open_choices), None):
        return refusal, None
    if given is not None:
        with about("goal"):
            return _weights(given, metrics), given
    goals = {}
    for who, text in process.stated_goals:
        try:
            goals[_weights(text, metrics)] = who, text
        except Unplayable as unfit:
            return (
                f"best play cannot use the goal of {who} here: {unfit} Give a goal for this "
                "question, with --goal or as the `goal` of a voyage or a target."
            ), None
    if len(goals) == 1:
        ((goal, (_, text)),) = goals.items()
        return goal, text
    if goals:
        stated = joined([f"{who} wants {quoted(text)}" for who, text in goals.values()])
        return (
            f"best play needs one goal, but {stated}. If they are on opposite sides, "
            f"{_USE_OPPONENT} The opponent wants the least of the player's goal, and needs none of "
            "its own. Only if one side makes all these choices, give a goal that weighs both."
        ), None
    names = ", ".join(metric.name for metric in metrics[:12])
    return (
        "best play needs a goal. Give the rule a `goal`: what the player wants the most of, as a "
        f"weighted sum of metrics ({names})."
    ), None


def worst_of(goal: Goal | str, metrics: Sequence[Metric]) -> float:
    """The least that the goal can be, which only a goal of chances has."""
    chances = {metric.name for metric in (*metrics, UNRESOLVED) if metric.unit == "chance"}
    if isinstance(goal, str) or any(name and w and name not in chances for name, w in goal):
        return -math.inf
    return sum(min(weight, 0) if name else weight for name, weight in goal)


def _rivalries(process: Process, open_choices: Collection[str]) -> Iterator[str]:
    """No goal can stand in for two opposite ones, since each rule would then help the other."""
    rules = [
        it for it in house_rules_of(process) if it.goal and set(it.choices) & set(open_choices)
    ]
    for one, other in combinations(rules, 2):
        from sims.language.goals import are_opposed

        assert one.goal
        assert other.goal
        endings = {process.ending_names, *(moment.verdicts for moment in one.moments)}
        if are_opposed(one.goal, other.goal, endings):
            yield (
                f"the house rules {one.name} and {other.name} have opposite goals, "
                f"{quoted(one.goal)} and {quoted(other.goal)}, but one player would make the "
                f"choices of both. To set them against each other, {_USE_OPPONENT}"
            )


def _weights(text: str, metrics: Sequence[Metric]) -> Goal:
    from sims.language.goals import parse_goal

    averages = (metric.name for metric in metrics if not isinstance(metric, Percentile))
    names = dict.fromkeys([*averages, UNRESOLVED.name])
    goal = parse_goal(text)
    try:
        return tuple(
            sorted((name and choose(name, names, "metric for a goal"), w) for name, w in goal)
        )
    except InputError as refusal:
        raise Unplayable(str(refusal)) from None
