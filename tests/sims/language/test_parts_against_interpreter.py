"""Random house rules with three texts, against a plain chase and a plain lock."""

from functools import partial

import numpy as np
import pytest
from pytest import approx

from sims.dice.doubt import Ambiguous
from sims.simulate.interpreter import play
from sims.simulate.model import Model
from sims.solve.histogram import Histogram
from tests.sims.language.plain_interpreter import RefusedError, TooManyPathsError, every_way
from tests.sims.language.random_rules import GIVEN, Author
from tests.support import assert_drawn_from, batches, process

TURNS, BANDS, LOCK_DC = 2, 3, 2
SMALL_DICE = {"chase.dice": "1d2", "chase.open_margin": 1, "lock.dice": "1d3", "lock.dc": LOCK_DC}
# For each moment: its study's inputs, its endings, and the lines that tie each text to it.
MOMENTS = {
    "chase": (
        {"round_limit": TURNS},
        ("end escaped", "end caught", "end crippled as caught"),
        {
            "before": (
                *("runner_bonus += a % 2", "runner_advantage = b > 1", "c += band"),
                "chaser_disadvantage = c",
            ),
            "rule": ("a = runner_total - chaser_die", "shift += b % 2", "chaser_total += c % 2"),
            "after": ("b = band + escaped", "a += caught", "crowns += 2"),
        },
    ),
    "lock": (
        {"tries": TURNS, "bonus": 0},
        ("end jammed", "end opened"),
        {
            "before": ("dc += a % 2", "advantage = b > 1", "disadvantage = c", "bonus = c % 2"),
            "rule": ("a = total - dc + die", "total -= b % 2", "dc -= c % 2"),
            "after": ("b = failed", "a += total", "crowns += failed"),
        },
    ),
}


def random_table(seed, moment):
    author, (_, endings, ties) = Author(seed, choices=False), MOMENTS[moment]
    author.endings = ()
    table = {"on": moment, "numbers": GIVEN, "replaces": author.pick(False, False, True)}
    for part in author.pick(*[list(ties)] * 3, ["before"], ["after"], ["rule", "after"]):
        statements = [*author.rng.sample(ties[part], 2), "\n".join(author.statement(0))]
        statements += author.pick([], [f"if {author.test(0)}: {author.pick(*endings)}"])
        author.rng.shuffle(statements)
        table[part] = "\n".join(statements)
    table[part] += "\nif n < 0: a += luck + c\na += 0\nb += 0\ngold += 0"
    return table | {"metrics": dict.fromkeys(("a", "b", "gold"), "points")}


def kept_die(trial, side, sides):
    lean = bool(trial.variables[f"{side}advantage"]) - bool(trial.variables[f"{side}disadvantage"])
    rolls = [trial.roll(1, sides) for _ in range(1 + abs(lean))]
    return max(rolls) if lean > 0 else min(rolls)


def plain_chase(table, trial):
    now, band = trial.variables, 1
    while 0 <= band < BANDS and now["rounds"] < TURNS:
        now["rounds"] += 1
        for side in "runner", "chaser":
            now.update({f"{side}_{name}": 0 for name in ("bonus", "advantage", "disadvantage")})
        now.update(band=band, shift=0)
        if not (end := trial.play(table.get("before", ""))):
            for side in "runner_", "chaser_":
                now[f"{side}die"] = kept_die(trial, side, 2)
                now[f"{side}total"] = now[f"{side}die"] + now[f"{side}bonus"]
            end = trial.play(table.get("rule", ""))
        if not end:
            lead = now["runner_total"] - now["chaser_total"]
            band += now["shift"] + (0 if table["replaces"] else np.sign(lead))
        band = band_after(end, band)
        now.update(band=band, escaped=band == BANDS, caught=band < 0)
        end = trial.play(table.get("after", "")) or end
        band = band_after(end, band)
        now["crippled"] = bool(end) and end[0] == "crippled"
    now.update(escaped=band == BANDS, caught=band < 0, unresolved=0 <= band < BANDS)


def band_after(end, band):
    return int(np.clip(band, -1, BANDS)) if not end else BANDS if "escaped" in end else -1


def plain_lock(table, trial):
    now = trial.variables
    opens_itself = not table["replaces"] or "end opened" not in str(table)
    for _ in range(TURNS):
        now.update(bonus=0, dc=LOCK_DC, advantage=0, disadvantage=0)
        if not (end := trial.play(table.get("before", ""))):
            now["die"] = kept_die(trial, "", 3)
            now["total"] = now["die"] + now["bonus"]
            end = trial.play(table.get("rule", ""))
        if not end:
            now["failed"] = now["total"] < now["dc"]
            end = trial.play(table.get("after", ""))
        if end or (opens_itself and not now["failed"]):
            now[end[0] if end else "opened"] = 1
            return


def agrees(table):
    plain = {"chase": plain_chase, "lock": plain_lock}[table["on"]]
    try:
        ways = every_way(partial(plain, table), GIVEN, most=1_500)
        changes = {"house_rules.random": table, **SMALL_DICE}
        ours = process(table["on"], changes, **MOMENTS[table["on"]][0])
    except (RefusedError, TooManyPathsError, Ambiguous):
        return False
    model, chances = Model(ours), np.array([float(way.chance) for way in ways])
    means = model.solve().means
    samples = play(ours, 1, range(1_000)), model.sample(1, range(1_000))
    for name in means.keys() - {"rounds_in_gun_range", "minutes"}:
        truth = Histogram.of(np.array([int(way.variables[name]) for way in ways]), chances)
        assert means[name] == approx(truth.mean, rel=1e-9, abs=1e-7), (name, table)
        for sample in samples:
            assert_drawn_from(sample.histograms[name], truth, (name, table))
    return True


@pytest.mark.parametrize("moment", MOMENTS)
@pytest.mark.parametrize("seeds", batches(12, 8, quick=3), ids=str)
def test_random_house_rules(moment, seeds):
    assert sum(agrees(random_table(seed, moment)) for seed in seeds) >= len(seeds) // 3
