"""What a designer waits for: whole commands, on all cores."""

import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pandas as pd
from pytest import approx

import analysis
from tests.benchmarks.timing import HELMSIM, fastest, helmsim, measured
from tests.sims.language.written import REFERENCE

SMUGGLER = analysis.example("smugglers-run")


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


def largest():
    """Whole commands, with 10,000 trials"""
    yield "Question", "Exact answer", "Seconds", "MB"
    for line, answer in {
        "duel --hull 1000": 0.505952984,
        "pig --target 1000": 123.045802143,
    }.items():
        seconds, size = measured(f"ask {line} --rules {REFERENCE} --trials 1e4 --csv out.csv")
        exact = pd.read_csv("out.csv")["exact"][0]
        assert exact == approx(answer, abs=1e-9)
        yield line, f"{exact:.9f}", f"{seconds:.1f}", f"{size:,.0f}"


def scaling():
    """Whole commands on one core, at a usual size and at ten times that"""
    yield "Ten times the", "Seconds", "Then", "MB", "Then"
    head = SMUGGLER.read_text().replace("hull = 45", "").partition("[[legs]]")[0]
    leg = '[[legs]]\norigin = "Forge Arm"\ndestination = "Forge Arm"\noff_lane = true\n'
    leg += "patrol_chance = 0.1\nrest_days = 1\n"
    mechanic = '[mechanics.long]\nmetrics = {{ hits = "hits" }}\nrule = """\n{}"""'
    lines = (
        "if 1d20 >= 11 + stress:\n  hits += 1\n  stress = 0\nelse:\n  stress = min(stress + 1, 3)\n"
    )
    for size in 5, 50:
        Path(f"{size}-legs.toml").write_text(head + leg * size)
        Path(f"{10 * size}-lines.toml").write_text(mechanic.format(lines * 2 * size))
    duel = f"ask duel --rules {REFERENCE} --trials 1e4 --hull {{}}"
    for name, line, *sizes in [
        ("chases, from 5e7", "chase --trials {}", 5e7, 5e8),
        ("voyages, from 5e6", f"voyage {SMUGGLER} --trials {{}}", 5e6, 5e7),
        ("scenarios, from 100", "chase --round-limit 1..{}", 100, 1_000),
        ("helm days, from 12", "fatigue --rest-every 5 --trials 1e7 --days {}", 12, 120),
        ("legs, from 5", "voyage {}-legs.toml", 5, 50),
        ("lines of rule, from 50", "ask long --rules {}-lines.toml", 50, 500),
        ("states, in a duel from hull 200 to 632", duel, 200, 632),
    ]:
        (time1, size1), (time10, size10) = (
            measured(f"{line.format(n)} --workers 1") for n in sizes
        )
        yield name, f"{time1:.1f}", f"{time10:.1f}", f"{size1:.0f}", f"{size10:.0f}"
