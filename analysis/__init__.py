"""Questions about the rules, answered as tables and plots.

There is a function for each `helmsim` command, with the same name and inputs:

>>> import analysis
>>> table = analysis.roll(dice="2d20kh1+5", dc=range(10, 21))
"""

import lazy_loader

# The names are in __init__.pyi. They load on first use, so that `helmsim --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
