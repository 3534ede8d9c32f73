"""One table for all the scenarios of a sweep that differ only in where they start."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from sims.engine.budget import Budget
from sims.engine.course import Course, Stage, chart_flow, departure, stage_of
from sims.engine.flow import Flow
from sims.engine.mechanic import Process, script_of
from sims.engine.outcomes import metrics_at


def chart_from(archetype: Process, process: Process) -> Course:
    flow, stage, entries = shared_stage(archetype)
    entry = entries[tuple(process.start[name] for name in flow.script.other_starts)]
    return chart_flow(process, flow, Budget(), replace(stage, entry=np.array([entry])))


@lru_cache(maxsize=32)
def shared_stage(archetype: Process) -> tuple[Flow, Stage, dict[tuple[int, ...], int]]:
    """With the entry of each of its other starts, which follow its own."""
    flow = Flow(script_of(archetype), partial(metrics_at, archetype))
    starts = zip(*(each.tolist() for each in flow.script.other_starts.values()), strict=True)
    stage = stage_of(flow, flow.parts()[0], departure(flow), Budget())
    return flow, stage, {start: entry for entry, start in enumerate(starts, 1)}
