"""The stemming state of a corpus, with which later documents are stemmed consistently."""

import sqlalchemy as sa

from corpusdb.store.schema import Term, key_column, metadata, required_column

stem_overrides = sa.Table(
    "stem_overrides",
    metadata,
    key_column("corpus_id"),
    key_column("word", Term),
    required_column("stem", Term),
    sa.Column("source", sa.Text),  # the file that it was read from; null in format 0001
)

# A statistical method's counts, a row per label. The n-grams that begin with it are packed as
# little-endian 32-bit integers: (second label, count) and (second label, third label, count).
stem_ngrams = sa.Table(
    "stem_ngrams",
    metadata,
    key_column("corpus_id"),
    key_column("label"),
    required_column("stem", sa.Text),
    required_column("count", sa.BigInteger),
    required_column("bigrams", sa.LargeBinary),
    required_column("trigrams", sa.LargeBinary),
)
