"""What an edit does to the headline answers that no target is watching."""

from collections.abc import Collection, Sequence

from analysis.design.moves import Movement, moves_of_each
from analysis.design.questions import standing_questions
from analysis.design.targets import Target
from analysis.running.question import Question
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules


def side_effects(
    targets: Sequence[Target],
    base: Rules,
    variants: Sequence[Rules],
    sampling: Sampling,
    workers: Workers,
    games: Collection[str] | None = None,
) -> list[Movement]:
    cases = [case for target in targets for case in target.cases(base)]
    watched = [(case.scenario.process, case.metric.name) for case in cases]

    def is_unwatched(question: Question) -> bool:
        try:
            scenario = question.scenario_if_any(base)
        except InputError:  # These rules put a headline past a limit; the targets still stand.
            return False
        return scenario is None or (scenario.process, question.metric) not in watched

    others = list(filter(is_unwatched, standing_questions([base, *variants], games)))
    return moves_of_each(others, base, variants, sampling, workers)
