"""Reading TOML, and settings and their kinds. It knows no game."""
