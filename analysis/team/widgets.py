"""An explorer: controls over a study's answer, which it can save and spell out."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd

from analysis.catalogue.declaration import PLAY
from analysis.catalogue.wording import joined
from analysis.display.replaying import Story
from analysis.display.views import in_notebook
from analysis.inputs.scenarios import scenarios_of
from analysis.running.functions import OPTIONS, StudyFunction
from analysis.team.answers import Answer, Metrics, answer, noting, paragraphs
from analysis.team.buttons import Buttons
from analysis.team.calls import Call, call_of
from analysis.team.controls import Control, input_control, rule_control, typed
from analysis.team.memory import Memory
from analysis.team.workspace import home
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.config.voyages import read_voyage
from sims.rules import Pairs, key_of, voyage_edits
from sims.values import about, quoted

TRIALS = 100_000
_WORKING = '<p role="status"><b>Working…</b></p><div style="opacity:.2" aria-hidden="true">{}</div>'


def explore(
    study: str | StudyFunction,
    *controls: str,
    metric: Metrics = None,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    trials: int = TRIALS,
    **inputs: object,
) -> "Explorer":
    """A widget with a control for each input, rule key or voyage key named, over the results.

    `inputs` fix other inputs, or say where a control starts. If one is a range, `metric` is drawn
    against it; otherwise the picture is that metric's distribution. The controls stay where they
    were left after a restart. `table` is the one shown, and `save(path)` keeps it and the picture.
    """
    return Explorer(
        call_of(study, rules, {**inputs, "set": set, "trials": trials}), controls, metric
    )


class Explorer(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(
        self,
        call: Call,
        names: Iterable[str],
        metric: Metrics = None,
        answering: Callable[[Call, Metrics], Answer] = answer,
    ) -> None:
        super().__init__()
        self._call, self._metric, self._answering = call, metric, answering
        self._answer: Answer | None = None
        # JupyterLab runs a control's callback in a thread of its own, beside the running cell.
        self._lock = threading.RLock()
        self._controls = _controls(call, names)
        fixed = {k: typed(v) for k, v in call.given.items() if k not in (*OPTIONS, *self._controls)}
        self._memory = Memory(repr((call.study.name, [*self._controls], fixed)), self._controls)
        self._memory.recall()
        self._shown, self._recipe = ipywidgets.HTML(), ipywidgets.HTML()
        name = ipywidgets.Text(f"results/{call.study.name}", description="Save as")
        self.buttons = Buttons(name)
        self.buttons.add("Save table and picture", lambda: self.save(name.value))
        if self._controls:
            self.buttons.add("Reset controls", self._reset)
        panel = ipywidgets.HBox(list(self._controls.values()), layout={"flex_flow": "row wrap"})
        self.children = [panel, self._shown, self.buttons, self._recipe]
        self._is_resetting = False
        for control in self._controls.values():
            control.observe(self.buttons.reporting(self._moved), "value")
        self._redraw()
        if any(each.value != each.start for each in self._controls.values()):
            self.buttons.say("The controls are where you left them.")

    @property
    def table(self) -> pd.DataFrame:
        """The results that are shown now."""
        return self._current().table

    def save(self, path: FilePath) -> str:
        """Keep what is shown now, as PATH.csv and PATH.png."""
        if not Path(str(path).strip()).name or str(path).endswith(("/", "\\")):
            raise InputError(f"needs a file's name to save as, not {quoted(path)}.")
        return Story(f"Saved {joined([each.as_posix() for each in self._current().save(path)])}.")

    def asked(self) -> Call:
        """The question as the controls now put it. An empty box leaves its default."""
        given, edits = dict(self._call.given), dict(self._call.given.get("set", {}))
        for name, control in self._controls.items():
            if "." not in name:
                given[name] = control.value.strip() or None
            elif text := control.value.strip() or control.start:
                edits[name] = text
        given = {name: value for name, value in given.items() if value is not None}
        return replace(self._call, given=given | {"set": edits})

    def _redraw(self) -> None:
        with self._lock:
            self._answer, call = None, self.asked()
            self._shown.value = _WORKING.format(self._shown.value)
            self._recipe.value = ""
            shown = paragraphs("Stopped before there was an answer.")
            try:
                found = self._answering(call, self._metric)
                self._answer, shown = found, found.html()
                self._recipe.value = _recipe(call, found)
            except InputError as refusal:
                shown = paragraphs(f"Error: {refusal}")
            finally:
                self._shown.value = shown

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """Where widgets cannot run, as on GitHub, the answer is shown without its controls."""
        plain = {"text/plain": f"<Explorer of {self._call.study.name}>"}
        return {**super()._repr_mimebundle_(**options), **plain, "text/html": self._shown.value}

    def _current(self) -> Answer:
        with self._lock:
            if self._answer is None:
                raise InputError("the explorer shows no answer. Mend its controls first.")
            return self._answer

    def _moved(self) -> str:
        if not self._is_resetting:
            self._redraw()
            with about("the controls will not survive a restart"):
                self._memory.record()
        return ""

    def _reset(self) -> str:
        self._is_resetting = True
        for control in self._controls.values():
            control.value = control.start
        self._is_resetting = False
        self._moved()
        return "The controls are back where the cell starts them."


def _controls(call: Call, names: Iterable[str]) -> dict[str, Control]:
    rules, voyage = load_rules(call.load(), call.given.get("set")), None
    if call.study.takes_voyage and (files := call.given.get("file")):
        with about(files[0]):
            edits = {".".join(key): value for key, value in voyage_edits(rules).items()}
            voyage = read_voyage(files[0]).edited(edits)
    found = {}
    for name in names:
        if "." in name:
            found[".".join(key_of(rules, name))] = rule_control(name, rules, voyage)
        else:
            declared = call.study.input(name)
            choices = _choices(call, rules) if declared is PLAY else ()
            start = call.given.get(declared.name)
            found[declared.name] = input_control(declared, rules, start, choices)
    return found


def _choices(call: Call, rules: Rules) -> tuple[str, ...]:
    inputs = {name: value for name, value in call.given.items() if name not in OPTIONS}
    with noting(), suppress(InputError):  # The answer will say what is wrong.
        return scenarios_of(call.study, inputs, rules)[0].choices
    return ()


def _recipe(call: Call, found: Answer) -> str:
    calls = [call]
    if found.spread is not None:
        calls.append(call.with_(distribution=found.spread["metric"].iloc[0]))
    once = "Once the change is saved, the" if call.unsaved else "The"
    ways: dict[str, list[str | None]] = {
        f"{once} same answer in Python:": [each.python() for each in calls],
        f"In a terminal, in the folder {home().name}:": [each.command() for each in calls],
    }
    block = '<small>{}</small><pre style="white-space:pre-wrap;margin:0;user-select:all">{}</pre>'
    lines = {words: "\n".join(filter(None, texts)) for words, texts in ways.items()}
    return in_notebook("".join(block.format(escape(k), escape(v)) for k, v in lines.items() if v))
