"""A table becomes words, plots and files."""
