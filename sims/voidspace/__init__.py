"""Voidspace (d100): its rules data, and one module for each mechanic."""
