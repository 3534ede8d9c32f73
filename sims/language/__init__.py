"""The rule language: from a designer's text to a process of the engine. It knows no game."""
