"""A goal's values in its own terms."""

import math
from dataclasses import dataclass

from analysis.catalogue.declaration import Metric
from analysis.catalogue.wording import amount, change, figure, mid_sentence, spaced
from analysis.inputs.cases import Scenario
from sims.program.playing import playing_in


@dataclass(frozen=True)
class GoalTerms:
    """A goal of one `metric` is shown as that metric: "48.4% dead" for -0.484."""

    metric: Metric | None = None
    weight: float = 1
    constant: float = 0

    @staticmethod
    def of(scenario: Scenario) -> "GoalTerms":
        playing = playing_in(scenario.process)
        weights = {} if not playing or isinstance(playing.goal, str) else dict(playing.goal)
        match [name for name, weight in weights.items() if name and weight]:
            case [name]:
                return GoalTerms(scenario.metric(name), weights[name], weights.get("", 0))
        return GoalTerms()

    def value(self, goal: float, finer: int = 0) -> str:
        if not self.metric:
            return amount(goal, 4 + finer)
        value = (goal - self.constant) / self.weight + 0.0
        if self.metric.unit == "chance":
            return f"{figure(value, 'chance', finer)} {spaced(self.metric.name)}"
        return figure(value, self.metric.unit, 1 + finer)

    def gain(self, size: float) -> str:
        if not self.metric or not size or math.isinf(size):
            return amount(size, 4)
        return change(size / self.weight, self.metric.unit)

    def cost(self, size: float) -> str:
        if not self.metric:
            return f"{amount(size)} of the goal"
        on = f" on {mid_sentence(self.metric.help)}" if self.metric.unit == "chance" else ""
        return change(size / self.weight, self.metric.unit) + on

    def note(self, goal: object) -> str:
        if not self.metric:
            return f"The figures are averages of the goal: {goal}."
        way = "higher" if self.weight > 0 else "lower"
        return f"The goal is {goal}, so {way} figures are better for the player."
