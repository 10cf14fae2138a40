"""The server's keys and jobs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _job_id() -> sa.Column[str]:
    return sa.Column(
        "job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True
    )


def upgrade() -> None:
    op.create_table(
        "keys",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *_required(sa.Text, "digest", "owner"),
        *_required(sa.Boolean, "read_only", "revoked"),
        *_required(sa.JSON, "memories", "glossaries"),
        *_required(sa.BigInteger, "created"),
        sa.UniqueConstraint("digest", name="keys_by_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "glossary_groups",
        sa.Column("id", sa.Text, primary_key=True),
        *_required(sa.Text, "owner", "name"),
        *_required(sa.BigInteger, "created"),
        sa.Index("glossary_groups_by_owner", "owner"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text, primary_key=True),
        *_required(sa.Text, "owner", "kind", "name", "state", "secret"),
        *_required(sa.JSON, "settings"),
        sa.Column("outcome", sa.JSON),
        *_required(sa.BigInteger, "revision", "created", "leased"),
        sa.Column("expires", sa.BigInteger),
        sa.Index("jobs_by_owner", "owner"),
        sa.Index("jobs_by_state", "state"),
    )
    op.create_table("uploads", _job_id(), *_required(sa.LargeBinary, "content"))
    op.create_table(
        "segments",
        _job_id(),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        *_required(sa.Text, "state"),
        *_required(sa.Boolean, "due"),
        *_required(sa.BigInteger, "revision"),
        *_required(sa.JSON, "query"),
        sa.Column("result", sa.JSON),
    )
