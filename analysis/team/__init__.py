"""A design team's folder, and what its notebooks use."""
