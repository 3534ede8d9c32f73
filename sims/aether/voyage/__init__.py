"""A whole voyage: the mechanics of Aether acting on each other."""
