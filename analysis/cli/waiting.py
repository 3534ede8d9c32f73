"""A sign of life while a command works."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from analysis.running.progress import Activity, watching

_SECONDS_BEFORE_DRAWING = 0.5
_SECONDS_IN_A_FRAME = 0.2


@contextmanager
def progress() -> Iterator[None]:
    """Show what long work is doing and how long it has taken, if there is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    finished = threading.Event()
    with watching() as stages:
        drawing = threading.Thread(target=_draw, args=(stages, finished), daemon=True)
        drawing.start()
        try:
            yield
        finally:
            finished.set()
            drawing.join()


def _draw(stages: list[Activity], finished: threading.Event) -> None:
    """In a thread of its own, so that the clock runs through steps that report nothing."""
    began = time.monotonic()
    if finished.wait(_SECONDS_BEFORE_DRAWING):
        return
    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    def frame() -> Table:
        begun = [Activity("Working", 1), *stages]
        shown = [each for each in begun if each.total != 1] or [Activity(begun[-1].label)]
        clock = str(timedelta(seconds=int(time.monotonic() - began)))
        lines = Table.grid(padding=(0, 1))
        for each in shown:
            share = f"{each.done / each.total:4.0%}" if each.total else ""
            bar = ProgressBar(each.total, each.done, width=30)
            lines.add_row(clock if each is shown[0] else "", Text(each.label), bar, share)
        return lines

    console = Console(file=sys.stderr)
    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        while not finished.wait(_SECONDS_IN_A_FRAME):
            live.update(frame(), refresh=True)
