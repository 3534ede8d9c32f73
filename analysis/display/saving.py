"""Writing a file, whole or not at all."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from sims.config.files import FilePath
from sims.values import InputError

# Endings that promise a format. Others, such as .txt or the .5 of run-1.5, promise none.
_FORMAT = re.compile(
    r"\.(csv|tsv|xls[xmb]?|od[st]|numbers|parquet|md|html?|docx?|rtf|tex|pdf"
    r"|png|svg|jpe?g|gif|toml|json|ya?ml|xml|ipynb|py|zip|gz)"
)
_DRAFT = re.compile(r"\.helmsim-(?:(?P<process>\d{1,9})-)?[0-9a-f]{8}\.tmp")


def meant(path: FilePath) -> Path:
    """The path with ~ as the home folder. Only a Unix shell would have seen to that already."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's fails on a name like ~draft.)


def write(path: FilePath, data: bytes) -> Path:
    """Write beside the file, then swap it in, so that a failure leaves the old one whole."""
    check_writable(path)
    given = meant(path)
    if _is_stream(given):
        with writing(path):
            given.write_bytes(data)
        return given
    target = given.resolve()
    with writing(path, "The earlier file is untouched." if target.exists() else ""):
        target.parent.mkdir(parents=True, exist_ok=True)
        with _draft_in(target.parent) as draft:
            if target.exists():
                shutil.copymode(target, draft)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    return given


@dataclass(frozen=True)
class FileChange:
    """A file's bytes before and after a save. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None

    def save(self) -> None:
        if bytes_at(self.path) != self.before:
            raise InputError(f"{self.path}: was not saved: it has just been edited.")
        if self.after is not None:
            write(self.path, self.after)
        elif self.before is not None:
            with writing(self.path):
                self.path.unlink()

    def undone(self) -> "FileChange":
        return FileChange(self.path, self.after, self.before)


def bytes_at(path: Path) -> bytes | None:
    with writing(path):
        return path.read_bytes() if path.is_file() else None


def check_writable(path: FilePath) -> None:
    """Refuse a place where no file can go, before the work that would fill it. Makes nothing."""
    given = meant(path)
    with writing(path):
        if os.path.basename(path) in ("", ".", "..") or given.is_dir():  # noqa: PTH119
            raise InputError(f"{path}: is a folder. Give the name of a file.")
        if _is_stream(given):
            return
        target = Path(os.path.realpath(given))
        # Swapping a file needs only the folder's permission, so the file's own is asked here.
        if os.path.lexists(target) and not (
            target.stat().st_mode & 0o222 and os.access(target, os.W_OK)
        ):
            raise InputError(f"{path}: is read-only. Save under another name, or unlock it.")
        nearest = next(folder for folder in target.parents if folder.exists())
        tempfile.TemporaryFile(dir=nearest).close()


def check_name(path: FilePath, what: str, endings: Sequence[str]) -> None:
    """Refuse a name that promises another format than those of `endings`."""
    ending = Path(path).suffix.lower()
    if _FORMAT.fullmatch(ending) and ending not in endings:
        kinds = " or ".join(endings)
        raise InputError(f"{path}: {what} cannot be saved as {ending}. Name a {kinds} file.")


@contextmanager
def writing(path: FilePath, outcome: str = "") -> Iterator[None]:
    """Turn the system's refusal into ours. `outcome` says what became of what was there."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        message = f"{path}: cannot be written ({error.strerror}). {outcome}"
        raise InputError(message.strip()) from None


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which cannot be swapped."""
    return path.exists() and not path.is_file()


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """An empty file with the permissions of any new one, which `tempfile` would make private."""
    _remove_abandoned_drafts(folder)
    draft = folder / f".helmsim-{os.getpid()}-{secrets.token_hex(4)}.tmp"
    try:
        draft.touch(exist_ok=False)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Delete the drafts that a killed process left in this folder."""
    for draft in folder.glob(".helmsim-*.tmp"):
        # Seldom needed, so not worth its time at every start.
        from psutil import pid_exists  # type: ignore[import-untyped]

        ours = _DRAFT.fullmatch(draft.name)
        if ours and not (ours["process"] and pid_exists(int(ours["process"]))):
            with suppress(OSError):  # It may be another user's.
                draft.unlink()
