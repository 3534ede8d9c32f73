"""The notebooks and examples that come with helmsim, and a design team's own folder of them."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from analysis.display.saving import write
from analysis.team.source import installable
from sims.config.files import FilePath
from sims.values import choose

_PACKAGE = Path(__file__).parent.parent
FIRST_VOYAGE, _FIRST_VARIANT = "smugglers-run", "fair-passage"
VARIANT, TARGETS, VOYAGE = "variant.toml", "targets.toml", "voyage.toml"
MEMORY = ".helmsim"


def bundled(folder: str) -> Path:
    """A wheel has these folders inside the package, and a checkout has them beside it."""
    inside = _PACKAGE / "bundled" / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def example(name: str) -> Path:
    """The path of an example file, such as "smugglers-run" or "targets"."""
    examples = {path.stem: path for path in sorted(bundled("examples").iterdir())}
    return examples[choose(Path(name).stem, examples, "example")]


def is_example(path: Path) -> bool:
    return path.resolve().parent == bundled("examples").resolve()


def home() -> Path:
    """The folder that holds notebooks/, from inside that too. Otherwise the current one."""
    here = Path.cwd()
    if (here / "notebooks").is_dir() or (here / VARIANT).is_file():
        return here
    inside = (folder for folder in (here, *here.parents) if folder.name == "notebooks")
    return next((folder.parent for folder in inside), here)


def init(directory: FilePath, *, source: str | None = None) -> list[Path]:
    """Give a design team a variant, targets, a voyage, the notebooks and a GitHub workflow.

    The workflow installs helmsim from `source`: by default, where this copy came from. Files that
    are there already are left alone. Returns those that were written.
    """
    starter = Path(__file__).parent / "starter"
    workflow = (starter / "balance.yml").read_text("utf-8")
    targets = example("targets").read_text("utf-8").partition("\n")[2]
    settings = example(_FIRST_VARIANT).read_text("utf-8").partition("\n\n")[2]
    files = {
        "README.md": (starter / "README.md").read_text("utf-8"),
        VARIANT: (starter / VARIANT)
        .read_text("utf-8")
        .replace("SETTINGS_GO_HERE", f"\n{settings}"),
        TARGETS: "# Our design goals.\n" + targets.replace(FIRST_VOYAGE, "voyage"),
        VOYAGE: example(FIRST_VOYAGE).read_text("utf-8"),
        ".gitignore": f".ipynb_checkpoints/\n{MEMORY}/\n",
        ".github/balance.sh": (starter / "balance.sh").read_text("utf-8"),
        # JSON's quoting is also YAML's.
        ".github/workflows/balance.yml": workflow.replace(
            "SOURCE_GOES_HERE", json.dumps(installable(source))
        ),
    }
    notebooks = {f"notebooks/{name}": text for name, text in _notebooks(as_new=True).items()}
    return _add_missing(Path(directory), files | notebooks)


def lab(*arguments: str) -> int:
    """Open the notebooks in JupyterLab, copying ours to ./notebooks first if there are none.

    Any arguments are passed on to JupyterLab. Returns its exit status.
    """
    root = home()
    folder = root / "notebooks"
    if not any(folder.glob("*.ipynb")):
        _add_missing(folder, _notebooks(as_new=(root / VARIANT).is_file()))
    first = quote(min(folder.glob("*.ipynb")).relative_to(root).as_posix())
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{first}"]
    with subprocess.Popen([*command, *arguments], cwd=root) as server:
        while server.poll() is None:
            with suppress(KeyboardInterrupt):  # JupyterLab gets it too, and asks before it stops.
                server.wait()
    return server.returncode


def _notebooks(as_new: bool) -> dict[str, str]:
    """A team gets them as if never run, since the stored answers are not about its files."""
    texts = {}
    for path in sorted(bundled("notebooks").glob("*.ipynb")):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if as_new and cell["cell_type"] == "code":
                cell.update(outputs=[], execution_count=None)
        texts[path.name] = json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
    return texts


def _add_missing(folder: Path, files: Mapping[str, str]) -> list[Path]:
    missing = {
        folder / name: text for name, text in files.items() if not os.path.lexists(folder / name)
    }
    return [write(path, text.encode()) for path, text in missing.items()]
