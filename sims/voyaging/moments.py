"""The moments of any voyage, and what a house rule may add to at every moment."""

from sims.language.moments import Moment

HULL_DAMAGE = "hull_damage"
ADDS = (HULL_DAMAGE, "crowns"), ("hull points", "Crowns")
_UNDER_WAY = ("leg", "off_lane", "exhaustion")

DAY_START = Moment("day", _UNDER_WAY, ("extra_days",), *ADDS)
PORT = Moment("port", _UNDER_WAY, (), *ADDS)
