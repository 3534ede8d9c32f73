"""Values, ranges, sweeps and sheets: a question becomes scenarios."""
