"""`Database`, and the declarations of its commands. Methods import what they use: see `--help`."""

import datetime
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

from corpusdb import presenters
from corpusdb.commands.annotations import Count, InputFile, PathName, Scheduler
from corpusdb.commands.declaration import Call, declare_command
from corpusdb.commands.parameters import Arguments, Option, as_list
from corpusdb.corpus import Corpus
from corpusdb.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd
    import sqlalchemy as sa

    from corpusdb.ingest.summary import IngestSummary
    from corpusdb.store.connection import Store

_EXPORT_SUFFIXES = ".csv", ".parquet", ".txt", ".vec", ".w2v", ".bin"


def _ingest_into_new_database(call: Call) -> object:
    """A dry run or a mistyped path leaves no empty database behind."""
    from tempfile import TemporaryDirectory

    from corpusdb.languages import get_language

    arguments = call.arguments
    if not (arguments["corpus"] and arguments["language"]):
        raise UsageError("This would start a new database: give --corpus and --language.")
    get_language(arguments["language"])
    paths_exist = all(map(os.path.exists, map(os.path.expanduser, arguments["paths"])))
    with TemporaryDirectory() as directory:
        is_stored = paths_exist and bool(arguments["paths"]) and not arguments["dry_run"]
        location = arguments["db"] if is_stored else f"{directory}/trial.db"
        with Database(location, create=True, read_only=False) as database:
            return replace(call, receiver=database).invoke_function()


def _check_removal(arguments: Arguments) -> None:
    criteria = [arguments["names"], arguments["source"] is not None, arguments["whole_corpus"]]
    if sum(map(bool, criteria)) != 1 or (arguments["whole_corpus"] and arguments["corpus"] is None):
        raise UsageError(
            "Give one of these: documents' names, --source, or --corpus with --whole-corpus."
        )


def _check_runs(arguments: Arguments) -> None:
    ids, delete, prune, table = (arguments[name] for name in ("ids", "delete", "prune", "table"))
    if (delete and not ids) or (prune and ids):
        raise UsageError("--delete needs the ids of runs; --prune takes none.")
    if (delete or prune) and (table or arguments["limit"]):
        raise UsageError("Runs are deleted whole: leave out --table and --limit.")
    if not delete and (len(ids) > 2 or (table and not ids)):
        raise UsageError("Give one run's id to show its table, or two to compare them.")


def _rebuild_outdated(store: Store, connection: sa.Connection) -> None:
    from corpusdb.ingest.rebuild import rebuild_outdated

    rebuild_outdated(store, connection)


class Database:
    """Any number of corpora, and the results of their analyses."""

    def __init__(self, location: PathName | None, *, create: bool, read_only: bool) -> None:
        from corpusdb.store.connection import Store

        self.store = Store(location, create=create, read_only=read_only, rebuild=_rebuild_outdated)

    def __repr__(self) -> str:
        return f"<Database {self.store.name}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the connections; a SQLite database is then a single file again."""
        self.store.close()

    @declare_command()
    def corpus(self, name: str | None = None) -> Corpus:
        """Get a corpus.

        Args:
            name: Its name, which may be omitted if the database holds only one.

        Returns:
            The corpus.
        """
        from corpusdb.store.corpora import get_corpus

        with self.store.begin_read() as connection:
            record = get_corpus(connection, name)
        return Corpus(self.store, record.name, record.language)

    def corpora(self) -> list[str]:
        """List the corpora.

        Returns:
            Their names, sorted.
        """
        from corpusdb.store.corpora import list_corpus_names

        with self.store.begin_read(any_format=True) as connection:
            return list_corpus_names(connection)

    @declare_command(
        present=presenters.present_ingest, run_without_database=_ingest_into_new_database
    )
    def ingest(
        self,
        *paths: Annotated[PathName | pd.DataFrame, Option(is_input=True)],
        corpus: str | None = None,
        language: str | None = None,
        metadata: Annotated[InputFile | None, Option(metavar="SHEET")] = None,
        date: str | int | datetime.date | None = None,
        calendar: Literal["rumi", "gregorian"] | None = None,
        encoding: str | None = None,
        replace: bool = False,
        prefix: str | None = None,
        stemmer: Annotated[str | None, Option(metavar="METHOD")] = None,
        id_column: str | None = None,
        date_column: str | None = None,
        text_column: str | None = None,
        dry_run: bool = False,
        no_vacuum: bool = False,
        scheduler: Scheduler = None,
    ) -> IngestSummary:
        """Add files, directories and archives to a corpus.

        Repeating it changes nothing. Valid documents are stored even if others fail. In a terminal
        the summary goes to stderr; --format csv or json, or --output, also gives it as a row.

        Args:
            *paths: Files, directories and archives; in Python also DataFrames.
            corpus: The corpus to add to, or to create.
            language: An ISO 639 code such as tr or en; required for a new corpus.
            metadata: A table with the columns file, date and any others.
            date: The date of documents that have no date field or sheet row.
            calendar: How to read the years 1200-1345 in a Turkish corpus.
            encoding: The encoding of text in neither Unicode nor the language's Windows code page.
            replace: Make the corpus agree with these sources: replace changed documents, and
                remove those that the sources no longer hold.
            prefix: Put this before every document name, to keep equal names apart.
            stemmer: For a new corpus: a method of the stem command, none (stems are the words) or
                given (the tokens, lemmas and tags in the files).
            id_column: The column that holds a row's document name.
            date_column: The column that holds its date.
            text_column: The column that holds its text.
            dry_run: Store nothing, and show each document's name, date, action and first words.
            no_vacuum: Leave deleted text in a SQLite file until the next ingest or removal.
            scheduler: Tokenize on this Dask cluster, not on local cores.

        Returns:
            The summary. Its `failed` lists the documents that were not stored, and its `preview`
            is the table of a dry run.

        Example:
            corpusdb ingest laws/ --corpus laws --language tr
        """
        from corpusdb.ingest.pipeline import Ingest
        from corpusdb.ingest.preview import build_preview
        from corpusdb.ingest.summary import IngestSummary
        from corpusdb.ingest.target import IngestTarget
        from corpusdb.readers import ReadOptions, read_documents
        from corpusdb.stemming.configuration import GIVEN_METHOD
        from corpusdb.store.vacuum import run_pending_vacuum
        from corpusdb.workers import Workers

        with self.store.begin_read() as connection:
            target = IngestTarget.from_options(connection, corpus, language, stemmer)
        columns = id_column, date_column, text_column
        has_lemmas = target.stemming.method == GIVEN_METHOD
        options = ReadOptions(metadata, date, encoding, prefix, *columns, calendar, has_lemmas)
        workers = Workers(scheduler)
        reading = read_documents(paths, target.language, options, workers)
        summary = IngestSummary(Corpus(self.store, target.name, target.language))
        ingest = Ingest(self.store, target, workers, prefix or "", replace, summary)
        if dry_run:
            summary.preview = build_preview(ingest, reading)
            return summary
        with self.store.use_file():
            if target.is_outdated:
                from corpusdb.ingest.rebuild import update_corpus

                update_corpus(self.store, target.name, target.stemming.stemmer.version)
            ingest.run(reading)
            if target.stemming.needs_training:
                from corpusdb.stemming.restemming import train_new_corpus

                train_new_corpus(self.store, target.name, workers)
            if not no_vacuum:
                run_pending_vacuum(self.store)
        return summary

    @declare_command(check=_check_removal, table=False, present=presenters.present_removal)
    def remove(
        self,
        *names: str,
        corpus: str | None = None,
        source: Annotated[PathName | None, Option(metavar="PATH")] = None,
        whole_corpus: bool = False,
        no_vacuum: bool = False,
    ) -> int:
        """Remove documents and their counts.

        A SQLite file is then rewritten, to erase their text.

        Args:
            *names: The documents' names.
            corpus: The corpus, if the database holds several.
            source: Remove all documents that came from this file or directory.
            whole_corpus: Remove the corpus itself, with its runs.
            no_vacuum: Leave the rewriting to the next ingest or removal.

        Returns:
            The number of documents removed.

        Example:
            corpusdb remove 1930/01.txt --corpus laws
            corpusdb remove --source drafts/ --corpus laws
        """
        from corpusdb.ingest.removal import remove_by_source, remove_corpus
        from corpusdb.store.vacuum import run_pending_vacuum

        target = self.corpus(corpus)
        if source is not None:
            count = remove_by_source(self.store, target.name, source)
        elif whole_corpus:
            count = remove_corpus(self.store, target.name)
        else:
            count = target.remove(*names, no_vacuum=True)
        if not no_vacuum:
            run_pending_vacuum(self.store)
        return count

    @declare_command()
    def sql(
        self,
        query: str,
        params: Annotated[
            Mapping[str, object] | None, Option(flag="param", metavar="NAME VALUE")
        ] = None,
        *,
        limit: Count = 0,
    ) -> pd.DataFrame:
        """Run one read-only SQL statement.

        Args:
            query: The statement, in which :name is a parameter.
            params: The value of each parameter.
            limit: The number of rows; 0 means all.

        Returns:
            The statement's rows.

        Example:
            corpusdb sql "select decade, per_million from word_frequencies
                          where word = :w order by decade" --param w vesika
        """
        from corpusdb.query.sql import run_sql

        return run_sql(self.store, query, params or {}, limit)

    @declare_command(plot=True, present=presenters.present_info)
    def info(self, corpus: Annotated[str | None, Option(flag="corpus")] = None) -> pd.DataFrame:
        """Show the corpora, their sizes per decade, and the number of stale runs.

        A decade that one document dominates, or in which the stemmer knows fewer words, can be
        mistaken for language change. The two shares reveal both.

        Args:
            corpus: Show only this corpus.

        Returns:
            A row per corpus and decade.

        Example:
            corpusdb info
        """
        from corpusdb.runs.corpus_info import describe_corpora

        return describe_corpora(self.store, corpus)

    @declare_command(check=_check_runs, present=presenters.present_runs)
    def runs(
        self,
        *ids: Count,
        corpus: str | None = None,
        analysis: str | None = None,
        table: str | None = None,
        limit: Count = 0,
        delete: bool = False,
        prune: bool = False,
    ) -> pd.DataFrame:
        """List, show, compare and delete stored runs.

        A run is stale once anything that it read has changed.

        Args:
            *ids: No id lists the runs, one shows that run's table, and two compare their tables.
            corpus: Only this corpus's runs.
            analysis: Only this analysis's runs.
            table: The result table to show or compare; by default the run's main table.
            limit: The number of rows; 0 means all.
            delete: Delete the runs named by `ids`, with their results.
            prune: Delete every stale run.

        Returns:
            The listed or deleted runs, one run's table, or the rows in which two runs differ.

        Example:
            corpusdb runs
            corpusdb runs 3 7
            corpusdb runs --prune
        """
        from corpusdb.runs.comparison import compare_runs
        from corpusdb.runs.listing import load_runs, remove_runs, show_run, tabulate_runs

        if delete or prune:
            return remove_runs(self.store, ids, corpus, analysis)
        with self.store.begin_read() as connection:
            runs = load_runs(connection, ids, corpus, analysis)
            if len(ids) == 1:
                return show_run(runs[0], table, limit)
            rows = compare_runs(runs[0], runs[1], table) if ids else tabulate_runs(runs)
        return rows.iloc[: limit or None]

    @declare_command(table=False, present=presenters.present_export)
    def export(
        self,
        relation: str,
        output: Annotated[
            PathName, Option(flag="output", metavar="FILE", output_suffixes=_EXPORT_SUFFIXES)
        ],
        *,
        corpus: str | None = None,
        run: Annotated[Count | None, Option(metavar="ID")] = None,
    ) -> int:
        """Write a relation of any size as Parquet or CSV, or vectors in word2vec's format.

        Args:
            relation: The name of a view or result table.
            output: A .parquet or .csv file; for embeddings also .txt, .vec, .w2v or .bin.
            corpus: Write only this corpus's rows.
            run: Write only this run's rows.

        Returns:
            The number of rows written.

        Example:
            corpusdb export tokens --output tokens.parquet
            corpusdb export embeddings --run 7 --output vectors.bin
        """
        from corpusdb.export.streams import export_relation

        return export_relation(self.store, relation, output, corpus, run)

    @declare_command(present=presenters.present_check)
    def check(
        self, corpus: Annotated[str | None, Option(flag="corpus")] = None, *, repair: bool = False
    ) -> pd.DataFrame:
        """Recount everything from the tokens, and list any difference.

        Args:
            corpus: Check only this corpus.
            repair: Derive a damaged corpus's tokens, counts and index again from its stored text,
                and list only what remains: the documents that must be ingested again.

        Returns:
            A row per difference; none if the database is consistent.

        Example:
            corpusdb check
            corpusdb check --repair
        """
        if repair:
            from corpusdb.ingest.repair import repair_database

            return repair_database(self.store, corpus)
        from corpusdb.store.recount import check_database

        return check_database(self.store, corpus)

    @declare_command(table=False, present=presenters.present_index)
    def index(self, *, drop: bool = False) -> None:
        """Store an indexed row per token behind the tokens view.

        Word lookups and self-joins in SQL become fast; the database grows, and ingests slow down.
        The rows are kept current from then on.

        Args:
            drop: Delete the rows again.

        Example:
            corpusdb index
        """
        from corpusdb.store.token_index import set_token_index

        set_token_index(self.store, not drop)

    @declare_command(table=False, present=presenters.present_copy)
    def copy(
        self, url: PathName, *, exclude: Annotated[str | Iterable[str], Option(metavar="NAME")] = ()
    ) -> None:
        """Copy the whole database, with its runs and your own tables and views.

        If an object cannot be copied, the error names it and nothing is copied.

        Args:
            url: The path or postgresql://... address of a new or empty database.
            exclude: The names of your own objects to omit.

        Example:
            corpusdb copy postgresql://localhost/laws --db corpus.db
        """
        from corpusdb.store.copying import copy_database

        copy_database(self.store, url, as_list(exclude))
        if not self.store.is_current_format:
            Database(url, create=False, read_only=False).close()  # which upgrades the copy
