"""Every speed and memory figure of docs/performance.md, side by side in one run.

uv run --group benchmark python -m tests.benchmarks.run [SECTION]...
"""

import io
import platform
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import chdir, redirect_stdout, suppress
from functools import partial
from itertools import product
from pathlib import Path

import numba
import numpy as np
import psutil

import analysis
from analysis.display.views import View
from analysis.running.exact import solved
from analysis.running.processes import stop_helpers
from tests.benchmarks.baselines import BASELINES
from tests.sims import by_icepool
from tests.sims.aether.plain_voyage import PlainVoyage
from tests.support import exact, rows

HELMSIM = Path(sys.executable).with_name("helmsim")
SMUGGLER = analysis.example("smugglers-run")
# The question, its headline metric, and about how many 16-bit draws a trial makes.
WORKLOADS = {
    "chase": (analysis.chase, "escaped", 2),
    "fatigue": (partial(analysis.fatigue, days=12, con_save=2), "exhaustion", 2),
    "navigation": (partial(analysis.navigation, lane_days=6, nav_bonus=5), "days", 3),
}


def fastest(*runs, repeats=5):
    """The best seconds of each. They take turns, so that a busy moment favours none."""
    best = [float("inf")] * len(runs)
    for _, (number, run) in product(range(repeats), enumerate(runs)):
        began = time.perf_counter()
        run()
        best[number] = min(best[number], time.perf_counter() - began)
    return best


def command(line):
    """A whole command's seconds, and the peak MB of all its processes together."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen([HELMSIM, *line.split()], stdout=subprocess.DEVNULL) as running:
        while running.poll() is None:
            with suppress(psutil.Error):
                family = [running, *running.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(psutil.TimeoutExpired):
                running.wait(0.05)
    assert running.returncode == 0, line
    return time.perf_counter() - began, peak / 1e6


def random_bits(words):
    generator = np.random.SFC64(1)
    for _ in range(words // 16_384):
        generator.random_raw(16_384)


def sampling(trials=20_000_000, few=2_000_000):
    """Million trials a second, on one core"""
    yield "Workload", "NumPy loop", "Numba loop", "helmsim", "Random bits alone", "Against Numba"
    ratios = []
    for name, (ask, metric, draws) in WORKLOADS.items():
        plain, compiled = BASELINES[name].values()
        truth = rows(ask(trials=1))[metric].exact
        for mean in plain(few), compiled(few), rows(ask(trials=few))[metric].estimate:
            assert abs(mean / truth - 1) < 0.005, "the sides do different work"
        # The loops keep every trial in memory, so they are timed at their best size.
        seconds = fastest(
            partial(plain, few),
            partial(compiled, few),
            partial(ask, trials=trials, workers=1),
            partial(random_bits, trials * draws // 4),
        )
        speeds = np.array([few, few, trials, trials]) / seconds / 1e6
        ratios.append(speeds[2] / speeds[1])
        yield name, *(f"{speed:.0f}" for speed in speeds), f"{ratios[-1]:.1f}×"
    yield "geometric mean", "", "", "", "", f"{statistics.geometric_mean(ratios):.1f}×"


def voyages(trials=1_000_000, few=10_000):
    """Thousand voyages a second, on one core"""
    yield "Voyage", "Plain loop", "helmsim", "Against the loop"
    for name in "honest-hauler", "smugglers-run", "dark-rim-expedition":
        file, rng = analysis.example(name), random.Random(1)
        plan = tomllib.loads(file.read_text())
        plain, ours = fastest(
            lambda plan=plan, rng=rng: [PlainVoyage(plan, rng).sail() for _ in range(few)],
            partial(analysis.voyage, file, trials=trials, workers=1),
        )
        plain, ours = few / plain / 1e3, trials / ours / 1e3
        yield name, f"{plain:,.0f}", f"{ours:,.0f}", f"{ours / plain:.0f}×"


def solving():
    """Milliseconds for a sweep of exact answers"""
    yield "Sweep", "icepool", "helmsim", "Against icepool"
    sweeps = {
        "63 chases": (
            list(product(range(-10, 11), range(3))),
            by_icepool.chase,
            lambda edge, band: exact(
                "chase", runner_bonus=edge, start=["close", "near", "far"][band]
            )["escaped"],
        ),
        "81 helm streaks": (
            list(product(range(4, 13), range(9))),
            lambda days, save: by_icepool.fatigue(days, save).mean(),
            lambda days, save: exact("fatigue", days=days, con_save=save)["exhaustion"],
        ),
        "60 trips off the lanes": (
            list(product([1, 3, 4, 6, 9, 12], range(10))),
            lambda days, bonus: by_icepool.navigation(days, bonus).mean() / 2,
            lambda days, bonus: exact("navigation", lane_days=days, nav_bonus=bonus)["days"],
        ),
    }

    def answers(side, cases):
        return [float(side(*case)) for case in cases]

    totals = np.zeros(2)
    for name, (cases, *sides) in sweeps.items():
        assert np.allclose(*(answers(side, cases) for side in sides), rtol=1e-9)
        seconds = fastest(*(partial(answers, side, cases) for side in sides), repeats=3)
        totals += seconds
        yield name, *(f"{1e3 * each:.0f}" for each in seconds), f"{seconds[0] / seconds[1]:.1f}×"
    yield "all", *(f"{1e3 * each:.0f}" for each in totals), f"{totals[0] / totals[1]:.1f}×"


def workers():
    """Seconds for whole commands, with the start of every process"""
    yield "Command", "1 worker", "2 workers", "Gain", "The machine's gain"

    def at_once(*lines):
        started = [
            subprocess.Popen([HELMSIM, *line.split()], stdout=subprocess.DEVNULL) for line in lines
        ]
        assert [each.wait() for each in started] == [0] * len(lines)

    for line in (
        "chase --trials 2e9",
        "navigation --lane-days 1..12 --nav-bonus 0..9 --charts none,fresh --trials 1e7",
        "voyage smugglers-run.toml --trials 2e7",
    ):
        alone = f"{line} --workers 1"
        one, two, both = fastest(
            partial(at_once, alone),
            partial(at_once, f"{line} --workers 2"),
            partial(at_once, alone, alone),
            repeats=2,
        )
        yield line, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×", f"{2 * one / both:.2f}×"


def waiting():
    """Seconds that a designer waits"""
    yield "For", "Seconds"
    Path("targets.toml").write_text(
        analysis.example("targets").read_text().rpartition("[[targets]]")[0]
    )
    knobs = (
        "--vary chase.open_margin=1..10 --vary fatigue.free_days=1..10 --vary fatigue.base_dc=3..12"
    )
    chases = " ".join(
        f"--vary chase.{key}=1..10" for key in ("open_margin", "close_margin", "faster_bonus")
    )
    chases += " --set fatigue.free_days=7"
    for name, line in {
        "helmsim --help": "--help",
        "helmsim chase": "chase",
        "tune, 1,000 rule sets on chase and fatigue targets": f"tune targets.toml {knobs}",
        "tune, 1,000 rule sets that all differ in the chase": f"tune targets.toml {chases}",
        "helmsim report": "report",
    }.items():
        run = partial(subprocess.check_output, [HELMSIM, *line.split()])
        yield name, f"{fastest(run, repeats=2 if 'report' in line else 5)[0]:.2f}"
    widgets = [
        analysis.explore("chase", "runner_bonus", metric="rounds"),
        analysis.explore("fatigue", "con_save", days="3..12", metric="dead"),
        analysis.explore("fuel", "nav_bonus", lane_days=12, off_lane=True, metric="crowns"),
        analysis.explore("voyage", "navigation.dc", file=SMUGGLER, trials=4_000),
        analysis.explore("void", "skill", skill=50, trials=50_000),
    ]

    def move(slider):
        solved.cache_clear()
        slider.value += 1

    moves = (partial(move, widget.children[0].children[0]) for widget in widgets)
    yield "the slowest of five notebook sliders", f"{max(fastest(*moves, repeats=3)):.2f}"
    yield "Ctrl-C, the slowest of three long commands", f"{max(map(stopping, LONG)):.2f}"


LONG = ("chase --trials 1e11", "voyage smugglers-run.toml --trials 1e9", "report")


def stopping(line):
    with subprocess.Popen(
        [HELMSIM, *line.split()],
        stderr=subprocess.DEVNULL,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as running:
        time.sleep(4)
        running.send_signal(signal.SIGINT)
        return fastest(running.wait, repeats=1)[0]


def scaling():
    """Whole commands on all cores, at a usual size and at ten times that"""
    yield "Ten times the", "From", "Seconds", "Then", "MB", "Then"
    head = SMUGGLER.read_text().replace("hull = 45", "").partition("[[legs]]")[0]
    leg = '[[legs]]\norigin = "Forge Arm"\ndestination = "Forge Arm"\noff_lane = true\n'
    leg += "patrol_chance = 0.1\nrest_days = 1\n"
    for legs in 5, 50:
        Path(f"{legs}.toml").write_text(head + leg * legs)
    for name, size, line in [
        ("trials", 10**8, "chase --trials {}"),
        ("scenarios", 100, "chase --round-limit 1..{}"),
        ("helm days", 12, "fatigue --rest-every 5 --trials 1e8 --days {}"),
        ("lane days", 12, "navigation --trials 1e7 --lane-days {}"),
        ("legs", 5, "voyage {}.toml"),
    ]:
        (time1, size1), (time10, size10) = (command(line.format(n)) for n in (size, 10 * size))
        yield name, f"{size:,}", f"{time1:.1f}", f"{time10:.1f}", f"{size1:.0f}", f"{size10:.0f}"


SECTIONS = {each.__name__: each for each in (sampling, voyages, solving, workers, waiting, scaling)}

if __name__ == "__main__":
    print(
        f"{platform.machine()}, {psutil.cpu_count()} cores, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, Numba {numba.__version__}\n"
    )
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path(SMUGGLER.name).write_text(SMUGGLER.read_text())
        for name in sys.argv[1:] or SECTIONS:
            with redirect_stdout(io.StringIO()):  # Widgets print codes that clear their output.
                header, *lines = SECTIONS[name]()
            stop_helpers()
            print(View(header, lines, f"{SECTIONS[name].__doc__}:").markdown(), "\n", flush=True)
