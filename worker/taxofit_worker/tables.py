"""The database's tables. A change here needs a migration."""

import secrets
import time
from typing import Any

from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Integer, MetaData, Table, Text
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

metadata = MetaData()

files = Table(
    "files",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("kind", Text),  # what its uploader said that it is for
    Column("bytes", BigInteger, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("idempotency_key", Text, unique=True),
    Column("request_id", Text),
    Column("spec", JSON, nullable=False),
    Column("queue", Text, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("stage", Text),
    Column("progress", Double, nullable=False),
    Column("losses", JSON, nullable=False),
    Column("attempt", Integer, nullable=False),  # raised by every claim, and so a fence against stale runners
    Column("failures", Integer, nullable=False),  # attempts that died
    Column("due_at", Double, nullable=False),  # running: the lease's end; queued: when to send it again
    Column("model", Text),
    Column("result", JSON),
    Column("error", Text),
    Column("created_at", Double, nullable=False),
    Column("finished_at", Double),
)

stage_times = Table(
    "stage_times",
    metadata,
    Column("job", Text, ForeignKey("jobs.id"), primary_key=True),
    Column("stage", Text, primary_key=True),
    Column("seconds", Double, nullable=False),
)

findings = Table(
    "findings",
    metadata,
    Column("job", Text, ForeignKey("jobs.id"), primary_key=True),
    Column("rows", JSON, nullable=False),  # of a dry run; too many to go with every listing of jobs
)

models = Table(
    "models",
    metadata,
    Column("id", Text, primary_key=True),
    Column("job", Text, ForeignKey("jobs.id"), unique=True),
    Column("summary", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
)

aliases = Table(
    "aliases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("model", Text, ForeignKey("models.id"), nullable=False),
    Column("previous", Text, ForeignKey("models.id", ondelete="SET NULL")),
)

queues = Table(
    "queues",
    metadata,
    Column("name", Text, primary_key=True),
    Column("served_at", Double, nullable=False),  # when a worker of this queue was last alive
)


class Now(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, so that machines need not agree on the time."""

    type = Double()
    inherit_cache = True


@compiles(Now, "sqlite")
def _sqlite_now(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(Now, "postgresql")
def _postgres_now(*_: Any, **__: Any) -> str:
    return "extract(epoch from clock_timestamp())::float8"


def new_id() -> str:
    """Ids sort by age."""
    return f"{time.time_ns() // 1000:013x}{secrets.token_hex(4)}"
