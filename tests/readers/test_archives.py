import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from compression import zstd

import pandas as pd
import pytest

COMPRESSIONS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}
TABLE = b"date,text\n" + b"".join(b"1950,su %d\n" % number for number in range(3000))


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", COMPRESSIONS)
def test_complete_concatenated_and_truncated_compressed_files(read, write, suffix):
    compress = COMPRESSIONS[suffix].compress
    assert read(write(f"1950.txt.{suffix}", compress(b"su"))).document.text == "su"
    joined = compress(TABLE[:999]) + compress(TABLE[999:])
    assert len(read(write(f"a.csv.{suffix}", joined)).documents) == 3000
    assert "damaged" in read(write(f"a.csv.{suffix}", joined[:-20])).cause


@pytest.mark.parametrize(
    ("name", "build_archive"),
    [
        ("a.zip", build_zip),
        ("a.tar", build_tar),
        ("a.tgz", lambda members: gzip.compress(build_tar(members))),
        ("a.tar.zst", lambda members: zstd.compress(build_tar(members))),
    ],
)
def test_archive_of_mixed_formats(read, write, name, build_archive):
    members = {
        "1930/a.html": b"<p>bir",
        "1930/b.html": b"<p>iki",
        "1940/göç.txt": "üç".encode(),
        "__MACOSX/1930/._a.html": b"",
        "b.jsonl.gz": gzip.compress(b'{"date": 1950, "text": "su"}'),
        "c.parquet": pd.DataFrame({"year": [1960], "text": "ev"}).to_parquet(),
        "d.pdf": b"no PDF",
        "e.zip": build_zip({"1970.txt": b"son"}),
    }
    path = write(name, build_archive(members))
    results = read(path)
    assert results.get_column("text") == ["bir", "iki", "üç", "su", "ev", "son"]
    assert results.get_column("year") == [1930, 1930, 1940, 1950, 1960, 1970]
    assert results.documents[2].name == f"{name}/1940/göç.txt"
    assert results.documents[5].source == f"{path}!e.zip!1970.txt"
    assert (results.failures[0].source, len(results.skipped)) == (f"{path}!d.pdf", 1)


def test_archives_write_no_files_and_follow_no_links(read, write, tmp_path, monkeypatch):
    secret = write("secret.txt", "secret")
    members = {"../1950.txt": b"su", f"{tmp_path}/1960.txt": b"ev", "1970.txt": str(secret)}
    path = write("inner/a.tar", build_tar(members))
    monkeypatch.chdir(path.parent)
    results = read(path)
    assert (results.get_column("text"), len(results.skipped)) == (["su", "ev"], 1)
    assert sorted(tmp_path.rglob("*.*")) == [path, secret]


@pytest.mark.parametrize("length", [1024, 1200, 1537])
def test_truncated_tar_is_reported(read, write, length):
    results = read(write("a.tar", build_tar({"1950.txt": b"su", "1960.txt": b"ev"})[:length]))
    assert results.get_column("text") == ["su"]
    assert results.failures


def test_archives_nested_too_deep(read, write):
    data = build_zip({"1950.txt": b"su"})
    for _ in range(3):
        data = build_zip({"a.zip": data})
    assert read(write("a.zip", data)).document.text == "su"
    assert "nested more than 4" in read(write("a.zip", build_zip({"a.zip": data}))).cause


def test_compressed_bomb_is_refused_before_its_first_row(read, write):
    rows = gzip.compress(b'{"date": 1950, "text": "su"}\n' * 300_000)
    results = read(write("a.jsonl.gz", rows * 100))
    assert (results.documents, "200 times its size" in results.cause) == ([], True)


def test_zip_bomb_is_rejected_by_declared_sizes(read, write, monkeypatch):
    monkeypatch.setattr("corpusdb.readers.streams._MIN_LIMIT_BYTES", 1 << 20)
    bomb = build_zip({f"1950/{number}.txt": b" " * 1_000_000 for number in range(5)})
    for name in ("a.zip", "a.docx", "a.xlsx"):
        results = read(write(name, bomb))
        assert (results.documents, "200 times its size" in results.cause) == ([], True)
