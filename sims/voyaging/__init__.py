"""What the voyages of every game have in common."""
