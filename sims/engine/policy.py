"""Best play for a goal: what to do at each choice, and what comes of it."""

from collections import Counter
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.engine.best import Actions, Unbounded, action_values, break_ties, highest_chance, played
from sims.engine.budget import NEGLIGIBLE, Budget, TooLarge
from sims.engine.choices import GOAL, Playing
from sims.engine.course import (
    SHARE_FOR_LOGS,
    Course,
    Stage,
    blank_course,
    chart_flow,
    cross,
    departure,
    stage_of,
)
from sims.engine.flow import Flow
from sims.engine.mechanic import Process, script_of
from sims.engine.outcomes import Values, metrics_at, tallies_read
from sims.engine.script import May
from sims.engine.search import with_endless
from sims.engine.solve import Linear, solve
from sims.engine.state import Fate, State
from sims.engine.table import Place, Table
from sims.values import InputError, Unplayable

# In ranking advice, a loss without end counts as this many times the largest value.
_RUIN = 1e6


@dataclass(frozen=True)
class Offers:
    """A row for each state in which a choice is offered.

    Its `sites` in the rules, what the player `sees` there (NaN where it does not matter), whether
    best play `takes` it, what taking would `gain` (exactly 0 on a tie), and the average `visits`
    under best play.
    """

    sites: Values
    sees: dict[str, Values]
    takes: Bools
    gain: Floats
    visits: Floats


class Policy:
    def __init__(self, process: Process) -> None:
        self._process = process
        script, goal = script_of(process), process.goal if isinstance(process, Playing) else ""
        kept = () if process.results_are_linear else tuple(tallies_read(process))
        wanted = () if isinstance(goal, str) else [name for name, _ in goal]
        dropped = [column for column, metric in script.logs.items() if metric not in wanted]
        self._flow = partial(Flow, script, partial(metrics_at, process), kept)
        flow, self._dropped = self._flow(dropped), dropped
        self._sights, self._course = flow.script.sights, blank_course(flow)
        self._departure = departure(flow)
        offered = (point.action for point in flow.points if isinstance(point.action, May))
        self._sites = {each.number: each.site for each in offered}
        self._names = Counter([*map(_short, flow.start), *(self._sights.keys() - flow.start)])
        self._settle(stage_of(flow, flow.parts()[0], self._departure, Budget()))

    def _settle(self, stage: Stage) -> None:
        self._stage, table = stage, stage.table
        self._table = table
        self._places = {place.choice[1]: place for place in table.places if place.choice}
        # Each state's position among those that offer a choice. The others get the last, a spare.
        self._offer = np.where(table.offered, table.offered.cumsum() - 1, -1)
        self._worth: Floats = np.zeros((2, 1))
        self._takes: Bools = np.zeros(1, bool)
        self._gain: Floats = np.zeros(1)
        if self._places:
            self._decide()

    @cached_property
    def course(self) -> Course:
        """Under best play. Only the states that it reaches are searched again, with their logs."""
        flow = partial(self._flow, decide=self.takes)
        if self._course.unknown:
            with suppress(TooLarge):
                course = chart_flow(self._process, flow(), Budget(SHARE_FOR_LOGS))
                if not course.may_not_end:
                    return course
                return chart_flow(self._process, flow(may_not_end=True), Budget(SHARE_FOR_LOGS))
        if (course := self._course_under(self._takes[:-1])).may_not_end:
            return chart_flow(self._process, flow(self._dropped, may_not_end=True), Budget())
        return course

    @property
    def meets_ties(self) -> bool:
        """Whether best play ever comes to a choice that the goal cannot decide."""
        return bool(self._visits[self._table.offered][self._gain[:-1] == 0].any())

    def takes(self, choice: int, state: State) -> Bools:
        return self._takes.take(self._offers_at(choice, state))

    def worth(self, choice: int, state: State) -> tuple[float, float]:
        """The goal's mean for one trial if it declines, and if it takes, with its earnings."""
        earned = sum(weight * int(state[name][0]) for name, weight in self._weights.items())
        declined, taken = self._worth[:, self._offers_at(choice, state)[0]] + earned
        return (float(declined), float(taken))

    def offers(self, choice: str) -> Offers:
        places = self._named(choice)
        views = [self._seen_at(place) for place in places]
        states = np.concatenate([np.zeros(0, np.int64), *(place.states for place in places)])
        kept = self._offer[states] >= 0
        sees = {
            name: np.concatenate(
                [
                    view.get(name, np.full(len(place.states), np.nan))
                    for view, place in zip(views, places, strict=True)
                ]
            )[kept]
            for name in dict.fromkeys(name for view in views for name in view)
        }
        offer = self._offer[states[kept]]
        each = np.array([self._sites[place.choice[1]] for place in places if place.choice], str)
        sites = each.repeat([len(place.states) for place in places])[kept]
        return Offers(
            sites, sees, self._takes[offer], self._gain[offer], self._visits[states[kept]]
        )

    def goal_with(self, choice: str, takes: Bools) -> float:
        """The goal's mean if this choice follows `takes`, a row for each of its `offers`.

        It is NaN if that play cannot be solved.
        """
        policy = self._takes[:-1].copy()
        policy[self._offer[self._offering(choice)]] = takes
        return self._goal_under(policy)

    def best_goal_with(self, choice: str, takes: Bools) -> float:
        """The same, but with the other choices played anew, to make the best of this one."""
        moves = self._table.moves
        # Both of this choice's moves become the one that is picked.
        declining, source = moves.firsts[self._offering(choice)], np.arange(len(moves.target))
        source[declining] = source[declining + 1] = declining + takes
        forced = replace(moves, target=moves.target[source], gains=moves.gains[:, source])
        other = copy(self)
        for cached in "_goal", "_weights":
            vars(other).pop(cached, None)
        with suppress(TooLarge):
            other._settle(
                replace(self._stage, table=with_endless(replace(self._table, moves=forced)))
            )
            return other._goal_under(other._takes[:-1])
        return np.nan

    def _goal_under(self, takes: Bools) -> float:
        with suppress(TooLarge):
            return solve(self._process, self._course_under(takes)).means.get(GOAL, np.nan)
        return np.nan

    def _offering(self, choice: str) -> Ints:
        """The states in which it is offered, in the order of its `offers`."""
        states = np.concatenate([place.states for place in self._named(choice)])
        return states.compress(self._offer[states] >= 0)

    def _decide(self) -> None:
        process, table, moves = self._process, self._table, self._table.moves
        self._check_playable()
        assert isinstance(process, Playing)
        assert not isinstance(process.goal, str)
        constant, endless = dict(process.goal).get("", 0), table.fate == Fate.ENDLESS
        final, reward = np.zeros(table.size), np.zeros(len(moves.target))
        final[table.stopped] = np.nan_to_num(self._goal.base[GOAL]) - constant
        actions, allowed = Actions.of(table), None
        risk = np.zeros(len(actions.moves))
        if endless.any() and np.isinf(process.worst):
            # The least risk comes first, and then the most of the goal.
            safety, is_safest = action_values(table, reward, endless * -1.0)
            risk, allowed = -safety, np.ones(len(reward), bool)
            allowed[actions.moves] = is_safest
        for name, gains in zip(self._course.tallies, moves.gains, strict=True):
            reward += self._weights.get(name, 0) * gains
        worth, is_best = action_values(table, reward, final, allowed)
        picked = break_ties(table, is_best, -1 if process.play.takes_ties else 1)
        shown = np.where(risk > 0, -np.inf, worth + constant)
        self._worth = np.hstack([shown.reshape(-1, 2).T, np.zeros((2, 1))])
        self._takes = np.append(picked[1::2], False)
        worth -= _RUIN * (abs(worth).max(initial=0) or 1) * risk
        gain = abs(worth[1::2] - worth[::2]) * (is_best[1::2] * 1 - is_best[::2])
        self._gain = np.append(gain, 0)

    def _check_playable(self) -> None:
        process, table = self._process, self._table
        goal = process.goal if isinstance(process, Playing) else "best play needs a goal."
        if isinstance(goal, str):
            raise Unplayable(goal)
        has_ended = table.fate[table.stopped] != Fate.ENDLESS
        for name, _ in goal:
            if name and np.isnan(self._goal.base[name][has_ended]).any():
                raise Unplayable(f"goal: some trials have no {name}, so it cannot be in a goal.")
        # What some way of playing would run into decides what the other ways are worth.
        for place in table.places:
            if place.is_halt:
                marks = np.isin(np.arange(table.size), place.states)
                if highest_chance(table, marks)[table.starts.target[0]] > NEGLIGIBLE:
                    raise InputError(place.fault) if place.fault else TooLarge("trials can stray")

    @cached_property
    def _goal(self) -> Linear:
        states = self._table.stopped.nonzero()[0]
        end = self._stage.ends_at(states, np.zeros_like(states), self._course.read)
        return Linear(self._process, self._course.tallies, end)

    @cached_property
    def _weights(self) -> dict[str, float]:
        """What the goal gives for one of each tally."""
        slopes = self._goal.slopes[GOAL].items()
        return {name: float(slope.flat[abs(slope).argmax()]) for name, slope in slopes}

    @cached_property
    def _visits(self) -> Floats:
        table = self._table_under(self._takes[:-1])
        start = np.zeros((table.size, 1))
        start[table.starts.target] = 1
        return table.chain.visits(start)[:, 0]

    def _table_under(self, takes: Bools) -> Table:
        picked = np.column_stack([~takes, takes]).ravel()
        return with_endless(replace(self._table, moves=played(self._table, picked)))

    def _course_under(self, takes: Bools) -> Course:
        stage = replace(self._stage, table=self._table_under(takes))
        stage, stopped, steps = cross(self._process, self._course, stage, self._departure)
        assert stage.stops
        ends = replace(stopped, columns=stage.ends_at(*stage.stops, self._course.read))
        return replace(self._course, stages=[stage], ends=ends, steps=steps)

    def _offers_at(self, choice: int, state: State) -> Ints:
        """One answer stands for all rows, where no column tells them apart."""
        if (place := self._places.get(choice)) is None:
            return np.full(1, -1)
        block = np.array([state[name] for name in place.names], np.int64)
        found = place.index.find(block if place.names else block.reshape(0, 1))
        return np.where(found < 0, -1, self._offer.take(place.states.take(found)))

    def _named(self, choice: str) -> list[Place]:
        return [each for each in self._places.values() if each.choice and each.choice[0] == choice]

    def _seen_at(self, place: Place) -> dict[str, Values]:
        """A game says what its player sees. A designer's own variables show by their names."""
        seen = {}
        for name, sight in self._sights.items():
            with suppress(KeyError, AttributeError):  # It no longer matters here.
                seen[name] = np.broadcast_to(sight(State(place.columns)), len(place.states))
        for name, column in place.columns.items():
            is_own = not self._sights or "." in name or name.startswith("@")
            if is_own and "#" not in name:
                is_ambiguous = "." in name and self._names[_short(name)] > 1
                seen.setdefault(name if is_ambiguous else _short(name), column)
        return seen


def _short(column: str) -> str:
    """Its name as a rule spells it."""
    return column.rpartition(".")[2].lstrip("@")


def too_large(refusal: TooLarge) -> Unplayable:
    return Unplayable(
        f"best play cannot be worked out: {refusal}. Make the question smaller, or fix every "
        "choice with a play of random, always:NAME or never:NAME."
    )


@lru_cache(maxsize=2)
def policy_of(process: Process) -> Policy:
    try:
        return Policy(process)
    except TooLarge as refusal:
        raise too_large(refusal) from None
    except Unbounded:
        raise Unplayable(
            "goal: it has no bound, since a loop can earn for ever. Give it an end or a cost."
        ) from None
