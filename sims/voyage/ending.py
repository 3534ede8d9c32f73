"""The ways in which any voyage can end."""

from sims.program.ending import Ending

ARRIVED, WRECKED = Ending("arrived"), Ending("wrecked")
