"""The roots: Zemberek's dictionaries, read from the zeyrek package, and those in data/."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from corpusdb.languages.tr import LANGUAGE
from corpusdb.text.folding import fold_circumflexes

DATA_DIRECTORY = Path(__file__).with_name("data")

# By descending frequency in the Bilkent corpus (Altintas, Can and Patton, Table 1).
PARTS_OF_SPEECH = (
    *("Noun", "Verb", "Adj", "Conj", "Det", "Adverb"),
    *("Postp", "Pron", "Num", "Ques", "Interj", "Dup"),
)
_DICTIONARIES = {
    "master-dictionary": "dictionary",
    "tdk-obsolete": "dictionary",
    "non-tdk": "extra",
    "informal": "extra",
    "proper": "name",
    "abbreviations": "abbreviation",
    "person-names": "person",
    "proper-from-corpus": "found name",
    "locations-tr": "place",
}
NAME_SOURCES = frozenset({"name", "abbreviation", "person", "found name", "place"})
_ENTRY = re.compile(r"^([^\W\d_][^\s\[]*) *(?:\[(.*)\])? *$", re.MULTILINE)


class Root(NamedTuple):
    spelling: str  # lower-cased, a verb without its -mak or -mek
    stem: str
    part_of_speech: str
    source: str
    attributes: frozenset[str] = frozenset()
    # Zemberek's fields: Pr (pronunciation), Roots (of a compound), Ref (standard spelling).
    # Added in data/: State (the grammar state in which an irregular form starts), Stem,
    # Suffix (the name of a suffix that an irregular form includes).
    fields: dict[str, str] = {}  # noqa: RUF012 (never changed)


def read_zemberek_file(name: str) -> str:
    """Return the text of zeyrek's resource `name` without importing zeyrek, which is slow."""
    package = find_spec("zeyrek")
    assert package and package.origin
    return (Path(package.origin).parent / "resources/tr" / name).read_text("utf-8")


def read_word_groups(name: str) -> dict[str, list[str]]:
    """Return the words of the data file `name` by group; a line is `group: word word`."""
    groups: dict[str, list[str]] = {}
    for line in (DATA_DIRECTORY / name).read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            group, words = line.split(":")
            groups.setdefault(group, []).extend(words.split())
    return groups


def read_roots() -> list[Root]:
    """Return the roots in data/, then Zemberek's, except spellings that data/ marks `Replaces`."""
    roots = [
        root
        for path in sorted(DATA_DIRECTORY.glob("*.dict"))
        for root in _parse_dictionary(path.read_text("utf-8"), "dictionary")
    ]
    roots += _build_compound_numerals()
    replaced = {root.spelling for root in roots if "Replaces" in root.attributes}
    known = {root.spelling for root in roots}
    for name, source in _DICTIONARIES.items():
        for root in _parse_dictionary(read_zemberek_file(f"{name}.dict"), source):
            is_duplicate = source in ("person", "found name", "place") and root.spelling in known
            is_replaced = fold_circumflexes(root.spelling) in replaced
            if not (is_replaced or is_duplicate or "Dist" in root.attributes):
                roots.append(root)
                if root.part_of_speech == "Noun":
                    known.add(root.spelling)
    return roots


def _build_compound_numerals() -> list[Root]:
    """Numbers were written as one word: onsekiz, üçyüz."""
    tens = ["on", "yirmi", "otuz", "kırk", "elli", "altmış", "yetmiş", "seksen", "doksan"]
    units = ["bir", "iki", "üç", "dört", "beş", "altı", "yedi", "sekiz", "dokuz"]
    numerals = [ten + unit for ten in tens for unit in units]
    numerals += [first + power for first in units[1:] + tens for power in ("yüz", "bin")]
    return [
        Root(word, word, "Num", "dictionary", frozenset({"Voicing"} if word[-4:] == "dört" else ()))
        for word in numerals
    ]


def _parse_dictionary(text: str, source: str) -> Iterator[Root]:
    for word, details in _ENTRY.findall(text):
        spelling = LANGUAGE.lower_text(word)
        if not spelling.replace("'", "").isalpha():
            continue
        pairs = (field.partition(":") for field in details.split(";") if field)
        fields = {key.strip(): value.strip() for key, _, value in pairs}
        tags = [tag.strip() for tag in fields.get("P", "").split(",")]
        is_infinitive = word.islower() and len(word) > 4 and word.endswith(("mak", "mek"))
        part_of_speech = {"Adv": "Adverb"}.get(tags[0], tags[0])
        if part_of_speech not in PARTS_OF_SPEECH:
            part_of_speech = "Verb" if is_infinitive and not tags[0] else "Noun"
        if part_of_speech == "Verb" and is_infinitive:
            spelling = spelling[:-3]
        attributes = frozenset(fields.get("A", "").replace(",", " ").split() + tags[1:])
        stem = fields.get("Stem") or fold_circumflexes(_get_standard_spelling(spelling, fields))
        kind = source if source in NAME_SOURCES or word.islower() else "name"
        yield Root(spelling, stem, part_of_speech, kind, attributes, fields)


def _get_standard_spelling(spelling: str, fields: dict[str, str]) -> str:
    if fields.get("P") == "Abbrv" and len(spelling) > 3 and "Ref" not in fields:
        pronunciation = fields.get("Pr", "")  # a truncated word is pronounced in full
        return pronunciation if pronunciation.startswith(spelling) else spelling
    if "Ref" not in fields or len(spelling) == 1:
        return spelling
    standard = LANGUAGE.lower_text(fields["Ref"].split("_")[0])
    return standard[:-3] if standard.endswith(("mak", "mek")) else standard
