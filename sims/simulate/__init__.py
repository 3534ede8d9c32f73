"""Trials: played with real dice, told roll by roll, or drawn from the tables."""
