"""A model on disk: plain arrays, and a manifest that vouches for them."""

import json
import mmap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from xxhash import xxh3_64

from taxofit.arrays import Floats, lengths
from taxofit.choices import SpaceName
from taxofit.errors import DamagedModelError, NotFoundError

FORMAT_VERSION = 1
MANIFEST, REPORT = "manifest.json", "report.json"
_MATRICES = {f"{space}.npy" for space in get_args(SpaceName)}


def save_arrays(folder: Path, group: str, arrays: Mapping[str, Any]) -> None:
    for name, array in arrays.items():
        np.save(folder / f"{group}.{name}.npy", array)


def save_matrix(folder: Path, space: str, shape: tuple[int, int], blocks: Iterable[Floats]) -> None:
    """Write a matrix as its blocks come, with its rows' lengths beside it."""
    sizes = []
    with (folder / f"{space}.npy").open("wb") as stream:
        npy.write_array_header_1_0(stream, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for block in blocks:
            block = np.ascontiguousarray(block, "<f4")
            stream.write(block.data)
            sizes.append(lengths(block))
    save_arrays(folder, space, {"lengths": np.concatenate(sizes)})


def map_array(folder: Path, name: str) -> NDArray[Any]:
    return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))


def map_arrays(folder: Path, group: str) -> dict[str, NDArray[Any]]:
    names = (path.stem for path in sorted(folder.glob(f"{group}.*.npy")))
    return {name.removeprefix(f"{group}."): map_array(folder, name) for name in names}


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=1, allow_nan=False), encoding="utf-8")


def _checksum(path: Path) -> str:
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        # Reading a whole matrix would make opening slow, so only its start is checked.
        return xxh3_64(content[:4096] if path.name in _MATRICES else content).hexdigest()


def seal(folder: Path, manifest: dict[str, Any]) -> None:
    """Write the manifest, last of all."""
    files = {path.name: [path.stat().st_size, _checksum(path)] for path in sorted(folder.iterdir())}
    write_json(folder / MANIFEST, {"format_version": FORMAT_VERSION, **manifest, "files": files})


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest of a folder whose files are all as it lists them."""
    if not folder.is_dir():
        raise NotFoundError(f"There is no model folder {folder.name!r}. `taxofit fit --out` makes one.")
    name = MANIFEST
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format_version"] > FORMAT_VERSION:
            raise DamagedModelError(
                f"The model {folder.name} has format {manifest['format_version']}, which is newer than this "
                f"release reads ({FORMAT_VERSION}). Upgrade taxofit."
            )
        for name, (size, checksum) in manifest["files"].items():
            path = folder / name
            if path.name != name or path.stat().st_size != size or _checksum(path) != checksum:
                raise ValueError(name)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise DamagedModelError(
            f"The model {folder.name} is damaged: {name} is missing or altered. Restore it, or fit it again."
        ) from None
    return manifest
