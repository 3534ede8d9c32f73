"""A question written out as the command line, or the Python call, that asks it."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.catalogue.declaration import MEASURE, flag
from analysis.catalogue.quoting import command_line
from analysis.catalogue.register import STUDIES
from analysis.inputs.examples import is_example
from analysis.running.question import Question
from sims.rules import as_text
from sims.values import fraction, plain


def command(question: Question, path_of: Callable[[Any], str]) -> str | None:
    """The command line, or None if only Python can ask it. `path_of` says where a file is."""
    given = dict(question.given)
    edits = [each for name in ("set", "vary") for each in (given.get(name) or {}).values()]
    has_table = any(
        isinstance(it, Mapping | pd.DataFrame) for it in [*edits, given.get("scenarios")]
    )
    if has_table or question.declared:
        return None
    is_built_in = question.command == "ask" and question.study in STUDIES
    words = [] if is_built_in else [question.command]
    words += [question.study] if question.study else []
    files = given.pop("file", [])
    words += map(path_of, [*question.arguments, *(files if isinstance(files, list) else [files])])
    for name, value in given.items():
        if isinstance(value, Mapping):
            spell = as_setting if name == "set" else typed
            for key, each in value.items():
                words += ["--input" if name == "inputs" else f"--{name}", f"{key}={spell(each)}"]
        elif name == MEASURE.name and isinstance(value, list | tuple):
            words += [word for each in value for word in ("--measure", typed(each))]
        elif name == "games" and not question.study:
            words += [word for game in value for word in ("--game", game)]
        elif value is not None:
            words += [
                f"--{flag(name)}",
                path_of(value) if isinstance(value, Path) else typed(value),
            ]
    return command_line(["helmsim", *words])


def python_call(question: Question) -> str:
    """The Python call that asks a question of a study."""
    words = [f"{name}={_literal(value)}" for name, value in question.given.items()]
    if question.declared:
        return f"{question.study}({', '.join(words)})"
    if question.study in STUDIES:
        return f"analysis.{question.study}({', '.join(words)})"
    return f"analysis.ask({', '.join([_literal(question.study), *words])})"


def typed(value: object) -> str:
    """A value, or a list of them, as it would be typed after a flag."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, range) and len(value) > 2:
        span = f"{value[0]}..{value[-1]}"
        return span if value.step == 1 else f"{span}:{value.step}"
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return ",".join("none" if each is None else as_setting(each) for each in value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(plain(value))


def as_setting(value: object) -> str:
    """As it would be typed after `--set`, where a list is one value."""
    return as_text(value) if isinstance(value, list | tuple) else typed(value)


def _literal(value: object) -> str:
    if isinstance(value, pd.DataFrame):
        return "sheet"
    if isinstance(value, os.PathLike):
        path = Path(value)
        if is_example(path):
            return f"analysis.example({_literal(path.stem)})"
        return json.dumps(path.as_posix(), ensure_ascii=False)
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_literal(k)}: {_literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, list | tuple):
        is_one_path = len(value) == 1 and isinstance(value[0], Path)
        return _literal(value[0]) if is_one_path else f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, bool | None):
        return repr(value)
    text = typed(value)
    is_whole = str(fraction(text)) == text and "/" not in text
    return text if is_whole else json.dumps(text, ensure_ascii=False)
