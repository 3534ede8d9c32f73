"""Every speed and memory figure of docs/performance.md, side by side in one run.

uv run --group benchmark python -m tests.benchmarks.run [SECTION]...
"""

import io
import platform
import sys
import tempfile
from contextlib import chdir, redirect_stdout
from importlib.metadata import version

import psutil

from analysis.display.views import View
from analysis.running import pool
from tests.benchmarks.commands import costly, reports, scaling, waiting, workers
from tests.benchmarks.controls import controls
from tests.benchmarks.peers import best_play, solving, studies, sweeps, voyages, written

ON_ONE_CORE = studies, voyages, written, best_play, sweeps, solving, controls
COMMANDS = costly, reports, waiting, workers, scaling
SECTIONS = {section.__name__: section for section in ON_ONE_CORE + COMMANDS}

if __name__ == "__main__":
    libraries = (f"{name} {version(name)}" for name in ("NumPy", "Numba", "icepool", "stormpy"))
    machine = f"{platform.machine()}, {psutil.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, {', '.join(libraries)}\n")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in sys.argv[1:] or SECTIONS:
            with redirect_stdout(io.StringIO()):  # Widgets print codes that clear their output.
                header, *lines = SECTIONS[name]()
            pool.stop()
            print(View(header, lines, f"{SECTIONS[name].__doc__}:").markdown(), "\n", flush=True)
