"""The examples and notebooks that come with helmsim."""

from pathlib import Path

from sims.values import choose

_PACKAGE = Path(__file__).parent.parent


def bundled(folder: str) -> Path:
    """A folder that ships with helmsim: inside the package in a wheel, beside it in a checkout."""
    inside = _PACKAGE / "bundled" / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def example(name: str) -> Path:
    """The path of an example file, such as "smugglers-run" or "targets"."""
    examples = {path.stem: path for path in sorted(bundled("examples").iterdir())}
    return examples[choose(Path(name).stem, examples, "example")]


def is_example(path: Path) -> bool:
    return path.resolve().parent == bundled("examples").resolve()
