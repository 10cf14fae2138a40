"""Glossaries, and the command that each import was part of."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("imports", sa.Column("batch", sa.BigInteger))
    op.execute("UPDATE imports SET batch = -id")
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "glossaries",
        sa.Column("id", number, primary_key=True),
        *(sa.Column(n, sa.Text, nullable=False) for n in ("owner", "name", "source", "target")),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.UniqueConstraint("owner", "name", name="glossaries_by_name"),
        sqlite_autoincrement=True,
    )
    owner = sa.ForeignKey("glossaries.id", ondelete="CASCADE")
    op.create_table(
        "terms",
        sa.Column("id", number, primary_key=True),
        sa.Column("glossary_id", number, owner, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("source", "target", "kind")),
        sa.UniqueConstraint("glossary_id", "source", "target", name="terms_by_text"),
    )
