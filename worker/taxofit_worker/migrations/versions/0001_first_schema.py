"""The first schema."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Column, Double, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "files",
        Column("id", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("bytes", BigInteger, nullable=False),
        Column("sha256", Text, nullable=False),
        Column("created_at", Double, nullable=False),
    )
    op.create_table(
        "jobs",
        Column("id", Text, primary_key=True),
        Column("idempotency_key", Text, unique=True),
        Column("request_id", Text),
        Column("spec", JSON, nullable=False),
        Column("queue", Text, nullable=False),
        Column("state", Text, nullable=False, index=True),
        Column("stage", Text),
        Column("progress", Double, nullable=False),
        Column("losses", JSON, nullable=False),
        Column("attempt", Integer, nullable=False),
        Column("failures", Integer, nullable=False),
        Column("due_at", Double, nullable=False),
        Column("model", Text),
        Column("result", JSON),
        Column("error", Text),
        Column("created_at", Double, nullable=False),
        Column("finished_at", Double),
    )
    op.create_table(
        "stage_times",
        Column("job", Text, ForeignKey("jobs.id"), primary_key=True),
        Column("stage", Text, primary_key=True),
        Column("seconds", Double, nullable=False),
    )
    op.create_table(
        "models",
        Column("id", Text, primary_key=True),
        Column("job", Text, ForeignKey("jobs.id"), unique=True),
        Column("summary", JSON, nullable=False),
        Column("created_at", Double, nullable=False),
    )
    op.create_table(
        "aliases",
        Column("name", Text, primary_key=True),
        Column("model", Text, ForeignKey("models.id"), nullable=False),
        Column("previous", Text, ForeignKey("models.id", ondelete="SET NULL")),
    )
    op.create_table("queues", Column("name", Text, primary_key=True), Column("served_at", Double, nullable=False))
