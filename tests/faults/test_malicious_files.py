"""Input files designed to exhaust a reader's resources or to execute code."""

import gzip
import io
import pickle
import resource
import subprocess
import zipfile

from support.commands import CORPUSDB
from support.corpora import read_word_counts

import corpusdb
from corpusdb.readers.formats import ARCHIVES, FORMATS

MEGABYTE = 1 << 20


def build_zip(name, content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def set_resource_limits():
    resource.setrlimit(resource.RLIMIT_DATA, (2048 * MEGABYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60,) * 2)


def test_readers_stay_within_memory_and_cpu_limits(tmp_path):
    nested = build_zip("a.txt", "su")
    for _ in range(10):
        nested = build_zip("a.zip", nested)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    eight_gigabytes = gzip.compress(b"su " * (16 * MEGABYTE // 3)) * 512
    files = {
        "bomb.txt.gz": eight_gigabytes,
        "bomb.csv.gz": eight_gigabytes,
        "nested.zip": nested,
        "deep.json": b"[" * MEGABYTE,
        "deep.html": b"<b>" * MEGABYTE,
        "deep.md": b"---\na: " + b"[" * 10_000 + b"\n---\nsu",
        "laughs.xml": f'<!DOCTYPE TEI [<!ENTITY e0 "su">{entities}]><TEI>&e12;</TEI>'.encode(),
    }
    (directory := tmp_path / "1950").mkdir()
    for name, content in (files | {"good.txt": b"ev"}).items():
        (directory / name).write_bytes(content)
    settings = "--corpus", "c", "--language", "tr", "--stemmer", "none"
    result = subprocess.run(
        [*CORPUSDB, "ingest", directory, *settings],
        cwd=tmp_path,
        preexec_fn=set_resource_limits,
        capture_output=True,
        text=True,
    )
    failures = [line for line in result.stderr.splitlines() if line.startswith("Failed: ")]
    assert (result.returncode, len(failures)) == (1, len(files)), result.stderr
    assert not [line for line in failures if "memory" in line.rpartition("1950/")[2]]
    with corpusdb.connect(tmp_path / "corpus.db") as db:
        assert read_word_counts(db) == {"ev": 1}


def test_a_pickle_is_never_loaded_whatever_its_name(sqlite_db, tmp_path):
    marker = tmp_path / "loaded"

    class Payload:
        def __reduce__(self):
            return marker.touch, ()

    (directory := tmp_path / "1950").mkdir()
    for suffix in (*FORMATS, *ARCHIVES, ".pkl", ".npy"):
        (directory / f"a{suffix}").write_bytes(content := pickle.dumps(Payload()))
    sqlite_db.ingest(*directory.iterdir(), corpus="c", language="tr", stemmer="none")
    assert not marker.exists()
    pickle.loads(content)
    assert marker.exists()
