"""Keep every missing term and conflict of a dry run, and what an upload is for."""

from alembic import op
from sqlalchemy import JSON, Column, ForeignKey, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("files", Column("kind", Text))
    op.create_table(
        "findings", Column("job", Text, ForeignKey("jobs.id"), primary_key=True), Column("rows", JSON, nullable=False)
    )
