"""What an edit does to the headline answers that no target is watching."""

from collections import Counter
from collections.abc import Collection, Sequence

from analysis.design.moves import Movement, moves_of_each
from analysis.design.questions import standing_questions
from analysis.design.searching import EditSearch
from analysis.design.shifts import Shift
from analysis.running.question import Question
from sims import InputError, Rules

_MOST_TOLD = 4


def side_effects(
    search: EditSearch, variants: Sequence[Rules], games: Collection[str] | None = None
) -> list[Movement]:
    base = search.base
    cases = [case for target in search.targets for case in target.cases(base)]
    watched = [(case.scenario.process, case.metric.name) for case in cases]

    def is_unwatched(question: Question) -> bool:
        try:
            scenario = question.scenario_if_any(base)
        except InputError:  # These rules put a headline past a limit; the targets still stand.
            return False
        return scenario is None or (scenario.process, question.metric) not in watched

    others = list(filter(is_unwatched, standing_questions([base, *variants], games)))
    return moves_of_each(others, base, variants, search.sampling, search.workers)


def most_telling(shifts: Sequence[Shift]) -> tuple[list[Shift], list[Shift]]:
    """A few of these shifts, which come largest first, and the rest.

    The studies take turns, so that one with many answers does not hide another.
    """
    seen, turns = Counter[str](), []
    for each in shifts:
        turns.append(seen[each.question.study])
        seen[each.question.study] += 1
    # A line that counts the rest would be no shorter than one more shift.
    count = _MOST_TOLD if len(shifts) > _MOST_TOLD + 1 else len(shifts)
    places = sorted(range(len(shifts)), key=turns.__getitem__)
    return [shifts[n] for n in sorted(places[:count])], [shifts[n] for n in sorted(places[count:])]
