"""One folder for each game. Nothing else in `analysis` knows a game."""
