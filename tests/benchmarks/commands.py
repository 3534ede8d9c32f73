"""What a designer waits for: whole commands, on all cores."""

import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pandas as pd

import analysis
from tests.benchmarks.peers import TABLETOP
from tests.benchmarks.timing import HELMSIM, fastest, helmsim, measured
from tests.sims.language.written import REFERENCE
from tests.support import ROOT

SMUGGLER, ORDINARY = analysis.example("smugglers-run"), ROOT / "tests/ordinary.toml"
_STRESS = "if 1d20 >= 11 + stress:\n hits += 1\n stress = 0\nelse:\n stress = min(stress + 1, 3)\n"


def waiting():
    """Seconds that a designer waits"""
    yield "For", "Seconds"
    Path("targets.toml").write_text(
        analysis.example("targets").read_text().rpartition("[[targets]]")[0]
    )
    sheet = (f"ship {n},{n % 4},{n // 4 % 4}\n" for n in range(8_000))
    Path("sheet.csv").write_text("name,runner_bonus,chaser_bonus\n" + "".join(sheet))
    pd.read_csv("sheet.csv").to_excel("sheet.xlsx", index=False)
    knobs = " ".join(
        f"--vary chase.{key}=1..10" for key in ("open_margin", "close_margin", "faster_bonus")
    )
    lines = {
        "helmsim --help": "--help",
        "one chase, saved as CSV": "chase --csv one.csv",
        "8,000 rows of 16 chases, saved as CSV": "chase --scenarios sheet.csv --csv all.csv",
        "the same rows, from a workbook": "chase --scenarios sheet.xlsx --csv all.csv",
        "tune, over 1,000 rule sets": f"tune targets.toml {knobs} --set fatigue.free_days=7",
        "the smuggler's run": f"voyage {SMUGGLER}",
    }
    seconds = fastest(*(partial(helmsim, line) for line in lines.values()))
    yield from ((name, f"{each:.2f}") for name, each in zip(lines, seconds, strict=True))
    long = "chase --trials 1e11", f"voyage {SMUGGLER} --trials 1e10", "report"
    yield "Ctrl-C, the slowest of three long commands", f"{max(map(_stopping, long)):.2f}"


def _stopping(line):
    with subprocess.Popen(
        [HELMSIM, *line.split()],
        stderr=subprocess.DEVNULL,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as running:
        time.sleep(4)
        running.send_signal(signal.SIGINT)
        return fastest(running.wait, repeats=1)[0]


def workers():
    """Seconds for whole commands, with the start of every process"""
    yield "Command", "1 worker", "2 workers", "Gain", "The machine's gain"

    def at_once(*lines):
        started = [
            subprocess.Popen([HELMSIM, *line.split()], stdout=subprocess.DEVNULL) for line in lines
        ]
        assert [each.wait() for each in started] == [0] * len(lines)

    for line in "chase --trials 5e8", f"voyage {SMUGGLER} --trials 4e7":
        alone = f"{line} --workers 1"
        one, two, both = fastest(
            partial(at_once, alone),
            partial(at_once, f"{line} --workers 2"),
            partial(at_once, alone, alone),
            repeats=2,
        )
        name = line.replace(str(SMUGGLER), SMUGGLER.name)
        yield name, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×", f"{2 * one / both:.2f}×"


def costly():
    """Whole commands on one core, against a plain `helmsim chase`"""
    yield "Question", "Exact", "Seconds", "Plain questions", "MB"
    luck = "if spent < 3 and total < dc:\n may spend_luck:\n  spent += 1\n  total += 1d6"
    Path("luck.toml").write_text(
        f'[house_rules.luck]\non = "fatigue"\ngoal = "-exhaustion - 10 * dead"\nrule = """{luck}"""'
    )
    _write("nested", own="repeat 1000000000:\n repeat 1000000000:\n  hits += 1d6")
    _write("endless", own="while 1:\n" + " hits += 1d6\n" * 399)
    _write("many", **{f"m{n}": _STRESS.replace("11", str(n)) * 60 for n in range(200)})
    lines = {
        "`tens` with 20 dice": f"ask tens --rules {TABLETOP} --size 20 --needed 12",
        **{f"`{n}`": f"ask {n} --rules {ORDINARY}" for n in ("open_pig", "wounds", "year")},
        "`duel` at hull 1000": f"ask duel --rules {REFERENCE} --hull 1000 --trials 1e4",
        "`two_pigs` to 100": f"ask two_pigs --rules {TABLETOP} --trials 1e4",
        "the smuggler's run with Luck, resting at best": (
            f"voyage {SMUGGLER} --rules luck.toml --set ship.rest_when=best --trials 1e4"
        ),
        "the smuggler's run under two daily house rules": (
            f"voyage {SMUGGLER} --rules {ROOT / 'tests/faults/two-day-rules.toml'}"
        ),
        "two nested `repeat 1000000000`": "ask own --rules nested.toml",
        "a `while 1:` of 400 lines": "ask own --rules endless.toml",
        "1,999 folds of 99d20 days": "fold --folds 1999 --set fold.duration=99d20",
        "one of 200 mechanics of 300 lines": "ask m11 --rules many.toml",
    }
    plain = min(measured("chase --workers 1 --csv out.csv")[0] for _ in range(5))
    yield "`helmsim chase`", "yes", f"{plain:.2f}", "1", ""
    for name, line in lines.items():
        seconds, size = measured(f"{line} --workers 1 --csv out.csv")
        is_exact = "yes" if pd.notna(pd.read_csv("out.csv")["exact"][0]) else "no"
        yield name, is_exact, f"{seconds:.1f}", f"{seconds / plain:.0f}", f"{size:,.0f}"


def _write(file, **rules):
    table = '[mechanics.{}]\nmetrics = {{ hits = "hits" }}\nrule = """\n{}"""\n'
    Path(f"{file}.toml").write_text("".join(table.format(*each) for each in rules.items()))


def reports():
    """Seconds for the report, on one core"""
    yield "Rules", "Seconds", "Against the default"
    own = f"report --rules {analysis.example('house-rules')} --out own"
    runs = (partial(helmsim, f"{line} --workers 1") for line in ("report --out default", own))
    seconds = fastest(*runs, repeats=1)
    for name, each in zip(("default", "examples/house-rules.toml"), seconds, strict=True):
        yield name, f"{each:.1f}", f"{each / seconds[0]:.2f}×"


def scaling():
    """Whole commands on one core, at a usual size and at ten times that"""
    yield "Ten times the", "Seconds", "Then", "MB", "Then"
    head = SMUGGLER.read_text().replace("hull = 45", "").partition("[[legs]]")[0]
    leg = '[[legs]]\norigin = "Forge Arm"\ndestination = "Forge Arm"\noff_lane = true\n'
    leg += "patrol_chance = 0.1\nrest_days = 1\n"
    for size in 5, 50:
        Path(f"{size}-legs.toml").write_text(head + leg * size)
        _write(f"{10 * size}-lines", long=_STRESS * 2 * size)
    for size in 100, 1_000:
        bids = f"repeat 10:\n choose bid from 1..{size}\n if 1d1000 > bid: hits += bid"
        _write(f"{size}-options", own=bids)
        rows = "".join(f"{n} | {n % 17}\n" for n in range(1, size + 1))
        _write(f"{size}-rows", own="repeat 10:\n found = roll loot\n hits += found.worth")
        with Path(f"{size}-rows.toml").open("a") as file:
            file.write(f'[tables.loot]\nrows = """\n1d{size} | Worth\n{rows}"""')
    duel = f"ask duel --rules {REFERENCE} --trials 1e4 --hull {{}}"
    for name, line, *sizes in [
        ("chases, from 5e7", "chase --trials {}", 5e7, 5e8),
        ("voyages, from 5e6", f"voyage {SMUGGLER} --trials {{}}", 5e6, 5e7),
        ("scenarios, from 100", "chase --round-limit 1..{}", 100, 1_000),
        ("helm days, from 12", "fatigue --rest-every 5 --trials 1e7 --days {}", 12, 120),
        ("legs, from 5", "voyage {}-legs.toml", 5, 50),
        ("lines of rule, from 50", "ask long --rules {}-lines.toml", 50, 500),
        ("options, from 100", "ask own --rules {}-options.toml --goal hits", 100, 1_000),
        ("rows of a table, from 100", "ask own --rules {}-rows.toml", 100, 1_000),
        ("states, in a duel from hull 200 to 632", duel, 200, 632),
    ]:
        (time1, size1), (time10, size10) = (
            measured(f"{line.format(n)} --workers 1") for n in sizes
        )
        yield name, f"{time1:.1f}", f"{time10:.1f}", f"{size1:.0f}", f"{size10:.0f}"
