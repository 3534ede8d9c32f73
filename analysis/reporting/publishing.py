"""Making the balance report, or checking a stored one."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from analysis.catalogue import limits
from analysis.reporting import folder
from analysis.reporting.drift import drift
from analysis.reporting.findings import findings
from analysis.reporting.pages import files
from analysis.reporting.runs import run_all
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import Rules, load_rules
from sims.config.files import FilePath


def report(
    out: FilePath = "reports",
    *,
    check: bool = False,
    targets: FilePath | None = None,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
) -> pd.DataFrame:
    """Write the balance report to the folder `out`, and return its findings.

    With `check`, write nothing and return a row for each number in that folder's CSVs that no
    longer matches the rules. An empty table means that the report is up to date.
    """
    variant, sampling = load_rules(rules, set), Sampling.of(trials, None, seed)
    cores = Workers.of(workers, None)
    if not check:
        folder.prepare(Path(out))
    options = {"trials": sampling.trials, "seed": sampling.seed, "workers": cores.count}
    tables = run_all(variant, targets, options)
    if check:
        return drift(Path(out), tables)
    found = findings(variant, tables)
    folder.publish(Path(out), files(variant, tables, found, sampling, cores))
    rows = [(each.section, f"{each.headline}.", each.detail) for each in found]
    return pd.DataFrame(rows, columns=["section", "finding", "detail"])
