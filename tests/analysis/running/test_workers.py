"""However the work is shared out, the bytes are the same."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import analysis
from analysis.display.export import csv_text
from analysis.running.workers import Workers
from sims import InputError

SMUGGLER, TARGETS = analysis.example("smugglers-run"), analysis.example("targets")
QUESTIONS = {
    "long run": lambda **how: analysis.chase(trials=40_000_000, **how),
    "sweep": lambda **how: analysis.navigation(nav_bonus="0..9", lane_days="1..6", **how),
    "voyage": lambda **how: analysis.voyage(SMUGGLER, trials=300_000, **how),
    "compare": lambda **how: analysis.compare(
        voyage=SMUGGLER, set={"navigation.dc": 13}, trials=140_000, **how
    ),
    "tune": lambda **how: analysis.tune(
        TARGETS, vary={"chase.open_margin": "1..8", "fatigue.free_days": "3..9"}, **how
    ),
}


def process_id(job):
    time.sleep(0.1)
    if job == "bad":
        raise InputError("refused")
    return os.getpid()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    folder = str(tmp_path_factory.mktemp("dask"))
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, local_directory=folder, **addresses
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def jobs_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_same_bytes_on_any_workers_or_executor(name, dask):
    ask, before = QUESTIONS[name], jobs_done(dask)
    alone = csv_text(ask(workers=1))
    assert csv_text(ask(workers=2)) == csv_text(ask(workers=3)) == alone
    assert csv_text(ask(executor=dask.get_executor(pure=False))) == alone
    assert jobs_done(dask) > before + 1
    with ThreadPoolExecutor(2) as threads:
        assert csv_text(ask(executor=threads)) == alone


def test_a_worker_needs_none_of_our_files(dask):
    """The cluster was started in another folder."""
    shutil.copytree(TARGETS.parent, "here")
    vary = {"chase.open_margin": "1,5", "fatigue.free_days": "3..9"}
    spread = analysis.tune("here/targets.toml", vary=vary, executor=dask.get_executor(pure=False))
    assert spread.equals(analysis.tune("here/targets.toml", vary=vary, workers=1))


def test_helpers_join_in_on_long_work():
    assert any(done != os.getpid() for done in Workers(2).map(process_id, range(600)))


def test_a_refusal_reaches_the_caller_from_any_process():
    with pytest.raises(InputError, match="refused"):
        list(Workers(2).map(process_id, ["fine", *["bad"] * 5]))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signal masks")
def test_a_helper_never_sees_ctrl_c():
    """In a new process, since the first helper is the one at risk."""
    script = (
        "import signal; from analysis.running.processes import _ready_pool\n"
        "print(_ready_pool(1).submit(signal.pthread_sigmask, signal.SIG_BLOCK, []).result())"
    )
    assert "SIGINT" in subprocess.check_output([sys.executable, "-c", script], text=True)
