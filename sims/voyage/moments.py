"""The moments of any voyage, and what a house rule may add to at every moment."""

from sims.games import parts
from sims.language.moments import Moment

DAYS = "days"
HULL_DAMAGE = "hull_damage"
ADDS = (HULL_DAMAGE, "crowns"), ("hull points", "Crowns")

# One house rule may meet the voyages of any game, so it may read the `VOYAGE_FACTS` in any game's
# terms.py. On another game's voyage nothing sets them, and they are 0.
_FACTS = [fact for terms in parts("terms").values() for fact in getattr(terms, "VOYAGE_FACTS", ())]
_READS = ("leg", *dict.fromkeys(_FACTS))

DAY_START = Moment("day", _READS, ("extra_days",), *ADDS, occasion="each day of a voyage")
PORT = Moment("port", _READS, (), *ADDS, occasion="the end of each leg of a voyage")
