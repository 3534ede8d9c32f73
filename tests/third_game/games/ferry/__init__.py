"""Ferry (d6): a tiny game that only the tests know."""
