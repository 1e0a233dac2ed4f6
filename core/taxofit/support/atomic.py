"""Files and folders that appear whole or not at all."""

import gc
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from taxofit.errors import InputError

_IS_WINDOWS = os.name == "nt"
_DRAFT_LOCK = re.compile(r"(\..+\.[0-9a-f]{8}\.part)\.lock")


def expand_home(path: str | Path) -> Path:
    """Expand `~` as a shell does. Unlike `Path.expanduser`, this lets a name such as `~draft.txt` be."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"A file or a folder is given by its path, and not as {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to the disk."""
    if _IS_WINDOWS and path.is_dir():  # which it cannot open
        return
    descriptor = os.open(path, os.O_RDWR if _IS_WINDOWS else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def _holding(draft: Path) -> Iterator[None]:
    """Remove a draft afterwards. Meanwhile a lock, which dies with its process, shows that it is in use."""
    from filelock import FileLock  # slow to import, and most commands write nothing

    lock = draft.with_name(f"{draft.name}.lock")
    with FileLock(lock, timeout=0):
        try:
            yield
        finally:
            remove(draft)
            with suppress(OSError):
                lock.unlink()


def clear_dead_drafts(folder: Path) -> None:
    """Remove what killed processes were writing."""
    for lock in folder.glob(".*.part.lock"):
        # A lock with no draft yet may be one that its maker is about to take.
        if (named := _DRAFT_LOCK.fullmatch(lock.name)) and (draft := folder / named[1]).exists():
            with suppress(OSError), _holding(draft):
                pass


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield an unused path beside `target`, which takes its place if the block succeeds."""
    target = expand_home(target).resolve()
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        clear_dead_drafts(target.parent)
        with _holding(draft):
            yield draft
            for path in [*draft.rglob("*"), draft]:
                sync(path)
            if _IS_WINDOWS and draft.is_dir():  # it moves no folder that has a mapped file, or onto an empty one
                gc.collect()
                with suppress(FileNotFoundError):
                    target.rmdir()
            draft.replace(target)
        sync(target.parent)
    except OSError as error:
        raise InputError(f"Cannot write {target.name}: {error.strerror or error}.") from error


def write_file(target: Path, chunks: Iterable[bytes]) -> None:
    """Replace `target`. The disk catches up while later chunks are made, which leaves little for the last sync."""
    with replacing(target) as draft, draft.open("wb") as stream, ThreadPoolExecutor(1) as pool:
        syncing = pool.submit(sync, draft)
        for chunk in chunks:
            stream.write(chunk)
            if syncing.done():
                syncing.result()
                syncing = pool.submit(sync, draft)
        syncing.result()


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Like `replacing`, for a folder. One that holds anything is never overwritten."""
    target = expand_home(target)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} is not an empty folder. Choose a new one, so that nothing is lost.")
    with replacing(target) as draft:
        draft.mkdir()
        yield draft
