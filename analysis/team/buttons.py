"""Buttons, and a line under them that says what came of the last press."""

from collections.abc import Callable
from typing import Any

import ipywidgets

from analysis.team.live import Live
from analysis.team.notes import paragraphs
from sims.values import InputError


class Buttons(Live):
    def __init__(self, *before: Any) -> None:
        self._row = ipywidgets.HBox(before, layout={"flex_flow": "row wrap"})
        self._said, self._errors = ipywidgets.HTML(), ipywidgets.Output()
        super().__init__([self._row, self._said, self._errors])

    def add(self, words: str, action: Callable[[], str]) -> None:
        button = ipywidgets.Button(description=words, layout={"width": "auto"})
        button.on_click(self.reporting(action))
        self._row.children += (button,)

    def reporting(self, action: Callable[[], str]) -> Callable[[object], None]:
        """A callback that shows what the action returns, or why it failed.

        An error in a plain callback would go only to a log.
        """

        def callback(_: object) -> None:
            self.say("")
            self._errors.outputs = ()
            with self._errors:
                try:
                    self.say(action())
                except InputError as refusal:
                    self.say(f"Error: {refusal}")
                except KeyboardInterrupt:
                    self.say("Stopped.")

        return callback

    def say(self, text: str) -> None:
        self._said.value = paragraphs(text) if text else ""
