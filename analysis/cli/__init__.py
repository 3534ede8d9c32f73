"""The `helmsim` command. Heavy libraries load inside each command, so `--help` is quick."""
