"""An explorer: controls over a study's answer, which it can save and spell out."""

import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from html import escape

import ipywidgets
import pandas as pd

from analysis.catalogue.register import study_named
from analysis.catalogue.wording import listing
from analysis.display.commands import command, python_call
from analysis.display.replaying import Story
from analysis.display.showing import show
from analysis.display.views import View, in_notebook
from analysis.running.crosstab import GRID, Grid
from analysis.running.functions import StudyFunction, grid_options
from analysis.running.question import Question
from analysis.team.answers import Metrics, Shown, pictured, tabled
from analysis.team.asking import TRIALS, RuleSource, question_of
from analysis.team.cells import STOPPED
from analysis.team.exports import SaveAs, save_from_cell
from analysis.team.live import Live
from analysis.team.notes import noting, paragraphs
from analysis.team.panel import Panel
from analysis.team.places import from_home, home
from sims import InputError, Rules
from sims.config.files import FilePath
from sims.repeats import without_repeats
from sims.rules import Pairs
from sims.values import about

# The old answer keeps its room, so that the page does not jump under the pointer.
_STALE = (
    '<div style="position:relative;min-height:2em">'
    '<b role="status" style="position:absolute;right:1em">{}</b>'
    '<div style="opacity:.15" aria-hidden="true">{}</div></div>'
)
_RECIPE = (
    '<small>{}</small><pre style="white-space:pre-wrap;word-break:normal;overflow-wrap:anywhere;'
    'margin:0;user-select:all">{}</pre>'
)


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
    against it, and two ranges make a grid; otherwise the picture is that metric's distribution. The
    controls stay where they were left after a restart. `table` is the one shown, and `save(path)`
    keeps it and the picture.
    """
    # The usual number of trials gives way to a `precision`.
    given = {**inputs, "set": set, "trials": trials if trials != TRIALS else None}
    source = RuleSource(rules)
    return Explorer(question_of(study_named(study, source.load()), given), source, controls, metric)


class Explorer(Live):
    def __init__(
        self,
        question: Question,
        source: RuleSource,
        names: Iterable[str],
        metric: Metrics = None,
        viewing: Callable[[pd.DataFrame], View] = show,
        remarks: Callable[[Question, Rules], str] = lambda question, rules: "",
        title: str = "",
    ) -> None:
        """`remarks` gives HTML to stand under the table. A `title` is offered as a file's name."""
        self._name, self._source = question.study, source
        self._metric, self._viewing, self._remarks = metric, viewing, remarks
        self._answer: Shown | None = None
        # JupyterLab runs a control's callback in a thread of its own, beside the running cell.
        self._lock = threading.RLock()
        self._table, self._picture, self._recipe = (ipywidgets.HTML() for _ in range(3))
        names = list(names)
        self.buttons = SaveAs(
            f"results/{title or _title(self._name, names, metric)}", self._current
        )
        self.panel = Panel(question, source, names, self.buttons.reporting(self._moved))
        if self.panel.children:
            self.buttons.add("Reset controls", self._reset)
        super().__init__([self.panel, self._table, self._picture, self.buttons, self._recipe])
        self._redraw()
        if not self.panel.is_at_start:
            self.buttons.say("The controls are where you left them.")

    @property
    def table(self) -> pd.DataFrame:
        """The results that are shown now."""
        return self._current().table

    def save(self, path: FilePath, *, replace: bool = False) -> str:
        """Keep what is shown now, as PATH.csv and PATH.png.

        Files of that name which came from a button, or from anywhere else but this method, are
        kept unless `replace` is true. The new ones then get a number.
        """
        return Story(save_from_cell(self._current(), path, replace))

    def answered(self) -> Question:
        """The question whose answer is shown now."""
        with self._lock:
            self._current()
            return self.panel.asked()

    def put_under_answer(self, widget: Live) -> None:
        *above, recipe = self.children
        self.children = (*above, widget, recipe)

    def _redraw(self) -> None:
        """The table is shown as soon as it is known: its picture often takes longer."""
        with self._lock, without_repeats():
            self._answer, self._recipe.value = None, ""
            self._table.value = _STALE.format("Working…", self._table.value)
            self._picture.value = _STALE.format("Drawing…", self._picture.value)
            table, picture = paragraphs(STOPPED), ""
            try:
                with noting() as notes:
                    question, rules = self.panel.asked(), self._source.load()
                    results = question.run(rules)
                view = tabled(question, results, self._viewing(results), self._metric)
                self._table.value = shown = paragraphs(*notes) + view
                with noting():  # The table's notes have been given.
                    self._table.value = shown = shown + self._remarks(question, rules)
                answer = pictured(question, rules, results, self._metric)
                table, picture = shown, answer.picture_html()
                self._answer, self._recipe.value = answer, _recipe(question, self._source, answer)
                self.panel.fit_sliders()
                self.leave(table + picture)
            except InputError as refusal:
                table = paragraphs(f"Error: {refusal}")
            finally:
                self._table.value, self._picture.value = table, picture

    def __repr__(self) -> str:
        return f"<Explorer of {self._name}>"

    def _current(self) -> Shown:
        with self._lock:
            if self._answer is None:
                raise InputError("the explorer shows no answer. Mend what its message names first.")
            return self._answer

    def _moved(self) -> str:
        followed = {}
        with suppress(InputError):  # The answer will say what is wrong with the files.
            followed = self.panel.follow_files()
        self._redraw()
        if self._answer:  # A refused or interrupted question would stop the next Run All too.
            with about("the controls will not survive a restart"):
                self.panel.remember()
        return f"As your files now have it: {listing(followed)}." if followed else ""

    def _reset(self) -> str:
        self.panel.reset()
        self._moved()
        return "The controls are back where the cell starts them."


def _title(study: str, controls: list[str], metric: Metrics) -> str:
    """After what is drawn or else the first control, so that explorers of one study differ."""
    drawn = [metric] if isinstance(metric, str) else metric or controls[:1]
    return "-".join(dict.fromkeys(re.findall(r"\w+", " ".join([study, *drawn]))))


def _recipe(question: Question, source: RuleSource, answer: Shown) -> str:
    asked = [question]
    if answer.spread is not None:
        asked.append(question.with_(distribution=answer.spread["metric"].iloc[0]))
    if (grid := Grid.of(answer.grid)) and GRID in grid_options(question.study_in(source.load())):
        asked.append(question.with_(grid=grid.facts["metric"]))
    asked = [source.spelled_out(each) for each in asked]
    once = "Once the change is saved, the" if source.unsaved else "The"
    ways: dict[str, list[str | None]] = {
        f"{once} same answer in Python:": [python_call(each) for each in asked],
        f"In a terminal, in the folder “{home().name}”:": [command(it, from_home) for it in asked],
    }
    lines = {words: "\n".join(filter(None, texts)) for words, texts in ways.items()}
    blocks = (_RECIPE.format(escape(words), escape(text)) for words, text in lines.items() if text)
    return in_notebook("".join(blocks))
