"""However the work is shared out, the bytes are the same."""

import errno
import os
import shutil
import subprocess
import sys
import time
import warnings
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from types import SimpleNamespace

import loky
import pytest

import analysis
from analysis.display.export import csv_text
from analysis.running import pool
from analysis.running.workers import MAX_IN_FLIGHT, Workers
from sims import InputError
from tests.support import ROOT

SMUGGLER, TARGETS = analysis.example("smugglers-run"), analysis.example("targets")
MECHANICS = ROOT / "tests/sims/language/mechanics.toml"
DARING = {"house_rules.daring": {"on": "chase", "rule": "shift += runner_die == 20"}}
QUESTIONS = {
    "long run": lambda **how: analysis.chase(trials=5_000_000, **how),
    "sweep": lambda **how: analysis.navigation(
        nav_bonus="0..9", lane_days="1..3", trials=9_000, **how
    ),
    "voyage": lambda **how: analysis.voyage(SMUGGLER, trials=300_000, **how),
    "best play": lambda **how: analysis.ask(
        "lucky_death_saves", rules=MECHANICS, play="best,random", trials=400_000, **how
    ),
    "written sweep": lambda **how: analysis.ask(
        "repairs", rules=MECHANICS, bonus="0..5,1d4", vary="repairs.dc=11,12", trials=9_000, **how
    ),
    "house rule": lambda **how: analysis.chase(set=DARING, trials=2_000_000, **how),
    "compare": lambda **how: analysis.compare(
        voyage=SMUGGLER, set={"navigation.dc": 13}, trials=140_000, **how
    ),
    "tune": lambda **how: analysis.tune(
        TARGETS, vary={"chase.open_margin": "1..8", "fatigue.free_days": "3..9"}, **how
    ),
}


def process_id(job):
    until = time.process_time() + 0.02
    while time.process_time() < until:
        pass
    if job == "bad":
        raise InputError("refused")
    if job == "odd":
        warnings.warn(f"odd in {os.getpid()}", stacklevel=1)
    if job == "fatal":
        os._exit(1)
    return job, os.getpid()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    from distributed import Client, LocalCluster

    folder = str(tmp_path_factory.mktemp("dask"))
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, local_directory=folder, **addresses
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def with_workers_soon_worth_a_start(monkeypatch):
    monkeypatch.setattr("analysis.running.workers._SECONDS_WORTH_A_START", 0.15)


def jobs_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


@pytest.mark.slow
@pytest.mark.parametrize("name", QUESTIONS)
def test_the_same_bytes_on_any_workers_or_executor(name, dask, monkeypatch):
    for eager in "_SECONDS_WORTH_A_SEND", "_SECONDS_WORTH_A_START":
        monkeypatch.setattr(f"analysis.running.workers.{eager}", 0)
    ask, before = QUESTIONS[name], jobs_done(dask)
    alone = csv_text(ask(workers=1))
    # A new number of workers means new processes, so it changes only once.
    assert csv_text(ask(workers=3 if name == "long run" else 2)) == alone
    assert csv_text(ask(executor=dask.get_executor(pure=False))) == alone
    assert jobs_done(dask) > before + 1
    with ThreadPoolExecutor(2) as threads:
        assert csv_text(ask(executor=threads)) == alone


@pytest.mark.slow
def test_a_worker_needs_none_of_our_files(dask):
    """The cluster was started in another folder."""
    shutil.copytree(TARGETS.parent, "here")
    vary = {"chase.open_margin": "1,5", "fatigue.free_days": "3..9"}
    spread = analysis.tune("here/targets.toml", vary=vary, executor=dask.get_executor(pure=False))
    assert spread.equals(analysis.tune("here/targets.toml", vary=vary, workers=1))


def test_quick_work_stays_in_this_process():
    assert set(Workers(2).map(lambda job: os.getpid(), range(30))) == {os.getpid()}


@pytest.mark.slow
def test_long_work_moves_to_other_processes_and_keeps_its_order():
    done = list(Workers(2).map(process_id, range(30)))
    assert [job for job, _ in done] == list(range(30))
    assert done[-1][1] != os.getpid()


def test_a_refusal_reaches_the_caller_from_any_process():
    with pytest.raises(InputError, match="refused"):
        list(Workers(2).map(process_id, [*range(30), "bad"]))


def test_so_does_a_warning():
    with pytest.warns(UserWarning, match=rf"odd in (?!{os.getpid()}$)"):
        list(Workers(2).map(process_id, [*range(30), "odd"]))


@pytest.mark.slow
def test_after_a_worker_dies_the_next_run_gets_new_ones():
    with pytest.raises(BrokenExecutor, match="a worker process died"):
        list(Workers(2).map(process_id, [*range(30), "fatal"]))
    assert len(list(Workers(2).map(process_id, range(30)))) == 30


def test_where_no_process_can_start_this_one_does_the_work(monkeypatch):
    def refuse(count):
        raise OSError(errno.ENOSYS, "No semaphores")

    monkeypatch.setattr(pool, "started", refuse)
    with pytest.warns(UserWarning, match="Using one core"):
        assert {pid for _, pid in Workers(2).map(process_id, range(20))} == {os.getpid()}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs signal masks")
def test_a_worker_never_sees_ctrl_c():
    """In a new process, since the first worker is the one at risk."""
    script = (
        "import signal; from analysis.running.pool import started\n"
        "print(started(1).submit(signal.pthread_sigmask, signal.SIG_BLOCK, []).result())"
    )
    assert "SIGINT" in subprocess.check_output([sys.executable, "-c", script], text=True)


class Counting(Executor):
    """Does a job when its result is asked for, and counts how many are waiting by then."""

    waiting = most = 0

    def submit(self, work, job):
        def result():
            self.waiting -= 1
            return work(job)

        self.waiting += 1
        self.most = max(self.most, self.waiting)
        return SimpleNamespace(result=result)


@pytest.mark.slow
@pytest.mark.parametrize("cores", [1, 64])
@pytest.mark.parametrize(
    ("scenarios", "trials", "in_flight"), [(3, 1e6, 3), (60, 1e3, 60), (4, 2e7, 39)]
)
def test_an_executor_is_kept_busy_whatever_the_clients_cores(
    monkeypatch, cores, scenarios, trials, in_flight
):
    monkeypatch.setattr(loky, "cpu_count", lambda: cores)
    analysis.lock(bonus=range(scenarios), trials=trials, executor=(executor := Counting()))
    assert executor.most >= in_flight


@pytest.mark.slow
def test_few_enough_results_wait_that_memory_stays_flat():
    jobs = range(3 * MAX_IN_FLIGHT)
    assert list(Workers(executor=(executor := Counting())).map(abs, jobs)) == list(jobs)
    assert executor.most == MAX_IN_FLIGHT
