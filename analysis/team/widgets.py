"""Sliders and drop-downs for a study, made from its declaration."""

import html
from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import ipywidgets
import pandas as pd

from analysis.catalogue.declaration import Input, is_switch, options_of
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import captioned, spaced
from analysis.display.plots import plot, plot_distribution
from analysis.display.style import Chart
from analysis.display.views import show
from analysis.running.functions import StudyFunction, as_function
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.config.settings import setting_of
from sims.rules import as_text, key_of, values_of

_TRIALS = 100_000
_STYLE = {"style": {"description_width": "12em"}, "layout": {"width": "27em"}}


def explore(
    study: str | StudyFunction,
    *controls: str,
    metric: str | None = None,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    trials: int = _TRIALS,
    **inputs: object,
) -> Any:
    """A widget with a control for each input or rule key named, over the study's results.

    `inputs` fix other inputs, or say where a control starts. If one is a range, `metric` is drawn
    against it; otherwise the picture is that metric's distribution.
    """
    declared, base = study_named(study), load_rules(rules, set)
    ask = as_function(declared)
    widgets = {
        name: _rule_control(name, base)
        if "." in name
        else _input_control(declared.input(name), base, inputs.get(name))
        for name in controls
    }
    # An Output widget shows any error in a callback, which would otherwise go only to a log.
    answer, errors = ipywidgets.HTML(), ipywidgets.Output()

    @errors.capture(clear_output=True)  # type: ignore[untyped-decorator]
    def redraw(change: object = None) -> None:
        picked = {name: widget.value for name, widget in widgets.items()}
        edits = {name: picked.pop(name) for name in controls if "." in name}
        asked: dict[str, Any] = {**inputs, **picked, "rules": base, "set": edits}
        try:
            answer.value = _answer(partial(ask, **asked, trials=trials, workers=1), metric)
        except InputError as refusal:
            answer.value = f"<p>{html.escape(str(refusal))}</p>"

    for widget in widgets.values():
        widget.observe(redraw, "value")
    redraw()
    panel = ipywidgets.HBox(list(widgets.values()), layout={"flex_flow": "row wrap"})
    return ipywidgets.VBox([panel, answer, errors])


def _answer(ask: Callable[..., pd.DataFrame], metric: str | None) -> str:
    table = ask()
    if not table["metric"].is_unique:
        return _image(plot(table, metric))
    picture = _image(plot_distribution(ask(distribution=metric))) if metric else ""
    return show(table)._repr_html_() + picture


def _image(chart: Chart) -> str:
    source = f"data:image/png;base64,{b64encode(chart.render('png', dpi=96)).decode()}"
    return f'<img src="{source}" alt="{html.escape(chart.alt)}" style="max-width:100%">'


def _input_control(declared: Input, rules: Rules, start: object) -> Any:
    look = {"description": captioned(declared.name), "tooltip": declared.help, **_STYLE}
    start = declared.default if start is None else start
    low, high = declared.usual or (int(declared.low), int(declared.high))
    names = options_of(declared, rules)
    if names is None and not is_switch(declared) and isinstance(start, int):
        return _slider(start, low, high, look)
    choices: list[tuple[str, object]] = [
        (spaced(name), name) for name in names or range(low, high + 1)
    ]
    if is_switch(declared):
        choices = [("no", False), ("yes", True)]
    if declared.default is None:
        choices.insert(0, (declared.unset, "none"))
    values = [value for _, value in choices]
    return ipywidgets.Dropdown(
        options=choices, index=values.index(start) if start in values else 0, **look
    )


def _rule_control(dotted: str, rules: Rules) -> Any:
    key = key_of(rules, dotted)
    setting, value = setting_of(key), values_of(rules)[key]
    look = {"description": dotted, "tooltip": setting.meaning, **_STYLE}
    if setting.readings:
        return ipywidgets.Dropdown(options=list(setting.readings), value=as_text(value), **look)
    if isinstance(value, int):
        return _slider(value, 0, max(10, 2 * value), look)
    return ipywidgets.Text(as_text(value), continuous_update=False, **look)


def _slider(start: int, low: int, high: int, look: dict[str, Any]) -> Any:
    low, high = min(low, start), max(high, start)
    return ipywidgets.IntSlider(start, min=low, max=high, continuous_update=False, **look)
