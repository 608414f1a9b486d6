import pickle
import subprocess
import sys
from itertools import pairwise

import pytest

from corpusdb.languages import get_language
from corpusdb.text.kinds import KINDS, classify_forms
from corpusdb.text.tokenizer import find_tokens, find_words, normalise_form, tokenize_texts


def tokenize_to_string(text, language="tr"):
    return " ".join(word.text for word in find_words(text, get_language(language)))


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("tr", "İZMİR izmir IRMAK ırmak", "izmir izmir ırmak ırmak"),
        ("tr", "I\u0307ZMI\u0307R", "izmir"),
        ("tr", "göç go\u0308c\u0327 hâlâ hala", "göç göç hâlâ hala"),
        ("tr", "Konya'dan Konya’dan Konyaʼdan 'Konya' 1923'te", "konya'dan " * 3 + "konya"),
        ("tr", "mec\u00adlis mec\u00ad\nlis mec-\nlis mec-\r\nlis mec- \n lis", "meclis " * 5),
        ("tr", "Türk-\nYunan 5-\nmadde mec-\n\nlis mec-lis", "türk yunan madde mec lis mec lis"),
        ("tr", "\ufeffsu\u200bsuz H2O 2a a''b", "susuz h2o a b"),
        ("tr", f"{'ğ' * 100} {'a' * 101} son", f"{'ğ' * 100} son"),
        ("tr", "... 1923 _ \0", ""),
        ("en", "co-operation the nation’s ﬁnal", "co-operation the nation's final"),
        ("en", "IRAQ", "iraq"),
        ("en", "Diſtreſs ſtays", "distress stays"),
        ("de", "Auf\u2060lage \u200eHaus\u200f", "auflage haus"),
        ("fa", "خانه\u200cها می\u200cروم\u200c کتـــاب", "خانه\u200cها می\u200cروم کتاب"),
        ("ml", "അവന്\u200d അവന്", "അവന്\u200d അവന്"),
        ("ca", "Il·lusió a · b", "il·lusió a b"),
        ("he", 'צה״ל צה"ל "ג׳ירפה" וכו׳', 'צה״ל צה"ל ג׳ירפה וכו׳'),
        ("hy", "Ինչո՞ւ", "ինչո՞ւ"),
        ("az", "İlk QIŞ", "ilk qış"),
        ("crh", "QIRIM İli", "qırım ili"),
        ("el", "ΟΔΟΣ οδος", "οδος οδος"),
        ("got", "𐌰𐌱𐌲 𐌳😀𐌴", "𐌰𐌱𐌲 𐌳 𐌴"),
    ],
)
def test_word_rules(language, text, expected):
    assert tokenize_to_string(text, language) == expected.strip()


def test_offsets_point_into_the_original_text():
    text = "“Şu mec-\nlis”, ﬁnal go\u0308c\u0327 😀 son"
    spans = [text[word.start : word.end] for word in find_words(text, get_language("tr"))]
    assert spans == ["Şu", "mec-\nlis", "ﬁnal", "go\u0308c\u0327", "son"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Bir iki. Üç dört? “Beş” altı", ["bir", "üç", "beş"]),
        ("Başlık\n\nmetin\nsürer", ["başlık", "metin"]),
        ("Kanunun 5. maddesi ve 3.5 metre", ["kanunun"]),
        ("Bitti. 1923 yılında", ["bitti", "yılında"]),
    ],
)
def test_sentence_starts(text, expected):
    words = find_words(text, get_language("tr"))
    assert [word.text for word in words if word.starts_sentence] == expected


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("en", "Mr. President. MRS.\r\nDay and Dr.\u00a0Night", ["mr", "mrs"]),
        ("en", "The Dr.\n\nNext, Mr? No. Ms. 5. Last", ["the", "next", "no", "ms", "last"]),
        ("tr", "Prof. Dr. Ak geldi. Mr. Ak", ["prof", "mr", "ak"]),
    ],
)
def test_full_stop_after_title_does_not_end_sentence(code, text, expected):
    words = find_words(text, get_language(code))
    assert [word.text for word in words if word.starts_sentence] == expected


def test_title_at_end_of_text_does_not_affect_next_text():
    tokens = tokenize_texts([b"Dear Mr.", b"President"], get_language("en"))
    assert tokens.sentence_starts.tolist() == [True, False, False, True]


def join_forms(text, code):
    return " ".join(token.form for token in find_tokens(text, get_language(code)))


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("en", "COVID-19 in the 1990's", "COVID - 19 in the 1990's"),
        ("tr", "3,5 1.000.000'u 5. 1, 2 v1.2", "3,5 1.000.000'u 5 . 1 , 2 v1 . 2"),
        ("en", "state-of-the-art Ki\u2010moon non\u2011stop", "state-of-the-art Ki-moon non-stop"),
        ("en", "yes--no... pre- and 19th-century", "yes - - no . . . pre - and 19th - century"),
        ("tr", "sosyo-ekonomik mec¬\nlis a¬b", "sosyo - ekonomik meclis a ¬ b"),
        ("en", "❤\ufe0fyou\x07 =\u0338", "❤\ufe0f you ≠"),
        ("en", "(see https://a.org/b_(c)?d=1&e).", "( see https://a.org/b_(c)?d=1&e ) ."),
        ("en", "“WWW.a.org/ş”, <http://a.org/>.", "“ WWW.a.org/ş ” , < http://a.org/ > ."),
        ("en", "Write to a.b+c@d-e.co.uk.", "Write to a.b+c@d-e.co.uk ."),
        ("en", "@name a@b 3@4.50 awww.so http://", "@ name a @ b 3 @ 4.50 awww . so http : / /"),
        ("tr", "www.a.gov.tr’den a@b.com’a", "www.a.gov.tr'den a@b.com'a"),
        ("fr", "L’eau qu'il jusqu'à c'est-à-dire", "L' eau qu' il jusqu' à c' est-à-dire"),
        ("fr", "aujourd'hui presqu'île quelqu'un", "aujourd'hui presqu'île quelqu'un"),
        ("fr", "d'aujourd'hui chef-d'œuvre O'Neil", "d' aujourd'hui chef-d'œuvre O'Neil"),
        ("fr", "l'\neau l’« eau » 'eau' d'1,5", "l' eau l' « eau » ' eau ' d' 1,5"),
        ("it", "dell'arte vent'anni c'è l'80%", "dell' arte vent' anni c' è l' 80 %"),
        ("it", "un po' di 'sport' McDonald's", "un po' di ' sport ' McDonald's"),
        ("ca", "l'home d’or porta'l", "l' home d' or porta'l"),
        ("en", "l'eau", "l'eau"),
    ],
)
def test_token_boundaries(code, text, expected):
    assert join_forms(text, code) == expected


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("en", "zor-\nblat Zorblat", "zorblat Zorblat"),
        ("en", "zor-\nblat zor- \r\n blat", "zor-blat zor-blat"),
        ("en", "break-\nfast", "breakfast"),
        ("en", "to-\nday To-day", "to-day To-day"),
        ("en", "to-\nday to-day today", "today to-day today"),
        ("en", "con-\nsti-\ntution GOVERN-\nMENT'S", "constitution GOVERNMENT'S"),
        ("en", "ill-\nestab-\nlished state-of-\nthe-art", "ill-established state-of-the-art"),
        ("en", "Secretary-Gen-\neral mother-in-\nlaw", "Secretary-General mother-in-law"),
        ("en", "South-\nEast Mc-\nZorb McZorb", "South-East McZorb McZorb"),
        ("en", "break-\n\nfast 5-\nfold", "break - fast 5 - fold"),
        ("de", "Verfas¬\nsung Verfas⸗\nsung Zorb⸗\nblat", "Verfassung Verfassung Zorb-blat"),
        ("fr", "l'his-\ntoire lors-\nqu'il", "l' histoire lorsqu' il"),
        ("it", "del-\nl'arte", "dell' arte"),
        ("zu", "aba-\nntu umu-\nntu umuntu", "aba-ntu umuntu umuntu"),
    ],
)
def test_line_end_hyphens(code, text, expected):
    assert join_forms(text, code) == expected


def test_only_the_same_text_attests_a_word():
    texts = [b"zor-\nblat", b"zorblat zor-\nblat", b"to-day", b"to-\nday"]
    tokens = tokenize_texts(texts, get_language("en"))
    forms = [tokens.forms.split(b"\0")[index] for index in tokens.form_indexes]
    assert forms == [b"zor-blat", b"zorblat", b"zorblat", b"to-day", b"today"]


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("en", '"Go." (Now.) “Yes!” he said', ['"Go." ', "(Now.) ", "“Yes!” ", "he said"]),
        ("en", "Done. 1. First\n\n2. Second", ["Done. ", "1. First\n\n", "2. Second"]),
        ("en", "So . . . it is. www.a.org. Up", ["So . . . ", "it is. ", "www.a.org. ", "Up"]),
        ("en", "12\n\n* * *\n\nEnd", ["12\n\n", "* * *\n\n", "End"]),
        ("fr", "« Oui. » L'eau. « Non »", ["« Oui. » ", "L'eau. ", "« Non »"]),
        ("de", "Aus. »Neu.« Da", ["Aus. ", "»Neu.« ", "Da"]),
        ("zh", "好。「是！」对？不", ["好。", "「是！」", "对？", "不"]),
        ("hi", "वह आया। हम गए॥ अब", ["वह आया। ", "हम गए॥ ", "अब"]),
        ("hy", "Այո։ Ոչ", ["Այո։ ", "Ոչ"]),
        ("el", "Τι; Ναι", ["Τι; ", "Ναι"]),
        ("en", "What; yes", ["What; yes"]),
    ],
)
def test_sentence_starts_at_its_first_token(code, text, expected):
    tokens = find_tokens(text, get_language(code))
    starts = [token.start for token in tokens if token.starts_sentence]
    assert [text[start:end] for start, end in pairwise([*starts, len(text)])] == expected


def test_long_runs_are_skipped_and_pass_on_their_sentence_start():
    url = "http://a.org/".ljust(500, "b")
    texts = [f"{'a' * 101} {'1' * 101} next", f"{url} {url}b", "a-" * 51 + "a"]
    tokens = tokenize_texts([text.encode() for text in texts], get_language("en"))
    assert tokens.forms.decode() == f"next\0{url}\0"
    assert tokens.sentence_starts.tolist() == [True, True]
    assert tokens.skipped_counts.tolist() == [2, 1, 1]


def test_only_words_are_lower_cased():
    tokens = find_tokens("Ali 5A, WWW.A.org", get_language("tr"))
    assert [(token.text, KINDS[token.kind]) for token in tokens] == [
        ("ali", "word"),
        ("5A", "number"),
        (",", "punctuation"),
        ("WWW.A.org", "url"),
    ]


@pytest.mark.parametrize(
    ("kind", "forms"),
    [
        ("word", "n't 's U.S. e-mail H2O @name www"),
        ("number", "$5 10/12 3rd -1.5 ٣"),
        ("punctuation", ":) -- ... ² @"),
        ("url", "http://localhost www.a.org a@b.org 1@b.org"),
    ],
)
def test_kinds_of_annotated_forms(kind, forms):
    assert {KINDS[index] for index in classify_forms(forms.split())} == {kind}


def test_normalised_form_keeps_case_and_has_no_white_space():
    assert normalise_form("Ca\u0301\tſe\n’S-x", get_language("tr")) == "Cáse'S-x"
    assert normalise_form("E\nx¬\r\nY", get_language("en")) == "Ex-Y"


@pytest.mark.parametrize(
    ("name", "code"),
    [("deu", "de"), ("GER", "de"), ("fra-CA", "fr"), ("tur", "tr"), ("tgl", "tl"), ("grc", "grc")],
)
def test_three_letter_codes_map_to_two_letter_codes(name, code):
    language = pickle.loads(pickle.dumps(get_language(name)))
    assert language.code == code
    assert language in {get_language(code)}


def test_small_input_imports_neither_numba_nor_a_dictionary():
    script = (
        "import sys\n"
        "from corpusdb.languages import get_language\n"
        "from corpusdb.text.tokenizer import find_tokens\n"
        "find_tokens('Dr. Ki-moon’s na-\\ntion, nation', get_language('en'))\n"
        "assert not {'numba', 'simplemma', 'babel'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
