"""Annotated tokens, a positional index, and the origin of fields, overrides and query stems.

This changes only the schema. corpusdb derives the tokens again from the stored text when it next
opens the database, since the corpora's word rules are then out of date.

Users' views may depend on any relation here, so tables are altered in place and, on PostgreSQL,
views are replaced without being dropped.
"""

from functools import partial

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

from corpusdb.store.backends import get_backend
from corpusdb.store.sources import fill_file_digests
from corpusdb.store.vacuum import request_vacuum

revision = "0002"
down_revision = "0001"

JSON = sa.JSON().with_variant(postgresql.JSONB(), "postgresql")
TERM = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
TOKEN_COLUMNS = "document_id, position, word, stem, form, pos, xpos, features, root, suffixes"
ATTRIBUTES = """
    w.text AS word, s.text AS stem, coalesce(f.spelling, w.text) AS form,
    t.pos, t.xpos, t.features, coalesce(f.root, s.text) AS root, t.suffixes,
    CAST(CASE f.kind WHEN 0 THEN 'word' WHEN 1 THEN 'number' WHEN 2 THEN 'punctuation' ELSE 'url'
        END AS TEXT) AS kind"""
ATTRIBUTE_JOINS = """
    JOIN terms w ON w.id = f.word_id JOIN terms s ON s.id = f.stem_id
    LEFT JOIN tags t ON t.id = f.tag_id"""
SUFFIX_VIEW = """
    SELECT c.name AS corpus, p.decade, n.suffix, n.count,
        CAST(CAST(n.count AS DOUBLE PRECISION) * 1000000 / p.token_count AS DOUBLE PRECISION)
            AS per_million
    FROM suffix_counts n JOIN corpora c ON c.id = n.corpus_id
    JOIN decade_sizes p ON p.corpus_id = n.corpus_id AND p.decade = n.decade"""
RUNS_VIEW = """
    SELECT r.id, c.name AS corpus, r.analysis, r.parameters, r.version, r.finished_at,
        r.outdated OR r.query_stems_changed OR EXISTS (
            SELECT 1 FROM run_inputs i JOIN corpora source ON source.id = i.corpus_id
            WHERE i.run_id = r.id AND (i.stem_digest <> source.stem_digest OR i.digest <> (
                SELECT coalesce(sum(y.digest), 0) FROM year_sizes y
                WHERE y.corpus_id = i.corpus_id AND y.year BETWEEN i.first_year AND i.last_year))
        ) AS stale
    FROM run_records r JOIN corpora c ON c.id = r.corpus_id"""


def upgrade() -> None:
    connection = op.get_bind()
    upgrade_documents(connection)
    upgrade_tokens(connection)
    upgrade_index(connection)
    upgrade_token_views(connection)
    upgrade_runs(connection)
    op.add_column("stem_overrides", sa.Column("source", sa.Text))
    for table in ("richness", "lengths"):
        op.add_column(table, sa.Column("group", sa.Text))
    # Format 0001 left removed documents in the file's free space.
    if connection.scalar(sa.text("SELECT count(*) FROM corpora")):
        request_vacuum(connection)


def upgrade_documents(connection: sa.Connection) -> None:
    op.add_column("document_records", sa.Column("date_origin", sa.Text))
    op.add_column("document_records", sa.Column("sheet_keys", sa.Text))
    op.add_column("document_records", sa.Column("file_digest", sa.BigInteger))
    op.add_column("document_records", sa.Column("defect", sa.Text))
    op.execute(
        "INSERT INTO settings SELECT 'last_document_id', coalesce(max(id), 0) FROM document_records"
    )
    op.drop_index("document_records_by_origin_digest", "document_records")
    for column in ("file_digest", "text_digest"):
        index = f"document_records_by_{column}"
        op.create_index(index, "document_records", [column])
        if connection.dialect.name == "sqlite":
            op.execute(
                f"INSERT INTO sqlite_stat1 VALUES ('document_records', '{index}', '50000 1')"
            )
    if connection.dialect.name == "sqlite":
        op.execute("ANALYZE sqlite_schema")
    fill_file_digests(connection)


def upgrade_tokens(connection: sa.Connection) -> None:
    op.add_column("forms", sa.Column("kind", sa.SmallInteger, nullable=False, server_default="0"))
    op.add_column("forms", sa.Column("tag_id", sa.Integer, nullable=False, server_default="0"))
    op.add_column("forms", sa.Column("spelling", TERM))
    op.add_column("forms", sa.Column("root", TERM))
    op.create_table(
        "tags",
        sa.Column("id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger, nullable=False),
        *(sa.Column(name, TERM) for name in ("pos", "xpos", "features", "suffixes")),
        sa.PrimaryKeyConstraint("id", name="tags_key"),
        sa.UniqueConstraint("digest", name="tags_unique_digest"),
    )
    op.create_table(
        "suffix_counts",
        sa.Column("corpus_id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("decade", sa.SmallInteger, autoincrement=False, nullable=False),
        sa.Column("suffix", TERM, nullable=False),
        sa.Column("count", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "decade", "suffix", name="suffix_counts_key"),
    )
    op.add_column("passages", sa.Column("word_flags", sa.LargeBinary))
    for table in ("segments", "passages"):
        op.add_column(table, sa.Column("checksum", sa.BigInteger))
    if connection.dialect.name == "postgresql":
        op.execute("ALTER TABLE passages ALTER word_flags SET STORAGE EXTERNAL")


def upgrade_index(connection: sa.Connection) -> None:
    op.create_table(
        "blocks",
        sa.Column("id", sa.Integer, autoincrement=False, nullable=False),
        sa.Column("corpus_id", sa.Integer, nullable=False),
        sa.Column("position_count", sa.Integer, nullable=False),
        sa.Column("documents", sa.LargeBinary, nullable=False),
        sa.Column("frequent_forms", sa.LargeBinary, nullable=False),
        sa.Column("checksum", sa.BigInteger),
        sa.PrimaryKeyConstraint("id", name="blocks_key"),
    )
    if connection.dialect.name == "sqlite":
        op.drop_table("postings")
        op.create_table(
            "postings",
            sa.Column("block", sa.Integer, autoincrement=False, nullable=False),
            sa.Column("bucket", sa.Integer, autoincrement=False, nullable=False),
            sa.Column("entries", sa.LargeBinary, nullable=False),
            sa.PrimaryKeyConstraint("block", "bucket", name="postings_key"),
        )
    else:
        op.execute("DELETE FROM postings")
        op.drop_constraint("postings_key", "postings")
        op.create_primary_key("postings_key", "postings", ["block", "bucket"])
    op.add_column("postings", sa.Column("checksum", sa.BigInteger))


def upgrade_token_views(connection: sa.Connection) -> None:
    replace_view = partial(get_backend(connection).replace_view, connection)
    replace_view("packed_tokens", build_packed_view(connection.dialect.name == "sqlite"))
    replace_view(
        "indexed_tokens",
        f"""SELECT r.document_id, r.position, {ATTRIBUTES}
        FROM token_rows r JOIN forms f ON f.id = r.form_id {ATTRIBUTE_JOINS}""",
    )
    has_index = connection.scalar(sa.text("SELECT value FROM settings WHERE name = 'token_index'"))
    source = "indexed_tokens" if has_index else "packed_tokens"
    op.execute(f"CREATE VIEW all_tokens AS SELECT * FROM {source}")
    replace_view("tokens", f"SELECT {TOKEN_COLUMNS} FROM all_tokens WHERE kind = 'word'")
    for unit in ("word", "stem"):
        replace_view(
            f"{unit}s",
            f"""SELECT t.id, t.text AS {unit}, CAST(length(t.text) AS INTEGER) AS length
            FROM terms t
            WHERE EXISTS (SELECT 1 FROM forms f WHERE f.{unit}_id = t.id AND f.kind = 0)""",
        )
    op.execute(f"CREATE VIEW suffix_frequencies AS {SUFFIX_VIEW}")


def build_packed_view(on_sqlite: bool) -> str:
    def get_byte(index: int) -> str:
        if on_sqlite:
            every_byte = f"x'{bytes(range(1, 256)).hex()}'"
            return f"instr({every_byte}, substr(g.forms, 4 * o.number + {index + 1}, 1))"
        return f"get_byte(g.forms, 4 * o.number + {index})"

    form_id = (
        f"{get_byte(0)} / 2 + {get_byte(1)} * 128 + {get_byte(2)} * 32768 "
        f"+ ({get_byte(3)} & 127) * 8388608"
    )
    # CROSS JOIN keeps SQLite from unpacking every segment once per word.
    unpacked = (
        f"""segments g CROSS JOIN segment_offsets o ON o.number < length(g.forms) / 4
        CROSS JOIN forms f ON f.id = {form_id}"""
        if on_sqlite
        else f"""segments g
        CROSS JOIN LATERAL generate_series(0, length(g.forms) / 4 - 1) AS o (number)
        JOIN forms f ON f.id = {form_id}"""
    )
    return f"""
        SELECT g.document_id, CAST(g.position + o.number AS INTEGER) AS position, {ATTRIBUTES}
        FROM {unpacked} {ATTRIBUTE_JOINS}"""


def upgrade_runs(connection: sa.Connection) -> None:
    op.add_column("run_records", sa.Column("query_stems", JSON))
    op.add_column(
        "run_records",
        sa.Column("query_stems_changed", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    op.add_column("run_records", sa.Column("vector_checksum", sa.BigInteger))
    get_backend(connection).replace_view(connection, "runs", RUNS_VIEW)
