"""A long command shows that it is alive, and however it is stopped it leaves nothing behind."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and terminals")
MAIN = "from analysis.cli.main import main; main()"
LONG = "chase --trials 1e11 --workers 2 --csv out.csv"
PATIENCE = 120


@contextmanager
def started(arguments, stderr=subprocess.PIPE, script=MAIN):
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments.split()],
        stderr=stderr,
        env=os.environ | {"TERM": "xterm", "TTY_INTERACTIVE": "1"},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        try:
            yield running
        finally:
            with suppress(ProcessLookupError):
                os.killpg(running.pid, signal.SIGKILL)


def workers_of(running, seconds_of_work):
    while running.poll() is None:
        children = psutil.Process(running.pid).children()
        workers = [each for each in children if "--process-name" in each.cmdline()]
        if len(workers) == 2 and workers[0].cpu_times().user >= seconds_of_work:
            return workers
        time.sleep(0.01)
    pytest.fail("the command ended before its workers started")


def drawn_until(pattern, arguments, script=MAIN):
    import pty

    screen, terminal = pty.openpty()
    with started(arguments, terminal, script), os.fdopen(screen, "rb", 0) as drawn:
        os.close(terminal)
        shown = b""
        while not re.search(pattern, shown):
            shown += drawn.read(4096)
    return shown.decode(errors="replace")


@pytest.mark.slow
def test_rolling_shows_how_far_it_has_come():
    assert "Rolling" in drawn_until(rb"\d%", "chase --trials 1e11 --workers 1")


@pytest.mark.slow
def test_the_clock_runs_through_a_step_that_reports_nothing():
    stuck = "import time, sims.simulate.model as m; m.Model.solve = lambda _: time.sleep(200)"
    shown = drawn_until(
        rb"(?s)(0:\d\d:\d\d) Working out.*(?!\1)0:\d\d:\d\d ", "chase", f"{stuck}\n{MAIN}"
    )
    assert len(set(re.findall(r"0:\d\d:\d\d", shown))) > 1


@pytest.mark.slow
@pytest.mark.parametrize("seconds_of_work", [0, 1])
def test_ctrl_c_stops_it_with_one_line(write, seconds_of_work):
    earlier = write("out.csv", "earlier")
    with started(LONG) as running:
        workers_of(running, seconds_of_work)
        os.killpg(running.pid, signal.SIGINT)
        _, said = running.communicate(timeout=PATIENCE)
    assert (running.returncode, said.strip()) == (130, b"Stopped. Earlier results are untouched.")
    assert earlier.read_text() == "earlier"


@pytest.mark.slow
@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGKILL", -9)])
def test_the_workers_die_with_the_command(name, status):
    with started(LONG) as running:
        workers_of(running, 1)
        running.send_signal(getattr(signal, name))
        running.communicate(timeout=PATIENCE)  # Until no process holds its standard error open.
    assert running.returncode == status


@pytest.mark.slow
def test_a_worker_that_dies_is_not_taken_for_a_missed_target():
    with started(LONG) as running:
        workers_of(running, 1)[0].kill()
        _, said = running.communicate(timeout=PATIENCE)
    assert running.returncode == 3
    assert re.fullmatch(rb"Error: a worker process died.*\n", said)


@pytest.mark.slow
def test_nor_is_a_crash():
    broken = "import sims.simulate.model as m; m.Model.solve = None"
    with started("chase", script=f"{broken}\n{MAIN}") as running:
        assert b"Traceback" in running.communicate(timeout=PATIENCE)[1]
    assert running.returncode == 3
