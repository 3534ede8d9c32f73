"""A whole voyage: the mechanics of Voidspace, leg after leg."""

from sims.voidspace.voyage.plan import VoidspacePlan as PLAN
from sims.voidspace.voyage.sailing import set_up

__all__ = ["PLAN", "set_up"]
