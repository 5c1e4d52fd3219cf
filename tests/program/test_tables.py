"""Awkward tables give their clean twin's result, and bad ones a message with line and cause."""

import gzip
import io
import resource
import zipfile

import pytest
from loading import field, load, refusal, text_of, write
from program import runnel

CLEAN = "gene|0|10|20\nA1|1234.5|-0.25|3\nB2|0.125||-7.5\nC3|2|1.5|4\n"
BODY = CLEAN.split("\n", 1)[1]
TWINS = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "byte order mark": "\ufeff" + CLEAN,
    "commas": CLEAN.replace("|", ","),
    "separator line": "sep=;\n" + CLEAN.replace("|", ";"),
    "decimal commas": CLEAN.replace("|", ";").replace(".", ","),
    "quoted decimal commas": '"'
    + CLEAN.replace(".", ",").replace("|", '","').replace("\n", '"\n"')
    + '"',
    "thousands": CLEAN.replace("1234.5", "1,234.5"),
    "thousands points": CLEAN.replace(".", ",").replace("1234", "1.234"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "padded cells": CLEAN.replace("|", " |\u00a0"),
    "trailing separators": CLEAN.replace("\n", "||\n"),
    "empty rows": CLEAN.replace("\nB2", "\n|||\n \u00a0\n\nB2") + "|||\n",
    "title": "Heat shock, June|||\n\n" + CLEAN,
    "details": "Source:|our lab\n" + CLEAN,
    "comments": "# exported, today\n" + CLEAN + "# end\n",
    "header behind a hash": "#" + CLEAN,
    "header one short": "0|10|20\n" + BODY,
    "empty corner": "|0|10|20\n" + BODY,
    "time in the corner": "time|0|10|20\n" + BODY,
    "names from R": "|X0|X10|X20\n" + BODY,
    "row of times": "gene|a|b|c\ntime|0|10|20\n" + BODY,
    "pandas index": "|gene|0|10|20\n0|A1|1234.5|-0.25|3\n1|B2|0.125||-7.5\n2|C3|2|1.5|4\n",
    "ids last": "0|10|20|gene\n1234.5|-0.25|3|A1\n0.125||-7.5|B2\n2|1.5|4|C3\n",
    "annotation": 'gene|0|10|20|mean|note\nA1|1234.5|-0.25|3|1|"two\nlines"\n'
    'B2|0.125||-7.5|1|5" disc\nC3|2|1.5|4|1|\n',
    "stray quote beside a quoted cell": 'gene,0,10,20,a,b\nA1,1234.5,-0.25,3,"x, y",5" disc\n'
    '"B2",0.125,,-7.5,"x" y,""\nC3,2,"1.5",4,z,z\n',
    "aligned with spaces": '  gene  0 10   20\n"A1"  1234.5 -0.25 3 \n'
    ' B2 0.125 "" -7.5\nC3 2 1.5   4\n',
    "total": CLEAN + "Total|1236.625|1.25|-0.5\n",
    "rows of summaries": CLEAN + "Mean|412.2|0.6|-0.2\nSD|712|1.2|6.4\nMax|1234.5|1.5|4\n",
    "header repeated": CLEAN.replace("C3", "gene|0|10|20\nC3"),
    "guarded from Excel": CLEAN.replace("B2", '="B2"'),
    "footnote": CLEAN + "\nValues are log ratios\n* measured twice|||\n",
    "two tables side by side": "gene|0||gene|10|20\nA1|1234.5||A1|-0.25|3\nB2|0.125||B2||-7.5\n"
    "C3|2||C3|1.5|4\n",
    "undetermined": CLEAN.replace("||", "|Undetermined|"),
    "unnamed row": CLEAN + "|1|2|3\n",
    "spreadsheet error": CLEAN.replace("||", "|#DIV/0!|"),
    "infinite log": CLEAN.replace("||", "|-Inf|"),
}


def assert_clean(samples):
    assert field(samples, "series", "time", "genes", "values") == [
        ("heat", 0, ["A1", "B2", "C3"], [1234.5, 0.125, 2]),
        ("heat", 10, ["A1", "B2", "C3"], [-0.25, None, 1.5]),
        ("heat", 20, ["A1", "B2", "C3"], [3, -7.5, 4]),
    ]


@pytest.mark.parametrize("name", TWINS)
def test_twin_gives_the_clean_result(tmp_path, name):
    assert_clean(load(write(tmp_path / "heat.tsv", TWINS[name])))


def test_other_encodings_need_their_name(tmp_path):
    path = write(tmp_path / "heat.txt", CLEAN.replace("|", "\t").encode("utf-16"))
    assert "--encoding UTF-16" in refusal(path)
    assert_clean(load(path, "--encoding", "UTF-16"))
    write(path, "gene,name,0,5\nB\u00e9,\u00b5,1,2\n".encode("cp1252"))
    assert "heat.txt:2: a name is not valid UTF-8" in refusal(path)
    assert load(path, "--encoding", "CP1252")[0]["genes"] == ["B\u00e9"]
    write(path, "gene,name,0,5\nB,\u00b5,1,2\n".encode("cp1252"))
    assert load(path)[0]["genes"] == ["B"]


def test_mark_before_three_digits(tmp_path):
    path = write(tmp_path / "t.tsv", "gene|0|5\nA|1,234|7\n")
    assert "t.tsv:2" in refusal(path) and "--decimal" in refusal(path)
    assert load(path, "--decimal", "comma")[0]["values"] == [1.234]
    counts = [["gene", 0, 5], *([f"G{i}", f"{i}.500" if i % 2 else i, i] for i in range(1, 99))]
    assert load(write(path, counts))[0]["values"][0] == 1500
    assert "--decimal" in refusal(write(path, counts[:4], ";"))
    logs = [
        ["UID", "NAME", "GWEIGHT", 0, 5],
        *([i, "a, b", 1, "7.125", "8.250"] for i in range(50)),
    ]
    assert load(write(path, logs))[0]["values"][0] == 7.125


def test_column_that_is_empty_for_long_is_still_numeric(tmp_path):
    rows = [["gene", 0, 5], *([f"G{i}", i, ""] for i in range(3000)), ["last", 1, 2.5]]
    assert load(write(tmp_path / "t.tsv", rows))[1]["values"][-2:] == [None, 2.5]


def test_short_header_above_a_last_column_of_gaps(tmp_path):
    samples = load(write(tmp_path / "t.tsv", "0h|1h|2h\nA|1|2|\nB|3|4|\n"))
    assert field(samples, "time", "values") == [(0, [1, 3]), (1, [2, 4])]


def test_a_doubtful_header_is_settled_by_naming_it(tmp_path):
    path = write(tmp_path / "heat_5min.tsv", "Exp1|liver\nEgr1|5\nFos|7\n")
    assert '--id-column "Exp1"' in refusal(path)
    assert field(load(path, "--id-column", "Exp1"), "values") == [[5, 7]]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("AGI|WT", "5"),
        ("X1|X2", "5"),
        ("V1|0|10|20", "5|6|2"),
        ("TF|1|2|4", "0.5|1.5|2.5"),
        ("TF|target|0h|2h", "up|5|6"),
    ],
)
def test_a_header_may_begin_like_a_gene(tmp_path, header, row):
    path = write(tmp_path / "heat_5min.tsv", f"{header}\nFOS|{row}\nEGR1|{row}\n")
    assert load(path)[0]["genes"] == ["FOS", "EGR1"]


@pytest.mark.parametrize("header", ["Ct_0h|Ct_2h|KO_0h|KO_2h", "Ct_0|Ct_4|Ct_8|Ct_12"])
def test_ct_may_be_a_control_or_circadian_time(tmp_path, header):
    assert len(load(write(tmp_path / "t.tsv", f"gene|{header}\nFOS|1.5|2.5|3.5|4.5\n"))) == 4


def test_a_second_file_of_sets_is_not_taken_for_a_table(tmp_path):
    path = write(tmp_path / "b.gmt", "one||A|B\ntwo||B|C\nthree||C|D\n")
    assert "repeat --sets" in refusal(path)


def test_a_column_that_the_sheet_lists_is_no_statistic(tmp_path):
    path = write(tmp_path / "t.tsv", "gene|a|b|SD_a|SD_b|a_SEM\nFOS|1|2|3|4|5\n")
    sheet = write(tmp_path / "s.tsv", "sample|group|time\na|Y|0\nb|Y|5\nSD_a|SD|0\nSD_b|SD|5\n")
    assert field(load(path, "--samples", sheet), "values") == [[1], [2], [3], [4]]


def test_spellings_in_a_long_table_are_one_gene_unless_they_share_a_sample(tmp_path):
    text = "gene,time,value\nfos,0,1\nDl,0,2\ndl,0,3\nFOS,5,4\nDl,5,5\ndl,5,6\n"
    assert field(load(write(tmp_path / "t.csv", text)), "genes", "values") == [
        (["FOS", "Dl", "dl"], [1, 2, 3]),
        (["FOS", "Dl", "dl"], [4, 5, 6]),
    ]


def test_names_given_in_place_of_a_file():
    assert "put names in a file" in refusal("--known", "Fos,Jun")


@pytest.mark.parametrize(
    ("headings", "kept"),
    [
        ("0h mean,0h SD,2h mean,2h SD", [0, 2]),
        ("0h,2h,0h_SEM,2h_SEM", [0, 1]),
        ("logFC_1h,P.Value_1h,adj.P.Val_1h,logFC_2h,P.Value_2h,adj.P.Val_2h", [0, 3]),
        ("baseMean_1h,log2FoldChange_1h,padj_1h,baseMean_2h,log2FoldChange_2h,padj_2h", [1, 4]),
        ("0h_r1,0h_r2,0h_mean,2h_r1,2h_r2,2h_mean", [0, 1, 3, 4]),
        ("0h_fpkm,2h_fpkm,0h_count,2h_count", [2, 3]),
        ("Start,End,Coverage,FPKM,TPM", [4]),
        ("length,coverage,FPKM,FPKM_conf_lo,FPKM_conf_hi", [2]),
        ("unstranded,stranded_first,stranded_second,tpm_unstranded,fpkm_uq_unstranded", [0]),
        ("SD_0h,SD_2h,YPD_0h,YPD_2h", [0, 1, 2, 3]),
        ("IgG_0h,IgG_2h,IgG_Fc_0h,IgG_Fc_2h", [0, 1, 2, 3]),
        ("WT_0h,WT_2h,WT_stat_0h,WT_stat_2h", [0, 1, 2, 3]),
        ("mock_0h,mock_2h,AVG_0h,AVG_2h", [0, 1, 2, 3]),
        ("0h,0h_lower,0h_upper,2h,2h_lower,2h_upper", [0, 3]),
        ("0h,2h,2h_FC", [0, 1]),
    ],
)
def test_only_one_measure_of_each_sample_is_read(tmp_path, headings, kept):
    names = headings.split(",")
    rows = [["gene", *names], *([gene, *range(len(names))] for gene in "AB")]
    samples = load(write(tmp_path / "heat_2h.csv", rows, ","))
    assert field(samples, "values") == [[column, column] for column in kept]


def test_a_melted_table_takes_its_times_from_the_samples(tmp_path):
    path = write(
        tmp_path / "t.csv", "gene,variable,value\nA,a_0h,1\nB,a_0h,2\nB,a_5h,4\nA,a_5h,3\n"
    )
    assert field(load(path), "time", "values") == [(0, [1, 2]), (5, [3, 4])]


def test_a_time_course_is_no_steady_state(tmp_path):
    path = write(tmp_path / "t.tsv", "Time|G1|G2\n0|0.5|1.5\n10|0.25|2.5\n")
    assert "this is a time course" in refusal("--static", path)


def test_gene_names_that_became_dates(tmp_path):
    path = write(tmp_path / "t.csv", "gene,0,5\n2-Sep,1,2\n5-Mar,1,2\n1-Mar,1,2\n2353.0,1,2\n")
    assert load(path)[0]["genes"] == ["SEPT2", "MARCH5", "1-Mar", "2353"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "t.tsv: the file is empty"),
        ("gene|0|10\n", "a header but no rows"),
        (CLEAN + "D4|1|high|3\n", 't.tsv:5: "high" in column 3 is not a number'),
        (CLEAN + "D4|1", "t.tsv:5: the row has 2 cells, but the table has 4"),
        (CLEAN + "D4|1|2|3|4\n", "t.tsv:5: the row has 5 cells"),
        ('gene,0,5\nA,1,2\n"B,1,2\nC,1,2\n', "t.tsv:3: a quote opens here"),
        ("#1.2\n2|2\nName|Description|0|5\nA|a|1|2\n", "t.tsv:2: this line counts 2 rows"),
        (BODY, "t.tsv:1: the table has no header"),
        ("gene|0|gene|5\nA|1|A|2\nB|3|C|4\n", "t.tsv:3: a second table stands beside"),
        (CLEAN + "gene|30|40|50\n" + BODY, "t.tsv:5: a second table begins"),
        ("gene|0|5\nA|12.000|3\nB|7|1.234\n", "t.tsv:2: a point before three digits"),
        ("Sample Name|Target Name|CT\na|FOS|22.1\n", "qPCR"),
        ("gene|Ct 0h|Ct 2h\nFOS|28.1|23.4\n", "qPCR"),
        ("gene|time|Cq\nFOS|0|28.1\nFOS|0.5|23.4\n", "qPCR"),
        ('"gene,0,5"\n"A,1,2"\n', "Text to Columns"),
        ("A1|failed\nB2|5\nC3|7\n", "t.tsv:1: this row may be a header, or the gene A1"),
        ("A1|0.5|1|2\nB2|5|1|2\n", "t.tsv:1: this row may be a header"),
        ("early|x|FOS|JUN\nlate|x|MYC|MAX\nthird|x|A|B\n", "gene sets after --sets"),
        ("regulator|target|sign\nA|B|1\nA|C|-1\n", "it lists pairs"),
        ("!gaf-version: 2.2\nSGD|S01|A\n", "--gaf"),
        ("0|10|20\n0.5|1|2\n1.5|2|3\n", "no column of gene ids"),
        ("sample|time|condition\na|0|x\nb|5|x\n", "--samples"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "truncated"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-8] + bytes(8), "damaged"),
    ],
)
def test_bad_file_is_refused_with_its_cause(tmp_path, content, message):
    assert message in refusal(write(tmp_path / "t.tsv", content))


def test_gzip_members_may_meet_anywhere_in_a_read(tmp_path):
    """Members with names, as gzip writes them: most of the file is headers and trailers."""
    packed = io.BytesIO()
    rows = [["gene", 0, 5], *([f"G{i}", i, i % 7] for i in range(6000))]
    for row in rows:
        with gzip.GzipFile("n" * 50, "wb", fileobj=packed) as member:
            member.write(text_of([row]).encode())
    samples = load(write(tmp_path / "t.gz", packed.getvalue() + gzip.compress(b"")))
    assert field(samples, "values") == [[row[i] for row in rows[1:]] for i in (1, 2)]


def test_workbook_is_recognised(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.csv", "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
    message = refusal(tmp_path / "t.csv")
    assert "workbook" in message and "Save As" in message


def packed(head, block, repeats):
    return gzip.compress(head) + gzip.compress(block) * repeats


PAST_LIMITS = {
    "line passes the limit": lambda: packed(b"gene\t0\t5\n", b"A" * (1 << 20), 100),
    "limit of 1000000 columns": lambda: b"gene" + b"\t1" * 1_000_001 + b"\n",
    "limit of 20000000 lines": lambda: packed(b"gene\t0\t5\n", b"A\t1\t2\n" * 100_000, 300),
    "limit of 500000000 values": lambda: packed(
        b"gene" + b"\t1h\t2h" * 500 + b"\n", (b"A" + b"\t1" * 1000 + b"\n") * 500, 2000
    ),
    "limit of 4 GiB": lambda: packed(b"gene\t0\t5\n", (b"#" * 9999 + b"\n") * 100, 6000),
}


@pytest.mark.slow
@pytest.mark.parametrize("message", PAST_LIMITS)
def test_input_past_a_limit_is_refused_within_little_memory_and_work(tmp_path, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    path = write(tmp_path / "t.tsv", PAST_LIMITS[message]())
    assert message in runnel("inspect", path, "--threads", 2, status=1, preexec_fn=cap).stderr


@pytest.mark.parametrize("form", ["plain", "gzipped"])
def test_rows_are_whole_across_batches(tmp_path, form):
    """Several megabytes, so that line ends and quoted cells meet the borders of reads."""
    ends = ["\n", "\r\n", "\r", "\n\n"]
    notes = ["x" * 97, '"a, ""b""\nc"', "", '5" disc', "y" * 211]
    count = 40_000
    rows = [
        f'"G{i}",{i},{notes[i % 5]},{i / 8 if i % 9 else "NA"}{ends[i % 4]}' for i in range(count)
    ]
    text = "gene,0,note,5\n" + "".join(rows)

    def save(content):
        data = content.encode()
        return write(tmp_path / "t.csv", gzip.compress(data, 1) if form == "gzipped" else data)

    first, second = load(save(text), "--threads", 3)
    assert first["genes"] == [f"G{i}" for i in range(count)]
    assert first["values"] == list(range(count))
    assert second["values"] == [i / 8 if i % 9 else None for i in range(count)]
    line = len(text.splitlines()) + 1
    assert f't.csv:{line}: "x" in column 4' in refusal(save(text + "A,1,,x\nB,1\n"))
