"""Plays, tabulates, samples, solves and replays mechanics. It knows no game."""
