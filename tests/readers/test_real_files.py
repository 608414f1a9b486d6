import pytest


@pytest.mark.parametrize(
    ("name", "date", "start"),
    [
        ("2018-07-07.conllu", "2018-07-07", "Türkiye Büyük Millet Meclisinin 27’nci"),
        ("24-12-2006.txt", "2006-12-24", "DÖNEM: 22"),
        ("ParlaMint-TR_T27-tbmm-2018-07-07.xml", "2018-07-07", "Türkiye Büyük Millet"),
        ("ParlaMint-TR_T27-tbmm-2020-05-27.ana.xml", "2020-05-27", "Türkiye Büyük Millet"),
        ("law-1927-windows-1254.txt", "1927", "# HUKUK USULÜ"),
        ("scan-1920.pdf", "1920", "DEVRE : I İÇTİMA"),
    ],
)
def test_samples(read, data_directory, name, date, start):
    document = read(data_directory / "samples" / name).document
    assert (document.date, document.text.lstrip()[: len(start)]) == (date, start)


def test_windows_1254_and_utf8_samples_have_equal_words(read, data_directory):
    windows, utf8 = read(*sorted((data_directory / "samples").glob("law-1927*"))).get_column("text")
    assert windows.split() == utf8.split()


def test_conllu_tokens_rebuild_the_sentences(read, data_directory):
    path = data_directory / "samples/2018-07-07.conllu"
    lines = path.read_text(encoding="utf-8").splitlines()
    sentences = [line.removeprefix("# text =") for line in lines if line.startswith("# text =")]
    assert read(path).document.text.split() == " ".join(sentences).split()


def test_pdf_line_end_hyphens(read, data_directory):
    text = read(data_directory / "samples/scan-1920.pdf").document.text
    assert ("kay-\ndiyle" in text, "olun-\nduğu" in text, "\ufffe" in text) == (True, True, False)


def test_codes_with_their_sheet(read, data_directory):
    results = read(data_directory / "tr-codes", metadata=data_directory / "tr-codes/metadata.csv")
    assert results.get_column("date_origin") == ["sheet"] * 12
    assert len({metadata["work"] for metadata in results.get_column("metadata")}) == 6
