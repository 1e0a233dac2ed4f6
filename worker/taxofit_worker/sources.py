"""Which files a service's job may read: uploads, and what lies under the import folder. Nothing else."""

from fnmatch import fnmatchcase
from pathlib import Path

from sqlalchemy import Connection

from taxofit.errors import InputError, NotFoundError
from taxofit.pipeline.spec import JobSpec, hub_model
from taxofit.support.unpacking import UserFile
from taxofit_worker import tables
from taxofit_worker.database import find
from taxofit_worker.settings import ServiceSettings


def resolve_sources(connection: Connection, settings: ServiceSettings, spec: JobSpec) -> dict[str, UserFile]:
    """Run when a job is accepted, and again when it starts."""
    if spec.embeddings.startswith("hf:"):
        repository = hub_model(spec.embeddings).repository
        patterns = [pattern for pattern in settings.hf_models if pattern != "none"]
        if not any(fnmatchcase(repository.lower(), pattern.lower()) for pattern in patterns):
            raise InputError(f"This server does not allow {spec.embeddings}. TAXOFIT_HF_MODELS allows {patterns}.")
    return {source: _resolve(connection, settings, source) for source in spec.files()}


def _resolve(connection: Connection, settings: ServiceSettings, source: str) -> UserFile:
    scheme, _, rest = source.partition(":")
    if scheme == "file":
        try:
            upload = find(connection, tables.files, rest)
        except NotFoundError as error:
            raise InputError(str(error)) from None
        return UserFile(settings.files_dir / upload["id"], upload["name"])
    if scheme == "import":
        return UserFile(_imported(settings.import_dir, rest), Path(rest).name)
    raise InputError(
        f"{source!r} is not a source. Use a name from `GET /catalogue`, `hf:ORG/MODEL` for embeddings, "
        "`file:ID` for an upload, or `import:PATH` for a file under TAXOFIT_IMPORT_DIR."
    )


def _imported(folder: Path | None, relative: str) -> Path:
    if folder is None:
        raise InputError("This server has no TAXOFIT_IMPORT_DIR. Upload the file with `POST /files`.")
    try:
        root = folder.expanduser().resolve()
        path = (root / relative).resolve()
        if (
            not Path(relative).is_absolute()
            and ".." not in Path(relative).parts
            and path.is_relative_to(root)
            and path.is_file()
        ):
            return path
    except OSError, RuntimeError, ValueError:
        pass
    # One answer for every cause, so that it tells nothing about what lies outside.
    raise InputError(f"There is no file {relative!r} under TAXOFIT_IMPORT_DIR.")
