"""Series, times and replicates from names and sheets; genes from maps; and inspect."""

import pytest
from loading import field, load, refusal, write
from program import runnel


def table(path, names):
    return write(path, [["gene", *names], *([g, *range(len(names))] for g in ("A", "B"))])


@pytest.mark.parametrize(
    ("names", "design"),
    [
        ("0 15min 1hour", [("t", 0, "min", None), ("t", 15, "min", None), ("t", 1, "h", None)]),
        ("WT_0h_rep1 WT_6h_rep2", [("t", 0, "h", "rep1"), ("t", 6, "h", "rep2")]),
        ("S1_0h_1 S2_6h_2", [("t", 0, "h", "1"), ("t", 6, "h", "2")]),
        ("early_1h late_9h", [("t", 1, "h", None), ("t", 9, "h", None)]),
        ("0 0.1 9 9.1", [("t", 0, None, None)] * 2 + [("t", 9, None, None)] * 2),
        ("0 0.1 0.2", [("t", time, None, None) for time in (0, 0.1, 0.2)]),
        ("heat0 heat5 heat12", [("t", time, None, None) for time in (0, 5, 12)]),
        ("0hA 6hB", [("t", 0, "h", "A"), ("t", 6, "h", "B")]),
        ("1_r1 2_r1 4_r1", [("t", time, None, "r1") for time in (1, 2, 4)]),
        ("0h_vs_2h 0h_vs_6h", [("t", 2, "h", None), ("t", 6, "h", None)]),
        ("0h 1/2h 1h", [("t", time, "h", None) for time in (0, 0.5, 1)]),
        ("0h(1) 0h(2) 2h(1)", [("t", 0, "h", "1"), ("t", 0, "h", "2"), ("t", 2, "h", "1")]),
        ("0h_I 0h_II 2h_I", [("t", 0, "h", "I"), ("t", 0, "h", "II"), ("t", 2, "h", "I")]),
        ("0h_1_S1 0h_2_S2 2h_1_S3", [("t", 0, "h", "1"), ("t", 0, "h", "2"), ("t", 2, "h", "1")]),
        ("0h_C 2h_C 0h_D 2h_D", [(arm, time, "h", None) for arm in "CD" for time in (0, 2)]),
        ("0h(0min) 1h(60min)", [("t", 0, "h", None), ("t", 1, "h", None)]),
        (
            "5mM_0h 5mM_2h 9mM_0h 9mM_2h",
            [(dose, time, "h", None) for dose in ("5mM", "9mM") for time in (0, 2)],
        ),
        (
            "0h_a 0h_b 0h_d 0h_e 2h_e",
            [("t", 0, "h", letter) for letter in "abde"] + [("t", 2, "h", "e")],
        ),
        ("22:00 26:00", [("t", 1320, "min", None), ("t", 1560, "min", None)]),
        ("D0 D3 D7", [("t", time, "d", None) for time in (0, 3, 7)]),
        (
            "WT.t0 wt.t5 WT.t9 KO.t0 KO.t5",
            [("WT", t, None, None) for t in (0, 5, 9)] + [("KO", t, None, None) for t in (0, 5)],
        ),
    ],
)
def test_design_from_names(tmp_path, names, design):
    samples = load(table(tmp_path / "t.tsv", names.split()))
    assert field(samples, "series", "time", "unit", "replicate") == design
    assert len(set(field(samples, "series", "id"))) == len(samples)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("ALL_1 ALL_2 ALL_3", "no time course"),
        ("D1 D2 D3", "no time course"),
        ("0 30 2h", "bare numbers are mixed with units"),
        ("1h 2h control", "names no time: control"),
        ("day1_0h day1_12h day2_0h", "two times"),
        ("0h 1d 1d_6h 2d", "two times"),
        ("20:00 22:00 00:00 02:00", "00:00 may be a duration, or a time of day"),
        ("E14.5 E16.5 P3 Adult", "stages"),
    ],
)
def test_unclear_times_stop_the_run(tmp_path, names, message):
    text = refusal(table(tmp_path / "t.tsv", names.split()))
    assert "t.tsv:1: " in text and message in text


@pytest.mark.parametrize("column", ["Year 2019 2020", "day_of_extraction Mon Tue", "weeks_old 8 9"])
def test_a_column_that_only_names_a_unit_is_no_second_clock(tmp_path, column):
    heading, first, second = column.split()
    rows = [
        ["sample", "time", heading],
        ["a", "0h", first],
        ["b", "0h", second],
        ["c", "6h", first],
    ]
    path = table(tmp_path / "t.tsv", list("abc"))
    assert field(load(path, "--samples", write(tmp_path / "s.tsv", rows)), "time") == [0, 0, 6]


def test_options_settle_unclear_times(tmp_path):
    path = table(tmp_path / "t.tsv", ["0", "30", "2h"])
    assert field(load(path, "--time-unit", "min"), "unit") == ["min", "min", "h"]
    assert field(load(path, "--times", "5,6,8"), "time") == [5, 6, 8]
    assert field(load(path, "--times", "order"), "time") == [0, 1, 2]
    assert "each of the 3 samples" in refusal(path, "--times", "5,6")


@pytest.mark.parametrize("upper", ["|WT||KO|", "strain|WT|WT|KO|KO"])
def test_upper_header_row_names_the_series(tmp_path, upper):
    path = write(tmp_path / "t.csv", upper + "\ngene|0h|6h|0h|6h\nA|1|2|3|4\nB|1|2|3|4\n", ",")
    assert field(load(path), "series", "time") == [("WT", 0), ("WT", 6), ("KO", 0), ("KO", 6)]


@pytest.mark.parametrize(
    "content",
    [
        ",WT,,KO,\n,0h,6h,0h,6h\ngene,r1,r1,r1,r1\nA,1,2,3,4\nB,5,6,7,8\n",
        "gene,WT,,KO,\n,0,6,0,6\nA,1,2,3,4\nB,5,6,7,8\n",
        "condition,WT,WT,KO,KO\ntime,0,6,0,6\ngene,,,,\nA,1,2,3,4\nB,5,6,7,8\n",
        "gene,genotype,0h,6h\nA,WT,1,2\nA,KO,3,4\nB,WT,5,6\nB,KO,7,8\n",
        "gene,time,group,value\nA,0,WT,1\nA,6,WT,2\nA,0,KO,3\nA,6,KO,4\n"
        "B,0,WT,5\nB,6,WT,6\nB,0,KO,7\nB,6,KO,8\nTotal,24,,36\n",
    ],
)
def test_conditions_stay_apart_in_each_layout(tmp_path, content):
    assert field(load(write(tmp_path / "t.csv", content)), "series", "time", "values") == [
        ("WT", 0, [1, 5]),
        ("WT", 6, [2, 6]),
        ("KO", 0, [3, 7]),
        ("KO", 6, [4, 8]),
    ]


def test_a_column_of_groups_may_only_describe_the_genes(tmp_path):
    path = write(tmp_path / "t.csv", "gene,group,0h,6h\nA,early,1,2\nB,late,3,4\nC,late,5,6\n")
    assert field(load(path), "series", "values") == [("t", [1, 3, 5]), ("t", [2, 4, 6])]


@pytest.mark.parametrize(
    "content",
    [
        "gene,0h,,,6h,,\nA,1,2,3,4,5,6\nB,1,2,3,4,5,6\n",
        "gene,rep,0h,6h\nA,1,1,4\nA,2,2,5\nA,3,3,6\nB,1,1,4\nB,2,2,5\nB,3,3,6\n",
    ],
)
def test_replicates_under_merged_cells_or_in_rows(tmp_path, content):
    samples = load(write(tmp_path / "t.csv", content))
    assert sorted(field(samples, "series", "time", "values")) == [
        ("t", 0 if value < 4 else 6, [value, value]) for value in range(1, 7)
    ]


def test_files_of_one_name_stay_apart(tmp_path):
    paths = [table(tmp_path / folder / "expr.tsv", [0, 5]) for folder in ("heat", "salt", "heat")]
    assert field(load(*paths), "series") == ["heat_expr"] * 2 + ["salt_expr"] * 2


SHEETS = {
    "plain": "sample,time,condition,replicate\nc,1.5h,drug,2\n1-a,0h,ctl,1\nb,1.5h,ctl,1\n"
    "d,0h,drug,2\n",
    "colData": '"","Group","Hours","rep"\n"1-a","ctl",0,1\n"b","ctl",1.5,1\n'
    '"c","drug",1.5,2\n"d","drug",0,2\n',
    "write.table": "group time_h rep\n1-a ctl 0 1\nb ctl 1.5 1\nc drug 1.5 2\nd drug 0 2\n",
    "German": "Titel;;;\nSample ID;Zeit (h);Treatment;Rep\n1-A;0;ctl;1\nB;1,5;ctl;1\n"
    "C;1,5;drug;2\nD;0;drug;2\n",
    "timed groups": "id,group,time,unit,rep\n1-a,ctl_0h,0,h,1\nb,ctl_1.5h,1.5,h,1\n"
    "c,drug_1.5h,1.5,h,2\nd,drug_0h,0,h,2\n",
    "numbered time points": "id,timepoint,hours,arm,rep\n1-a,T1,0,ctl,1\nb,T2,1.5,ctl,1\n"
    "c,T2,1.5,drug,2\nd,T1,0,drug,2\n",
    "a day for each replicate": "id,day,hour,medium,rep\n1-a,1,0,ctl,1\nb,1,1.5,ctl,1\n"
    "c,2,1.5,drug,2\nd,2,0,drug,2\n",
    "nf-core": "sample,fastq_1,Timepoint,condition,replicate\n1-a,a1.fq.gz,0h,ctl,1\n"
    "1-a,a2.fq.gz,0h,Ctl,1\n"
    "b,b.fq.gz,1.5h,ctl,1\nc,c.fq.gz,1.5h,drug,2.0\nd,d.fq.gz,0h,drug,2\n",
}


@pytest.mark.parametrize("name", SHEETS)
def test_sheet_is_joined_by_name(tmp_path, name):
    counts = table(tmp_path / "t.tsv", ["X1.a", "b", "c", "d"])
    samples = load(counts, "--samples", write(tmp_path / "sheet.csv", SHEETS[name]))
    assert field(samples, "series", "time", "unit", "replicate", "values") == [
        ("ctl", 0, "h", "1", [0, 0]),
        ("ctl", 1.5, "h", "1", [1, 1]),
        ("drug", 1.5, "h", "2", [2, 2]),
        ("drug", 0, "h", "2", [3, 3]),
    ]
    assert not any(field(samples, "paired") + field(samples, "baseline"))


def test_sheet_gives_donors_a_shared_start_and_names_the_unmatched(tmp_path):
    counts = table(tmp_path / "t.tsv", "abcx")
    rows = 'sample,min,arm,donor\na,0,none,p\nb,"1,440",ctl,p\nc,"1,440",drug,p\ny,5,drug,p\n'
    arguments = [counts, "--samples", write(tmp_path / "sheet.csv", rows)]
    assert field(load(*arguments), "time", "baseline", "paired") == [
        (0, True, True),
        (1440, None, True),
        (1440, None, True),
    ]
    notes = runnel("inspect", *arguments).stderr
    assert "lacks: x" in notes and "of its samples: y" in notes


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a|0\nb|soon\n", 'sheet:3: "soon" is not a time'),
        ("a|0\nb|2024-03-01\n", 'sheet:3: "2024-03-01" is not a time'),
        ("a|30\nb|2h\n", "sheet:2: bare numbers are mixed with units"),
        ("a|0\nb|1,440\n", "--decimal"),
        ("a|0\nb|5\na|9\n", "sheet:4: the sample a has another time"),
        ("x|0\ny|5\n", "none of its samples (a, b)"),
    ],
)
def test_bad_sheet(tmp_path, rows, message):
    sheet = write(tmp_path / "sheet", "sample|time\n" + rows)
    assert message in refusal(table(tmp_path / "t.tsv", "ab"), "--samples", sheet)


def test_time_split_over_two_columns_is_ambiguous(tmp_path):
    sheet = write(tmp_path / "sheet", "sample|day|hour\na|0|0\nb|0|12\nc|1|0\nd|1|12\n")
    arguments = [table(tmp_path / "t.tsv", "abcd"), "--samples", sheet]
    assert "sheet:4: " in refusal(*arguments) and "--time-column" in refusal(*arguments)
    assert field(load(*arguments, "--time-column", "hour"), "time") == [0, 12, 0, 12]


def test_sheet_makes_files_replicates(tmp_path):
    paths = [table(tmp_path / name, [0, 5]) for name in ("one.txt", "two.txt")]
    sheet = write(tmp_path / "sheet", "file|condition|replicate\none.txt|heat|1\ntwo.txt|heat|2\n")
    samples = load(*paths, "--samples", sheet)
    assert field(samples, "series", "time", "replicate") == [
        ("heat", time, replicate) for replicate in "12" for time in (0, 5)
    ]
    assert len(set(field(samples, "id"))) == 4


@pytest.mark.parametrize(
    "content",
    [
        "ENST00000000001,TP53\nENST00000000002.7,TP53\nENST00000000003,MYC\n",
        "TP53,ENST00000000001\nTP53,ENST00000000002\nMYC,ENST00000000003\n",
        "Gene name,Transcript stable ID\nTP53,ENST00000000001\nTP53,ENST00000000002\n"
        "MYC,ENST00000000003\nA,ENST00000000004\nB,ENST00000000004\n",
        "^Annotation\n!platform_table_begin\nID|Title|Gene symbol|Gene ID\n"
        "ENST00000000001|x|TP53|1\n"
        "ENST00000000002|x|TP53|1\nENST00000000003|x|MYC|2\nENST00000000004|x|A /// B|3\n",
    ],
)
def test_map_takes_transcripts_to_genes(tmp_path, content):
    rows = [["id", 0, 5], *([f"ENST0000000000{i}.2", i, i] for i in range(1, 6))]
    sample = load(write(tmp_path / "t.tsv", rows), "--map", write(tmp_path / "map", content))[0]
    assert (sample["genes"], sample["values"]) == (["TP53", "TP53", "MYC"], [1, 2, 3])


def test_gencode_ids_name_their_gene(tmp_path):
    path = write(tmp_path / "t.tsv", [["id", 0, 5], ["ENST01.1|ENSG01.2|-|-|A-201|A|900|", 1, 2]])
    assert load(path)[0]["genes"] == ["ENSG01.2"]
    assert "none of its ids is in the map" in refusal(path, "--map", write(tmp_path / "m", "a|b\n"))


def test_inspect(tmp_path):
    path = write(
        tmp_path / "heat.csv", "gene,0,30min,30min,1h\nA,0,-1.5,2,\nB,0,0.5,-1,1\nC,0,1,1,-1\n"
    )
    sets = write(tmp_path / "sets.gmt", "one||A|B|X|Y\n")
    shown = " ".join(runnel("inspect", path, "--sets", sets).stdout.split())
    for part in (
        "format CSV",
        "scale log ratios",
        "missing 1 of 12",
        "series heat",
        "times 0 30 60 min",
        "replicates 1 to 2",
        "66.7% of the ids",
    ):
        assert part in shown
    assert "no time course" in runnel("inspect", table(tmp_path / "t.tsv", "ab")).stdout


def test_inspect_takes_the_line_of_an_analysis(tmp_path):
    path = write(tmp_path / "t.csv", "gene,WT_0,WT_2h,KO_0,KO_2h\nA,0,-1.5,0,2\nB,0,0.5,0,1\n")
    line = [path, "--known", write(tmp_path / "known.tsv", "a|B\na|X\n"), "--out", tmp_path / "out"]
    line += ["--regulators", write(tmp_path / "list.txt", "Y\nB\n"), "--levels", "absolute"]
    shown = runnel("inspect", *line, "--control", "wt").stdout
    assert "WT (2 samples), the control" in shown and "measured (2 of 4)" in shown
    assert "ratios" not in shown and not (tmp_path / "out").exists()
    assert "no series has that name" in runnel("inspect", path, "--control", "mock").stdout


def test_samples_may_be_rows(tmp_path):
    by_name = write(tmp_path / "a.csv", ",G1,G2\nWT_0h,1,2\nWT_6h,3,4\n")
    by_sheet = write(tmp_path / "b.csv", ",G1,G2\nx,1,2\ny,3,4\n")
    sheet = write(tmp_path / "sheet.csv", "sample,time\ny,6\nx,0\n")
    for samples in (load(by_name), load(by_sheet, "--samples", sheet)):
        assert field(samples, "time", "values") == [(0, [1, 2]), (6, [3, 4])]


def test_files_of_one_sample_with_one_heading(tmp_path):
    for time in (0, 15, 30):
        write(tmp_path / f"heat_{time}.tsv", f"gene|log2FC\nA|{time}\n")
    assert field(load(tmp_path), "id", "series", "time", "values") == [
        (f"heat_{time}", "heat", time, [time]) for time in (0, 15, 30)
    ]


def test_many_files_are_mapped_whether_or_not_they_list_the_same_ids(tmp_path):
    for time in range(8):
        rows = [["t1", time], ["t2", 20], ["t3", 30]]
        write(tmp_path / "in" / f"{time}h.txt", rows[::-1] if time == 5 else rows)
    samples = load(tmp_path / "in", "--map", write(tmp_path / "map", "t1|A\nt3|B\n"))
    assert [dict(zip(s["genes"], s["values"], strict=True)) for s in samples] == [
        {"A": time, "B": 30} for time in range(8)
    ]
