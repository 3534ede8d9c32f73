"""A program becomes transition tables, within one budget."""
