"""Random tables, look-up tables and decks, as a designer pastes them."""
