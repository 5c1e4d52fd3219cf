"""The whole graph, from files to tables."""

import json

import pytest
from program import read_folder, read_table, runnel

COLUMNS = {
    "activity": "series time process activity sd",
    "processes": "series process rank q",
    "weights": "gene process weight annotated",
    "predictions": "gene process probability",
    "pairs": "regulator target probability sign lag",
    "pair_series": "regulator target series confidence lag",
    "timescales": "series factor",
    "edges": "regulator target probability sign",
    "evaluation": "task method metric value",
}


def assert_has_all_tables(out):
    for name, columns in COLUMNS.items():
        header, first_row = (out / f"{name}.tsv").read_text().splitlines()[:2]
        assert header.split("\t")[: len(columns.split())] == columns.split()
        assert first_row.count("\t") == header.count("\t")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    runnel("simulate", "study", "--series", 3, "--missing", 0.02, "--out", folder)
    return folder


def analyze(study, out, *more, files=None, status=0):
    files = files or sorted(study.glob("series*.tsv"))
    return runnel(
        "analyze", *files, "--sets", study / "sets.gmt", "--out", out, *more, status=status
    )


def test_one_thread_and_several_write_the_same_bytes(study, tmp_path):
    for threads in (1, 2, 5):
        analyze(
            study, tmp_path / str(threads), "--known", study / "known.tsv", "--threads", threads
        )
    assert_has_all_tables(tmp_path / "1")
    assert read_folder(tmp_path / "1") == read_folder(tmp_path / "2") == read_folder(tmp_path / "5")


def test_the_order_of_files_and_genes_changes_no_table(study, tmp_path):
    for file in study.glob("series*.tsv"):
        header, *rows = file.read_text().splitlines(keepends=True)
        (tmp_path / file.name).write_text(header + "".join(reversed(rows)))
    known = ["--known", study / "known.tsv"]
    analyze(study, tmp_path / "a", *known)
    analyze(study, tmp_path / "b", *known, files=sorted(tmp_path.glob("*.tsv"), reverse=True))
    for name in COLUMNS:
        assert (tmp_path / f"a/{name}.tsv").read_text() == (tmp_path / f"b/{name}.tsv").read_text()


def test_without_known_pairs_the_rest_is_still_done(study, tmp_path):
    analyze(study, tmp_path)
    assert {"activity.tsv", "edges.tsv", "report.html"} <= set(read_folder(tmp_path))
    assert json.loads((tmp_path / "run.json").read_text())["seed"] == 1


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "bad.tsv: cannot open"),
        (b"", "empty"),
        (b"gene\t0\t10\t20\nG001\t1\t2\t3\nG002\t1\toops\t3\nG003\t3\t2\t1\n", "bad.tsv:3: "),
        (b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b\x4f\xcd\x4b\xe5", "bad.tsv"),
    ],
)
def test_a_bad_file_is_named_and_leaves_no_output(study, tmp_path, content, said):
    bad = tmp_path / "bad.tsv"
    if content is not None:
        bad.write_bytes(content)
    done = analyze(study, tmp_path / "out", files=[study / "series1.tsv", bad], status=1)
    assert said in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_yeast_peroxide_shows_oxidative_stress(data, tmp_path):
    yeast = data / "yeast"
    runnel(
        *("analyze", *yeast.glob("series/*.tsv.gz"), "--out", tmp_path),
        *("--gaf", yeast / "go/gene_association.sgd.gz"),
        *("--obo", yeast / "go/gene_ontology.1_2.obo.gz"),
        *("--known", yeast / "pairs/literature2002-signed.tsv"),
    )
    assert_has_all_tables(tmp_path)
    leading = [
        row["process"]
        for row in read_table(tmp_path / "processes.tsv")
        if row["series"] == "gasch-h2o2" and int(row["rank"]) <= 3
    ]
    assert any("response to oxidative stress" in name for name in leading), leading
