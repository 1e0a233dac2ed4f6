"""SQLite for one host, PostgreSQL for several."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import Connection, Executable, RowMapping, Select, Table, create_engine, event, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, TimeoutError

from taxofit.errors import InputError, NotFoundError, UnavailableError
from taxofit.support.atomic import remove
from taxofit_worker.disk import Reserve, disk_state
from taxofit_worker.errors import DiskFullError
from taxofit_worker.settings import ServiceSettings

_WRITE_LOCK = 0x7A0F17
_POSTGRES_DISK_FULL = "53100"
_POSTGRES_DEFAULTS = {"connect_timeout": "3", "tcp_user_timeout": "15000"}  # a dead connection must not keep its caller
# Nor may a frozen process keep the write lock. This is set for each transaction, as a pooler such as PgBouncer needs.
_POSTGRES_WRITE = (
    "SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '30s'; "
    f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
)


class Database:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings, self.reserve = settings, Reserve(settings)
        try:
            for folder in settings.files_dir, settings.models_dir, settings.locks_dir:
                folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use TAXOFIT_DATA_DIR ({settings.data_dir}): {error.strerror}.") from None
        try:
            url = make_url("sqlite://").set(database=str(settings.files_dir.with_name("taxofit.db")))
            url = make_url(settings.database_url.get_secret_value()) if settings.database_url else url
            self._sqlite = url.get_backend_name() == "sqlite"
            if self._sqlite:
                self.engine = create_engine(url, connect_args={"timeout": 30, "isolation_level": None})
                event.listen(self.engine, "connect", lambda connection, _: connection.execute("PRAGMA foreign_keys=ON"))
            else:
                url = url.set(drivername="postgresql+psycopg", query={**_POSTGRES_DEFAULTS, **url.query})
                # A pooler may hand the next transaction to a connection that has not prepared the statement.
                self.engine = create_engine(url, pool_pre_ping=True, connect_args={"prepare_threshold": None})
        except ArgumentError, ValueError:
            raise InputError("TAXOFIT_DATABASE_URL must look like postgresql://user:password@host/database.") from None
        except ImportError:
            raise InputError("PostgreSQL needs taxofit's `postgres` extra: pip install '.[postgres]'.") from None

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except IntegrityError:
            raise
        except (DBAPIError, TimeoutError) as error:
            cause = getattr(error, "orig", error)
            if self._means_disk_full(cause):
                raise DiskFullError from error
            reason = str(cause) if self._sqlite else type(cause).__name__
            raise UnavailableError(f"The database is not answering ({reason}). Try again shortly.") from error

    def _means_disk_full(self, error: BaseException) -> bool:
        code = getattr(error, "sqlite_errorname" if self._sqlite else "sqlstate", None) or ""
        # SQLite has other codes for a quota, and for no room to make the files of its log.
        if code.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")):
            return disk_state(self.settings.files_dir) == "full"
        return code in ("SQLITE_FULL", _POSTGRES_DISK_FULL)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that excludes all other writers. Writes are few, so that costs little and ends all races."""
        with self._connect() as connection:
            connection.execute(text("BEGIN IMMEDIATE" if self._sqlite else _POSTGRES_WRITE))
            yield connection

    def free_space(self, change: Callable[[Connection], None], stored: Path | None = None) -> None:
        """Make a change that must work on a full disk too, and remove the file or folder that it gives up."""

        def commit(remove_first: Path | None = None) -> None:
            with self.write() as connection:
                change(connection)  # which may refuse, before anything is removed
                if remove_first:
                    remove(remove_first)

        try:
            commit()
        except DiskFullError:
            if not self._sqlite:  # the room would be made on another disk than the database's
                raise
            with self.reserve.released():
                # After a checkpoint SQLite writes its log from the start, in space that it already has.
                with suppress(DiskFullError):
                    self.rows(text("PRAGMA wal_checkpoint(PASSIVE)"))
                try:
                    commit()
                except DiskFullError:  # there was no reserve, so only what is being deleted can make room
                    commit(remove_first=stored)
        if stored:
            remove(stored)

    def remove_unless_recorded(self, table: Table, id: str, stored: Path) -> None:
        """Clear up after an insert that failed. It may have been committed all the same, so a doubt keeps the file."""
        with suppress(UnavailableError), self.write() as connection:
            if connection.execute(select(table).where(table.c.id == id)).first() is None:
                remove(stored)

    def rows(self, query: Executable) -> list[RowMapping]:
        with self._connect() as connection:
            return list(connection.execute(query).mappings())

    def get(self, table: Table, id: str) -> RowMapping:
        with self._connect() as connection:
            return find(connection, table, id)

    def page(self, query: Select[Any], limit: int, cursor: str | None) -> tuple[list[RowMapping], str | None]:
        """Newest first, and the cursor of the next page if there is one."""
        id = query.selected_columns.id
        rows = self.rows((query.where(id < cursor) if cursor else query).order_by(id.desc()).limit(limit + 1))
        return rows[:limit], rows[limit - 1]["id"] if len(rows) > limit else None

    def migrate(self) -> Database:
        try:
            self._upgrade()
        except DiskFullError:  # a server that cannot start cannot be asked to delete anything
            with self.reserve.released():
                self._upgrade()
        self.reserve.refill()
        return self

    def _upgrade(self) -> None:
        from alembic import command, config, util

        setup = config.Config()
        setup.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        if self._sqlite:
            # Switching to WAL does not wait for other connections, as all other statements do.
            with FileLock(self.settings.locks_dir / "journal"), self._connect() as connection:
                connection.execute(text("PRAGMA journal_mode=WAL"))
        with self.write() as setup.attributes["connection"]:
            try:
                command.upgrade(setup, "head")
            except util.CommandError as error:
                raise InputError(f"The database was written by a newer release ({error}). Upgrade taxofit.") from None


def find(connection: Connection, table: Table, id: str) -> RowMapping:
    (key,) = table.primary_key
    row = connection.execute(select(table).where(key == id)).mappings().first() if id.isprintable() else None
    if row is None:
        kind = "alias" if table.name == "aliases" else table.name.removesuffix("s")
        raise NotFoundError(f"There is no {kind} {id!r}. `GET /{table.name}` lists them.")
    return row
