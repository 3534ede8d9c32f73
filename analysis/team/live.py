"""Widgets that leave something true on the page when their kernel is gone.

A widget lives in the kernel, and a notebook's file holds only its id. So each is displayed with a
plain copy of its answer, which the file does hold. live.html hides the copy while the widget works.
"""

from html import escape
from pathlib import Path
from typing import Any

import ipywidgets
from IPython.display import DisplayHandle, display

from analysis.team.cells import RUN_ALL

_STYLE_AND_SCRIPT = (Path(__file__).parent / "live.html").read_text("utf-8")
_OLD = f"This is an old answer. For a new one, with its controls, {RUN_ALL}."
_GONE = f"To get the controls that were here, {RUN_ALL}."


class Live(ipywidgets.VBox):  # type: ignore[misc]
    children: tuple[Any, ...]

    def __init__(self, children: list[Any]) -> None:
        super().__init__(children)
        self.add_class("helmsim-live")
        self._answer_html = ""
        self._copies: list[Any] = []

    def leave(self, answer_html: str) -> None:
        """Set what stays in the notebook's file."""
        self._answer_html = answer_html
        for copy in self._copies:
            copy.update(self._copy(), raw=True)

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_(), raw=True)  # type: ignore[no-untyped-call]
        self._copies.append(copy := DisplayHandle())  # type: ignore[no-untyped-call]
        copy.display(self._copy(), raw=True)  # type: ignore[no-untyped-call]

    def _copy(self) -> dict[str, str]:
        words = _OLD if self._answer_html else _GONE
        copy = f'<div class="helmsim-old"><p><b>{escape(words)}</b></p>{self._answer_html}</div>'
        return {"text/html": copy + _STYLE_AND_SCRIPT, "text/plain": repr(self)}

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"
