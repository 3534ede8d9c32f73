"""Voidspace (d100)."""
