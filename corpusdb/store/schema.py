"""The tables behind the views that users query; docs/schema.md draws them.

Bulk tables have no foreign keys: PostgreSQL checks those row by row. `check` covers them.
"""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

UNIT_CODES: dict[str, int] = {"word": 0, "stem": 1}
# Values of `document_records.defect`.
DAMAGED, UNTAGGED = "damaged", "untagged"

metadata = sa.MetaData(
    naming_convention={
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_to_%(referred_table_name)s",
        "pk": "%(table_name)s_key",
    }
)
Json = sa.JSON().with_variant(JSONB(), "postgresql")
# Compared byte by byte on both databases, whatever the server's locale.
Term = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def key_column(name: str, column_type: Any = sa.Integer) -> sa.Column[Any]:
    return sa.Column(name, column_type, primary_key=True, autoincrement=False)


def required_column(name: str, column_type: Any, *extras: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, column_type, *extras, nullable=False, **options)


class UtcTime(sa.TypeDecorator[datetime]):
    """SQLite stores no time zone, and PostgreSQL returns the session's."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def _define_corpus_id() -> sa.Column[Any]:
    return required_column("corpus_id", sa.Integer, sa.ForeignKey("corpora.id"))


def _define_checksum() -> sa.Column[Any]:
    """The CRC-32 of a row's blobs; null only in a row of format 0001 that awaits its upgrade."""
    return sa.Column("checksum", sa.BigInteger)


settings = sa.Table(
    "settings", metadata, key_column("name", sa.Text), required_column("value", sa.Integer)
)

corpora = sa.Table(
    "corpora",
    metadata,
    key_column("id"),
    required_column("name", sa.Text, unique=True),
    required_column("language", sa.Text),
    required_column("word_rules_version", sa.Integer),
    required_column("stemmer", sa.Text),
    required_column("stemmer_version", sa.Text),
    # The unit under which stems are counted: without a stemmer, they share the words' rows.
    required_column("stem_unit", sa.SmallInteger),
    # Identifies the method, its model and its overrides; runs that read stems record it.
    required_column("stem_digest", sa.BigInteger),
    # Random, and replaced by every change, which invalidates cached reads.
    required_column("revision", sa.BigInteger),
    # Likewise, but only when forms are deleted or restemmed.
    required_column("forms_revision", sa.BigInteger),
)

document_records = sa.Table(
    "document_records",
    metadata,
    key_column("id"),
    _define_corpus_id(),
    required_column("name", sa.Text),
    required_column("date", sa.Text),
    required_column("year", sa.Integer),
    sa.Column("title", sa.Text),
    required_column("token_count", sa.Integer),
    required_column("skipped_count", sa.Integer),
    required_column("metadata", Json),
    required_column("source", sa.Text),
    required_column("origin_digest", sa.BigInteger),
    required_column("text_digest", sa.LargeBinary, index=True),
    required_column("digest", sa.BigInteger),
    required_column("block", sa.Integer),
    # Null in documents stored in format 0001, any of whose fields a sheet may have set.
    sa.Column("date_origin", sa.Text),
    # A JSON array of the fields that a metadata sheet set; null for none.
    sa.Column("sheet_keys", sa.Text),
    # Of the source's file; for a document that a moved file has lost, of that file's new path.
    sa.Column("file_digest", sa.BigInteger, index=True),
    # Set if the source has more than is stored, so that its next ingest replaces the document.
    sa.Column("defect", sa.Text),
    sa.UniqueConstraint("name", "corpus_id"),
    sa.Index(None, "corpus_id", "year", "token_count"),
)

# Every string that is a word or a stem in some corpus.
terms = sa.Table("terms", metadata, key_column("id"), required_column("text", Term, unique=True))

# A spelling with all the attributes that it has somewhere in one corpus. Tokens are ids of these.
forms = sa.Table(
    "forms",
    metadata,
    key_column("id"),
    required_column("corpus_id", sa.Integer),
    required_column("word_id", sa.Integer, index=True),
    required_column("stem_id", sa.Integer, index=True),
    required_column("analysed", sa.SmallInteger),
    required_column("kind", sa.SmallInteger, server_default="0"),
    required_column("tag_id", sa.Integer, server_default="0"),  # 0 for no tag
    sa.Column("spelling", Term),  # null if it is the word
    sa.Column("root", Term),  # null if it is the stem
)

# Shared by all corpora.
tags = sa.Table(
    "tags",
    metadata,
    key_column("id"),
    required_column("digest", sa.BigInteger, unique=True),
    *(sa.Column(name, Term) for name in ("pos", "xpos", "features", "suffixes")),
)

segments = sa.Table(
    "segments",
    metadata,
    key_column("document_id"),
    key_column("position"),
    required_column("forms", sa.LargeBinary),
    _define_checksum(),
)

passages = sa.Table(
    "passages",
    metadata,
    key_column("document_id"),
    key_column("position"),
    required_column("marks", sa.LargeBinary),
    required_column("text", sa.LargeBinary),
    sa.Column("word_flags", sa.LargeBinary),
    _define_checksum(),
)

# The integers below SEGMENT_TOKENS, with which SQL unpacks a segment.
segment_offsets = sa.Table("segment_offsets", metadata, key_column("number"))

postings = sa.Table(
    "postings",
    metadata,
    key_column("block"),
    key_column("bucket"),
    required_column("entries", sa.LargeBinary),
    _define_checksum(),
)

# Consecutive documents of one corpus, which are indexed together.
blocks = sa.Table(
    "blocks",
    metadata,
    key_column("id"),
    required_column("corpus_id", sa.Integer),
    required_column("position_count", sa.Integer),
    required_column("documents", sa.LargeBinary),
    required_column("frequent_forms", sa.LargeBinary),
    _define_checksum(),
)

# Empty until `index` is run.
token_rows = sa.Table(
    "token_rows",
    metadata,
    key_column("document_id"),
    key_column("position"),
    required_column("form_id", sa.Integer, index=True),
    sqlite_with_rowid=False,
)


def _define_size_table(period: str, *extras: sa.Column[Any]) -> sa.Table:
    return sa.Table(
        f"{period}_sizes",
        metadata,
        key_column("corpus_id"),
        key_column(period),
        required_column("document_count", sa.Integer),
        required_column("token_count", sa.BigInteger),
        required_column("analysed_count", sa.BigInteger),
        *extras,
    )


def _define_count_table(period: str, *extras: sa.Index) -> sa.Table:
    return sa.Table(
        f"{period}_counts",
        metadata,
        key_column("corpus_id"),
        key_column("unit", sa.SmallInteger),
        key_column(period, sa.SmallInteger),
        key_column("term_id"),
        required_column("count", sa.BigInteger),
        required_column("document_count", sa.Integer),
        *extras,
        sqlite_with_rowid=False,
    )


# A year's digest is the sum of its documents' digests: it depends on them, not on their order.
year_sizes = _define_size_table("year", required_column("digest", sa.BigInteger))
decade_sizes = _define_size_table("decade")
year_counts = _define_count_table("year")
# The corpus is left out so that PostgreSQL can read a top list in order through the view's join.
decade_counts = _define_count_table("decade", sa.Index(None, "decade", "count"))

suffix_counts = sa.Table(
    "suffix_counts",
    metadata,
    key_column("corpus_id"),
    key_column("decade", sa.SmallInteger),
    key_column("suffix", Term),
    required_column("count", sa.BigInteger),
)

run_records = sa.Table(
    "run_records",
    metadata,
    key_column("id"),
    _define_corpus_id(),
    required_column("analysis", sa.Text),
    required_column("parameters", Json),
    required_column("version", sa.Text),
    required_column("notices", Json),
    required_column("request_digest", sa.Text, index=True),
    required_column("fingerprint", sa.Text, unique=True),
    required_column("finished_at", UtcTime()),
    # Set when a change that the `runs` view cannot detect (an input file, the method) is found.
    required_column("outdated", sa.Boolean),
    # The stem that each query word resolved to; null if format 0001 did not record it.
    sa.Column("query_stems", Json),
    required_column("query_stems_changed", sa.Boolean, server_default=sa.false()),
    # The CRC-32 of the run's rows of `embeddings`, if it has any.
    sa.Column("vector_checksum", sa.BigInteger),
)

run_inputs = sa.Table(
    "run_inputs",
    metadata,
    key_column("run_id"),
    key_column("corpus_id"),
    key_column("first_year"),
    key_column("last_year"),
    required_column("digest", sa.BigInteger),
    sa.Column("stem_digest", sa.BigInteger),
)

run_files = sa.Table(
    "run_files",
    metadata,
    key_column("run_id"),
    key_column("path", sa.Text),
    required_column("digest", sa.Text),
)

runs_view = sa.table(
    "runs",
    sa.column("id"),
    sa.column("corpus"),
    sa.column("analysis"),
    sa.column("parameters", Json),
    sa.column("version"),
    sa.column("finished_at", UtcTime()),
    sa.column("stale", sa.Boolean),
)
