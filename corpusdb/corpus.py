"""`Corpus`, and the declarations of its commands. Methods import what they use: see `--help`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from corpusdb import presenters
from corpusdb.commands.annotations import (
    Count,
    CountUnit,
    GroupKey,
    InputFile,
    NgramSize,
    PositiveCount,
    Step,
    Strategy,
    Unit,
    Where,
    Years,
)
from corpusdb.commands.declaration import Call, declare_command
from corpusdb.commands.option_names import translate_errors
from corpusdb.commands.parameters import Arguments, Option, as_list
from corpusdb.errors import UsageError
from corpusdb.periods import parse_step_years

if TYPE_CHECKING:
    import pandas as pd

    from corpusdb.languages import Language
    from corpusdb.query.document_text import DocumentText
    from corpusdb.query.selection import Selection
    from corpusdb.query.term_matrix import DocumentTermMatrix
    from corpusdb.stemming.command import StemCommand
    from corpusdb.store.connection import Store

_MAX_WINDOW = 200
type _Window = Annotated[int, Option(minimum=0, maximum=_MAX_WINDOW)]
type _Attribute = Literal[
    "word", "form", "stem", "lemma", "root", "pos", "xpos", "features", "suffix", "suffixes", "kind"
]


def build_stem_command(arguments: Arguments) -> StemCommand:
    """Validate the combination of `stem`'s arguments."""
    from corpusdb.stemming.command import StemCommand

    return StemCommand(**{name: arguments[name] for name in StemCommand.__match_args__})


def _stem_without_database(call: Call) -> pd.DataFrame | None:
    from corpusdb.languages import get_language
    from corpusdb.progress import emit_notice

    arguments = call.arguments
    only_reads = arguments["evaluate"] or arguments["explain"] is not None
    if not only_reads or arguments["corpus"] or arguments["train_on"]:
        return None
    emit_notice("There is no database, so this is for Turkish, without a corpus or its overrides.")
    return build_stem_command(arguments).run_without_corpus(get_language("tr"))


@dataclass(frozen=True, repr=False)
class Corpus:
    """A named set of documents in one language."""

    store: Store
    name: str
    language: Language

    def __repr__(self) -> str:
        return f"<Corpus {self.name} ({self.language.code}) in {self.store.name}>"

    @contextmanager
    def read(self, period: Years | None = None, where: Where = None) -> Iterator[Selection]:
        """Open a snapshot of the corpus, which later writes do not affect; analyses read these.

        Args:
            period: Only these years: 1930s, 1950 or 1920-1959.
            where: Only documents with this metadata.

        Returns:
            A context manager for the selected documents.
        """
        from corpusdb.query.selection import Selection
        from corpusdb.store.corpora import get_corpus

        with translate_errors(), self.store.begin_read() as connection:
            whole = Selection(self.store, connection, get_corpus(connection, self.name))
            yield whole.with_period(period).add_conditions(where)

    @declare_command(run_without_database=_stem_without_database)
    def stem(
        self,
        method: Annotated[str | None, Option(flag="method")] = None,
        *,
        train_on: Annotated[str | None, Option(metavar="CORPUS")] = None,
        overrides: InputFile | None = None,
        clear_overrides: bool = False,
        sync_overrides: bool = False,
        discard_lemmas: bool = False,
        evaluate: InputFile | Iterable[InputFile] | None = None,
        explain: Annotated[str | None, Option(metavar="WORD")] = None,
    ) -> pd.DataFrame:
        """Stem a corpus again, score the stemming methods, or explain a word's stem.

        Restemming is atomic, and makes the runs that used stems stale. Later ingests use the same
        method, model and overrides. Without a database, the command line evaluates and explains
        Turkish.

        Args:
            method: By default the corpus's. Turkish: ranked; first, token-length, type-length,
                token-length-pos, type-length-pos; unigram, bigram, trigram, each also with -pos.
                Any language: simplemma, none.
            train_on: Train a statistical method on this corpus.
            overrides: A table with the columns word and stem, added to the stored overrides.
            clear_overrides: Delete the stored overrides.
            sync_overrides: Delete the stored overrides that came from the file `overrides` and
                are no longer in it.
            discard_lemmas: Allow replacing lemmas that came with the source files.
            evaluate: Only score the methods on these CoNLL-U or TrMor files.
            explain: Only show the analyses of this word or sentence.

        Returns:
            One row that summarises the restemming, a row per method scored, or a row per analysis.

        Example:
            corpusdb stem --method bigram
            corpusdb stem --overrides corrections.csv
            corpusdb stem --explain kitabı
        """
        from corpusdb.stemming.command import StemCommand

        command = StemCommand(
            method,
            train_on,
            overrides,
            clear_overrides,
            discard_lemmas,
            as_list(evaluate),
            explain,
            sync_overrides,
        )
        return command.run(self.store, self.name, self.language)

    @declare_command(plot=True)
    def freq(
        self,
        *terms: str,
        unit: CountUnit = "word",
        by: Step = "decade",
        period: Years | None = None,
        where: Where = None,
        regex: bool = False,
        cql: bool = False,
        strategy: Strategy = "shortest",
        group_by: GroupKey = None,
        intervals: bool = False,
        smooth: Count = 0,
        share: bool = False,
    ) -> pd.DataFrame:
        """Count words, stems, phrases and patterns over time.

        Args:
            *terms: In a term, * is any letters, ? is one letter, and | separates alternatives.
            unit: Count words, stems, roots, parts of speech or suffixes.
            by: The length of a period: decade, year or a number of years.
            period: Only these years: 1930s, 1950 or 1920-1959.
            where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
            regex: Read each word of a term as an RE2 expression.
            cql: Read a term as a query in the Corpus Query Language.
            strategy: Take the shortest or the longest match from each start.
            group_by: Give a result for each value of this metadata key.
            intervals: Add 95% intervals over documents. A plot always has them.
            smooth: Add the rate pooled with this many periods on either side.
            share: Add each term's share of the hits of all the terms.

        Returns:
            A row per term and period, with its count and its rate per million tokens.

        Example:
            corpusdb freq belge vesika --unit stem --plot belge.png
            corpusdb freq 'kitab*' 'kitap*' --share --intervals
            corpusdb freq --cql '[suffix="Pass"]'
        """
        from corpusdb.query.frequencies import compute_frequencies, parse_terms
        from corpusdb.query.groups import compute_by_group
        from corpusdb.query.terms import QueryOptions

        with self.read(period, where) as selection:
            parsed, invalid = parse_terms(
                selection, terms, QueryOptions(unit, regex, cql, strategy)
            )
            options = parse_step_years(by), intervals, smooth, share
            table = compute_by_group(
                selection, group_by, lambda part: compute_frequencies(part, parsed, *options)
            )
        if invalid:
            table.attrs["unanswered"] = invalid
        return table

    @declare_command(plot=True)
    def top(
        self,
        *,
        unit: CountUnit = "word",
        ngram: NgramSize = 1,
        period: Years | None = None,
        where: Where = None,
        group_by: GroupKey = None,
        min_count: PositiveCount = 1,
        limit: Count = 50,
    ) -> pd.DataFrame:
        """List the most frequent words, stems or n-grams.

        Args:
            unit: Count words, stems, roots, parts of speech or suffixes.
            ngram: The number of adjacent words in a term, from 1 to 5.
            period: Only these years: 1930s, 1950 or 1920-1959.
            where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
            group_by: Give a list for each value of this metadata key.
            min_count: Omit terms with fewer occurrences.
            limit: The number of rows; 0 means all.

        Returns:
            A row per term, the most frequent first.

        Example:
            corpusdb top --period 1930s --ngram 2
        """
        from corpusdb.query.groups import compute_by_group
        from corpusdb.query.top import list_top_terms

        with self.read(period, where) as selection:
            return compute_by_group(
                selection,
                group_by,
                lambda part: list_top_terms(part, unit, ngram, min_count, limit),
            )

    @declare_command()
    def forms(
        self,
        term: str,
        *,
        unit: Unit = "stem",
        period: Years | None = None,
        where: Where = None,
        regex: bool = False,
        limit: Count = 50,
    ) -> pd.DataFrame:
        """List the words that a stem or a pattern matches.

        Args:
            term: A stem, a word or a pattern.
            unit: Count words or stems.
            period: Only these years: 1930s, 1950 or 1920-1959.
            where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
            regex: Read each word of a term as an RE2 expression.
            limit: The number of rows; 0 means all.

        Returns:
            A row per word with its count and share, the most frequent first.

        Example:
            corpusdb forms kitap
            corpusdb forms 'kitab*' --unit word
        """
        from corpusdb.query.top import list_word_forms

        with self.read(period, where) as selection:
            return list_word_forms(selection, term, unit, regex, limit)

    @declare_command(present=presenters.present_concordance)
    def kwic(
        self,
        term: str,
        *,
        unit: Unit = "word",
        period: Years | None = None,
        where: Where = None,
        regex: bool = False,
        cql: bool = False,
        strategy: Strategy = "shortest",
        columns: Annotated[str | Iterable[str], Option(metavar="KEY")] = (),
        window: _Window = 8,
        sort: Literal["date", "left", "right", "match"] = "date",
        sample: Count = 0,
        seed: Count = 0,
        offset: Count = 0,
        limit: Count = 20,
    ) -> pd.DataFrame:
        """Show each hit of a term in its original text: a concordance.

        Args:
            term: A word, phrase or pattern.
            unit: Count words or stems.
            period: Only these years: 1930s, 1950 or 1920-1959.
            where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
            regex: Read each word of a term as an RE2 expression.
            cql: Read a term as a query in the Corpus Query Language.
            strategy: Take the shortest or the longest match from each start.
            columns: Add these metadata keys to each line.
            window: The number of context words on either side.
            sort: Order the lines by date, or by the words at that position.
            sample: Draw this many hits at random, before sorting and paging; 0 takes all.
            seed: The random seed of `sample`.
            offset: The number of lines to skip.
            limit: The number of rows; 0 means all.

        Returns:
            A row per line. `attrs["total"]` counts all hits, `attrs["documents"]` their documents.

        Example:
            corpusdb kwic vesika --unit stem --period 1930s
            corpusdb kwic 'cold war' --sort right --offset 20
        """
        from corpusdb.query.concordance import PageOptions, build_concordance
        from corpusdb.query.terms import QueryOptions, Term

        page = PageOptions(sort, sample, seed, offset, limit)
        with self.read(period, where) as selection:
            parsed = Term.from_query(selection, term, QueryOptions(unit, regex, cql, strategy))
            return build_concordance(selection, parsed, window, page, as_list(columns))

    @declare_command(plot=True)
    def collocates(
        self,
        term: str,
        *,
        unit: Unit = "word",
        period: Years | None = None,
        where: Where = None,
        regex: bool = False,
        cql: bool = False,
        strategy: Strategy = "shortest",
        window: Annotated[int, Option(minimum=1, maximum=_MAX_WINDOW)] = 5,
        left: _Window | None = None,
        right: _Window | None = None,
        by: Step | None = None,
        sort: Literal["log_dice", "mi", "log_likelihood", "count"] = "log_dice",
        min_count: PositiveCount = 1,
        side_by_side: bool = False,
        limit: Count = 20,
    ) -> pd.DataFrame:
        """Score the words that occur near a term, overall or per period.

        Args:
            term: A word, phrase or pattern.
            unit: Count words or stems.
            period: Only these years: 1930s, 1950 or 1920-1959.
            where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
            regex: Read each word of a term as an RE2 expression.
            cql: Read a term as a query in the Corpus Query Language.
            strategy: Take the shortest or the longest match from each start.
            window: The number of words on either side, across sentence boundaries.
            left: The number of words on the left; by default `window`.
            right: The number of words on the right; by default `window`.
            by: Rank each period of this length separately.
            sort: The association measure to rank by.
            min_count: Omit collocates with fewer co-occurrences.
            side_by_side: Return only the collocates, in a column per period.
            limit: The number of collocates per period; 0 means all.

        Returns:
            A row per collocate and period, with its count and association measures.

        Example:
            corpusdb collocates peace --period 1990s
            corpusdb collocates nuclear --side-by-side --limit 10
        """
        from corpusdb.query.collocates import CollocateOptions, find_collocates
        from corpusdb.query.terms import QueryOptions, Term

        left, right = (window if size is None else size for size in (left, right))
        if not left + right:
            raise UsageError("--left and --right are both 0, so the window is empty.")
        ranking = CollocateOptions(left, right, sort, min_count, limit)
        with self.read(period, where) as selection:
            parsed = Term.from_query(selection, term, QueryOptions(unit, regex, cql, strategy))
            return find_collocates(selection, parsed, ranking, by, side_by_side)

    @declare_command()
    def breakdown(
        self,
        query: str,
        *,
        attribute: _Attribute = "word",
        label: str | None = None,
        unit: CountUnit = "word",
        by: Step | None = None,
        period: Years | None = None,
        where: Where = None,
        regex: bool = False,
        cql: bool = False,
        strategy: Strategy = "shortest",
        group_by: GroupKey = None,
        min_count: PositiveCount = 1,
        limit: Count = 50,
    ) -> pd.DataFrame:
        """Count what a query matched: whole hits, or one token of each.

        Args:
            query: A word, phrase, pattern or CQL query.
            attribute: The attribute whose values are counted.
            label: Count only the token that has this label in the CQL query.
            unit: The attribute that the query's words are matched with.
            by: Count each period of this length separately.
            period: Only these years: 1930s, 1950 or 1920-1959.
            where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
            regex: Read each word of a term as an RE2 expression.
            cql: Read a term as a query in the Corpus Query Language.
            strategy: Take the shortest or the longest match from each start.
            group_by: Give a list for each value of this metadata key.
            min_count: Omit values with fewer occurrences.
            limit: The number of values per period; 0 means all.

        Returns:
            A row per value, the most frequent first, with its rate and its share of the hits.

        Example:
            corpusdb breakdown 'bu (sene|yıl)' --by decade
            corpusdb breakdown --cql 'a:[pos="NOUN"] [stem="eyle"]' --label a --attribute stem
        """
        from corpusdb.query.breakdown import count_values
        from corpusdb.query.groups import compute_by_group
        from corpusdb.query.terms import QueryOptions, Term

        name = "stem" if attribute == "lemma" else attribute
        options = name, None if by is None else parse_step_years(by), min_count, limit
        with self.read(period, where) as selection:
            term = Term.from_query(
                selection, query, QueryOptions(unit, regex, cql, strategy, label)
            )
            table = compute_by_group(
                selection, group_by, lambda part: count_values(part, term, *options)
            )
        if group_by is not None:
            del table.attrs["total"]  # it is the first group's
        return table

    @declare_command()
    def document_term_matrix(
        self,
        *,
        unit: CountUnit = "word",
        period: Years | None = None,
        where: Where = None,
        min_count: PositiveCount = 1,
        min_documents: PositiveCount = 1,
    ) -> DocumentTermMatrix:
        """Count each term in each document.

        Args:
            unit: Count words, stems, roots, parts of speech or suffixes.
            period: Only these years: 1930s, 1950 or 1920-1959.
            where: Only documents that satisfy key=value (repeat for alternatives), !=, <, >= or ~.
            min_count: Omit terms with fewer occurrences.
            min_documents: Omit terms that occur in fewer documents.

        Returns:
            `matrix`, a SciPy sparse array; `documents`, a DataFrame of its rows; and `terms`, an
            array of its columns.
        """
        from corpusdb.query.term_matrix import build_document_term_matrix

        with self.read(period, where) as selection:
            return build_document_term_matrix(selection, unit, min_count, min_documents)

    @declare_command()
    def text(
        self, document: str, position: Count | None = None, length: PositiveCount = 1
    ) -> DocumentText:
        """Read a document's original text.

        Args:
            document: The document's name.
            position: The index of a token to locate.
            length: The number of tokens to locate from `position`.

        Returns:
            The text, and the start and end of those tokens in characters.
        """
        from corpusdb.query.document_text import read_document_text

        with self.read() as selection:
            return read_document_text(selection, str(document), position, length)

    @declare_command()
    def remove(self, *names: str, no_vacuum: bool = False) -> int:
        """Remove documents and their counts: all of those named or, if one is unknown, none.

        Args:
            *names: The documents' names.
            no_vacuum: Leave their text in a SQLite file until the next ingest or removal.

        Returns:
            The number of documents removed.
        """
        from corpusdb.ingest.removal import remove_by_name
        from corpusdb.store.vacuum import run_pending_vacuum

        count = remove_by_name(self.store, self.name, [str(name) for name in names])
        if not no_vacuum:
            run_pending_vacuum(self.store)
        return count
