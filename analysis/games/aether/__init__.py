"""Aether (d20)."""
