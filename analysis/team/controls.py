"""A control for an input or a rule key. Its value is text, read as the command reads it."""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets
from traitlets import Unicode, link

from analysis.catalogue.declaration import (
    OUTCOME_OPTIONS,
    PLAY,
    DiceInput,
    Input,
    is_switch,
    options_of,
    read,
)
from analysis.catalogue.wording import captioned, spaced
from analysis.display.commands import typed
from analysis.inputs.sweeps import expand
from sims import Rules
from sims.config.settings import Setting
from sims.program.nodes import YES_OR_NO, Pick
from sims.values import about, fraction

_MAX_LISTED = 25
_YES_OR_NO = {"no": "no", "yes": "yes"}


class Control(ipywidgets.HBox):  # type: ignore[misc]
    """A drop-down of `options`, a slider over `span`, or neither; and unless `is_closed`, a box.

    The box takes whatever the command would. A slider's own readout rounds and clamps in silence.
    """

    value = Unicode()

    def __init__(
        self,
        caption: str,
        help: str,
        start: str,
        *,
        options: Mapping[str, str] | None = None,
        span: tuple[int, int] | None = None,
        is_closed: bool = False,
        blank: str = "",
    ) -> None:
        super().__init__(value=start, layout={"width": "29em"})
        self.start, self._options = start, dict(options or {})
        self._span = None if options else span
        self._is_closed = is_closed and start in self._options
        look = {"description": caption, "tooltip": help, "style": {"description_width": "13em"}}
        wide = {"flex": "1", "width": "auto", "min_width": "0"}
        parts = []
        if options:
            parts.append(self._menu(**look, layout=wide))
        elif span:
            parts.append(self._slider(span, **look, layout=wide))
        if not self._is_closed:
            size = {"layout": {"width": "6em"}} if parts else look | {"layout": wide}
            box = ipywidgets.Text(placeholder=blank, continuous_update=False, **size)
            box.tooltip = help
            link((self, "value"), (box, "value"))
            parts.append(box)
        self.children = parts

    def takes(self, value: object) -> bool:
        return isinstance(value, str) and (not self._is_closed or value in self._options)

    def start_at(self, start: str) -> None:
        """Give a rule's control another start, which is also what its empty box stands for."""
        self.start = start
        if not self._is_closed:
            self.children[-1].placeholder = start or "none"

    def fit_slider(self) -> None:
        """Stretch the slider to a number that was answered, or give it back its usual span."""
        if self._span is None or (number := self._number()) is None:
            return
        slider, (low, high) = self.children[0], self._span
        slider.min, slider.max = min(slider.min, number), max(slider.max, number)
        slider.value, slider.style.handle_color = number, None
        if low <= number <= high:
            slider.min, slider.max = low, high

    def _number(self) -> int | None:
        number = fraction(self.value)
        if number is None or number.denominator != 1 or abs(number) >= 2**31:
            return None
        return int(number)

    def _menu(self, **look: Any) -> Any:
        menu = ipywidgets.Dropdown(options=[(v, k) for k, v in self._options.items()], **look)

        def follow(_: object = None) -> None:
            menu.value = self.value if self.value in self._options else None

        def lead(_: object) -> None:
            if menu.value is not None:
                self.value = menu.value

        follow()
        self.observe(follow, "value")
        menu.observe(lead, "value")
        return menu

    def _slider(self, span: tuple[int, int], **look: Any) -> Any:
        slider = ipywidgets.IntSlider(
            span[0], *span, readout=False, continuous_update=False, **look
        )

        def follow(_: object = None) -> None:
            number = self._number()
            is_on_it = number is not None and slider.min <= number <= slider.max
            slider.style.handle_color = None if is_on_it else "transparent"
            if is_on_it:
                slider.value = number

        def lead(_: object) -> None:
            if fraction(self.value) != slider.value:
                self.value = str(slider.value)

        follow()
        self.observe(follow, "value")
        slider.observe(lead, "value")
        return slider


def input_control(
    declared: Input, rules: Rules, given: object, picks: Iterable[Pick] = ()
) -> Control:
    if declared in OUTCOME_OPTIONS:
        text = "" if given is None else read(declared, given, rules)
        return Control(captioned(declared.name), declared.help, text, blank=declared.unset)
    with about(declared.name):
        values = [read(declared, each, rules) for each in expand(given)]
    start = "" if values == [None] else typed(values)
    names = options_of(declared, rules)
    low, high = declared.usual or (int(declared.low), int(declared.high))
    if declared is PLAY:
        names = ["random", *(habit for pick in picks for habit in _habits(pick))]
        start = "" if start == PLAY.unset else start
    options = {name: spaced(name) for name in names or ()}
    if is_switch(declared):
        options = dict(_YES_OR_NO)
    is_closed = bool(options) and not isinstance(declared, DiceInput)
    if declared.default is None and not options and high - low < _MAX_LISTED:
        options = {str(number): str(number) for number in range(low, high + 1)}
    if declared.default is None and options:
        options = {"": declared.unset} | options
    is_number = type(declared.default) is int or declared.usual is not None
    return Control(
        captioned(declared.name),
        declared.help,
        start,
        options=options,
        span=(low, high) if is_number else None,
        is_closed=is_closed,
        blank=declared.unset if declared.default is None else typed(declared.default),
    )


def _habits(pick: Pick) -> list[str]:
    """The ways to fix one choice. An amount has too many to list, so its ends stand for them."""
    if pick.options == YES_OR_NO:
        return [f"always:{pick.name}", f"never:{pick.name}"]
    return [f"always:{pick.name}={option}" for option in pick.options or pick.extent or ()]


def rule_control(setting: Setting | None, key: str, value: object, start: str) -> Control:
    """For a setting, or with none for a key of the voyage. `value` is as it stands."""
    caption, help = captioned(key), f"{setting.meaning if setting else 'Of the voyage.'} ({key})"
    if isinstance(value, bool):
        # A voyage's switch may take a word too, such as "best".
        return Control(caption, help, start, options=_YES_OR_NO, is_closed=bool(setting))
    if setting and setting.readings:
        options = {name: spaced(name) for name in setting.readings}
        return Control(caption, help, start, options=options, is_closed=True)
    span = (min(0, 2 * value), max(10, 2 * value)) if isinstance(value, int) else None
    return Control(caption, help, start, span=span, blank=start or "none")


def cell_control(key: str, start: str) -> Control:
    """A bare box for a table's cell, which its row and column will name."""
    control = Control(captioned(key), key, start, blank=start)
    control.layout.width, control.children[0].style.description_width = "7em", "0"
    return control


def in_a_grid(table: str, cells: Mapping[tuple[str, str], Control]) -> Any:
    """The controls of a table's cells, which are given by row and column."""
    rows, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    centred = {"display": "flex", "justify_content": "center"}
    parts = [ipywidgets.Label(captioned(table), style={"font_weight": "bold"})]
    parts += [ipywidgets.Label(captioned(column), layout=centred) for column in columns]
    for row in rows:
        parts.append(ipywidgets.Label(captioned(row)))
        parts += [cells.get((row, column)) or ipywidgets.Label() for column in columns]
    template = f"repeat({1 + len(columns)}, max-content)"
    layout = {"grid_template_columns": template, "width": "100%", "margin": "0 0 .6em"}
    return ipywidgets.GridBox(parts, layout=layout)
