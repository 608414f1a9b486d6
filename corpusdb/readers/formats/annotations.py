"""Collects the tokens, sentences, lemmas and tags of an annotated file while its text is built."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from corpusdb.readers.errors import ReadError
from corpusdb.readers.formats import Context, Record
from corpusdb.readers.formats.tag_columns import MISSING_VALUES, RawTag, resolve_tags
from corpusdb.readers.formats.text_builder import TextBuilder
from corpusdb.text.tags import NO_TAG, Annotation, Tag

# The records of a file are buffered until they have this many tokens, so that one short
# document does not decide which attributes the file has.
_BUFFERED_TOKEN_COUNT = 100_000
# Turkish corpora write the suffixes of one word as adjacent tokens (Başkan + lık), where other
# files have a multiword token. In other languages, adjacent tokens are words (l' + école).
_SUFFIX_TOKEN_LANGUAGES = ("tr",)
_SUFFIX_BOUNDARY = re.compile(r"[^\W_](?:['’]?\t|\t['’])[^\W\d_]")


class AnnotatedTextBuilder(TextBuilder):
    """Records tokens only if `context.lemmas` is set."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.keeps_annotations = context.lemmas
        self._merges_suffixes = context.language.code in _SUFFIX_TOKEN_LANGUAGES
        self._starts: list[int] = []
        self._ends: list[int] = []
        self._lemmas: list[str] = []
        self._sentence_starts: list[bool | None] = []
        self.raw_tags: list[RawTag] = []
        self._next_starts_sentence: bool | None = None
        self._is_in_sentence = False
        self._word_break_offset = -1

    def start_sentence(self) -> None:
        self._next_starts_sentence = self._is_in_sentence = True

    def end_sentence(self) -> None:
        self._next_starts_sentence, self._is_in_sentence = True, False

    def add_token(self, form: str, lemma: str, raw_tag: RawTag) -> None:
        """Append `form` and its annotation; a token that continues a word only extends it."""
        if not (form and self.keeps_annotations):
            TextBuilder.add_text(self, form)
            return
        is_continuation = not self._separator and self._continues_word(form)
        end = TextBuilder.add_text(self, form)
        if is_continuation:
            self._ends[-1] = end
        else:
            self._add_annotation(end - len(form), end, lemma, raw_tag)

    def add_text(self, text: str) -> int:
        """Append unannotated `text`. If it starts a sentence, an empty annotation marks that."""
        end = super().add_text(text)
        if text and self._next_starts_sentence and self.keeps_annotations:
            if self._is_in_sentence:
                self._add_annotation(end - len(text), end - len(text), "", ())
            else:
                self._next_starts_sentence = None
        return end

    def join_word(self, hyphens: str) -> None:
        super().join_word(hyphens)
        self._word_break_offset = self._length
        if self._ends:
            self._ends[-1] = min(self._ends[-1], self._length)

    def build_annotations(self, tags: dict[RawTag, Tag]) -> list[Annotation]:
        rows = zip(
            self._starts,
            self._ends,
            [lemma if lemma.isalpha() else _select_lemma(lemma) for lemma in self._lemmas],
            map(tags.get, self.raw_tags, repeat(NO_TAG)),
            self._sentence_starts,
            strict=False,
        )
        # Avoids the Python-level constructor of a NamedTuple.
        return list(map(tuple.__new__, repeat(Annotation), rows))

    def _add_annotation(self, start: int, end: int, lemma: str, raw_tag: RawTag) -> None:
        self._starts.append(start)
        self._ends.append(end)
        self._lemmas.append(lemma)
        self.raw_tags.append(raw_tag)
        self._sentence_starts.append(self._next_starts_sentence)
        self._next_starts_sentence = False if self._is_in_sentence else None

    def _continues_word(self, form: str) -> bool:
        if not self._ends or self._ends[-1] != self._length or self._next_starts_sentence:
            return False
        if not self._merges_suffixes and self._word_break_offset != self._length:
            return False
        return _SUFFIX_BOUNDARY.search(f"{self._pieces[-1][-2:]}\t{form[:2]}") is not None


def attach_annotations(
    documents: Iterable[tuple[Record, AnnotatedTextBuilder]], tag_names: Sequence[str]
) -> Iterator[Record]:
    """Yield the records of one file with their annotations; `tag_names` names the tag columns."""
    buffer: list[tuple[Record, AnnotatedTextBuilder]] = []
    counts, buffered_count = Counter[RawTag](), 0

    def flush_buffer() -> Iterator[Record]:
        del counts[()]  # sentence markers
        tags = resolve_tags(tag_names, counts)
        for record, builder in buffer:
            record.annotations = builder.build_annotations(tags)
            yield record
        buffer.clear()

    try:
        for record, builder in documents:
            if not builder.keeps_annotations:
                yield record
                continue
            buffer.append((record, builder))
            counts.update(builder.raw_tags)
            buffered_count += len(builder.raw_tags) + 1
            if buffered_count >= _BUFFERED_TOKEN_COUNT:
                yield from flush_buffer()
                buffered_count = 0
    except ReadError:
        yield from flush_buffer()  # the documents before an invalid line are valid
        raise
    yield from flush_buffer()


def _select_lemma(value: str) -> str | None:
    """Return the first alternative in `value` (`sit|sitting`, Korp's `|hund|`), if any."""
    lemma = value.strip().lstrip("|").partition("|")[0].strip()
    return None if lemma in MISSING_VALUES or lemma == "<unknown>" else lemma
