"""A whole voyage: the mechanics of Voidspace, leg after leg."""
