"""The sentences inside a unit, what an import renewed or has yet to finish, and a job's tries."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.add_column("units", sa.Column("parent_id", sa.BigInteger))
    has_parent = sa.text("parent_id IS NOT NULL")
    for name, columns in (
        ("units_by_parent", ["parent_id"]),
        ("sentences_in_order", ["memory_id", "id"]),
    ):
        op.create_index(
            name, "units", columns, sqlite_where=has_parent, postgresql_where=has_parent
        )
    op.add_column("memories", sa.Column("split_until", sa.BigInteger, server_default="0"))
    op.add_column("imports", sa.Column("is_pending", sa.Boolean))
    op.add_column("jobs", sa.Column("tries", sa.Integer, server_default="0"))
    owner = sa.ForeignKey("imports.id", ondelete="CASCADE")
    op.create_table(
        "renewals",
        sa.Column("import_id", number, owner, primary_key=True),
        sa.Column("unit_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("before", sa.BigInteger, nullable=False),
        sa.Column("after", sa.BigInteger, nullable=False),
    )
