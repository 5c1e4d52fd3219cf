"""A random table, written in each format, is read back equal."""

import gzip
import math
import random

import pytest
from loading import field, load, refusal, text_of, write

SEEDS = range(3)


class Table:
    """values[gene][sample]; None is missing."""

    def __init__(self, seed, counts=False, genes=None):
        self.random = random.Random(seed)
        self.genes = [f"Y{i}W" for i in range(genes or self.random.randint(3, 40))]
        self.times = sorted(self.random.sample(range(200), self.random.randint(3, 14)))
        self.names = [f"{time}min" for time in self.times]
        self.values = [
            [self.draw(counts, gap=gene > 0) for _ in self.times] for gene in range(len(self.genes))
        ]

    def draw(self, counts, gap):
        if counts:
            return self.random.randrange(10 ** self.random.randint(1, 9))
        if gap and self.random.random() < 0.1:
            return None
        return round(self.random.gauss(0, 3), self.random.choice([0, 2, 4, 9, 17]))

    def rows(self, missing="", before=lambda gene: [gene]):
        return [
            [*before(gene), *(missing if value is None else value for value in row)]
            for gene, row in zip(self.genes, self.values, strict=True)
        ]

    def columns(self):
        return [list(column) for column in zip(*self.values, strict=True)]

    def check(self, samples, unit="min"):
        samples = sorted(samples, key=lambda sample: sample["time"])
        assert field(samples, "time", "unit") == [(time, unit) for time in self.times]
        assert field(samples, "genes") == [self.genes] * len(self.times)
        assert field(samples, "values") == self.columns()
        assert len(set(field(samples, "series"))) == 1


def without_trailing_gaps(rows):
    return "".join(line.rstrip("\t") + "\n" for line in text_of(rows).splitlines())


def plain(t):
    return text_of([["gene", *t.names], *t.rows("NA")])


def r_csv(t):
    return text_of(
        [['""', *(f'"X{n}"' for n in t.names)], *t.rows("NA", lambda g: [f'"{g}"'])], ","
    )


def r_table(t):
    return text_of([[f'"{n}"' for n in t.names], *t.rows("NA", lambda g: [f'"{g}"'])], " ")


def german_csv(t):
    return text_of([["Gen", *t.names], *t.rows()], ";", "\r\n").replace(".", ",")


def nf_core(t):
    return text_of([["gene_id", "gene_name", *t.names], *t.rows("NaN", lambda g: [g, g.lower()])])


def pcl(t):
    head = [["YORF", "NAME", "GWEIGHT", *t.names], ["EWEIGHT", "", "", *[1] * len(t.names)]]
    return without_trailing_gaps(head + t.rows("", lambda g: [g, "5' end, of a gene", 1]))


def cdt(t):
    head = [
        ["GID", "UID", "NAME", "GWEIGHT", "GORDER", *t.names],
        ["AID", "", "", "", "", *(f"ARRY{i}X" for i in range(len(t.names)))],
        ["EWEIGHT", "", "", "", "", *[1] * len(t.names)],
    ]
    return text_of(head + t.rows("", lambda g: ["GENE1X", g, "", 1, 7]))


def gct_12(t):
    head = [["#1.2", "", ""], [len(t.genes), len(t.names), ""], ["Name", "Description", *t.names]]
    return text_of(head + t.rows("", lambda g: [g, 17])) + "\n\n"


def gct_13(t):
    head = [
        ["#1.3"],
        [len(t.genes), len(t.names), 1, 2],
        ["id", "entrez", *(f"well{i}" for i in range(len(t.names)))],
        ["pert_time", "-666", *t.times],
        ["pert_time_unit", "-666", *["min"] * len(t.names)],
    ]
    return text_of(head + t.rows("-666", lambda g: [g, 7157]))


def geo(t):
    keys = [[f'"time: {time} min"', '"strain: W303"'] for time in t.times]
    for pair in keys:
        t.random.shuffle(pair)
    head = [
        ["!Series_title", '"A course, with commas"'],
        ["!Sample_title", *(f'"array {i}"' for i in range(len(keys)))],
        *(["!Sample_characteristics_ch1", *line] for line in zip(*keys, strict=True)),
        ["!series_matrix_table_begin"],
        ['"ID_REF"', *(f'"GSM{1000 + i}"' for i in range(len(keys)))],
    ]
    return text_of([*head, *t.rows("null", lambda g: [f'"{g}"']), ["!series_matrix_table_end"]])


def stem(t):
    unnamed = [[99, gene, *[1] * len(t.names)] for gene in ("0", "")]
    return text_of([["SPOT", "Gene", *t.names], *t.rows("", lambda g: [3, f"{g};ALIAS"]), *unnamed])


def dream(t):
    rows = [
        [time, *("NA" if value is None else value for value in column)]
        for time, column in zip(t.times, t.columns(), strict=True)
    ]
    return text_of([['"Time (min)"', *(f'"{gene}"' for gene in t.genes)], [], *rows])


def long_table(t):
    rows = [
        [gene, name, "NA" if value is None else value]
        for gene, row in zip(t.genes, t.values, strict=True)
        for name, value in zip(t.names, row, strict=True)
    ]
    return text_of([["gene", "time", "value"], *rows], ",")


WRITERS = [plain, r_csv, r_table, german_csv, nf_core, pcl, cdt, gct_12, gct_13, geo, stem, dream]


@pytest.mark.parametrize("writer", [*WRITERS, long_table])
def test_table_is_read_back(tmp_path, writer):
    for seed in SEEDS:
        table = Table(seed)
        content = writer(table).encode()
        table.check(
            load(write(tmp_path / "course.txt", gzip.compress(content) if seed else content))
        )


def test_many_batches_from_a_pipe_and_from_gzip_members(tmp_path):
    table = Table(5, genes=40000)
    content = plain(table).encode()
    table.check(load("-", input=content))
    members = gzip.compress(content[:99999], 1) + gzip.compress(content[99999:], 1)
    table.check(load(write(tmp_path / "course.gz", members)))


@pytest.mark.parametrize("seed", SEEDS)
def test_feature_counts(tmp_path, seed):
    t = Table(seed, counts=True)
    head = [
        ["# Program:featureCounts v2.0.1; Command:", '"featureCounts" "-a"'],
        ["Geneid", "Chr", "Start", "End", "Strand", "Length", "biotype"]
        + [f"bam/s{time}.bam" for time in t.times],
    ]
    counts = write(tmp_path / "counts.txt", head + t.rows("", lambda g: [g, 1, 5, 9, "+", 4, "x"]))
    rows = [[f"s{time}", time] for time in reversed(t.times)]
    samples = load(counts, "--samples", write(tmp_path / "sheet", [["sample", "minutes"], *rows]))
    t.check(samples)
    assert set(field(samples, "scale")) == {"counts"}


TALLIES = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]
COUNTERS = {
    "{}/quant.sf": lambda cells: (
        [["Name", "Length", "EffectiveLength", "TPM", "NumReads"]]
        + [[gene, 900, 750.5, 1.5, count] for gene, count in cells]
    ),
    "{}/abundance.tsv": lambda cells: (
        [["target_id", "length", "eff_length", "est_counts", "tpm"]]
        + [[gene, 900, 750.5, count, 1.5] for gene, count in cells]
    ),
    "{}.htseq.txt": lambda cells: cells + [[f"__{name}", 99] for name in TALLIES],
    "{}.ReadsPerGene.out.tab": lambda cells: (
        [["N_unmapped", 9, 9, 9], ["N_noFeature", 1, 8, 2]]
        + [[gene, count + 1, 0, count] for gene, count in cells]
    ),
    "{}.genes.results": lambda cells: (
        [["gene_id", "effective_length", "expected_count", "TPM"]]
        + [[gene, 750.5, count, 1.5] for gene, count in cells]
    ),
}


@pytest.mark.parametrize("name", COUNTERS)
def test_folder_of_one_sample_files(tmp_path, name):
    for seed in SEEDS:
        t = Table(seed, counts=True)
        folder = tmp_path / f"run{seed}"
        for time, column in zip(t.names, t.columns(), strict=True):
            cells = list(zip(t.genes, column, strict=True))
            path = write(folder / name.format(f"heat_{time}"), COUNTERS[name](cells))
            write(path.parent / "cmd_info.json", "{}")
        samples = load(folder)
        t.check(samples)
        assert set(field(samples, "series", "scale")) == {("heat", "counts")}


def genepix(spots, records=()):
    header = ["Block", "Name", "ID", "F532 Median", "B532 Median", "F635 Median", "B635 Median"]
    head = [["ATF", "1.0"], [1 + len(records), 9], ['"Type=GenePix Results 3"']]
    head += [[f'"{record}"'] for record in records]
    head += [[f'"{name}"' for name in [*header, "Log Ratio (635/532)", "Flags"]]]
    return head + [[1, '"x"', gene, *levels, "Error", flag] for gene, *levels, flag in spots]


@pytest.mark.parametrize("seed", SEEDS)
def test_genepix_gives_log_ratios(tmp_path, seed):
    draw = random.Random(seed).randint
    spots = [
        [f"Y{i}W", draw(50, 900), 80, draw(50, 900), 60, -50 * (i % 7 == 3)] for i in range(60)
    ]
    expected = [
        math.log2((red - 60) / (green - 80)) if green > 80 and red > 60 and flag == 0 else None
        for _, green, _, red, _, flag in spots
    ]
    controls = [[name, 500, 80, 500, 60, 0] for name in ("EMPTY", "blank")]
    for name in ("heat_5min.gpr", "heat_5min_swap.gpr"):
        write(tmp_path / name, genepix(controls + spots))
    straight, swapped = load(tmp_path)
    assert straight["genes"] == [spot[0] for spot in spots]
    assert straight["values"] == pytest.approx(expected)
    assert swapped["values"] == [value and -value for value in straight["values"]]
    assert field([straight, swapped], "series", "time", "scale") == [("heat", 5, "log")] * 2


def test_genepix_applies_the_normalisation_that_it_declares(tmp_path):
    records = ["Wavelengths=635\t532", "NormalizationMethod=Ratio", "NormalizationFactors=4\t0.5"]
    path = write(tmp_path / "t5.gpr", genepix([["A1", 180, 80, 160, 60, 0]], records))
    assert load(path)[0]["values"] == [3]


def test_dream_series_part_where_time_starts_again(tmp_path):
    path = write(
        tmp_path / "net.tsv", "Time|G1|G2\n\n0|1|2\n5|3|4\n\n9|5|6\n\n0|7|8\n5|9|1\n0|2|3\n"
    )
    assert field(load(path), "series", "time", "values") == [
        ("net_1", 0, [1, 2]),
        ("net_1", 5, [3, 4]),
        ("net_1", 9, [5, 6]),
        ("net_2", 0, [7, 8]),
        ("net_2", 5, [9, 1]),
        ("net_3", 0, [2, 3]),
    ]


def test_geo_says_why_it_has_no_values(tmp_path):
    head = '!Series_title|"x"\n!series_matrix_table_begin\n"ID_REF"|"GSM1"|"GSM2"\n'
    assert "supplementary" in refusal(write(tmp_path / "a", head + "!series_matrix_table_end\n"))
    assert "b:4: the file is truncated" in refusal(write(tmp_path / "b", head + "p|1|2\n"))


@pytest.mark.parametrize(
    "content",
    [
        "GeneA|GeneB\n0.5|2\n1.5|3\n2.5|4\n",
        '""|GeneA|GeneB\n"1"|0.5|2\n"2"|1.5|3\n"3"|2.5|4\n',
        "sample|GeneA|GeneB\nx|0.5|2\ny|1.5|3\nz|2.5|4\n",
        "sample|group|GeneA|GeneB\nx|ctl|0.5|2\ny|ctl|1.5|3\nz|drug|2.5|4\n",
        "id|GeneA|GeneB\n1|0.5|2\n2|1.5|3\n3|2.5|4\n",
        "gene|x|y|z\nGeneA|0.5|1.5|2.5\nGeneB|2|3|4\n",
        "GeneA|GeneB|Remarks\n-|-|\n0.5|2|fine\n1.5|3|\n2.5|4|redo\n",
    ],
)
def test_static_table_lies_either_way(tmp_path, content):
    samples = load("--static", write(tmp_path / "steady.csv", content, ","))
    assert field(samples, "values") == [[0.5, 2], [1.5, 3], [2.5, 4]]
    assert field(samples, "genes", "static", "time") == [(["GeneA", "GeneB"], True, None)] * 3


def test_words_get_the_same_ordered_codes_in_all_files(tmp_path):
    first = write(tmp_path / "a.csv", "BP,Pain\nHIGH,None\nLOW,mild\nHIGH,NA\n")
    second = write(tmp_path / "b.csv", "Pain,BP\nmild,normal\nmild,high\n")
    samples = load("--static", first, second)
    assert field(samples, "values") == [[2, 0], [0, 1], [2, None], [1, 1], [1, 2]]
    assert set(field(samples, "scale")) == {"categories"}


@pytest.mark.parametrize(
    ("content", "deleted"),
    [
        ("A|B|C\n0|1.5|2\n1.5|0|2\n1|2.5|0\n", ["A", "B", "C"]),
        ("strain|A|B|C\nc_ko|1|2|0\nwt|1|2|3\nΔa|0|1|2\n", ["C", None, "A"]),
        ("gene|B|A\nA|1|0\nB|0|1\nC|2|2\nD|3|3\n", ["B", "A"]),
    ],
)
def test_knockouts(tmp_path, content, deleted):
    assert field(load("--knockouts", write(tmp_path / "ko.tsv", content)), "knockout") == deleted
