"""A model on disk: plain arrays, and a manifest that vouches for them."""

import json
import logging
import os
import re
from pathlib import Path
from typing import Any

from xxhash import xxh3_64

from taxofit.errors import DamagedModelError, NotFoundError

FORMAT_VERSION = 2
MANIFEST, REPORT, TOKENIZER = "manifest.json", "report.json", "tokenizer.json"
TUNED_FOLDER = "transformer.zip"
_SMALL_FILE_BYTES = 2**20  # opening reads the whole of a file up to this size, and only the ends of a larger one
_END_BYTES = 4096
_READ_BYTES = 2**18
_FORMAT_1_MATRICES = "original.npy", "fitted.npy", "subspace.npy"
_INDEX_FILE = re.compile(r"(original|fitted|subspace)\.(lists|index\..*)")

log = logging.getLogger(__name__)


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=1, allow_nan=False), encoding="utf-8")


def _checksum(path: Path) -> str:
    state = xxh3_64()
    with path.open("rb", buffering=0) as stream:
        while chunk := stream.read(_READ_BYTES):
            state.update(chunk)
    return state.hexdigest()


def _ends(path: Path) -> tuple[bytes, bytes]:
    with path.open("rb") as stream:
        start = stream.read(_END_BYTES)
        stream.seek(-len(start), os.SEEK_END)
        return start, stream.read()


def _ends_checksum(path: Path) -> str:
    return xxh3_64(b"".join(_ends(path))).hexdigest()


def _manifest_checksum(manifest: dict[str, Any]) -> str:
    """Of the other fields as compact JSON, so that a change of line endings does no harm."""
    fields = {key: value for key, value in manifest.items() if key != "checksum"}
    return xxh3_64(json.dumps(fields, separators=(",", ":")).encode()).hexdigest()


def seal(folder: Path, manifest: dict[str, Any]) -> None:
    """Write the manifest, last of all."""
    files = {
        path.name: {"bytes": path.stat().st_size, "checksum": _checksum(path), "ends_checksum": _ends_checksum(path)}
        for path in sorted(folder.iterdir())
        if path.name != MANIFEST
    }
    sealed = {"format_version": FORMAT_VERSION, **manifest, "files": files}
    write_json(folder / MANIFEST, sealed | {"checksum": _manifest_checksum(sealed)})


def _is_intact(path: Path, entry: dict[str, Any], whole: bool) -> bool:
    if path.stat().st_size != entry["bytes"]:
        return False
    if whole or entry["bytes"] <= _SMALL_FILE_BYTES or path.name == REPORT:
        return _checksum(path) == entry["checksum"]
    return _ends_checksum(path) == entry["ends_checksum"]


def _is_intact_in_format_1(path: Path, size: int, checksum: str) -> bool:
    """Format 1 has the checksum of a matrix's start, and of the whole of any other file."""
    if path.stat().st_size != size:
        return False
    return checksum == (xxh3_64(_ends(path)[0]).hexdigest() if path.name in _FORMAT_1_MATRICES else _checksum(path))


def damaged(folder: Path, name: str) -> DamagedModelError:
    return DamagedModelError(
        f"The model {folder.name} is damaged: {name} is missing or altered. Restore it, or fit it again."
    )


def read_manifest(folder: Path, whole: bool = False) -> dict[str, Any]:
    """The manifest of a folder whose files are all as it lists them. Only `whole` reads all of the large ones.

    Otherwise a damaged index is only dropped, since the model is whole without it.
    """
    if not folder.is_dir():
        raise NotFoundError(f"There is no model folder {folder.name!r}. `taxofit fit --out` makes one.")
    name = MANIFEST
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        version = manifest["format_version"]
        if version > FORMAT_VERSION:
            raise DamagedModelError(
                f"The model {folder.name} has format {version}, which is newer than this "
                f"release reads ({FORMAT_VERSION}). Upgrade taxofit."
            )
        if manifest.get("checksum") != (None if version == 1 else _manifest_checksum(manifest)):
            raise damaged(folder, MANIFEST)
        for name, entry in manifest["files"].items():
            path = folder / name
            if path.name != name:
                raise damaged(folder, MANIFEST)
            if path.exists() and (
                _is_intact_in_format_1(path, *entry) if version == 1 else _is_intact(path, entry, whole)
            ):
                continue
            if whole or not (index := _INDEX_FILE.fullmatch(name)):
                raise damaged(folder, name)
            log.warning("%s of the model %s is missing or altered, so searches scan.", name, folder.name)
            manifest["indexes"][index[1]] = None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise damaged(folder, name) from None
    return manifest
