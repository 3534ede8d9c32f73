"""Run the notebooks and store their outputs, without anything that differs from run to run."""

import re
import sys
import tempfile
from pathlib import Path
from typing import Any

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
WIDGET = "application/vnd.jupyter.widget-view+json"


def read(path: Path) -> Any:
    import nbformat  # It takes seconds to import, which the quick tests are spared.

    return nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]


def save(notebook: Any, path: Path) -> None:
    import nbformat

    nbformat.write(notebook, path)  # type: ignore[no-untyped-call]


def execute(notebook: Any) -> None:
    """In an empty folder, so that it answers about the examples."""
    from nbclient import NotebookClient

    with tempfile.TemporaryDirectory() as empty:
        NotebookClient(notebook, timeout=300, record_timing=False).execute(cwd=empty)


def tidy(notebook: Any) -> None:
    """Widgets need a running kernel, so of an explorer only the answer is kept."""
    notebook.metadata = {
        "kernelspec": notebook.metadata.kernelspec,
        "language_info": {"name": "python"},
    }
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]
            for data in (out.data for out in cell.outputs if "text/html" in out.get("data", {})):
                data["text/html"] = re.sub(r"(?s)<style>\n.*</script>\n", "", data["text/html"])


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]) if sys.argv[1:] else NOTEBOOKS:
        stored = read(path)
        execute(stored)
        tidy(stored)
        save(stored, path)
