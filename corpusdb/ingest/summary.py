"""What an ingest did."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from corpusdb.commands.option_names import translate_options
from corpusdb.ingest.decision import Decision, Reconciliation
from corpusdb.ingest.entry import Entry
from corpusdb.progress import emit_notice
from corpusdb.readers.document import Document, Failure, Skipped

if TYPE_CHECKING:
    import pandas as pd

    from corpusdb.corpus import Corpus

_DATE_ORIGINS = {
    "sheet": "the metadata sheet",
    "field": "their own field or header",
    "option": "--date",
    "name": "file or directory names",
    "stored": "an earlier ingest",
}
_MAX_LISTED_COUNT = 10


@dataclass
class IngestSummary:
    """Attributes:
    moved: Those of the `unchanged` documents that were found at another path or row.
    removed: The names of the documents that `replace` removed, since their source lost them.
    missing: The stored documents that their source has lost, and that were kept.
    retained: The documents that keep a date, title or metadata value which the input lacks.
    document_ids: The stored documents that the input accounts for.
    """

    corpus: Corpus
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    corrected: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    failed: list[Failure] = field(default_factory=list)
    tokens: int = 0
    long_runs: int = 0
    moved: int = 0
    removed: list[str] = field(default_factory=list)
    missing: int = 0
    retained: int = 0
    document_ids: set[int] = field(default_factory=set)
    preview: pd.DataFrame | None = None
    _date_counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def record_date(self, document: Document) -> None:
        if document.date:
            self._date_counts[document.date_origin, document.date[:4]] += 1

    def record_reconciliation(self, entries: Sequence[Entry], result: Reconciliation) -> None:
        """Count what was decided for `entries`, except what is still to be written."""
        self.removed += [stored.name for stored in result.removed]
        self.missing += result.missing_count
        for entry, decision in zip(entries, result.decisions, strict=True):
            incoming, date = entry.document, decision.entry.document.date
            if date != incoming.date:
                self._date_counts[incoming.date_origin, incoming.date[:4]] -= bool(incoming.date)
                self._date_counts["stored", date[:4]] += 1
            if decision.failure:
                self.record_problems([decision.failure])
            elif decision.stored and not decision.needs_tokenizing:
                self.record_decision(decision)
                self.document_ids.add(decision.stored.id)

    def record_decision(self, decision: Decision) -> None:
        self.added += decision.action == "add"
        self.replaced += decision.action == "replace"
        self.moved += decision.action == "move"
        self.unchanged += decision.action in ("keep", "move")
        self.retained += decision.has_retained
        if decision.action == "correct" and decision.stored:
            document, old_date = decision.entry.document, decision.stored.date
            is_redated = old_date != document.date
            change = f"date {old_date} -> {document.date}" if is_redated else "title or metadata"
            self.corrected.append(f"{document.name}: {change}")

    def record_problems(self, problems: list[Failure | Skipped]) -> None:
        for problem in problems:
            if isinstance(problem, Failure):
                self.failed.append(replace(problem, cause=translate_options(problem.cause)))
            else:
                self.skipped.append(replace(problem, reason=translate_options(problem.reason)))
            emit_notice(f"{'Failed' if isinstance(problem, Failure) else 'Skipped'}: {problem}")

    @property
    def documents_read(self) -> int:
        return self._date_counts.total()

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        counts = self._get_counts() | {"tokens": self.tokens, "moved": self.moved}
        counts |= {"removed": len(self.removed), "missing": self.missing}
        return pd.DataFrame([{"corpus": self.corpus.name, **counts}])

    def _get_counts(self) -> dict[str, int]:
        return {
            "added": self.added,
            "replaced": self.replaced,
            "corrected": len(self.corrected),
            "unchanged": self.unchanged,
            "skipped": len(self.skipped),
            "failed": len(self.failed),
        }

    def __repr__(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self._get_counts().items())
        lines = [f"{self.corpus.name}: {counts}; {self.tokens:,} tokens stored."]
        if self.preview is not None:
            lines = ["This was a dry run: nothing was stored."]
            if self.failed or self.skipped:
                lines[0] += f" Skipped: {len(self.skipped):,}; failed: {len(self.failed):,}."
        if not self.documents_read:
            lines.append("No document was found.")
        date_counts = (+self._date_counts).items()
        for origin, label in _DATE_ORIGINS.items():
            years = {int(year): count for (key, year), count in date_counts if key == origin}
            if years:
                span = "-".join(map(str, sorted({min(years), max(years)})))
                lines.append(f"Dated by {label}: {sum(years.values()):,} ({span}).")
        notes = {
            "Runs of over 100 characters, skipped as not words: {:,}.": self.long_runs,
            "Recognised at another path or row: {:,}.": self.moved,
            "Stored dates or metadata kept where this input lacks them: {:,}.": self.retained,
            "No longer in their source, but still stored: {:,}. "
            "Delete them with --replace or `corpusdb remove`.": self.missing,
            "No longer in their source, and so removed: {:,}.": len(self.removed),
        }
        lines += [template.format(count) for template, count in notes.items() if count]
        lines = list(map(translate_options, lines))
        for verb, noun, items in (
            ("Removed", "removals", self.removed),
            ("Corrected", "corrections", self.corrected),
        ):
            lines += [f"{verb} {item}" for item in items[:_MAX_LISTED_COUNT]]
            if len(items) > _MAX_LISTED_COUNT:
                lines.append(f"... and {len(items) - _MAX_LISTED_COUNT:,} more {noun}.")
        return "\n".join(lines)
