"""Files that are costly to make, made once and shared between processes."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from taxofit.errors import UnavailableError
from taxofit.settings import Settings
from taxofit.support.atomic import replacing

COMPUTED = "distilled"  # the folder of transformers' vectors. The rest is the catalogue, which has an end.
_IN_USE_SECONDS = 600


def cache_path(name: str) -> Path:
    return Settings.read().cache_dir / name


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """The path of a cached file. If it is missing, one process builds it while the others wait."""
    path = cache_path(name)
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                if not path.exists():
                    with replacing(path) as draft:
                        build(draft)
        except OSError as error:
            raise UnavailableError(
                f"Cannot write to the cache: {error.strerror}. Set TAXOFIT_CACHE_DIR to a writable folder."
            ) from error
        if path.parent.name == COMPUTED:
            _trim(path.parent)
    with suppress(OSError):
        os.utime(path)  # so that what is used stays
    return path


def _trim(folder: Path) -> None:
    """Remove the files that were used least recently, but none that a job may be about to read."""
    room, recently = Settings.read().max_cache_bytes, time.time() - _IN_USE_SECONDS
    with suppress(OSError):  # another process may be trimming too
        files = {path: path.stat() for path in folder.iterdir() if path.suffix in (".npy", ".json")}
        for path, status in sorted(files.items(), key=lambda each: -each[1].st_mtime):
            if (room := room - status.st_size) < 0 and status.st_mtime < recently:
                path.unlink()
                Path(f"{path}.lock").unlink(missing_ok=True)
