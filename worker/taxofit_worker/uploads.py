"""Files that users upload. Each is stored under its id; its name is only ever shown."""

import hashlib
import re

from sqlalchemy import RowMapping, delete, insert, select

from taxofit.atomic import sync
from taxofit.errors import InputError
from taxofit.spec import JobSpec
from taxofit_worker.database import Database, find
from taxofit_worker.errors import ConflictError
from taxofit_worker.jobs import UNFINISHED
from taxofit_worker.tables import Now, files, jobs, new_id

PARTIAL = ".part"


class Upload:
    def __init__(self, database: Database, name: str) -> None:
        self._database, self._id, self._digest = database, new_id(), hashlib.sha256()
        self._name = "".join(filter(str.isprintable, re.split(r"[/\\]", name)[-1])) or "upload"
        self._partial = database.settings.files_dir / f"{self._id}{PARTIAL}"

    def write(self, data: bytes | bytearray) -> None:
        with self._partial.open("ab") as stream:
            stream.write(data)
        self._digest.update(data)

    def keep(self) -> RowMapping:
        if not (size := self._partial.stat().st_size):
            raise InputError(f"{self._name} is empty. Send the file as the body, as `curl --data-binary @FILE` does.")
        sync(self._partial)
        row = {
            "id": self._id,
            "name": self._name,
            "bytes": size,
            "sha256": self._digest.hexdigest(),
            "created_at": Now(),
        }
        with self._database.write() as connection:
            stored = connection.execute(insert(files).values(row).returning(files)).mappings().one()
            sync(self._partial.rename(self._partial.with_suffix("")).parent)
        return stored

    def discard(self) -> None:
        self._partial.unlink(missing_ok=True)


def delete_upload(database: Database, id: str) -> None:
    with database.write() as connection:
        find(connection, files, id)
        for job, spec in connection.execute(select(jobs.c.id, jobs.c.spec).where(jobs.c.state.in_(UNFINISHED))):
            if f"file:{id}" in JobSpec.model_construct(**spec).files():
                raise ConflictError(f"Job {job} still needs file {id}. Wait for it, or cancel it.")
        connection.execute(delete(files).where(files.c.id == id))
    (database.settings.files_dir / id).unlink(missing_ok=True)
