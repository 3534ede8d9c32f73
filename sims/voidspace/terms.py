"""The choices and limits of Voidspace's inputs. Free of NumPy, so that `--help` can list them."""

HELMS = ("minor", "major")
# What is assumed where a question does not say.
CHALLENGE_EVERY, CHECKS, SKILL = 7, 4, 50

COMPLICATIONS = "complications"  # A variant's table of this name replaces the book's.

MAX_CHALLENGES = 4_000
MAX_CHECKS = 100
MAX_FOLDS = 2_000
MAX_PARSECS = 1_000_000
MAX_SKILL = 1_000
