"""Memories, their imports, their units and the ids of removed units."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")

    def required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column[object]]:  # type: ignore[type-arg]
        return [sa.Column(name, kind, nullable=False) for name in names]

    def memory_id() -> sa.Column[int]:
        key = sa.ForeignKey("memories.id", ondelete="CASCADE")
        return sa.Column("memory_id", number, key, nullable=False)

    def create_numbered(name: str, *parts: sa.schema.SchemaItem) -> None:
        key = sa.Column("id", number, primary_key=True)
        op.create_table(name, key, *parts, sqlite_autoincrement=True)

    create_numbered(
        "memories",
        *required(sa.Text, "uid", "owner", "name", "source", "target"),
        *required(sa.BigInteger, "revision"),
        sa.UniqueConstraint("owner", "name", name="memories_by_name"),
    )
    create_numbered("imports", memory_id(), *required(sa.Text, "file"))
    create_numbered(
        "units",
        memory_id(),
        sa.Column("import_id", number, sa.ForeignKey("imports.id")),
        *required(sa.BigInteger, "source_key"),
        *required(sa.LargeBinary, "digest"),
        *required(sa.Text, "source", "target", "context"),
        *required(sa.BigInteger, "added", "changed"),
        sa.Column("codes", sa.JSON),
        sa.Column("details", sa.JSON),
    )
    op.create_index("units_by_source", "units", ["memory_id", "source_key", "digest"], unique=True)
    op.create_index("units_in_order", "units", ["memory_id", "id"])
    op.create_index("units_by_import", "units", ["import_id"])
    op.create_table(
        "removals",
        memory_id(),
        *required(sa.BigInteger, "unit_id"),
        sa.PrimaryKeyConstraint("memory_id", "unit_id"),
    )
