"""An explorer's controls, and the question that they put."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import ipywidgets

from analysis.catalogue.declaration import PLAY, FileInput
from analysis.display.commands import as_setting, typed
from analysis.display.saving import write
from analysis.inputs.scenarios import scenarios_of
from analysis.inputs.sweeps import expand
from analysis.running.question import Question
from analysis.team.asking import RuleSource
from analysis.team.cells import this_cell
from analysis.team.controls import Control, cell_control, in_a_grid, input_control, rule_control
from analysis.team.notes import noting
from analysis.team.places import MEMORY, digest
from sims import InputError, Rules, load_rules
from sims.config.voyages import read_voyage
from sims.program.nodes import Pick
from sims.program.playing import picks_of
from sims.rules import key_of, settings_of, values_of, voyage_edits
from sims.values import about, find


class Panel(ipywidgets.HBox):  # type: ignore[misc]
    """A control for each input, rule key or voyage key named, where it was last left."""

    def __init__(
        self,
        question: Question,
        source: RuleSource,
        names: Iterable[str],
        moved: Callable[[object], None],
    ) -> None:
        self._question, self._source, self._moved = question, source, moved
        rules = self._rules()
        self._controls = dict(_control(question, rules, name) for name in names)
        super().__init__(_arranged(self._controls, rules), layout={"flex_flow": "row wrap"})
        fixed = {k: typed(v) for k, v in question.inputs.items() if k not in self._controls}
        identity = repr((question.study, this_cell() or fixed))
        self._memory = Path.cwd() / MEMORY / f"{digest(identity.encode())}.json"
        self._recall()
        self._at_rest = self._unmoved()
        for control in self._controls.values():
            control.observe(moved, "value")

    @property
    def is_at_start(self) -> bool:
        return all(control.value == control.start for control in self._controls.values())

    def remember(self) -> None:
        """Keep the controls' positions beside the notebook, and those of any that it once had."""
        left = {name: (each.start, each.value) for name, each in self._controls.items()}
        write(self._memory, json.dumps(self._remembered() | left).encode())

    def _remembered(self) -> dict[str, tuple[str, str]]:
        """For each control, where it started and where it was left."""
        with suppress(OSError, ValueError, TypeError, AttributeError):
            stored = json.loads(self._memory.read_bytes())
            return {name: (start, value) for name, (start, value) in stored.items()}
        return {}

    def _recall(self) -> None:
        """A control goes back to where it was left only if it still starts where it did.

        So an edit to the cell or to the variant wins over an old position.
        """
        for name, (start, value) in self._remembered().items():
            control = self._controls.get(name)
            if control and control.start == start and control.takes(value):
                control.value = value

    def fit_sliders(self) -> None:
        for control in self._controls.values():
            control.fit_slider()

    def reset(self) -> None:
        """Put every control back, without asking a question for each."""
        for control in self._controls.values():
            self._put_at_start(control)
        self._at_rest = self._unmoved()

    def follow_files(self) -> dict[str, str]:
        """Start each rule's control where the variant or the voyage now has it.

        Those that stood at their old start, and still do, go there. Returns where they went.
        """
        rules, followed = self._rules(), {}
        untouched = self._at_rest & self._unmoved()
        for name, control in self._controls.items():
            if "." in name and (start := _start(self._question, rules, name)) != control.start:
                control.start_at(start)
                if name in untouched:
                    self._put_at_start(control)
                    followed[name] = start
        self._at_rest = self._unmoved()
        return followed

    def _unmoved(self) -> set[str]:
        controls = self._controls.items()
        return {name for name, control in controls if control.value.strip() in ("", control.start)}

    def _put_at_start(self, control: Control) -> None:
        control.unobserve(self._moved, "value")
        control.value = control.start
        control.observe(self._moved, "value")

    def asked(self) -> Question:
        """The question as the controls have it. A list or range in a rule's box is swept."""
        question, rules = self._question, self._rules()
        given = dict(question.given)
        edits, varied = dict(given.pop("set", {})), dict(given.pop("vary", {}))
        for name, control in self._controls.items():
            if "." not in name:
                given[name] = control.value.strip() or None
                continue
            text = control.value.strip() or control.start
            varied.pop(find(name, varied), None)
            if text != as_setting(_standing(question, rules, name)):
                edits.pop(find(name, edits), None)
                with about(name):
                    (edits if expand(text) == [text] else varied)[name] = text
        given = {name: value for name, value in given.items() if value is not None}
        return replace(question, given=given | {"set": edits, "vary": varied})

    def _rules(self) -> Rules:
        return load_rules(self._source.load(), self._question.given.get("set"))


def _control(question: Question, rules: Rules, name: str) -> tuple[str, Control]:
    if "." in name:
        key = key_of(rules, name)
        name = ".".join(key)
        value, start = _standing(question, rules, name), _start(question, rules, name)
        if _is_cell(name, rules):
            return name, cell_control(name, start)
        return name, rule_control(settings_of(rules).get(key), name, value, start)
    declared = question.study_in(rules).input(name)
    if isinstance(declared, FileInput):
        raise InputError(f"{declared.name} cannot have a control. Give it as {declared.name}=.")
    picks = _picks(question, rules) if declared is PLAY else ()
    return declared.name, input_control(declared, rules, question.given.get(declared.name), picks)


def _is_cell(name: str, rules: Rules) -> bool:
    """Whether it is TABLE.ROW.COLUMN, of one of the designer's tables."""
    return name.count(".") == 2 and name.partition(".")[0] in rules.tables


def _arranged(controls: Mapping[str, Control], rules: Rules) -> list[ipywidgets.Box]:
    """Each table's cells in their rows and columns, and then the other controls."""
    tables: dict[str, dict[tuple[str, str], Control]] = {}
    for name, control in controls.items():
        if _is_cell(name, rules):
            table, row, column = name.split(".")
            tables.setdefault(table, {})[row, column] = control
    others = [control for name, control in controls.items() if not _is_cell(name, rules)]
    return [*(in_a_grid(name, cells) for name, cells in tables.items()), *others]


def _start(question: Question, rules: Rules, name: str) -> str:
    swept = find(name, varied := question.given.get("vary", {}))
    return typed(varied[swept]) if swept else as_setting(_standing(question, rules, name))


def _standing(question: Question, rules: Rules, name: str) -> object:
    """The value of a setting, or of a key of the question's voyage. None if its voyages differ."""
    if (key := key_of(rules, name)) in values_of(rules):
        return values_of(rules)[key]
    edits: Mapping[str, object] = {".".join(k): v for k, v in voyage_edits(rules).items()}
    values = []
    for path in question.given.get("file", ()):
        with about(path):
            values.append(read_voyage(path).edited(edits).value_at(name))
    return values[0] if values and values.count(values[0]) == len(values) else None


def _picks(question: Question, rules: Rules) -> list[Pick]:
    with noting(), suppress(InputError):  # The answer will say what is wrong.
        return picks_of(scenarios_of(question.study_in(rules), question.inputs, rules)[0].process)
    return []
