"""Run the examples in the README and the manual, and bring their output and tables up to date.

On each page, in order: a block whose first line is `# NAME.toml` is saved under that name, a
python block is run, and so is each `$ helmsim` line of a console block, which gets its output.
What stands between `<!-- rules: SECTION... -->`, `<!-- study: NAME -->` or
`<!-- questions: headlines -->` and `<!-- end -->` is made from the rules data or the declarations.
"""

import io
import re
import shlex
import shutil
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

from analysis.catalogue.declaration import describe, flag
from analysis.catalogue.register import STUDIES, voyage_metrics
from analysis.cli.main import BAD_INPUT, run
from analysis.design.questions import headlines
from sims.config.settings import declared, flatten
from sims.games import GAMES
from sims.rules import as_text

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_TABLE = re.compile(r"(<!-- (rules|study|questions): (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)


def refreshed(page: Path) -> str:
    names: dict[str, object] = {"__name__": "__main__"}

    def block(found: re.Match[str]) -> str:
        language, body = found.groups()
        if named := re.match(r"# ([\w-]+\.toml)\n", body):
            Path(named[1]).write_text(body, "utf-8")
        elif language == "python":
            exec(compile(body, page.name, "exec"), names)
        elif language == "console":
            body = "".join(map(_with_output, re.findall(r"^\$ helmsim (.*)", body, re.MULTILINE)))
        return f"```{language}\n{body}```"

    def table(found: re.Match[str]) -> str:
        made = {"rules": _rules, "study": _study, "questions": _questions}[found[2]](found[3])
        return f"{found[1]}{made}\n{found[4]}"

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(ROOT / "examples", "examples")
        return _TABLE.sub(table, _BLOCK.sub(block, page.read_text("utf-8")))


def _with_output(line: str) -> str:
    output = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with redirect_stdout(output):
        if run(shlex.split(line)) == BAD_INPUT:
            raise ValueError(f"helmsim {line} was refused")
    output.seek(0)
    return f"$ helmsim {line}\n{output.read()}"


def _rules(sections: str) -> str:
    rows = []
    for key, setting in declared().items():
        if key[0] in sections.split():
            values = (
                f"`{'.'.join(entry)}{' = ' if entry else ''}{as_text(value)}`"
                for entry, value in flatten(setting.value)
            )
            readings = (f"<br>`{name}`: {words}" for name, words in setting.readings.items())
            meaning = setting.meaning + (" A variant may add entries." if setting.open else "")
            rows.append(
                [f"`{'.'.join(key)}`", setting.kind, ", ".join(values), meaning + "".join(readings)]
            )
    return _table(["Key", "Kind", "Default", "Meaning"], rows)


def _study(name: str) -> str:
    study = STUDIES[name]
    inputs = [[f"`{flag(each.name)}`", describe(each)] for each in study.inputs]
    metrics = [[f"`{each.name}`", each.unit, each.help] for each in study.metrics]
    headings = ["Metric", "Unit", "Meaning"]
    if study.takes_voyage:
        headings.append("Games")
        for row, metric in zip(metrics, study.metrics, strict=True):
            games = (g for g in GAMES if metric.name in [m.name for m in voyage_metrics(g)])
            row.append(", ".join(games))
    tables = _table(["Input", "Meaning"], inputs), _table(headings, metrics)
    return "\n\n".join([study.question, *tables]).replace("{}", "N")


def _questions(_: str) -> str:
    return "\n".join(f"- {question.answer('…')}" for question in headlines())


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(refreshed(path), "utf-8", newline="\n")
