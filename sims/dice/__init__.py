"""Dice and their notation. It knows no game."""
