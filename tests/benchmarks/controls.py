"""How soon a notebook's control answers."""

import time

import analysis

EXPLORERS = {
    "chase": ("runner_bonus", {"metric": "rounds"}),
    "fatigue": ("con_save", {"days": 12, "metric": "exhaustion"}),
    "navigation": ("nav_bonus", {"lane_days": 6, "metric": "days"}),
    "fuel": ("nav_bonus", {"lane_days": 6, "off_lane": True, "metric": "crowns"}),
    "void": ("skill", {"skill": 50, "checks": 4}),
    "voyage": ("ship.hull", {"file": analysis.example("smugglers-run"), "trials": 4_000}),
}


def controls():
    """Seconds from a move of a control"""
    yield "Study", "To the table", "To the picture"
    for study, (name, given) in EXPLORERS.items():
        explorer = analysis.explore(study, name, **given)
        yield study, *(f"{seconds:.2f}" for seconds in min(_move(explorer) for _ in range(5)))


def _move(explorer):
    """To a value not asked before, so that nothing comes from a cache."""
    (control,), table, shown = explorer.panel.children, explorer.children[1], []
    table.observe(lambda _: shown.append(time.perf_counter()), "value")
    began, control.value = time.perf_counter(), str(int(control.value) + 1)
    return shown[-1] - began, time.perf_counter() - began
