"""Transition tables become exact answers."""
