"""Real files in their own formats, checked against cells split from the files themselves."""

import math

import pytest
from loading import field, load, write
from program import runnel


def cells(path, skip=0):
    lines = path.read_text(encoding="latin-1").splitlines()[skip:]
    return [
        [cell.strip('"') for cell in line.split("\t")] for line in lines if line[:1] not in "!^#"
    ]


def number(cell):
    return None if cell in ("", "NaN", "NA") else float(cell)


# The format; rows before the header and after it; the columns of the ids and the first sample.
TABLES = {
    "GSE13494.GPL570.pcl": ("TSV", 0, 0, 0, 1, "no time course"),
    "GSE3431_series_matrix.txt": ("GEO series matrix", 0, 0, 0, 1, "(36 times)"),
    "Leukemia_hgu95av2.gct": ("GCT 1.2", 2, 0, 0, 2, "no time course"),
    "cyano.txt": ("TSV", 0, 0, 0, 1, "0 15 60 360 900 min"),
    "drem-expression.txt": ("TSV", 0, 0, 0, 1, "stages"),
    "drem-yeast_anycond001.txt": ("TSV", 0, 0, 0, 1, "no time course"),
    "p100.gct": ("GCT 1.3", 2, 19, 0, 12, "no time course"),
    "salmon.gene_counts.merged.yeast.tsv": ("TSV", 0, 0, 0, 1, "no time course"),
    "spellman-combined.txt": ("TSV", 0, 0, 0, 1, "cdc28 (17 samples)"),
    "spellman.cdt": ("CDT", 0, 1, 1, 4, "cdc15 (25 samples)"),
}


@pytest.mark.parametrize("name", TABLES)
def test_table(data, name):
    kind, above, below, id_column, first, finding = TABLES[name]
    path = data / "as-downloaded" / name
    shown = runnel("inspect", path).stdout
    assert kind in shown and finding in shown
    header, *rows = cells(path, above)
    rows = rows[below:]
    columns = {header[i]: [number(row[i]) for row in rows] for i in range(first, len(header))}
    samples = load(path, "--times", "order")
    assert samples[0]["genes"] == [row[id_column] for row in rows]
    assert dict(field(samples, "id", "values")) == {
        name: values for name, values in columns.items() if any(v is not None for v in values)
    }


@pytest.mark.parametrize(
    ("pattern", "rows", "column"),
    [
        ("salmon/*/quant.sf", slice(1, None), 4),
        ("kallisto/*/abundance.tsv", slice(1, None), 3),
        ("htseq/*", slice(-5), 1),
        ("GSM11805.txt", slice(1, None), 1),
    ],
)
def test_file_of_one_sample(data, pattern, rows, column):
    paths = list((data / "as-downloaded").glob(pattern))
    assert paths
    for path in paths:
        assert "no time course" in runnel("inspect", path).stdout
        (sample,) = load(path, "--times", "0")
        assert sample["genes"] == [row[0] for row in cells(path)[rows]]
        assert sample["values"] == [float(row[column]) for row in cells(path)[rows]]


@pytest.mark.parametrize("name", ["f1_1.gpr", "f1_2.gpr"])
def test_single_channel_genepix(data, name):
    path = data / "as-downloaded" / name
    header, *rows = cells(path, 34)
    spots = [dict(zip(header, row, strict=True)) for row in rows]
    spots = [spot for spot in spots if spot["ID"].lower() != "empty"]
    net = [float(spot["F635 Median - B635"]) * (int(spot["Flags"]) >= 0) for spot in spots]
    (sample,) = load(path, "--times", "0")
    assert sample["genes"] == [spot["ID"] for spot in spots]
    assert sample["values"] == [value if value > 0 else None for value in net]


def test_spot_output_needs_a_map(data, tmp_path):
    path = data / "as-downloaded" / "swirl.1.spot"
    assert "no usable ids" in runnel("inspect", path).stdout
    header, row, *_ = cells(path)
    spot = dict(zip(header, map(float, row), strict=True))
    (sample,) = load(path, "--times", "0", "--map", write(tmp_path / "map", "1|bmp2\n2|dlx3\n"))
    ratio = (spot["Rmean"] - spot["morphR"]) / (spot["Gmean"] - spot["morphG"])
    assert (sample["genes"][0], sample["values"][0]) == ("bmp2", pytest.approx(math.log2(ratio)))
