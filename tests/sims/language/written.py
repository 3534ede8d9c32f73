"""Ways to get at a written mechanic, which several test files share."""

import tomllib
from pathlib import Path

from sims.language.goals import parse_goal
from sims.language.mechanics import WrittenMechanic
from sims.program.playing import Play, Playing
from sims.simulate.model import Model

REFERENCE = Path(__file__).with_name("mechanics.toml")
TABLES = tomllib.loads(REFERENCE.read_text("utf-8"))["mechanics"]


def from_table(name, table):
    given = (tuple(table.get(key, {}).items()) for key in ("inputs", "numbers", "metrics"))
    return WrittenMechanic(name, table["rule"], *given, table.get("goal"))


def written(rule, **table):
    """A mechanic called trap that reports x, unless told otherwise."""
    return from_table("trap", {"rule": rule, "metrics": {"x": "points"}} | table)


def playing(mechanic, play="best", **inputs):
    process = mechanic.process(**inputs)
    if not mechanic.choices:
        return process
    return Playing(process, parse_goal(mechanic.goal), Play.parse(play, mechanic.choices))


def solved(mechanic, play="best", **inputs):
    return Model(playing(mechanic, play, **inputs)).solve().means
