"""The frame that sails every game's voyages: a plan, a vessel, legs and endings."""
