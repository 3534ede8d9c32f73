"""Several rivers in a row."""
