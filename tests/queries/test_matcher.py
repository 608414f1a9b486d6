"""The CQL parser and the matcher, without a database."""

import csv
import random
import time
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from support.naive_matcher import find_labelled_hits, generate_query

from corpusdb.errors import CorpusError, UsageError
from corpusdb.languages import get_language
from corpusdb.query import matcher, tree
from corpusdb.query.automaton import compile_query
from corpusdb.query.syntax import match_whole_words, parse_query

ENGLISH = get_language("en")
FORMS = [
    {"word": form.lower(), "form": form, "pos": pos, "kind": kind, "suffix": suffixes}
    for form, pos, kind, suffixes in [
        ("a", "DET", "word", []),
        ("A", "NOUN", "word", ["Loc"]),
        ("ab", "NOUN", "word", ["Loc", "Pl"]),
        ("b", "DET", "word", ["Pl"]),
        ("b's", "NOUN", "word", []),
        (".", "PUNCT", "punctuation", []),
        ('"', "PUNCT", "punctuation", []),
    ]
]
VOCABULARY = {name: [form[name] for form in FORMS] for name in ("word", "form", "pos")}
VOCABULARY["suffix"] = ["Loc", "Pl"]


def evaluate_test(test, form):
    match test:
        case tree.Not(operand):
            return not evaluate_test(operand, form)
        case tree.And(operands):
            return all(evaluate_test(operand, form) for operand in operands)
        case tree.Or(operands):
            return any(evaluate_test(operand, form) for operand in operands)
    values = form["suffix"] if test.attribute == "suffix" else [form[test.attribute]]
    values = [value.lower() if test.ignores_case else value for value in values]
    if isinstance(test, tree.Equals):
        return any(value in test.values for value in values)
    values = [v for v in values if v.startswith(test.prefix) and v.endswith(test.suffix)]
    return bool(values) and any(match_whole_words(pa.array(values), (test.pattern,)).to_pylist())


def run_automaton(automaton, forms, form_ids, starts, bounds=None, longest=False, is_final=True):
    """Return `(start, end, label position)` of each hit."""
    masks = [
        sum(evaluate_test(test, form) << bit for bit, test in enumerate(automaton.tests))
        for form in forms
    ]
    numbers = {}
    values = [
        [numbers.setdefault(form[attribute], len(numbers)) for form in forms]
        for attribute in automaton.attributes
    ]
    bounds = [0, len(form_ids)] if bounds is None else bounds
    starts, ends, positions = matcher.find_matches(
        automaton,
        np.array(masks, np.uint64),
        np.array(values, np.int32).reshape(-1, len(forms)),
        np.array(form_ids, np.int32),
        np.array(starts, bool),
        np.array(bounds),
        np.full(len(bounds) - 1, is_final),
        longest,
    )
    assert (positions is None) == (automaton.output_label is None)
    positions = [-1] * len(starts) if positions is None else positions.tolist()
    return list(zip(starts.tolist(), ends.tolist(), positions, strict=True))


def compile_cql(text, label=None):
    return compile_query(parse_query(text, ENGLISH, "word", cql=True), label)


def search_text(query, text, *, cql=True, label=None, **options):
    """Search space-separated words, of which a capitalised one starts a sentence."""
    words = text.split()
    forms = [{"word": w.lower(), "kind": "word" if w.isalpha() else "number"} for w in words]
    automaton = compile_query(parse_query(query, ENGLISH, "word", cql=cql), label)
    starts = [word.istitle() for word in words]
    hits = run_automaton(automaton, forms, range(len(words)), starts, **options)
    return [words[index] if label else " ".join(words[start:end]) for start, end, index in hits]


@pytest.fixture(params=["interpreted", "compiled"])
def kernel_mode(request, monkeypatch):
    size = 0 if request.param == "compiled" else 10**9
    monkeypatch.setattr(matcher, "_MIN_SIZE_TO_COMPILE", size)
    monkeypatch.setattr(matcher, "_MAX_INTERPRETED_STEPS", size)
    return request.param


def test_random_queries_match_the_naive_matcher(kernel_mode):
    rng = random.Random(kernel_mode)
    hit_count = 0
    for _ in range(700):
        text, naive_query = generate_query(rng, VOCABULARY)
        label = rng.choice([None, *(name for name in "abc" if f"{name}:" in text)])
        bounds = [0, *sorted(rng.choices(range(25), k=2)), 25]
        form_ids = rng.choices(range(len(FORMS)), k=25)
        starts = [index in bounds or rng.random() < 0.2 for index in range(25)]
        tokens = [FORMS[i] | {"starts_sentence": s} for i, s in zip(form_ids, starts, strict=True)]
        automaton = compile_cql(text, label)
        for longest in False, True:
            expected = [
                (start + offset, end + offset, position if position < 0 else position + offset)
                for offset, stop in pairwise(bounds)
                for start, end, position in find_labelled_hits(
                    naive_query, tokens[offset:stop], longest, label
                )
            ]
            hits = run_automaton(automaton, FORMS, form_ids, starts, bounds, longest)
            assert hits == expected, text
            hit_count += len(hits)
    assert hit_count > 5000


def test_counts_equal_those_of_cqp(data_directory):
    form_indexes, form_ids, starts, bounds, is_first = {}, [], [], [], False
    for line in (data_directory / "cql/ewt-dev.vrt").read_text("utf-8").splitlines():
        if "\t" in line:
            form_ids.append(form_indexes.setdefault(line, len(form_indexes)))
            starts.append(is_first)
        elif line.startswith("<text"):
            bounds.append(len(form_ids))
        is_first = line == "<s>"
    names = "form", "stem", "pos", "xpos", "features"
    forms = [dict(zip(names, line.split("\t"), strict=True)) for line in form_indexes]
    forms = [form | {"word": form["form"].lower()} for form in forms]
    with (data_directory / "cql/expected.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert rows
    for row in rows:
        automaton = compile_cql(row["query"])
        for longest, prefix in (False, ""), (True, "longest_"):
            hits = run_automaton(
                automaton, forms, form_ids, starts, [*bounds, len(starts)], longest
            )
            expected = int(row[f"{prefix}hit_count"]), int(row[f"{prefix}token_count"])
            assert (len(hits), sum(end - start for start, end, _ in hits)) == expected, row


@pytest.mark.parametrize(
    ("query", "text", "shortest", "longest"),
    [
        ('"a"? "b"* "c"', "A b c c", ["A b c", "c"], ["A b c", "c"]),
        ('"a" "b"?', "A b", ["A"], ["A b"]),
        ('"a"*', "B a a", ["a", "a"], ["a a"]),
        ('"a" "a"', "A a a", ["A a", "a a"], ["A a", "a a"]),
        ('"a" [] "c" | "b"', "A b c b", ["A b c", "b"], ["A b c", "b"]),
        ('"a" []', "B a C", [], []),
        ('"a" </s> <s> [] within document', "A a C", ["a C"], ["a C"]),
        ("x:[] []* y:[] :: x.word = y.word", "A b a c a", ["A b a", "a c a"], ["A b a c a"]),
        ('x:"a"? y:"b" :: x.word != y.word', "B a b", ["a b"], ["a b"]),
        ('x:"a"? "b" :: !(x.word = "a")', "A b", ["b"], ["b"]),
    ],
)
def test_strategies(query, text, shortest, longest):
    assert search_text(query, text) == shortest
    assert search_text(query, text, longest=True) == longest


def test_a_repeated_label_reports_its_last_token():
    assert search_text('x:[]+ "c"', "A b c", label="x") == ["b"]


def test_an_excerpt_ends_a_sentence_only_at_the_document_end():
    assert search_text("[] </s>", "a b C d") == ["b", "d"]
    assert search_text("[] </s>", "a b C d", is_final=False) == ["b"]
    assert search_text("<s> []", "a b C d") == ["C"]


def test_a_phrase_crosses_only_its_own_sentence_ends():
    text = "John f . Kennedy john F . kennedy"
    assert search_text("John F. (Kennedy|Smith)", text, cql=False) == ["John f . Kennedy"]
    assert search_text("end. *{0,2} c", "End . A b c end . A B c", cql=False) == ["End . A b c"]


def test_the_last_of_64_tests_is_usable(kernel_mode):
    words = [f"w{index}" for index in range(64)]
    query = " ".join(f'"{word}"' for word in words)
    assert search_text(query, " ".join(words * 2)) == [" ".join(words)] * 2
    with pytest.raises(UsageError, match="64 distinct"):
        compile_cql(query + " []")


@pytest.mark.parametrize(
    "query", ['[]* "ab" within document', '([]*)* "ab" within document', '"ab" ([]|[] [])+ "ab"']
)
def test_time_is_linear(query):
    form_ids = [2] + [0] * 300_000 + [2]
    automaton = compile_cql(query)
    run_automaton(automaton, FORMS, form_ids[:5000], [False] * 5000)
    start_time = time.process_time()
    hits = run_automaton(automaton, FORMS, form_ids, [False] * len(form_ids), longest=True)
    assert hits == [(0, len(form_ids), -1)]
    assert time.process_time() - start_time < 3


@pytest.mark.parametrize("token_count", [1000, 50_000])
def test_an_expensive_constraint_is_refused(token_count):
    automaton = compile_cql("a:[] []* b:[] []* c:[] :: a.word = b.word & b.word != c.word")
    forms = [{"word": str(index)} for index in range(token_count // 50 + 150)]
    form_ids = np.arange(token_count) % len(forms)
    with pytest.raises(CorpusError, match="Simplify"):
        run_automaton(automaton, forms, form_ids, [False] * token_count)


@pytest.mark.parametrize(
    ("query", "label", "message"),
    [
        ("<s> </s>", None, "matches no token"),
        ("[]{0}", None, "matches no token"),
        ('"a" </s> <s> "b"', None, "within document"),
        ("([]?){100}", None, "optional tokens"),
        ("a:[] b:[]", "c", "choose from a, b"),
        ("[]", "a", "no label 'a'"),
    ],
)
def test_compilation_errors_name_the_cause(query, label, message):
    with pytest.raises(UsageError, match=message):
        compile_cql(query, label)
