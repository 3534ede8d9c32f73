"""The games' rules, and the engine that plays them.

This is what a mechanic of your own needs; `analysis` turns mechanics into tables and plots.
"""

import lazy_loader

# The names are in __init__.pyi. They load on first use, so that `helmsim --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
