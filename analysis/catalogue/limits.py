"""Defaults and limits of a run. The limits on rules and voyages stand beside their mechanics."""

TRIALS = 1_000_000
# No sampled average is judged, or called precise, on fewer: a rare large value may not have shown.
TRIALS_FOR_AN_AVERAGE = 1_000_000
SEED = 1
SHORTLIST = 5

MAX_TRIALS = 100_000_000_000
MAX_PRECISION_TRIALS = 2**27
MAX_SEED = 2**32 - 1
MAX_WORKERS = 256
MAX_VALUES = 10_000
MAX_SCENARIOS = 100_000
MAX_PLAYS = 10_000
MAX_PLAYTEST_TRIALS = 10_000_000
MAX_RULE_SETS = 20_000
MAX_TARGETS = 1_000
