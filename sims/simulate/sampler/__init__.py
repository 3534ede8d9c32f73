"""The fast path: drawing trials from transition tables."""
