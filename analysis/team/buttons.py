"""Buttons, and a line under them that says what came of the last press."""

from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets

from analysis.team.live import Live
from analysis.team.notes import paragraphs
from sims.values import InputError


class Buttons(Live):
    def __init__(self, *before: Any) -> None:
        self._row = ipywidgets.HBox(before, layout={"flex_flow": "row wrap"})
        self._said, self._errors = ipywidgets.HTML(), ipywidgets.Output()
        self._details, self._next = ipywidgets.HTML(), ipywidgets.HBox()
        super().__init__([self._row, self._said, self._details, self._next, self._errors])

    def add(self, words: str, action: Callable[[], str]) -> None:
        self._row.children += (self._button(words, action),)

    def offer(self, actions: Mapping[str, Callable[[], str]], details_html: str = "") -> None:
        """Put buttons for the next step under what is said. They go at the next press."""
        self._details.value = details_html
        self._next.children = [self._button(*each) for each in actions.items()]

    def _button(self, words: str, action: Callable[[], str]) -> Any:
        button = ipywidgets.Button(description=words, layout={"width": "auto"})
        button.on_click(self.reporting(action))
        return button

    def reporting(self, action: Callable[[], str]) -> Callable[[object], None]:
        """A callback that shows what the action returns, or why it failed.

        An error in a plain callback would go only to a log.
        """

        def callback(_: object) -> None:
            self.say("")
            self.offer({})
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
