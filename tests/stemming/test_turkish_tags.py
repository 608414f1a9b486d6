"""The root, suffixes, part of speech and features of Turkish words."""

import random
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

from corpusdb.languages import get_language
from corpusdb.languages.stemmer import Stem
from corpusdb.languages.stemmers import LENGTH_METHODS, NGRAM_ORDERS, create_stemmer
from corpusdb.languages.tr.lexicon import read_word_groups
from corpusdb.languages.tr.ranker import load_ranker
from corpusdb.readers.formats.conllu import iter_surface_tokens, parse_sentences
from corpusdb.stemming.morphology import get_morphology
from corpusdb.text.tags import Tag

TURKISH = get_language("tr")


def stem_word(word, method="ranked"):
    return create_stemmer(method, TURKISH).stem_words([word])[0]


def parse_features(text):
    return dict(pair.split("=") for pair in text.split("|") if "=" in pair)


@pytest.mark.parametrize("method", ["ranked", "first"])
@pytest.mark.parametrize(
    ("word", "root", "suffixes"),
    [
        ("sorumlu", "sorum", "With"),
        ("gözlüğü", "göz", "Ness+P3sg"),
        ("başkanlık", "başkan", "Ness"),
        ("görüş", "gör", "Inf3"),
        ("değerlendirildi", "değer", "Acquire+Caus+Pass+Past"),
        ("bildirilir", "bil", "Caus+Pass+Aor"),
        ("bulunan", "bul", "Pass+PresPart"),
        ("bulundurur", "bul", "Reflex+Caus+Aor"),
        ("istenildi", "iste", "Pass+Past"),
        ("kaydolunur", "kayıt", "Auxiliary+Pass+Aor"),
        ("kullanılan", "kullan", "Pass+PresPart"),
        *((word, word, "") for word in ("kuruş", "kadın", "devlet", "balık", "eser", "düzen")),
    ],
)
def test_suffixes_follow_the_transparent_root(method, word, root, suffixes):
    stem = stem_word(word, method)
    assert (stem.root or stem.text, stem.tag.suffixes) == (root, suffixes)
    assert stem.root != stem.text


@pytest.mark.parametrize(
    ("word", "suffixes"),
    [
        ("yapmakta", "Prog2"),
        ("yapmaktan", "Inf1+Abl"),
        ("yapmalı", "Neces"),
        ("yapma", "Inf2"),
        ("yaptık", "Past+A1pl"),
        ("yaptıkları", "PastPart+P3pl"),
        ("yazdı", "Past"),
        ("alındı", "Pass+Past"),
        ("yılın", "Gen"),
        ("varsa", "Cond"),
        ("saklanır", "Pass+Aor"),
        ("sonuçlanır", "Acquire+Aor"),
        ("evinde", "P3sg+Loc"),
        ("bana", "Dat"),
        ("üzerinde", "P3sg+Loc"),
        ("ankara'", ""),
        ("ankara'da", "Loc"),
        ("ankara'nın", "Gen"),
        ("izmir'i", "Acc"),
        ("kanunu'nda", "P3sg+Loc"),
        ("izmir'xq", ""),
    ],
)
def test_the_likeliest_analysis_of_a_stem_is_tagged(word, suffixes):
    assert stem_word(word).tag.suffixes == suffixes


@pytest.mark.parametrize(
    ("pos", "words"),
    [
        ("NOUN", "kadın çocuk hava hafta büyükler gözlük görüş"),
        ("PROPN", "türkiye mehmet istanbul'dan bakanlığı'na"),
        ("VERB", "gel gelen gelmek gelmesi gelerek"),
        ("ADJ", "büyük güzel yeni güzeldir pencereli kitapsız idari evdeki"),
        ("ADV", "çok şimdi kısmen"),
        ("PRON", "ben bunu onlar kendisi"),
        ("DET", "bu bir her"),
        ("ADP", "için gibi göre"),
        ("CCONJ", "ve ama"),
        ("SCONJ", "çünkü eğer"),
        ("NUM", "iki üçüncü birer"),
        ("AUX", "değildir mi idi"),
    ],
)
def test_pos_is_that_of_the_whole_word(pos, words):
    assert {word: stem_word(word).tag.pos for word in words.split()} == dict.fromkeys(
        words.split(), pos
    )


@pytest.mark.parametrize(
    ("word", "features"),
    [
        ("evlerde", "Case=Loc|Number=Plur|Person=3"),
        ("evimize", "Case=Dat|Number=Sing|Number[psor]=Plur|Person=3|Person[psor]=1"),
        ("bizden", "Case=Abl|Number=Plur|Person=1|PronType=Prs"),
        ("ikinci", "NumType=Ord"),
        ("büyük", ""),
        ("yapılmayan", "Polarity=Neg|Tense=Pres|VerbForm=Part|Voice=Pass"),
        ("yaptırılarak", "Polarity=Pos|VerbForm=Conv|Voice=CauPass"),
        ("gelmeye", "Case=Dat|Number=Sing|Person=3|Polarity=Pos|VerbForm=Vnoun"),
        (
            "geliyoruz",
            "Aspect=Prog|Mood=Ind|Number=Plur|Person=1|Polarity=Pos|Tense=Pres|VerbForm=Fin",
        ),
        ("gel", "Aspect=Perf|Mood=Imp|Number=Sing|Person=2|Polarity=Pos|Tense=Pres|VerbForm=Fin"),
    ],
)
def test_features(word, features):
    assert stem_word(word).tag.features == features


@pytest.mark.parametrize("method", ["ranked", *LENGTH_METHODS])
def test_a_word_without_an_analysis_has_empty_tags(method):
    assert stem_word("xqzw", method) == Stem("xqzw", False, None, Tag("X", None, "", ""))
    assert stem_word("xqzw'de", method) == Stem("xqzw", False, None, Tag("PROPN", None, "", ""))
    assert create_stemmer(method, TURKISH).stem_words([]) == []


def append_suffix(word, template):
    """Apply vowel harmony; in `template`, A is a low vowel and I a high one."""
    for symbol in template:
        vowel = next(letter for letter in reversed(word) if letter in "aeıioöuü")
        high = "ıiıiuüuü"["aeıioöuü".index(vowel)]
        word += {"A": "a" if high in "ıu" else "e", "I": high}.get(symbol, symbol)
    return word


def generate_verbs():
    """Yield a word, its root and its suffixes for each combination of regular suffixes."""
    roots = ["ver", "yaz", "gönder", "gör", "çöz", "sun", "boz", "göster", "sor", "çiz"]
    voices = [("", ""), ("Pass", "Il"), ("Caus+Pass", "dIrIl")]
    polarities = [("", ""), ("Neg", "mA")]
    endings = [("Prog2", "mAktA"), ("Prog2+Cop", "mAktAdIr"), ("Prog2+Past", "mAktAydI")]
    endings += [("Narr+Cop", "mIştIr"), ("Neces+Cop", "mAlIdIr"), ("PastPart+P3sg", "dIğI")]
    for root, *suffixes in product(roots, voices, polarities, endings):
        names, templates = zip(*suffixes, strict=True)
        yield append_suffix(root, "".join(templates)), root, "+".join(filter(None, names))


@pytest.mark.parametrize("method", ["ranked", "first", "token-length"])
def test_generated_verbs_are_analysed_into_their_suffixes(method):
    expected = list(generate_verbs())
    words = [word for word, _, _ in expected]
    stems = create_stemmer(method, TURKISH).stem_words(words)
    actual = [(w, s.root or s.text, s.tag.suffixes) for w, s in zip(words, stems, strict=True)]
    assert actual == expected


@pytest.mark.parametrize("method", NGRAM_ORDERS)
def test_each_candidate_is_tagged_by_its_own_analysis(method):
    words = ["xqzw", "kalemi", "güzel"]
    lattice = get_morphology(TURKISH).build_lattice(method, words)
    stems = lattice.get_stems(words, np.arange(len(lattice.word_indexes))[::-1])
    tagged = {(stem.text, stem.tag.pos, stem.tag.suffixes) for stem in stems}
    assert tagged >= {("xqzw", "X", ""), ("kalem", "NOUN", "P3sg"), ("kale", "NOUN", "P1sg+Acc")}
    expected = {"ADJ", "ADV", "NOUN"} if method.endswith("-pos") else {"ADJ"}
    assert {pos for text, pos, _ in tagged if text == "güzel"} == expected


def test_tags_do_not_depend_on_the_batch_or_thread():
    words = [word for word, _, _ in generate_verbs()] + ["ankara'da", "kâr", "xq", "gözlükçüler"]
    expected = {word: stem_word(word) for word in words}
    batches = [random.Random(seed).choices(words, k=900) for seed in range(4)]
    with ThreadPoolExecutor(4) as executor:
        actual = list(executor.map(create_stemmer("ranked", TURKISH).stem_words, batches))
    assert actual == [[expected[word] for word in batch] for batch in batches]


@pytest.mark.parametrize("name", ["function_words.txt", "opaque_words.txt"])
def test_listed_words_are_stems(name):
    words = {word for group in read_word_groups(name).values() for word in group}
    assert words - set(load_ranker().analyser.stem_texts) == set()


def test_accuracy_on_the_boun_treebank(data_directory):
    lines = (data_directory / "tr-stems/tr_boun-ud-dev.conllu").read_text("utf-8").splitlines()
    gold = [
        (TURKISH.lower_text(token[1]), row[3], parse_features(row[5]))
        for _, _, rows in parse_sentences(enumerate(lines, 1), 10)
        for token, row in iter_surface_tokens(rows)
        if token[1].replace("'", "").isalpha()
    ]
    stems = create_stemmer("ranked", TURKISH).stem_words([word for word, _, _ in gold])
    matches = [
        (stem.tag.pos == pos, parse_features(stem.tag.features) == features)
        for stem, (_, pos, features) in zip(stems, gold, strict=True)
    ]
    pos_accuracy, feature_accuracy = np.mean(matches, axis=0)
    assert pos_accuracy >= 0.87
    assert feature_accuracy >= 0.72
