"""Keep the folders of the fitter and of the server out of answers, which any read key may see."""

from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any

from taxofit_worker.settings import ServiceSettings

_SCHEMES = "hf:", "file:", "import:"


def _is_absolute(name: str) -> bool:
    # Windows paths take either slash, so they serve for a model fitted anywhere.
    return bool(PureWindowsPath(name).anchor) or name.startswith("~/")


def _listed(*values: str | list[Any] | None) -> list[str]:
    sources = [each for value in values if value for each in ([value] if isinstance(value, str) else value)]
    return [each["source"] if isinstance(each, dict) else each for each in sources]


def paths_in_report(report: dict[str, Any]) -> list[str]:
    """The local files that a model's spec names, and any input that was given a path as its name."""
    sources = _listed(*map(report["spec"].get, ("embeddings", "lexicons", "benchmarks", "words", "sentences")))
    names = [each["name"] for each in (report["embeddings"], *report["lexicons"])]
    return [*(source for source in sources if not source.startswith(_SCHEMES)), *filter(_is_absolute, names)]


def paths_in_summary(summary: dict[str, Any]) -> list[str]:
    return list(filter(_is_absolute, _listed(summary.get("embeddings"), summary.get("lexicons"))))


def without_folders(content: Any, paths: Iterable[str]) -> Any:
    """A copy of JSON content in which each of the paths is cut down to its file's name."""
    names = {path: PureWindowsPath(path).name for path in paths}
    # A relative path could be part of an ordinary word, so only absolute ones are looked for within a text.
    absolute = sorted(filter(_is_absolute, names), key=len, reverse=True)

    def redact(value: Any) -> Any:
        if isinstance(value, dict):
            return {redact(key): redact(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(redact, value))
        if isinstance(value, str):
            value = names.get(value, value)
            for path in absolute:
                value = value.replace(path, names[path])
        return value

    return redact(content)


def without_server_folders(message: str, settings: ServiceSettings) -> str:
    """Put the settings' names for their folders, which an error from the operating system may spell out."""
    for setting in "data_dir", "import_dir", "cache_dir", "resource_dir":
        if folder := getattr(settings, setting):
            for spelling in folder.expanduser().absolute(), folder.expanduser().resolve():
                if spelling.name:  # the root would match every slash
                    message = message.replace(f"{spelling}/", f"$TAXOFIT_{setting.upper()}/")
    return message
