"""Aether (d20): its rules data, and one module for each mechanic."""
