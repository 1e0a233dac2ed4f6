"""Named vectors, lexicons and benchmarks, and where their files come from."""

import hashlib
import tomllib
import zipfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from taxofit.errors import UnavailableError
from taxofit.resources.cache import cache_path, cached
from taxofit.settings import Settings

BUNDLED = Path(__file__).parent / "data"
_TIMEOUT_SECONDS = (3, 10)  # to connect, and between two blocks

Section = Literal["vectors", "lexicons", "benchmarks"]
OnProgress = Callable[[float], None]


@cache
def catalogue() -> dict[str, dict[str, dict[str, Any]]]:
    return tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))


def fetch(section: Section, name: str, on_progress: OnProgress | None = None) -> list[Path]:
    """An entry's files: bundled, or in the resource folder, or downloaded once."""
    return [_locate(name, file, on_progress) for file in catalogue()[section][name]["files"]]


def _locate(name: str, file: dict[str, str], on_progress: OnProgress | None) -> Path:
    if "url" not in file:
        return BUNDLED / file["path"]
    settings = Settings.read()
    if settings.resource_dir and (local := settings.resource_dir / file["path"]).is_file():
        algorithm, expected = file["checksum"].split(":")
        with local.open("rb") as stream:
            if hashlib.file_digest(stream, algorithm).hexdigest() != expected:
                raise UnavailableError(f"{file['path']} in TAXOFIT_RESOURCE_DIR fails its checksum. Replace it.")
        return local
    advice = f"Save {file['url']} as {file['path']} under TAXOFIT_RESOURCE_DIR."
    if settings.offline and not cache_path(file["path"]).exists():
        raise UnavailableError(f"{name} needs a download, and TAXOFIT_OFFLINE is set. {advice}")

    def download(draft: Path) -> None:
        import pooch

        pooch.get_logger().setLevel("WARNING")
        downloader = pooch.HTTPDownloader(
            _Meter(on_progress) if on_progress else False, 2**20, timeout=_TIMEOUT_SECONDS
        )
        checksum = file.get("archive_checksum", file["checksum"])
        try:
            pooch.retrieve(file["url"], checksum, draft.name, draft.parent, downloader=downloader)
        except OSError as error:
            raise UnavailableError(f"{name} could not be downloaded ({type(error).__name__}). {advice}") from error
        except ValueError as error:
            raise UnavailableError(f"The download of {name} fails its checksum. Try again. {advice}") from error
        if "archive_checksum" in file:
            with zipfile.ZipFile(draft) as archive:
                content = archive.read(Path(file["path"]).name)
            draft.write_bytes(content)

    return cached(file["path"], download)


class _Meter:
    """The part of tqdm's interface that pooch drives."""

    def __init__(self, on_progress: OnProgress) -> None:
        self.on_progress = on_progress
        self.total = self.done = 0

    def update(self, size: int) -> None:
        self.done += size
        self.on_progress(min(1.0, self.done / max(self.total, 1)))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.on_progress(1.0)
