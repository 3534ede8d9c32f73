"""A whole voyage: the mechanics of Aether, day after day."""

from sims.aether.voyage.plan import AetherPlan as PLAN
from sims.aether.voyage.sailing import set_up

__all__ = ["PLAN", "set_up"]
