"""The notebooks and examples that come with helmsim, and a design team's own folder of them."""

import json
import os
import re
import subprocess
import sys
import warnings
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path

from analysis.display.export import write
from sims.config.files import FilePath
from sims.values import InputError, choose, quoted

_PACKAGE = Path(__file__).parent.parent
_VOYAGE = "smugglers-run"


def bundled(folder: str) -> Path:
    """A wheel has these folders inside the package, and a checkout has them beside it."""
    inside = _PACKAGE / "bundled" / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def example(name: str) -> Path:
    """The path of an example file, such as "smugglers-run" or "targets"."""
    examples = {path.stem: path for path in sorted(bundled("examples").iterdir())}
    return examples[choose(Path(name).stem, examples, "example")]


def init(directory: FilePath, *, source: str | None = None) -> list[Path]:
    """Give a design team a variant, targets, a voyage, the notebooks and a GitHub workflow.

    The workflow installs helmsim from `source`: by default, where this copy came from. Files that
    are there already are left alone. Returns those that were written.
    """
    starter = Path(__file__).parent / "starter"
    workflow = (starter / "balance.yml").read_text("utf-8")
    targets = example("targets").read_text("utf-8").partition("\n")[2]
    files = {
        "README.md": (starter / "README.md").read_text("utf-8"),
        "variant.toml": (starter / "variant.toml").read_text("utf-8"),
        "targets.toml": "# Our design goals.\n" + targets.replace(_VOYAGE, "voyage"),
        "voyage.toml": example(_VOYAGE).read_text("utf-8"),
        # JSON's quoting is also YAML's.
        ".github/workflows/balance.yml": workflow.replace(
            "SOURCE_GOES_HERE", json.dumps(_source(source))
        ),
    }
    notebooks = {f"notebooks/{name}": text for name, text in _notebooks().items()}
    return _add_missing(Path(directory), files | notebooks)


def lab(*arguments: str) -> int:
    """Open ./notebooks in JupyterLab, copying ours there first if there are none.

    Any arguments are passed on to JupyterLab. Returns its exit status.
    """
    folder = Path("notebooks")
    if not any(folder.glob("*.ipynb")):
        _add_missing(folder, _notebooks())
    first = min(folder.glob("*.ipynb")).as_posix()
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{first}"]
    with subprocess.Popen([*command, *arguments]) as server:
        while server.poll() is None:
            with suppress(KeyboardInterrupt):  # JupyterLab gets it too, and asks before it stops.
                server.wait()
    return server.returncode


def _notebooks() -> dict[str, str]:
    return {
        path.name: path.read_text("utf-8") for path in sorted(bundled("notebooks").glob("*.ipynb"))
    }


def _add_missing(folder: Path, files: Mapping[str, str]) -> list[Path]:
    missing = {
        folder / name: text for name, text in files.items() if not os.path.lexists(folder / name)
    }
    return [write(path, text.encode()) for path, text in missing.items()]


def _source(given: str | None) -> str:
    """Something that pip can install. helmsim is not on PyPI, so a bare name will not do."""
    source = (given or _installed_from()).strip()
    if "${{" in source or not source.isprintable() or not re.search(r"[/\\]|\.whl$", source):
        raise InputError(
            f"source: must be a git URL, or a URL or path of a wheel, not {quoted(source)}."
        )
    if re.fullmatch(r"[\w.-]+@[\w.-]+:.+", source):
        source = f"git+ssh://{source.replace(':', '/', 1)}"
    elif re.match(r"(https?|ssh|git)://", source) and not re.search(
        r"\.(whl|zip|gz)(#|\?|$)", source
    ):
        source = f"git+{source}"
    if given is None and "file:" in source:
        warnings.warn(
            f"The workflow installs helmsim from {source}, which GitHub cannot reach. "
            "Set HELMSIM_SOURCE in it to a git URL, or run init with --source URL.",
            stacklevel=2,
        )
    return source


def _installed_from() -> str:
    recorded = distribution("helmsim").read_text("direct_url.json")
    if recorded is None:
        raise InputError("source: where helmsim came from was not recorded. Give --source URL.")
    origin = json.loads(recorded)
    vcs = origin.get("vcs_info")
    return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else str(origin["url"])
