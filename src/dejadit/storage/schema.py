"""The store's tables. A change here needs a migration."""

import sqlalchemy as sa

REVISION = "0004"  # The newest migration. Knowing it saves loading Alembic at every start.

metadata = sa.MetaData()
_Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_PARTS = sa.text("parent_id IS NOT NULL")


def _memory_id() -> sa.Column[int]:
    return sa.Column("memory_id", sa.ForeignKey("memories.id", ondelete="CASCADE"), nullable=False)


memories = sa.Table(
    "memories",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("uid", sa.Text, nullable=False),  # Names derived data; never used twice.
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False),  # Grows with every change.
    sa.Column(
        "split_until", sa.BigInteger, server_default="0"
    ),  # The last unit read for sentences.
    sa.UniqueConstraint("owner", "name", name="memories_by_name"),
    sqlite_autoincrement=True,
)

imports = sa.Table(
    "imports",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    _memory_id(),
    sa.Column("file", sa.Text, nullable=False),
    sa.Column("batch", sa.BigInteger),  # Shared by the files of one command, which undo together.
    sa.Column("is_pending", sa.Boolean),  # It is being written in steps, and its units are hidden.
    sqlite_autoincrement=True,
)

# Ids only grow, and a unit's source never changes: the index relies on both.
units = sa.Table(
    "units",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    _memory_id(),
    sa.Column("import_id", sa.ForeignKey("imports.id")),
    sa.Column("source_key", sa.BigInteger, nullable=False),  # Hash of the folded source.
    sa.Column("digest", sa.LargeBinary, nullable=False),  # Hash of all that makes a duplicate.
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("context", sa.Text, nullable=False),
    sa.Column("added", sa.BigInteger, nullable=False),  # Times are microseconds since 1970, UTC.
    sa.Column("changed", sa.BigInteger, nullable=False),
    sa.Column("codes", sa.JSON(none_as_null=True)),
    sa.Column("details", sa.JSON(none_as_null=True)),
    sa.Column("parent_id", sa.BigInteger),  # For a sentence that was found inside another unit.
    sa.Index("units_by_parent", "parent_id", sqlite_where=_PARTS, postgresql_where=_PARTS),
    sa.Index("sentences_in_order", "memory_id", "id", sqlite_where=_PARTS, postgresql_where=_PARTS),
    sa.Index("units_by_source", "memory_id", "source_key", "digest", unique=True),
    sa.Index("units_in_order", "memory_id", "id"),
    sa.Index("units_by_import", "import_id"),
    sqlite_autoincrement=True,
)

# The units that an import had again with a later date, so that undoing it puts theirs back.
renewals = sa.Table(
    "renewals",
    metadata,
    sa.Column("import_id", sa.ForeignKey("imports.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("unit_id", sa.BigInteger, primary_key=True, autoincrement=False),
    *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("before", "after")),
)

removals = sa.Table(
    "removals",
    metadata,
    _memory_id(),
    sa.Column("unit_id", sa.BigInteger, nullable=False),
    sa.PrimaryKeyConstraint("memory_id", "unit_id"),
)

glossaries = sa.Table(
    "glossaries",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("owner", "name", "source", "target")),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.UniqueConstraint("owner", "name", name="glossaries_by_name"),
    sqlite_autoincrement=True,
)

terms = sa.Table(
    "terms",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("glossary_id", sa.ForeignKey("glossaries.id", ondelete="CASCADE"), nullable=False),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("source", "target", "kind")),
    sa.UniqueConstraint("glossary_id", "source", "target", name="terms_by_text"),
)

keys = sa.Table(
    "keys",
    metadata,
    sa.Column("id", _Id, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False),  # SHA-256: a key is random, so nothing slower.
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("read_only", sa.Boolean, nullable=False),
    sa.Column("revoked", sa.Boolean, nullable=False),
    sa.Column("memories", sa.JSON, nullable=False),  # Ids, which are never used twice.
    sa.Column("glossaries", sa.JSON, nullable=False),
    sa.Column("created", sa.BigInteger, nullable=False),
    sa.UniqueConstraint("digest", name="keys_by_digest"),
    sqlite_autoincrement=True,
)

# A glossary of DeepL's API, which has one of ours for each pair of languages.
glossary_groups = sa.Table(
    "glossary_groups",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("owner", "name")),
    sa.Column("created", sa.BigInteger, nullable=False),
    sa.Index("glossary_groups_by_owner", "owner"),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    *(sa.Column(n, sa.Text, nullable=False) for n in ("owner", "kind", "name", "state", "secret")),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("outcome", sa.JSON(none_as_null=True)),
    # `revision` grows with each change to a segment. No other replica takes it until `leased`.
    *(sa.Column(n, sa.BigInteger, nullable=False) for n in ("revision", "created", "leased")),
    sa.Column("expires", sa.BigInteger),
    sa.Column("tries", sa.Integer, server_default="0"),  # Turns begun since one last ended.
    sa.Index("jobs_by_owner", "owner"),
    sa.Index("jobs_by_state", "state"),
)


def _job_id() -> sa.Column[str]:
    return sa.Column("job_id", sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)


uploads = sa.Table(
    "uploads", metadata, _job_id(), sa.Column("content", sa.LargeBinary, nullable=False)
)

segments = sa.Table(
    "segments",
    metadata,
    _job_id(),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("due", sa.Boolean, nullable=False),  # To be translated, or translated again.
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("query", sa.JSON, nullable=False),
    sa.Column("result", sa.JSON(none_as_null=True)),  # With its matches' ids, never their text.
)
