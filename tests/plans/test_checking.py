import random
import shutil
from pathlib import Path

import pytest

from corpusdb import CorpusError, plans
from corpusdb.commands.registry import COMMAND_NAMES, get_command
from corpusdb.plans.steps import list_keys, load_plan

DOCUMENTED_PLANS = sorted((Path(__file__).parents[2] / "docs/plans").glob("*.toml"))
SYNONYMS = 'command = "synonyms"\nwords = "su"\nbase = "1930s"\n'


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ('command = "keyword"', "step 2: Unknown command 'keyword'.*Did you mean 'keywords'"),
        ('base = "1930s"', "step 2: .*'command'"),
        ('command = "serve"', "cannot hold `serve`"),
        ('command = "trends"\nmin-cuont = 3', "key 'min-cuont'.*Did you mean 'min-count'"),
        ('command = "trends"\nmin-count = 3\nmin_count = 4', "key 'min_count'.*twice"),
        ('command = "trends"\nlimit = "many"', r"step 2 \(trends\), key 'limit'.*'many'"),
        ('command = "trends"\nlimit = 2.5', "key 'limit'"),
        ('command = "trends"\nlimit = true', "key 'limit'"),
        ('command = "trends"\nlimit = []', "key 'limit'.*empty"),
        ('command = "trends"\nlimit = [[1]]', "key 'limit'.*a list"),
        ('command = "trends"\nunit = ["stem", "stems"]', "key 'unit'.*'stems'"),
        ('command = "trends"\nperiod = ["1930s", "1935s"]', "key 'period'.*1935s"),
        ('command = "trends"\nby = "document"', "key 'by'"),
        ('command = "trends"\nwhere = "law"', "key 'where'.*key=value"),
        ('command = "trends"\ncorpus = "cc"', "key 'corpus'.*Did you mean 'c'"),
        ('command = "trends"\nplot = "a.jpg"', "key 'plot'.*png"),
        ('command = "trends"\noutput = "{unit}.csv"', "key 'output'.*placeholder 'unit'"),
        ('command = "trends"\nlimit = [1, 2]\noutput = "a.csv"', "key 'output'.*a.csv too"),
        ('command = "trends"\noutput = "texts/a.csv"', "key 'output'.*Step 1 reads"),
        ('command = "trends"\noutput = "study.toml/a.csv"', "key 'output'.*Cannot write"),
        ('command = "correlate"\nb = "su"', "key 'a'.*required"),
        ('command = "ingest"\npaths = "text"', "key 'paths'.*Did you mean 'texts'"),
        ('command = "ingest"\npaths = "texts"\nreplace = "yes"', "key 'replace'.*true or false"),
        ('command = "ingest"\npaths = "texts"\ncorpus = "d"', "key 'corpus'.*'language'"),
        ('command = "ingest"\npaths = "texts"\nlanguage = "en"', "key 'language'.*is tr"),
        ('command = "ingest"\npaths = "texts"\ndate = "soon"', "step 2.*'soon'"),
        ('command = "ingest"\npaths = "texts"\nencoding = "utf-9"', "step 2.*'utf-9'"),
        ('command = "stem"\nmethod = "bigramm"', "key 'method'.*Did you mean 'bigram'"),
        (SYNONYMS, "key 'target'.*required"),
        (SYNONYMS + 'target = "1930-1949"', r"step 2 \(synonyms\).*overlap"),
        (SYNONYMS + 'target = "1950s"\nmodel = "cbow"', r"step 2 \(synonyms\).*no vectors"),
    ],
)
def test_an_error_is_reported_before_anything_starts(plan, step, expected):
    with pytest.raises(CorpusError, match=expected):
        plans.run(plan(step))
    assert not Path("corpus.db").exists()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "no step"),
        (b"[step]\ncommand = 'trends'", "double brackets"),
        (b"[[ingest]]", 'command = "ingest"'),
        (b"[[steps]]", "Did you mean 'step'"),
        (b"[[step]]\nbase = 1930s", "line 2.*quotes"),
        ("# ışık".encode("cp1254"), "UTF-8"),
        pytest.param(b"#" * 300_000, "too large", id="size"),
        pytest.param(b"a = " + b"[" * 100_000, "nested too deeply|not valid", id="lists"),
        pytest.param(b"a." * 100_000 + b"a = 1", "dots", id="keys"),
        pytest.param(b"db = " + b"9" * 5000, "not valid", id="number"),
    ],
)
def test_a_malformed_file_is_rejected(study_directory, content, expected):
    (study_directory / "study.toml").write_bytes(content)
    with pytest.raises(CorpusError, match=expected):
        plans.run(study_directory / "study.toml")


def test_an_oversized_grid_is_refused_unexpanded(plan):
    keys = "limit", "min-count", "min-documents", "min-tokens"
    grid = "".join(f"\n{key} = {list(range(1, 2000))}" for key in keys)
    with pytest.raises(CorpusError, match=r"step 2.*1,000 steps"):
        plans.run(plan('command = "trends"' + grid))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_toml_as_people_save_it(study_directory, encoding):
    text = """db = "özel.db"
        [[step]]
        command = "ingest"
        paths = "texts/*.jsonl"
        date = 1926-02-17
        replace = true
        [[step]]
        command = "synonyms"
        words = [["ışık", "-su"], ["ev"]]
        base = 1950
        target = [1960, "1970s"]
        min_count = 2
        where = { kind = ["law", "speech"] }
    """
    (study_directory / "study.toml").write_text(text, encoding, newline="\r\n")
    loaded = load_plan("study/study.toml", None)
    ingest, *grid = (step.arguments for step in loaded.steps)
    assert loaded.db == str(study_directory / "özel.db")
    assert ingest["paths"] == (str(study_directory / "texts/first.jsonl"),)
    assert (ingest["date"], ingest["replace"]) == ("1926-02-17", True)
    assert [(item["words"], item["target"]) for item in grid] == [
        (words, target) for words in [("ışık", "-su"), ("ev",)] for target in ["1960", "1970s"]
    ]
    assert (grid[0]["base"], grid[0]["min_count"]) == ("1950", 2)
    assert grid[0]["where"] == ("kind=law", "kind=speech")


def test_every_key_that_names_a_file_is_known_as_one():
    for name in COMMAND_NAMES:
        for key, parameter in list_keys(get_command(name)).items():
            metavar = parameter.metavar or key.upper()
            if name != "remove" and metavar.startswith(("FILE", "PATH", "SHEET", "GOLD", "PAIRS")):
                assert parameter.is_input or parameter.output_suffixes, (name, key)


def test_fuzzed_plans_give_only_clear_errors(plan):
    generator, commands = random.Random(0), {name: get_command(name) for name in COMMAND_NAMES}
    values = [
        *("1", "-1", "1950", "0x" + "f" * 5000, "2.5", "nan", "true", "1926-02-17", "07:00:00"),
        *('""', '"su"', '"1930s"', '"stem"', '"texts"', '"a.csv"', '"{limit}.png"', '"{"', '"["'),
        *('"--help"', '"\\u0000"', '"~nobody-here/a"', f'"{"x" * 5000}.csv"', '"k=v"', '"ı"'),
        *("[]", "[1, 2]", '["su", ["ev"]]', "[[[1]]]", "{}", "{a = 1}", "{a = {b = []}}", "[{}]"),
    ]
    accepted = 0
    for _ in range(1500):
        name = generator.choice(sorted(commands))
        keys = list(list_keys(commands[name]))
        chosen = {*keys[: generator.randrange(3)], *generator.sample(keys, min(len(keys), 1))}
        lines = [f"{key} = {generator.choice(values)}" for key in sorted(chosen)]
        path = plan("\n".join([f'command = "{name}"', *lines]))
        if generator.random() < 0.2:
            data = bytearray(path.read_bytes())
            data[generator.randrange(len(data))] = generator.randrange(256)
            path.write_bytes(data)
        try:
            accepted += len(plans.run(path, dry_run=True)) > 0
        except CorpusError as error:
            assert str(error).startswith("study.toml"), path.read_bytes()
    assert accepted > 20


@pytest.mark.parametrize("plan_path", DOCUMENTED_PLANS, ids=lambda path: path.name)
def test_the_papers_plans_are_valid(plan_path, tmp_path, data_directory):
    (tmp_path / "data").symlink_to(data_directory)
    table = plans.run(shutil.copy(plan_path, tmp_path), dry_run=True)
    assert set(table["status"]) == {"would run"}
