"""Record what a release promises, for the tests beside this file.

Run it on a checkout of the release, whose code and manual it reads:

    PYTHONPATH=CHECKOUT python tests/promises/record.py COMMIT

COMMIT.json holds the manual's examples, the options, settings and columns that the manual names,
and exact answers. COMMIT.tar.xz holds examples/, and a team's folder and report as the release
wrote them. Never record a release twice.
"""

import csv
import io
import json
import re
import shlex
import shutil
import sys
import tarfile
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

import analysis
from analysis.cli.main import run

STUDIES = "chase fatigue navigation fuel route hazard lock patrol push race challenge void fold"
OTHER_COMMANDS = "voyage roll ask rules compare rulings sensitivity choices check tune report init"
VOYAGES = "honest-hauler smugglers-run dark-rim-expedition lone-crossing long-dark"
WRITTEN = "chase hazard lock push", "repairs boarding salvage"
# Each is asked in the folder that the archive unpacks to.
QUESTIONS = [
    *(f"{study} --trials 100" for study in STUDIES.split()),
    *(f"voyage examples/{voyage}.toml --trials 100" for voyage in VOYAGES.split()),
    *(f"{study} --rules examples/house-rules.toml --trials 100" for study in WRITTEN[0].split()),
    *(f"ask {name} --rules examples/house-rules.toml --trials 100" for name in WRITTEN[1].split()),
    "voyage team/voyage.toml --rules team/variant.toml --trials 100",
    "ask salvage --rules team/variant.toml --play best,random,always:go_deeper --trials 100",
    "check team/targets.toml --rules team/variant.toml --trials 1000",
    "fatigue --scenarios examples/party.csv --vary fatigue.base_dc=9,10 --trials 100",
    "fatigue --days 12 --con-save 2 --set fatigue.free_days=7 --trials 100",
    "fold --folds 2 --distribution days --trials 100",
    "rules",
    "rulings --study fatigue --input days=9 --trials 100",
]
REPORT = "report --out team/reports --rules team/variant.toml --targets team/targets.toml"
REPORT += " --trials 2000 --workers 1"


def flags(help_text):
    return sorted(set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.MULTILINE)))


def with_table(line):
    """The command line that prints the table, if the command has one."""
    return line if line.startswith("replay") else f"{line} --csv -"


def answers(text):
    """A CSV's columns, and the exact value in each row of a study's results that has one."""
    table = csv.DictReader(io.StringIO(text))
    exact = {}
    for row in table:
        if "estimate" in row and row["exact"]:
            name = " ".join(filter(None, [row["metric"], row.get("value"), f"({row['unit']})"]))
            exact.setdefault(name, []).append(float(row["exact"]))
    return {"columns": table.fieldnames, "exact": exact}


def _plain(name):
    """One spelling for `--con-save`, `con-save` and `con_save`, which the manual treats as one."""
    return name.lstrip("-").replace("-", "_")


def _helmsim(line):
    output = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with redirect_stdout(output):
        status = run(shlex.split(line))
    assert status < 2, line
    output.seek(0)
    return status, output.read()


def _asked(line, shown):
    status, text = _helmsim(with_table(line))
    found = answers(text)
    named = [name for name in found["columns"] if _plain(name) in shown]
    return {"line": line, "status": status, "columns": named, "exact": found["exact"]}


def _examples(page, shown):
    """A page's files, programs and commands, in order: a later one may use an earlier one."""
    for language, body in re.findall(r"(?ms)^```(\w+)\n(.*?)^```$", page):
        if named := re.match(r"# ([\w-]+\.toml)\n", body):
            Path(named[1]).write_text(body, "utf-8")
            yield {"file": named[1], "text": body}
        elif language == "python":
            yield {"python": body}
        elif language == "console":
            yield from (_asked(line, shown) for line in re.findall(r"(?m)^\$ helmsim (.*)", body))


def _write_team():
    """A new team that has uncommented its two rules, and added a mechanic with a choice."""
    _helmsim("init team --source https://example.com/helmsim.git")
    variant = Path("team/variant.toml")
    rules = r"(?m)^# \[.*\n(?:#.*\n)*"
    text = re.sub(rules, lambda rule: re.sub("(?m)^# ", "", rule[0]), variant.read_text("utf-8"))
    choice = Path("examples/house-rules.toml").read_text("utf-8").partition("[mechanics.salvage]")
    variant.write_text(f"{text}\n{choice[1]}{choice[2]}", "utf-8")
    _helmsim(REPORT)


def _anonymous(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def _record(stem):
    release = Path(analysis.__file__).parent.parent
    paths = [release / "README.md", *sorted(release.glob("docs/*.md"))]
    pages = {path.name: path.read_text("utf-8") for path in paths}
    code = re.findall(r"`([^`\n]+)`|^\$ (.*)", "\n".join(pages.values()), re.MULTILINE)
    shown = set(map(_plain, re.findall(r"[\w.-]+", " ".join(map("".join, code)))))

    shutil.copytree(release / "examples", "examples")
    _write_team()
    with tarfile.open(f"{stem}.tar.xz", "w:xz") as archive:
        for name in "examples", "team":
            archive.add(name, filter=_anonymous)

    commands = [*STUDIES.split(), *OTHER_COMMANDS.split(), "replay chase", "replay voyage"]
    offered = {command: flags(_helmsim(f"{command} --help")[1]) for command in commands}
    settings = csv.DictReader(io.StringIO(_helmsim("rules --csv -")[1]))
    examples = {name: list(_examples(page, shown)) for name, page in pages.items()}
    promised = {
        "flags": {
            command: [flag for flag in found if _plain(flag) in shown]
            for command, found in offered.items()
        },
        "settings": {row["key"]: row["value"] for row in settings},
        "questions": {line: _asked(line, shown) for line in QUESTIONS},
        "manual": {name: steps for name, steps in examples.items() if steps},
    }
    Path(f"{stem}.json").write_text(_one_entry_a_line(promised), "utf-8")


def _one_entry_a_line(promised):
    def section(entries):
        lines = (f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in entries.items())
        return "{\n" + ",\n".join(lines) + "\n }"

    sections = (f" {json.dumps(name)}: {section(part)}" for name, part in promised.items())
    return "{\n" + ",\n".join(sections) + "\n}\n"


if __name__ == "__main__":
    stem = Path(__file__).resolve().with_name(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        _record(stem)
