"""Setting up a design team's folder, and opening it in JupyterLab."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from urllib.parse import quote

from analysis.display.saving import write
from analysis.inputs.examples import bundled, example
from analysis.team import places
from analysis.team.places import LOG, MEMORY, NOTEBOOKS, TARGETS, VARIANT, VOYAGE
from analysis.team.source import installable
from sims.config.files import FilePath

_STARTER = Path(__file__).parent / "starter"
_JUPYTER_FOLDERS = (
    "ServerApp.root_dir",
    "FileContentsManager.root_dir",
    "FileContentsManager.preferred_dir",
)


def init(directory: FilePath, *, source: str | None = None) -> list[Path]:
    """Give a design team a variant, targets, a voyage, a log, the notebooks and a GitHub workflow.

    The workflow installs helmsim from `source`: by default, where this copy came from. Files that
    are there already are left alone. Returns those that were written.
    """
    quoted_source = json.dumps(installable(source))  # JSON's quoting is also YAML's.
    settings = indent(_read(example("fair-passage")).partition("\n\n")[2], "# ")
    targets = _read(example(TARGETS)).partition("\n")[2].replace(places.FIRST_VOYAGE, "voyage")
    log = min(bundled("examples").glob("*-log.csv"))
    study = log.stem.removesuffix("-log")
    files = {
        "README.md": _read(_STARTER / "README.md").replace("STUDY_GOES_HERE", study),
        VARIANT: _read(_STARTER / VARIANT).replace("SETTINGS_GO_HERE\n", settings),
        TARGETS: f"# Our design goals.\n{targets}",
        VOYAGE: _read(example(places.FIRST_VOYAGE)),
        LOG: _read(log).splitlines()[0] + "\n",
        ".gitignore": f".ipynb_checkpoints/\n{MEMORY}/\n",
        ".github/balance.sh": _read(_STARTER / "balance.sh"),
        ".github/workflows/balance.yml": _read(_STARTER / "balance.yml").replace(
            "SOURCE_GOES_HERE", quoted_source
        ),
    }
    return _add_missing(Path(directory), files | _notebooks(as_new=True))


def lab(*arguments: str) -> int:
    """Open the notebooks in JupyterLab, copying ours to ./notebooks first if there are none.

    Any arguments are passed on to JupyterLab. Returns its exit status.
    """
    root = places.home()
    folder = root / NOTEBOOKS
    if not any(folder.glob("*.ipynb")):
        _add_missing(root, _notebooks(as_new=(root / VARIANT).is_file()))
    is_told = any(_says_where(argument, root) for argument in arguments)
    opening = [] if is_told else _opening(root, min(folder.glob("*.ipynb")))
    command = [sys.executable, "-m", "jupyterlab", *opening, *arguments]
    environment = {"PYTHONSTARTUP": str(_STARTER / "kernel.py"), **os.environ}
    server = subprocess.Popen(command, cwd=root, env=environment)
    try:
        while server.poll() is None:
            with suppress(KeyboardInterrupt):  # JupyterLab gets it too, and asks before it stops.
                server.wait()
    finally:  # If this process is told to stop, the server must not outlive it.
        server.terminate()
        server.wait()
    return server.returncode


def _says_where(argument: str, root: Path) -> bool:
    """Whether it gives JupyterLab a folder or notebook to open, in place of ours."""
    if argument.startswith("-"):
        return bool(re.match(r"--[\w.]*(root|notebook).dir", argument))
    return argument.endswith(".ipynb") or (root / argument).is_dir()


def _opening(root: Path, notebook: Path) -> list[str]:
    """Options that open the notebook, whatever folder the user's own Jupyter settings name."""
    return [
        *(f"--{setting}={root}" for setting in _JUPYTER_FOLDERS),
        f"--LabApp.default_url=/lab/tree/{quote(notebook.relative_to(root).as_posix())}",
    ]


def _notebooks(as_new: bool) -> dict[str, str]:
    """The notebooks without their outputs, which would not be about the team's files."""
    texts = {}
    for path in sorted(bundled(NOTEBOOKS).glob("*.ipynb")):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if as_new and cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
        texts[f"{NOTEBOOKS}/{path.name}"] = (
            json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
        )
    return texts


def _read(path: Path) -> str:
    return path.read_text("utf-8")


def _add_missing(folder: Path, files: Mapping[str, str]) -> list[Path]:
    paths = {folder / name: text for name, text in files.items()}
    return [write(path, text.encode()) for path, text in paths.items() if not os.path.lexists(path)]
