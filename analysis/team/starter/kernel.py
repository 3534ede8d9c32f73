"""`helmsim lab` has each kernel run this as it starts, before any cell has made a workbench."""

from analysis.team import cells as _cells

if _cells.running_shell():
    _cells.prepare(_cells.running_shell())
