"""Record what a release promises, for the tests beside this file.

Run it with the Python of an environment that has the release installed:

    python tests/promises/record.py COMMIT

COMMIT.json is its interface and its exact answers. COMMIT.tar.xz holds its examples, and a team's
folder and report as it wrote them, less the notebooks' outputs. Never record a release twice.
"""

import csv
import inspect
import io
import json
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import analysis
import sims

STUDIES = "chase fatigue navigation fuel route hazard lock patrol push race challenge void fold"
VOYAGES = "honest-hauler smugglers-run dark-rim-expedition"
OTHER_COMMANDS = "voyage replay rules compare rulings sensitivity check tune report init lab"
# Each is run with `--csv -` in the folder that the archive unpacks to.
QUESTIONS = [
    *(f"{study} --trials 100" for study in STUDIES.split()),
    *(f"voyage examples/{voyage}.toml --trials 100" for voyage in VOYAGES.split()),
    "voyage team/voyage.toml --rules team/variant.toml --trials 100",
    "fatigue --scenarios examples/party.csv --vary fatigue.base_dc=9,10 --trials 100",
    "fold --folds 2 --distribution days --trials 100",
    "rules",
    "compare examples/fair-passage.toml --study chase --trials 100",
    "rulings --study fatigue --input days=9 --trials 100",
    "sensitivity lock --trials 100",
    "check team/targets.toml --rules team/variant.toml --trials 1000",
    "tune examples/targets.toml --vary chase.open_margin=1,2 --trials 1000",
]
REPORT = "report --out team/reports --rules team/variant.toml --targets team/targets.toml"
REPORT += " --trials 2000 --workers 1"


def parameters(function):
    """Each public parameter's kind and default, in order."""
    return {
        name: [each.kind.name, None if each.default is each.empty else repr(each.default)]
        for name, each in inspect.signature(function).parameters.items()
        if not name.startswith("_")
    }


def members(kind):
    """The public attributes that a class has from helmsim, not from a library."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith(("sims", "analysis"))]
    names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def flags(help_text):
    return sorted(set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.MULTILINE)))


def answers(text):
    """A CSV's columns, and the exact value in each row of a study's results that has one."""
    table = csv.DictReader(io.StringIO(text))
    exact = {}
    for row in table:
        if "estimate" in row and row["exact"]:
            name = " ".join(filter(None, [row["metric"], row.get("value"), f"({row['unit']})"]))
            exact.setdefault(name, []).append(float(row["exact"]))
    return {"columns": table.fieldnames, "exact": exact}


def _python():
    names, signatures = [], {}
    for package in analysis, sims:
        for name in package.__all__:
            path, thing = f"{package.__name__}:{name}", getattr(package, name)
            found = {path: thing}
            if inspect.isclass(thing):
                found |= {f"{path}.{each}": getattr(thing, each, None) for each in members(thing)}
            names += found
            signatures |= {
                path: parameters(each)
                for path, each in found.items()
                if callable(each) and each not in (sims.InputError, sims.Rules)
            }
    abstract = sorted(sims.Mechanic.__abstractmethods__)
    rules = sims.load_rules()
    keys = dict.fromkeys(tuple(key.split(".")[:2]) for key in analysis.rules()["key"])
    attributes = [".".join(key) for key in keys if hasattr(getattr(rules, key[0]), key[-1])]
    return {"names": names, "signatures": signatures, "abstract": abstract, "rules": attributes}


def _anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def _record(commit, folder):
    def helmsim(line):
        command = [Path(sys.executable).with_name("helmsim"), *shlex.split(line)]
        ended = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        assert ended.returncode < 2, ended.stderr
        return ended.stdout

    shutil.copytree(analysis.example("targets").parent, folder / "examples")
    helmsim("init team --source https://example.com/helmsim.git")
    for path in folder.glob("team/notebooks/*.ipynb"):
        notebook = json.loads(path.read_text("utf-8"))
        for cell in notebook["cells"]:
            cell.get("outputs", []).clear()
        notebook["metadata"].pop("widgets", None)
        path.write_text(json.dumps(notebook, indent=1), "utf-8")
    findings = helmsim(f"{REPORT} --csv -")
    with tarfile.open(Path(__file__).with_name(f"{commit}.tar.xz"), "w:xz") as archive:
        for name in "examples", "team":
            archive.add(folder / name, name, filter=_anonymous)

    replays = [f"replay {study}" for study in [*STUDIES.split(), "voyage"]]
    commands = [*STUDIES.split(), *OTHER_COMMANDS.split(), *replays]
    rules = csv.DictReader(io.StringIO(helmsim("rules --csv -")))
    interface = _python() | {
        "flags": {command: flags(helmsim(f"{command} --help")) for command in commands},
        "settings": {row["key"]: row["value"] for row in rules},
        "tables": {line: answers(helmsim(f"{line} --csv -")) for line in QUESTIONS},
        "report": {
            "command": REPORT,
            "columns": answers(findings)["columns"],
            "check_columns": answers(helmsim(f"{REPORT} --check --csv -"))["columns"],
        },
    }
    Path(__file__).with_name(f"{commit}.json").write_text(_one_entry_a_line(interface), "utf-8")


def _one_entry_a_line(interface):
    def section(entries):
        if isinstance(entries, list):
            return json.dumps(entries)
        lines = (f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        return "{\n" + ",\n".join(lines) + "\n }"

    sections = (f" {json.dumps(name)}: {section(part)}" for name, part in interface.items())
    return "{\n" + ",\n".join(sections) + "\n}\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _record(sys.argv[1], Path(scratch))
