"""Scenarios become a table: workers, estimates and intervals."""
