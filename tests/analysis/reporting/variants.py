"""Random variants, with other dice, bands, ships, routes, readings and written rules."""

import random
from itertools import combinations

import tomlkit

from sims.config.settings import as_tables, declared

HOUSE_RULES = {
    "daring": {"on": "chase", "rule": "if runner_die >= 18:\n    shift += 1"},
    "showing_off": {"on": "chase", "rule": "if runner_total >= 17:\n    runner_total += 3"},
    "second_wind": {"on": "fatigue", "rule": "if die == 1:\n    total += 1d20"},
    "shortcut": {"on": "navigation", "rule": "if total >= dc + 5:\n    crowns += 1"},
    "jammed": {"on": ["lock", "hazard"], "numbers": {"by": 2}, "rule": "dc += by"},
    "all_hands": {"on": "push", "rule": "if die <= 10:\n    speed_gain += 1"},
}
MECHANIC = {
    "inputs": {"bonus": 3},
    "numbers": {"dc": 12},
    "metrics": {"mended": "chance", "tries": "tries"},
    "rule": "while tries < 3 and not mended:\n    tries += 1\n    mended = 1d20 + bonus >= dc",
}


def random_variant(seed):
    pick = random.Random(seed)
    outer = ["forge_arm", "outer_drift", "low_spiral", "dark_rim", "shoals"]
    bands = ["ramming", "hailing", "close", "near", "far", "speck"]
    values = {
        "chase.dice": pick.choice(["2d10", "3d6", "1d12", "2d20kh1"]),
        "chase.bands": bands[pick.randint(0, 2) : pick.randint(4, 6)],
        "chase.open_margin": pick.randint(1, 7),
        "chase.close_margin": pick.randint(1, 6),
        "chase.faster_bonus": pick.randint(0, 4),
        "fatigue.dice": pick.choice(["2d10", "1d20+1d4", "1d12"]),
        "fatigue.free_days": pick.choice([0, 2, 5, 13]),
        "navigation.dc": pick.choice([1, 10, 18]),
        "navigation.off_lane_factor": pick.choice([1, 1.5, 3]),
        "navigation.days_lost": pick.choice([0, 0.25]),
        "ships.hauler.speed": pick.choice(["normal", "fast"]),
        "ships.hauler.size": pick.choice(["small", "large"]),
        "fuel.crystal_price": pick.choice([1, 40]),
        "travel.across.slow": pick.choice([2, 8, 15]),
        "travel.across.normal": pick.randint(5, 10),
        "travel.across.fast": pick.randint(4, 8),
        "travel.neighbouring.slow": pick.choice([3, 9]),
        "travel.neighbours": [list(p) for p in pick.sample(list(combinations(outer, 2)), 5)],
        "regions.bright_core": pick.choice(["core", "core", "outer"]),
        "lock.dc": pick.choice([3, 15, 30]),
        "patrol.fine": pick.choice([50, 5_000]),
        "challenge.pass_share": pick.choice([0.3, 0.6, 1]),
        "push.aid.fumble": pick.choice([-90, 0]),
        "void.table_ratings": pick.sample(range(1, 9), 6),
        "ship_rating.8.major": pick.randint(5, 9),
    }
    values |= {
        ".".join(k): pick.choice([*it.readings]) for k, it in declared().items() if it.readings
    }
    chosen = {key: value for key, value in values.items() if pick.random() < 0.5}
    chosen |= {"regions.shoals": "outer", "ships.junk.size": "large", "ships.junk.speed": "normal"}
    tables = as_tables({tuple(key.split(".")): value for key, value in chosen.items()})
    tables["house_rules"] = dict(pick.sample(list(HOUSE_RULES.items()), 2))
    tables["mechanics"] = {"repairs": MECHANIC}
    return tomlkit.dumps(tables)
