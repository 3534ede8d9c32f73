"""What a reader must know when a figure counts only some of the trials."""

import numpy as np

from analysis.catalogue.wording import percent
from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression, Operation, names_in, parts_of
from sims.program.measured import GIVEN, Measured, is_conditional, lacking
from sims.program.metrics import measure
from sims.program.process import Process, starting_columns
from sims.simulate.sample import Sample
from sims.solve.solution import Solution

# A condition that leaves fewer trials than this gives no estimate.
FEWEST = 30


def are_too_few(metric: str, drawn: Sample) -> bool:
    return bool(drawn.left_out) and metric != GIVEN and drawn.trials - drawn.left_out < FEWEST


def never_holds(process: Process, solution: Solution) -> bool:
    return is_conditional(process) and solution.means.get(GIVEN) == 0


def counting_note(
    process: Process, metric: str, solution: Solution, drawn: Sample | None = None
) -> str:
    if not isinstance(process, Measured):
        return ""
    if never_holds(process, solution):
        doubt = ", or too seldom to work out" if solution.is_truncated else ""
        return f"The condition never holds{doubt}, so no trial counts."

    def share(name: str) -> float:
        seen = drawn.histograms[lacking(name)].mean if drawn else 0
        return solution.means.get(lacking(name), seen)

    notes = []
    if (formula := dict(process.measures).get(metric)) and share(metric) > 0:
        notes.append(
            f"{metric} leaves out {percent(share(metric))} of trials, in which "
            f"{_causes(process, formula, solution, drawn)}."
        )
    if process.given is not None and share(GIVEN) > 0:
        notes.append(
            f"The condition is taken not to hold in {percent(share(GIVEN))} of trials, in which "
            f"{_causes(process, process.given, solution, drawn)}."
        )
    if drawn and drawn.left_out:
        counted = f"The condition held in {drawn.trials - drawn.left_out:,} of {drawn.trials:,}"
        if drawn.trials - drawn.left_out < FEWEST:
            notes.append(f"{counted} trials, which is too seldom for an estimate. Run more trials.")
        else:
            notes.append(f"{counted} trials, and only those count.")
    return " ".join(notes)


def _causes(
    process: Measured, formula: Expression, solution: Solution, drawn: Sample | None
) -> str:
    """Why a trial might have no value for it."""
    endless = process.needing_an_end if solution.endless or (drawn and drawn.endless) else ()
    at_the_start = measure(process.inner, starting_columns(process, 1))
    absent = [name for name, value in at_the_start.items() if np.isnan(value).any()]
    sources = process.sources(formula)
    causes = [f"{n} has no value" for n in (*absent, *endless) if n.casefold() in sources]
    used = [formula, *(each for name, each in process.measures if name in names_in(formula))]
    for part in (part for each in used for part in parts_of(each)):
        match part:
            case Operation(Operator.DIVIDE | Operator.REMAINDER, (_, by)) if names_in(by):
                causes.append(f"{by.inner} is 0")
    return " or ".join(dict.fromkeys(causes)) or "it cannot be worked out"
