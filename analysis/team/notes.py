"""Remarks to a designer, as plain sentences."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

from analysis.display.views import in_notebook


@contextmanager
def noting() -> Iterator[list[str]]:
    """Collect warnings, each once. Python would show each with a file name and a line of code."""
    notes: list[str] = []

    def note(message: object, *_: object, **__: object) -> None:
        if str(message) not in notes:
            notes.append(str(message))

    with warnings.catch_warnings():
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = note
        yield notes


def paragraphs(*texts: str) -> str:
    return in_notebook("".join(f"<p>{escape(text)}</p>" for text in texts)) if texts else ""
