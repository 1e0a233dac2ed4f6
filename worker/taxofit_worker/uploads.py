"""Files that users upload. Each is stored under its id; its name is only ever shown."""

import hashlib
import re

from sqlalchemy import Connection, RowMapping, delete, insert, select

from taxofit.errors import InputError
from taxofit.pipeline.spec import JobSpec
from taxofit.support.atomic import sync
from taxofit_worker.database import Database, find
from taxofit_worker.errors import ConflictError
from taxofit_worker.jobs import UNFINISHED
from taxofit_worker.tables import Now, files, jobs, new_id

PARTIAL = ".part"
ABANDONED_SECONDS = 3600  # after so long without a write, a part file is swept


class Upload:
    def __init__(self, database: Database, name: str, kind: str | None = None) -> None:
        self._database, self._id, self._digest = database, new_id(), hashlib.sha256()
        self._name = "".join(filter(str.isprintable, re.split(r"[/\\]", name)[-1])) or "upload"
        self._partial = database.settings.files_dir / f"{self._id}{PARTIAL}"
        self._size, self._kind = 0, kind

    def write(self, data: bytes | bytearray) -> None:
        try:
            # Only the first write may create the file: a later one would start it again without its head.
            with self._partial.open("r+b" if self._size else "wb") as stream:
                stream.seek(self._size)
                stream.write(data)
        except FileNotFoundError:
            raise self._swept() from None
        self._size += len(data)
        self._digest.update(data)

    def keep(self) -> RowMapping:
        if not self._size:
            raise InputError(f"{self._name} is empty. Send the file as the body, as `curl --data-binary @FILE` does.")
        row = {
            "id": self._id,
            "name": self._name,
            "kind": self._kind,
            "bytes": self._size,
            "sha256": self._digest.hexdigest(),
            "created_at": Now(),
        }
        whole = self._partial.with_suffix("")
        try:
            sync(self._partial)
            with self._database.write() as connection:
                connection.execute(insert(files).values(row))
                stored = find(connection, files, self._id)
                sync(self._partial.rename(whole).parent)
        except FileNotFoundError:
            raise self._swept() from None
        except BaseException:
            self._database.remove_unless_recorded(files, self._id, whole)
            raise
        return stored

    def discard(self) -> None:
        self._partial.unlink(missing_ok=True)

    def _swept(self) -> ConflictError:
        return ConflictError(
            f"The start of {self._name} is gone: an upload that stalls for {ABANDONED_SECONDS // 60} minutes "
            "is cleared away. Nothing was stored. Send it again."
        )


def delete_upload(database: Database, id: str) -> None:
    def change(connection: Connection) -> None:
        find(connection, files, id)
        for job, spec in connection.execute(select(jobs.c.id, jobs.c.spec).where(jobs.c.state.in_(UNFINISHED))):
            if f"file:{id}" in JobSpec.parse(**spec).files():
                raise ConflictError(f"Job {job} still needs file {id}. Wait for it, or cancel it.")
        connection.execute(delete(files).where(files.c.id == id))

    database.free_space(change, database.settings.files_dir / id)
