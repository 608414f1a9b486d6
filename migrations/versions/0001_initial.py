"""The first format."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

JSON = sa.JSON().with_variant(postgresql.JSONB(), "postgresql")
TERM = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    create_tables()
    op.execute(
        "INSERT INTO segment_offsets WITH RECURSIVE numbers (number) AS "
        "(SELECT 0 UNION ALL SELECT number + 1 FROM numbers WHERE number < 999) "
        "SELECT number FROM numbers"
    )
    op.execute("INSERT INTO settings VALUES ('token_index', 0), ('last_run_id', 0)")
    if on_sqlite:
        fix_statistics()
    else:
        # Segments stay in their rows, where SQL unpacks them ten times as fast.
        op.execute("ALTER TABLE segments ALTER forms SET STORAGE PLAIN")
        op.execute("ALTER TABLE passages ALTER text SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE passages ALTER marks SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE passages SET (toast_tuple_target = 8160)")
        op.execute("ALTER TABLE postings ALTER entries SET STORAGE EXTERNAL")
    for name, query in views(on_sqlite).items():
        op.execute(f"CREATE VIEW {name} AS {query}")


def fix_statistics() -> None:
    """Describe a large database to SQLite's planner once, so that plans never depend on ANALYZE.

    Each entry is a number of rows, then how many share the index's first one, two, ... columns.
    """
    op.execute("ANALYZE sqlite_schema")
    for table, index, rows in (
        ("corpora", "sqlite_autoindex_corpora_1", "2 1"),
        ("decade_sizes", "sqlite_autoindex_decade_sizes_1", "20 10 1"),
        ("year_sizes", "sqlite_autoindex_year_sizes_1", "200 100 1"),
        ("decade_counts", "decade_counts", "20000000 10000000 5000000 500000 1"),
        ("decade_counts", "decade_counts_by_decade_count", "20000000 2000000 500"),
        ("year_counts", "year_counts", "80000000 40000000 20000000 200000 1"),
        ("terms", "sqlite_autoindex_terms_1", "2000000 1"),
        ("forms", "forms_by_word_id", "2000000 1"),
        ("forms", "forms_by_stem_id", "2000000 10"),
        ("document_records", "sqlite_autoindex_document_records_1", "50000 1 1"),
        ("document_records", "document_records_by_origin_digest", "50000 1"),
        ("document_records", "document_records_by_corpus_id_year_token_count", "50000 25000 250 1"),
        ("segments", "sqlite_autoindex_segments_1", "500000 10 1"),
        ("passages", "sqlite_autoindex_passages_1", "500000 10 1"),
        ("segment_offsets", "", "1000"),
        ("token_rows", "token_rows", "500000000 10000 1"),
        ("token_rows", "token_rows_by_form_id", "500000000 250"),
    ):
        op.execute(f"INSERT INTO sqlite_stat1 VALUES ('{table}', nullif('{index}', ''), '{rows}')")
    op.execute("ANALYZE sqlite_schema")


def views(on_sqlite: bool) -> dict[str, str]:
    return {
        "documents": """
            SELECT d.id, c.name AS corpus, d.name, d.date, d.year,
                CAST(d.year / 10 * 10 AS INTEGER) AS decade, d.title, d.token_count, d.metadata,
                d.source, d.skipped_count
            FROM document_records d JOIN corpora c ON c.id = d.corpus_id""",
        "decades": sizes("decade"),
        "years": sizes("year"),
        "words": vocabulary("word"),
        "stems": vocabulary("stem"),
        "word_frequencies": frequencies("word", "decade", on_sqlite),
        "stem_frequencies": frequencies("stem", "decade", on_sqlite),
        "word_frequencies_by_year": frequencies("word", "year", on_sqlite),
        "stem_frequencies_by_year": frequencies("stem", "year", on_sqlite),
        "packed_tokens": packed_tokens(on_sqlite),
        "indexed_tokens": """
            SELECT r.document_id, r.position, w.text AS word, s.text AS stem
            FROM token_rows r JOIN forms f ON f.id = r.form_id
            JOIN terms w ON w.id = f.word_id JOIN terms s ON s.id = f.stem_id""",
        "tokens": "SELECT * FROM packed_tokens",
        "runs": """
            SELECT r.id, c.name AS corpus, r.analysis, r.parameters, r.version, r.finished_at,
                r.outdated OR EXISTS (
                    SELECT 1 FROM run_inputs i JOIN corpora source ON source.id = i.corpus_id
                    WHERE i.run_id = r.id AND (i.stem_digest <> source.stem_digest OR i.digest <> (
                        SELECT coalesce(sum(y.digest), 0) FROM year_sizes y
                        WHERE y.corpus_id = i.corpus_id
                            AND y.year BETWEEN i.first_year AND i.last_year))
                ) AS stale
            FROM run_records r JOIN corpora c ON c.id = r.corpus_id""",
    }


def sizes(period: str) -> str:
    return f"""
        SELECT c.name AS corpus, p.{period}, p.document_count, p.token_count, p.analysed_count
        FROM {period}_sizes p JOIN corpora c ON c.id = p.corpus_id"""


def vocabulary(unit: str) -> str:
    return f"""
        SELECT t.id, t.text AS {unit}, CAST(length(t.text) AS INTEGER) AS length
        FROM terms t WHERE EXISTS (SELECT 1 FROM forms f WHERE f.{unit}_id = t.id)"""


def frequencies(unit: str, period: str, on_sqlite: bool) -> str:
    # OFFSET 0 and the last condition, which always holds, make PostgreSQL pair terms with
    # periods before it turns to the counts, which it can then look up by their whole key.
    return f"""
        SELECT p.corpus, p.{period}, t.text AS {unit}, n.count, n.document_count,
            CAST(CAST(n.count AS DOUBLE PRECISION) * 1000000 / p.token_count AS DOUBLE PRECISION)
                AS per_million
        FROM (
            SELECT c.name AS corpus, c.stem_unit, s.corpus_id, s.{period}, s.token_count
            FROM corpora c JOIN {period}_sizes s ON s.corpus_id = c.id
            {"" if on_sqlite else "OFFSET 0"}
        ) p
        JOIN {period}_counts n ON n.corpus_id = p.corpus_id AND n.{period} = p.{period}
            AND n.unit = {"p.stem_unit" if unit == "stem" else 0}
        JOIN terms t ON t.id = n.term_id AND t.id <> -p.token_count"""


def packed_tokens(on_sqlite: bool) -> str:
    def byte(index: int) -> str:
        if on_sqlite:
            every_byte = f"x'{bytes(range(1, 256)).hex()}'"
            return f"instr({every_byte}, substr(g.forms, 4 * o.number + {index + 1}, 1))"
        return f"get_byte(g.forms, 4 * o.number + {index})"

    # CROSS JOIN keeps SQLite from unpacking every segment once per word.
    form_id = f"{byte(0)} / 2 + {byte(1)} * 128 + {byte(2)} * 32768 + {byte(3)} * 8388608"
    unpacked = (
        f"""segments g CROSS JOIN segment_offsets o ON o.number < length(g.forms) / 4
        CROSS JOIN forms f ON f.id = {form_id}"""
        if on_sqlite
        else f"""segments g
        CROSS JOIN LATERAL generate_series(0, length(g.forms) / 4 - 1) AS o (number)
        JOIN forms f ON f.id = {form_id}"""
    )
    return f"""
        SELECT g.document_id, CAST(g.position + o.number AS INTEGER) AS position,
            w.text AS word, s.text AS stem
        FROM {unpacked}
        JOIN terms w ON w.id = f.word_id JOIN terms s ON s.id = f.stem_id"""


def create_tables() -> None:
    op.create_table(
        "corpora",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("word_rules_version", sa.Integer(), nullable=False),
        sa.Column("stemmer", sa.Text(), nullable=False),
        sa.Column("stemmer_version", sa.Text(), nullable=False),
        sa.Column("stem_unit", sa.SmallInteger(), nullable=False),
        sa.Column("stem_digest", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("forms_revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="corpora_key"),
        sa.UniqueConstraint("name", name="corpora_unique_name"),
    )
    op.create_table(
        "correlation_series",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text()),
        sa.Column("period", sa.BigInteger()),
        sa.Column("per_million", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="correlation_series_key"),
    )
    op.create_table(
        "correlations",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("a", sa.Text()),
        sa.Column("b", sa.Text()),
        sa.Column("rho", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("periods", sa.BigInteger()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="correlations_key"),
    )
    op.create_table(
        "decade_counts",
        sa.Column("corpus_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("unit", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("decade", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("term_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("document_count", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "unit", "decade", "term_id", name="decade_counts_key"),
        sqlite_with_rowid=False,
    )
    op.create_index("decade_counts_by_decade_count", "decade_counts", ["decade", "count"])
    op.create_table(
        "decade_sizes",
        sa.Column("corpus_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("decade", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document_count", sa.Integer(), nullable=False),
        sa.Column("token_count", sa.BigInteger(), nullable=False),
        sa.Column("analysed_count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "decade", name="decade_sizes_key"),
    )
    op.create_table(
        "divergence",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text()),
        sa.Column("contribution", sa.Double()),
        sa.Column("rises", sa.Boolean()),
        sa.Column("base_per_million", sa.Double()),
        sa.Column("target_per_million", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="divergence_key"),
    )
    op.create_table(
        "divergence_matrix",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("base", sa.Text()),
        sa.Column("target", sa.Text()),
        sa.Column("divergence", sa.Double()),
        sa.Column("baseline", sa.Double()),
        sa.Column("excess", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("shuffled", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="divergence_matrix_key"),
    )
    op.create_table(
        "drift",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text()),
        sa.Column("score", sa.Double()),
        sa.Column("change_point", sa.BigInteger()),
        sa.Column("observed", sa.Double()),
        sa.Column("shuffled", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("q_value", sa.Double()),
        sa.Column("document_count", sa.BigInteger()),
        sa.Column("before", sa.Text()),
        sa.Column("after", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="drift_key"),
    )
    op.create_table(
        "drift_paths",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text()),
        sa.Column("period", sa.BigInteger()),
        sa.Column("count", sa.BigInteger()),
        sa.Column("score", sa.Double()),
        sa.Column("observed", sa.Double()),
        sa.Column("shuffled", sa.Double()),
        sa.Column("change_point", sa.BigInteger()),
        sa.Column("p_value", sa.Double()),
        sa.Column("neighbours", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="drift_paths_key"),
    )
    op.create_table(
        "embedding_models",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("period", sa.BigInteger()),
        sa.Column("last_year", sa.BigInteger()),
        sa.Column("model", sa.Text()),
        sa.Column("terms", sa.BigInteger()),
        sa.Column("dimensions", sa.BigInteger()),
        sa.Column("window", sa.BigInteger()),
        sa.Column("min_count", sa.BigInteger()),
        sa.Column("token_count", sa.BigInteger()),
        sa.Column("epochs", sa.BigInteger()),
        sa.Column("sample", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="embedding_models_key"),
    )
    op.create_table(
        "embeddings",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text()),
        sa.Column("count", sa.BigInteger()),
        sa.Column("vector", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="embeddings_key"),
    )
    op.create_table(
        "evaluation_ranks",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("method", sa.Text()),
        sa.Column("model", sa.Text()),
        sa.Column("target", sa.Text()),
        sa.Column("word", sa.Text()),
        sa.Column("gold", sa.Text()),
        sa.Column("rank", sa.BigInteger()),
        sa.Column("first", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="evaluation_ranks_key"),
    )
    op.create_table(
        "evaluation_skipped",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("line", sa.BigInteger()),
        sa.Column("old", sa.Text()),
        sa.Column("new", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="evaluation_skipped_key"),
    )
    op.create_table(
        "evaluations",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("method", sa.Text()),
        sa.Column("model", sa.Text()),
        sa.Column("target", sa.Text()),
        sa.Column("scored", sa.BigInteger()),
        sa.Column("skipped", sa.BigInteger()),
        sa.Column("recall_1", sa.Double()),
        sa.Column("recall_10", sa.Double()),
        sa.Column("recall_100", sa.Double()),
        sa.Column("mrr", sa.Double()),
        sa.Column("recall_1_low", sa.Double()),
        sa.Column("recall_1_high", sa.Double()),
        sa.Column("recall_10_low", sa.Double()),
        sa.Column("recall_10_high", sa.Double()),
        sa.Column("recall_100_low", sa.Double()),
        sa.Column("recall_100_high", sa.Double()),
        sa.Column("mrr_low", sa.Double()),
        sa.Column("mrr_high", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="evaluations_key"),
    )
    op.create_table(
        "forms",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("corpus_id", sa.Integer(), nullable=False),
        sa.Column("word_id", sa.Integer(), nullable=False),
        sa.Column("stem_id", sa.Integer(), nullable=False),
        sa.Column("analysed", sa.SmallInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="forms_key"),
    )
    op.create_index("forms_by_stem_id", "forms", ["stem_id"])
    op.create_index("forms_by_word_id", "forms", ["word_id"])
    op.create_table(
        "glossary",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("old", sa.Text()),
        sa.Column("new", sa.Text()),
        sa.Column("score", sa.Double()),
        sa.Column("spelling", sa.Boolean()),
        sa.Column("overtaken", sa.BigInteger()),
        sa.Column("old_before", sa.BigInteger()),
        sa.Column("old_after", sa.BigInteger()),
        sa.Column("new_before", sa.BigInteger()),
        sa.Column("new_after", sa.BigInteger()),
        sa.Column("contexts", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="glossary_key"),
    )
    op.create_table(
        "glosses",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("start", sa.BigInteger()),
        sa.Column("end", sa.BigInteger()),
        sa.Column("word", sa.Text()),
        sa.Column("term", sa.Text()),
        sa.Column("gloss", sa.Text()),
        sa.Column("score", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="glosses_key"),
    )
    op.create_table(
        "keywords",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text()),
        sa.Column("base_count", sa.BigInteger()),
        sa.Column("target_count", sa.BigInteger()),
        sa.Column("log_likelihood", sa.Double()),
        sa.Column("log_ratio", sa.Double()),
        sa.Column("base_per_million", sa.Double()),
        sa.Column("target_per_million", sa.Double()),
        sa.Column("base_dispersion", sa.Double()),
        sa.Column("target_dispersion", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("q_value", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="keywords_key"),
    )
    op.create_table(
        "lengths",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("period", sa.BigInteger()),
        sa.Column("document", sa.Text()),
        sa.Column("year", sa.BigInteger()),
        sa.Column("document_count", sa.BigInteger()),
        sa.Column("tokens", sa.BigInteger()),
        sa.Column("token_length", sa.Double()),
        sa.Column("token_stem_length", sa.Double()),
        sa.Column("token_suffix_length", sa.Double()),
        sa.Column("type_length", sa.Double()),
        sa.Column("type_stem_length", sa.Double()),
        sa.Column("type_suffix_length", sa.Double()),
        sa.Column("type_length_equal_size", sa.Double()),
        sa.Column("type_stem_length_equal_size", sa.Double()),
        sa.Column("type_suffix_length_equal_size", sa.Double()),
        sa.Column("equal_size", sa.BigInteger()),
        sa.Column("token_length_low", sa.Double()),
        sa.Column("token_length_high", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="lengths_key"),
    )
    op.create_table(
        "neighbours",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("rank", sa.BigInteger()),
        sa.Column("neighbour", sa.Text()),
        sa.Column("score", sa.Double()),
        sa.Column("count", sa.BigInteger()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="neighbours_key"),
    )
    op.create_table(
        "partex_anova",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("measure", sa.Text()),
        sa.Column("unit", sa.Text()),
        sa.Column("effect", sa.Text()),
        sa.Column("df", sa.BigInteger()),
        sa.Column("residual_df", sa.BigInteger()),
        sa.Column("f", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_anova_key"),
    )
    op.create_table(
        "partex_blocks",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("work", sa.Text()),
        sa.Column("version", sa.Text()),
        sa.Column("measure", sa.Text()),
        sa.Column("unit", sa.Text()),
        sa.Column("block", sa.BigInteger()),
        sa.Column("length", sa.BigInteger()),
        sa.Column("count", sa.BigInteger()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_blocks_key"),
    )
    op.create_table(
        "partex_discriminants",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("work", sa.Text()),
        sa.Column("measure", sa.Text()),
        sa.Column("unit", sa.Text()),
        sa.Column("blocks", sa.BigInteger()),
        sa.Column("lengths", sa.Text()),
        sa.Column("wilks_lambda", sa.Double()),
        sa.Column("rate", sa.Double()),
        sa.Column("cross_validated_rate", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_discriminants_key"),
    )
    op.create_table(
        "partex_left_out",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("work", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_left_out_key"),
    )
    op.create_table(
        "partex_odds_ratios",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("work", sa.Text()),
        sa.Column("author", sa.Text()),
        sa.Column("measure", sa.Text()),
        sa.Column("unit", sa.Text()),
        sa.Column("length", sa.BigInteger()),
        sa.Column("old_mean", sa.Double()),
        sa.Column("new_mean", sa.Double()),
        sa.Column("odds_ratio", sa.Double()),
        sa.Column("low", sa.Double()),
        sa.Column("high", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("penalised", sa.Boolean()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_odds_ratios_key"),
    )
    op.create_table(
        "partex_regressions",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("measure", sa.Text()),
        sa.Column("unit", sa.Text()),
        sa.Column("author", sa.Text()),
        sa.Column("longest", sa.BigInteger()),
        sa.Column("intercept", sa.Double()),
        sa.Column("slope", sa.Double()),
        sa.Column("quadratic", sa.Double()),
        sa.Column("slope_p_value", sa.Double()),
        sa.Column("quadratic_p_value", sa.Double()),
        sa.Column("df", sa.BigInteger()),
        sa.Column("residual_df", sa.BigInteger()),
        sa.Column("f", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("r_squared", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_regressions_key"),
    )
    op.create_table(
        "partex_steps",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("work", sa.Text()),
        sa.Column("measure", sa.Text()),
        sa.Column("unit", sa.Text()),
        sa.Column("step", sa.BigInteger()),
        sa.Column("length", sa.BigInteger()),
        sa.Column("entered", sa.Boolean()),
        sa.Column("f", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("wilks_lambda", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_steps_key"),
    )
    op.create_table(
        "partex_summary",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("sentence", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_summary_key"),
    )
    op.create_table(
        "partex_tests",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("marker", sa.Text()),
        sa.Column("moves_with_size", sa.Boolean()),
        sa.Column("works", sa.BigInteger()),
        sa.Column("old_mean", sa.Double()),
        sa.Column("new_mean", sa.Double()),
        sa.Column("difference", sa.Double()),
        sa.Column("low", sa.Double()),
        sa.Column("high", sa.Double()),
        sa.Column("effect_size", sa.Double()),
        sa.Column("works_rising", sa.BigInteger()),
        sa.Column("works_falling", sa.BigInteger()),
        sa.Column("t", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("holm_p_value", sa.Double()),
        sa.Column("anova_f", sa.Double()),
        sa.Column("anova_p_value", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_tests_key"),
    )
    op.create_table(
        "partex_texts",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("work", sa.Text()),
        sa.Column("author", sa.Text()),
        sa.Column("version", sa.Text()),
        sa.Column("date", sa.Text()),
        sa.Column("document_count", sa.BigInteger()),
        sa.Column("blocks", sa.BigInteger()),
        sa.Column("word_tokens", sa.BigInteger()),
        sa.Column("word_types", sa.BigInteger()),
        sa.Column("word_ttr", sa.Double()),
        sa.Column("stem_types", sa.BigInteger()),
        sa.Column("stem_ttr", sa.Double()),
        sa.Column("equal_size", sa.BigInteger()),
        sa.Column("word_types_equal_size", sa.Double()),
        sa.Column("word_ttr_equal_size", sa.Double()),
        sa.Column("stem_types_equal_size", sa.Double()),
        sa.Column("stem_ttr_equal_size", sa.Double()),
        sa.Column("token_length", sa.Double()),
        sa.Column("token_stem_length", sa.Double()),
        sa.Column("token_suffix_length", sa.Double()),
        sa.Column("type_length", sa.Double()),
        sa.Column("type_stem_length", sa.Double()),
        sa.Column("type_suffix_length", sa.Double()),
        sa.Column("type_length_equal_size", sa.Double()),
        sa.Column("type_stem_length_equal_size", sa.Double()),
        sa.Column("type_suffix_length_equal_size", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="partex_texts_key"),
    )
    op.create_table(
        "passages",
        sa.Column("document_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("marks", sa.LargeBinary(), nullable=False),
        sa.Column("text", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("document_id", "position", name="passages_key"),
    )
    op.create_table(
        "postings",
        sa.Column("bucket", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("block", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("entries", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("bucket", "block", name="postings_key"),
    )
    op.create_table(
        "richness",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("period", sa.BigInteger()),
        sa.Column("document", sa.Text()),
        sa.Column("year", sa.BigInteger()),
        sa.Column("document_count", sa.BigInteger()),
        sa.Column("tokens", sa.BigInteger()),
        sa.Column("word_types", sa.BigInteger()),
        sa.Column("word_ttr", sa.Double()),
        sa.Column("stem_types", sa.BigInteger()),
        sa.Column("stem_ttr", sa.Double()),
        sa.Column("equal_size", sa.BigInteger()),
        sa.Column("word_types_equal_size", sa.Double()),
        sa.Column("word_ttr_equal_size", sa.Double()),
        sa.Column("stem_types_equal_size", sa.Double()),
        sa.Column("stem_ttr_equal_size", sa.Double()),
        sa.Column("mattr", sa.Double()),
        sa.Column("mattr_low", sa.Double()),
        sa.Column("mattr_high", sa.Double()),
        sa.Column("mtld", sa.Double()),
        sa.Column("hdd", sa.Double()),
        sa.Column("yule_k", sa.Double()),
        sa.Column("hapax_share", sa.Double()),
        sa.Column("hapax_share_equal_size", sa.Double()),
        sa.Column("heaps_k", sa.Double()),
        sa.Column("heaps_beta", sa.Double()),
        sa.Column("heaps_beta_equal_size", sa.Double()),
        sa.Column("zipf_exponent", sa.Double()),
        sa.Column("zipf_exponent_equal_size", sa.Double()),
        sa.Column("stem_mattr", sa.Double()),
        sa.Column("stem_mattr_low", sa.Double()),
        sa.Column("stem_mattr_high", sa.Double()),
        sa.Column("stem_mtld", sa.Double()),
        sa.Column("stem_hdd", sa.Double()),
        sa.Column("stem_yule_k", sa.Double()),
        sa.Column("stem_hapax_share", sa.Double()),
        sa.Column("stem_hapax_share_equal_size", sa.Double()),
        sa.Column("stem_heaps_k", sa.Double()),
        sa.Column("stem_heaps_beta", sa.Double()),
        sa.Column("stem_heaps_beta_equal_size", sa.Double()),
        sa.Column("stem_zipf_exponent", sa.Double()),
        sa.Column("stem_zipf_exponent_equal_size", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="richness_key"),
    )
    op.create_table(
        "run_files",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("path", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "path", name="run_files_key"),
    )
    op.create_table(
        "run_inputs",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("corpus_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("first_year", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("last_year", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("stem_digest", sa.BigInteger()),
        sa.PrimaryKeyConstraint(
            "run_id", "corpus_id", "first_year", "last_year", name="run_inputs_key"
        ),
    )
    op.create_table(
        "segment_offsets",
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("number", name="segment_offsets_key"),
    )
    op.create_table(
        "segments",
        sa.Column("document_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("forms", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("document_id", "position", name="segments_key"),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False),
        sa.Column("value", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="settings_key"),
    )
    op.create_table(
        "stem_ngrams",
        sa.Column("corpus_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("label", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("stem", sa.Text(), nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("bigrams", sa.LargeBinary(), nullable=False),
        sa.Column("trigrams", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "label", name="stem_ngrams_key"),
    )
    op.create_table(
        "stem_overrides",
        sa.Column("corpus_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("word", TERM, autoincrement=False, nullable=False),
        sa.Column("stem", TERM, nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "word", name="stem_overrides_key"),
    )
    op.create_table(
        "synonyms",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("word", sa.Text()),
        sa.Column("rank", sa.BigInteger()),
        sa.Column("candidate", sa.Text()),
        sa.Column("score", sa.Double()),
        sa.Column("word_base_count", sa.BigInteger()),
        sa.Column("word_target_count", sa.BigInteger()),
        sa.Column("candidate_base_count", sa.BigInteger()),
        sa.Column("candidate_target_count", sa.BigInteger()),
        sa.Column("rho", sa.Double()),
        sa.Column("cosine", sa.Double()),
        sa.Column("spelling", sa.Boolean()),
        sa.Column("variants", sa.Text()),
        sa.Column("contexts", sa.Text()),
        sa.Column("term", sa.Text()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="synonyms_key"),
    )
    op.create_table(
        "terms",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("text", TERM, nullable=False),
        sa.PrimaryKeyConstraint("id", name="terms_key"),
        sa.UniqueConstraint("text", name="terms_unique_text"),
    )
    op.create_table(
        "token_rows",
        sa.Column("document_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("form_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("document_id", "position", name="token_rows_key"),
        sqlite_with_rowid=False,
    )
    op.create_index("token_rows_by_form_id", "token_rows", ["form_id"])
    op.create_table(
        "trend_series",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text()),
        sa.Column("period", sa.BigInteger()),
        sa.Column("per_million", sa.Double()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="trend_series_key"),
    )
    op.create_table(
        "trends",
        sa.Column("run_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("row_index", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("term", sa.Text()),
        sa.Column("change", sa.Text()),
        sa.Column("rho", sa.Double()),
        sa.Column("p_value", sa.Double()),
        sa.Column("count_p_value", sa.Double()),
        sa.Column("q_value", sa.Double()),
        sa.Column("slope", sa.Double()),
        sa.Column("per_million", sa.Double()),
        sa.Column("count", sa.BigInteger()),
        sa.Column("document_count", sa.BigInteger()),
        sa.Column("first_period", sa.BigInteger()),
        sa.Column("last_period", sa.BigInteger()),
        sa.PrimaryKeyConstraint("run_id", "row_index", name="trends_key"),
    )
    op.create_table(
        "year_counts",
        sa.Column("corpus_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("unit", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("year", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("term_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("document_count", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "unit", "year", "term_id", name="year_counts_key"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "year_sizes",
        sa.Column("corpus_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("year", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("document_count", sa.Integer(), nullable=False),
        sa.Column("token_count", sa.BigInteger(), nullable=False),
        sa.Column("analysed_count", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "year", name="year_sizes_key"),
    )
    op.create_table(
        "document_records",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("corpus_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("date", sa.Text(), nullable=False),
        sa.Column("year", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text()),
        sa.Column("token_count", sa.Integer(), nullable=False),
        sa.Column("skipped_count", sa.Integer(), nullable=False),
        sa.Column("metadata", JSON, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("origin_digest", sa.BigInteger(), nullable=False),
        sa.Column("text_digest", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("block", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name="document_records_to_corpora"),
        sa.PrimaryKeyConstraint("id", name="document_records_key"),
        sa.UniqueConstraint("name", "corpus_id", name="document_records_unique_name_corpus_id"),
    )
    op.create_index(
        "document_records_by_corpus_id_year_token_count",
        "document_records",
        ["corpus_id", "year", "token_count"],
    )
    op.create_index("document_records_by_origin_digest", "document_records", ["origin_digest"])
    op.create_table(
        "run_records",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("corpus_id", sa.Integer(), nullable=False),
        sa.Column("analysis", sa.Text(), nullable=False),
        sa.Column("parameters", JSON, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("notices", JSON, nullable=False),
        sa.Column("request_digest", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("outdated", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name="run_records_to_corpora"),
        sa.PrimaryKeyConstraint("id", name="run_records_key"),
        sa.UniqueConstraint("fingerprint", name="run_records_unique_fingerprint"),
    )
    op.create_index("run_records_by_request_digest", "run_records", ["request_digest"])
