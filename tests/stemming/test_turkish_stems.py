"""The default Turkish stemmer's output for each kind of word."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusdb.languages import get_language
from corpusdb.languages.stemmers import LENGTH_METHODS, create_stemmer
from corpusdb.languages.tr.ranker import load_ranker

TURKISH = get_language("tr")


def stem_text(text, method="ranked"):
    return [stem.text for stem in create_stemmer(method, TURKISH).stem_words(text.split())]


def get_analyses(word):
    return {(analysis.stem, *analysis.suffixes) for analysis, _ in load_ranker().explain_word(word)}


@pytest.mark.parametrize(
    ("words", "stem"),
    [
        ("aile aileler ailemizden", "aile"),
        ("geliyorum geleceksin gelmek gelemediler gelmeliydik", "gel"),
        ("kitap kitabı kitapta kitaplarımızdakiler", "kitap"),
        ("renk rengi", "renk"),
        ("hak hakkı hakları", "hak"),
        ("ağız ağzı ağızdan", "ağız"),
        ("saat saati saatler", "saat"),
        ("su suyu suyun suları", "su"),
        ("ben bana benim benimle", "ben"),
        ("o ona onlar onunla", "o"),
        ("gidiyor gitti gidecek", "git"),
        ("söylüyor söyledi", "söyle"),
        ("diyor diyecek dedi", "de"),
        ("verelim", "ver"),
        ("mi mı musunuz müydü", "mi"),
        ("konya konya'dan konya'daki", "konya"),
        ("bakanlığı'na bakanlıklar", "bakanlık"),
        ("sanatçı sanatçılar sanatçısı sanatçıya", "sanatçı"),
        ("sözleşme sözleşmesi sözleşmelerde", "sözleşme"),
        ("milletvekili milletvekilleri milletvekiline milletvekilimiz", "milletvekili"),
        ("milletvekilliği milletvekilliğine", "milletvekilliği"),
        ("cezaevi cezaevinde cezaevleri", "cezaevi"),
        ("kullanıcı kullanıcılar kullanıcının", "kullanıcı"),
        ("cadde caddesi caddesi'nde", "cadde"),
        ("böcek böcekler böceklerin", "böcek"),
        ("adana adanalı", "adana"),
    ],
)
def test_forms_of_a_word_share_its_stem(words, stem):
    assert set(stem_text(words)) == {stem}


@pytest.mark.parametrize(
    ("old", "modern"),
    [
        ("ödiyecek", "ödeyecek"),
        ("gösterilmiyen", "gösterilmeyen"),
        ("olmıyarak", "olmayarak"),
        ("sıfatiyle", "sıfatıyla"),
        ("dolayısiyle", "dolayısıyla"),
        ("yapmağa", "yapmaya"),
        ("zilyed", "zilyet"),
        ("kitab", "kitap"),
        ("kitabdan", "kitaptan"),
        ("etüd", "etüt"),
        ("âza", "aza"),
        ("hâkimler", "hakimler"),
        ("tesbit", "tespit"),
        ("mahküm", "mahkûm"),
        ("mahkümların", "mahkûmların"),
        ("harb", "harp"),
        ("zamaniyle", "zamanıyla"),
        ("tedkik", "tetkik"),
        ("inzıbat", "inzibat"),
        ("etmişdi", "etmişti"),
        ("söyleyor", "söylüyor"),
        ("senedenberi", "seneden"),
        ("tatbikına", "tatbikine"),
        ("mütaallik", "müteallik"),
        ("mevzuu", "mevzusu"),
        ("san'at", "sanat"),
        ("mes'uliyeti", "mesuliyeti"),
        ("kur'a", "kura"),
    ],
)
def test_old_and_modern_spellings_share_a_stem(old, modern):
    first, second = create_stemmer("ranked", TURKISH).stem_words([old, modern])
    assert first == second
    assert first.analysed


@pytest.mark.parametrize("pair", ["kanunu kanı", "bireyler birler", "yasalar yaslar", "ad at"])
def test_distinct_roots_have_distinct_stems(pair):
    assert len(set(stem_text(pair))) == 2


@pytest.mark.parametrize("pair", ["hâlâ hala", "kâr kar", "âdet adet", "kârdan kardan"])
def test_roots_that_differ_by_a_circumflex_have_distinct_stems(pair):
    assert len(set(stem_text(pair))) == 2


@pytest.mark.parametrize(
    ("word", "stem"),
    [
        ("schwarzwälder'un", "schwarzwälder"),
        ("wittgensteinlar", "wittgensteinlar"),
        ("kanvnlarda", "kanvnlarda"),
        ("masalarci'nin", "masalarci"),
        ("h2o", "h2o"),
        ("москва", "москва"),
    ],
)
def test_an_unknown_word_keeps_what_precedes_its_apostrophe(word, stem):
    assert create_stemmer("ranked", TURKISH).stem_words([word])[0][:2] == (stem, False)


def test_a_name_before_an_apostrophe_is_not_decomposed():
    assert stem_text("kalemsiz'in yazdıran'a") == ["kalemsiz", "yazdıran"]


def test_every_analysis_is_found():
    # The paper's own examples.
    assert {("gül", "P1sg"), ("gül", "A1sg")} <= get_analyses("gülüm")
    assert {("gül", "Cop"), ("gül", "Caus")} <= get_analyses("güldür")


@pytest.mark.parametrize("word", ["kitabtan", "evlar", "gelmak", "okuiyor", "evya"])
def test_a_word_that_violates_phonology_has_no_analysis(word):
    assert not get_analyses(word)


def test_a_word_with_exponentially_many_analyses_is_stemmed():
    assert stem_text("ev" + "lerininki" * 10) in (["ev"], ["ev" + "lerininki" * 10])


SYLLABLES = [
    "ev",
    "gül",
    "kitab",
    "ol",
    "konya",
    "â",
    "ler",
    "in",
    "ı",
    "ki",
    "dan",
    "yor",
    "'",
    "1",
]
WORDS = st.lists(st.sampled_from(SYLLABLES), max_size=6).map(lambda parts: "a" + "".join(parts))


@given(st.lists(WORDS, max_size=6), st.sampled_from(["ranked", *LENGTH_METHODS]))
def test_a_stem_does_not_depend_on_the_other_words(words, method):
    batch_stems = create_stemmer(method, TURKISH).stem_words(words)
    assert batch_stems == [create_stemmer(method, TURKISH).stem_words([word])[0] for word in words]
    assert all(stem.text and stem.text == TURKISH.lower_text(stem.text) for stem in batch_stems)


def test_the_compiled_search_agrees_with_the_interpreted_one():
    words = " ".join(first + second for first in SYLLABLES[:5] for second in SYLLABLES)
    assert stem_text(f"{words} " * 20) == stem_text(words) * 20


def test_length_methods_choose_the_stem_nearest_their_mean():
    # kalemi: kale (4 letters) + m + i, or kalem (5) + i. başkanı: başka (5) or başkan (6).
    assert stem_text("başkanı kalemi", "token-length") == ["başka", "kalem"]
    assert stem_text("başkanı kalemi", "type-length") == ["başkan", "kalem"]
