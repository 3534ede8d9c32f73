"""The choices and limits of Aether's inputs. Free of NumPy, so that `--help` can list them."""

SPEEDS = ("slow", "normal", "fast")
ROLLS = {"normal": 0, "advantage": 1, "disadvantage": -1}
CHARTS = ("none", "old", "fresh")
LICENCES = ("real", "fake", "none")

MAX_BANDS = 100
MAX_CREW = 100
MAX_CRYSTALS = 1_000_000
MAX_DAYS = 1_000
MAX_MAGES = 20
MAX_PLANNED_DAYS = 4_000

# What a house rule on `day` or `port` may read of an Aether voyage, beside the leg's number.
VOYAGE_FACTS = ("off_lane", "exhaustion")
