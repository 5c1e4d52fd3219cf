"""Files of gene sets, GO, pairs, regulators and known answers."""

import csv
import gzip
import io
import random

import pytest
from filters import rows_of, run_node, vector
from program import runnel
from server import of_type


@pytest.fixture
def save(tmp_path):
    def write(text, name="file.txt"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def read_sets(*arguments):
    """Each set's genes with their weights, the frame, and the notes."""
    out, notes = run_node("sets", *arguments)
    (frame,) = of_type(out, "sets")
    sets = {name: {} for name in frame["names"]}
    for s, g, weight in zip(
        *(vector(frame[key]) for key in ("set", "gene", "weight")), strict=True
    ):
        assert frame["genes"][int(g)] not in sets[frame["names"][int(s)]]
        sets[frame["names"][int(s)]][frame["genes"][int(g)]] = weight
    return sets, frame, notes


def read_pairs(path, *arguments):
    pairs = of_type(run_node("pairs", path, *arguments)[0], "pair")
    return [(pair["regulator"], pair["target"], pair.get("sign", 0)) for pair in pairs]


SIGNED = [("A", "B", 1), ("A", "C", -1), ("C", "B", 1)]
UNSIGNED = [(regulator, target, 0) for regulator, target, _ in SIGNED]
SIGNED_FILES = {
    "header": "regulator\ttarget\tsign\nC\tB\t1\nA\tB\t1\nA\tC\t-1\n",
    "no header": "A\tB\t1\nA\tC\t-1\nB\tC\t0\nC\tB\t1\n",
    "any order": "mor,Target,confidence,TF\n1,B,A,A\n-1,C,B,A\n1,B,A,C\n",
    "BEELINE": "Gene1,Gene2,Type\nA,B,+\nA,C,-\nC,B,+\n",
    "TRRUST": "A\tB\tActivation\t123\nA\tC\tRepression\t4;5\nC\tB\tActivation\t6\n",
    "SIF": "A\tac\tB\nA\tre\tC\nD\nC\tac\tB\n",
    "CellNOpt SIF": "A 1 B\nA -1 C\nC 1 B\n",
    "DREM rows": "TF\tGene\tInput\nA\tB\t1\nA\tC\t-1\nA\tD\t0\nC\tB\t1\n",
    "DREM grid": "ID\tA\tC\nB\t1\t1\nC\t-1\t0\nD\t0\t0\n",
    "described grid": "ID\tNAME\tA\tC\nB\tbee\t1\t1\nC\tsea\t-1\t0\nTotal\t\t0\t1\n",
    "named matrix": ",A,B,C\nA,0,1,-1\nB,0,0,0\nC,0,1,0\n",
    "bare matrix": "A,B,C\n0,1,-1\n0,0,0\n0,1,0\n",
    "R matrix": '"A" "B" "C"\n"A" 0 1 -1\n"B" 0 0 0\n"C" 0 1 0\n',
    "write.table": '"source" "target" "weight"\n"1" "A" "B" 1\n"2" "A" "C" -1\n"3" "C" "B" 1\n',
    "write.csv": '"","V1","V2","V3"\n"1","A","B",1\n"2","A","C",-1\n"3","C","B",1\n',
    "German Excel": "\ufeffPaare;;\r\n;;\r\nVon;Nach;Gewicht\r\nA;B;1,0\r\nA;C;-1,0\r\nC;B;1,0\r\n",
    "hashed header": "#TF\ttarget\teffect\nA\tB\tup\nA\tC\tdown\nC\tB\tup\n",
    "joined files": "tf\ttarget\tsign\nA\tB\t1\nA\tC\t-1\ntf\ttarget\tsign\nC\tB\t1\nA\tB\t1\n",
    "OmniPath": "source\ttarget\tsource_genesymbol\ttarget_genesymbol\t"
    "is_stimulation\tis_inhibition\n"
    "P1\tP2\tA\tB\tTrue\tFalse\nP1\tP3\tA\tC\tFalse\tTrue\nP3\tP2\tC\tB\t1\t0\n",
}
UNSIGNED_FILES = {
    "two columns": "A B\nA C\nC B\n",
    "DREAM": "A\tB\t1\nA\tC\t1\nC\tB\t1\nB\tA\t0\nB\tC\t0\n",
    "labels by any name": "is_real,TF,target\n1,A,B\n1,A,C\n0,B,A\n1,C,B\n",
    "logical": "from,to,edge\nA,B,TRUE\nA,C,TRUE\nC,B,TRUE\nB,A,FALSE\n",
    "SIF with several targets": "A pd B C\nC pd B\n",
    "target first": "target_gene\tTF\nB\tA\nC\tA\nB\tC\n",
    "half-known header": "Protein\tTarget\nA\tB\nA\tC\nC\tB\n",
    "unknown header": "Controller\tControlled\nA\tB\nA\tC\nC\tB\nNA\tB\n",
    "unknown signs": "tf\ttarget\tsign\nA\tB\t\nA\tC\tNA\nC\tB\t0\n",
}


@pytest.mark.parametrize("name", SIGNED_FILES)
def test_signed_layouts(save, name):
    path = save(SIGNED_FILES[name])
    assert read_pairs(path, "--known") == SIGNED
    assert read_sets(path)[0] == {"A": {"B": 1, "C": -1}, "C": {"B": 1}}


@pytest.mark.parametrize("name", UNSIGNED_FILES)
def test_unsigned_layouts(save, name):
    assert read_pairs(save(UNSIGNED_FILES[name]), "--known") == UNSIGNED


@pytest.mark.parametrize(
    "text, expected",
    [
        ("TF\tGATA1\nSP1\tTF\n", [("SP1", "TF", 0), ("TF", "GATA1", 0)]),
        ("SRC\tTG\nSP1\tMYC\n", [("SP1", "MYC", 0), ("SRC", "TG", 0)]),
        ("7157\t1026\t1\n7157\t581\t1\n", [("7157", "1026", 0), ("7157", "581", 0)]),
        ("0\t1\n1\t2\n", [("0", "1", 0), ("1", "2", 0)]),
        (
            "bicoid\thunchback\nnanos\tbicoid\n",
            [("bicoid", "hunchback", 0), ("nanos", "bicoid", 0)],
        ),
        ("LHY\tGI\t1\nTOC1\tGI\t1\n", [("LHY", "GI", 0), ("TOC1", "GI", 0)]),
        ("A\tB\n", [("A", "B", 0)]),
        ("A\tB\nC\tD\t1\n", [("A", "B", 0), ("C", "D", 0)]),
    ],
)
def test_a_first_pair_is_not_taken_for_a_header(save, text, expected):
    assert read_pairs(save(text)) == expected


def test_conflicting_signs_are_reported_and_count_for_neither(save):
    path = save("source,target,weight\nA,B,0.5\nA,C,1\nA,C,-1\nA,B,0.5\nA,D,-2\n")
    sets, _, notes = read_sets(path)
    assert sets == {"A": {"B": 0.5, "D": -2}}
    assert "2 repeated pairs" in notes and "conflicting signs" in notes and "A -> C" in notes
    assert read_pairs(path) == [("A", "B", 1), ("A", "C", 0), ("A", "D", -1)]


def test_probabilities_and_zero_rows(save):
    beliefs = save("A\tB\t0.9\nB\tA\t0\n")
    assert read_pairs(beliefs) == [("A", "B", 0)]
    out, _ = run_node("pairs", beliefs, "--priors")
    assert [pair["probability"] for pair in of_type(out, "pair")] == [0.9, 0]
    gold = save("A\tB\t1\nB\tA\t0\n")
    assert len(read_pairs(gold)) == 1 and len(read_pairs(gold, "--keep-zeros")) == 2


@pytest.mark.parametrize(
    "text",
    [
        "B\nA\n\nC\nA\n",
        "A, B, C\n",
        "A, B,\nC\n",
        "A B C",
        "My regulators\nA\nB\nC\n",
        "name\ttf\nx\tA\ny\tB\nz\tC\n",
        '"","x"\n"1","A"\n"2","B"\n"3","C"\n',
        '"x"\n"1" "A"\n"2" "B"\n"3" "C"\n',
        "# chosen by hand\nGene symbol\nA\nB\nC\n",
        "A\tD\t1\nB\tD\t1\nC\tE\t1\n",
    ],
)
def test_regulator_lists(save, text):
    (frame,) = of_type(run_node("pairs", save(text), "--regulators")[0], "regulators")
    assert frame["genes"] == ["A", "B", "C"]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("a b, c\t\tX\t\tY\tX\t\nd\thttp://e\tZ\n", {"a b, c": "XY", "d": "Z"}),
        ("Title\nname\tdescription\tgenes\ns\tna\tX\tY\nempty\tna\n", {"s": "XY"}),
        ("s,,X,Y\nt,,Z,\ns,,Z,\n", {"s": "XYZ", "t": "Z"}),
        ("s\t\tX,1.0\tY,1.0\n", {"s": "XY"}),
        ("s\tna\t1\t2\nt\tna\t3\t4\n", {"s": "12", "t": "34"}),
        ("s\t1\t7\t8\nt\t1\t8\t9\n", {"s": "78", "t": "89"}),
        ("s\tup\tX\tY\nt\tdown\tY\tZ\n", {"s": "XY", "t": "YZ"}),
        ("SET\tna\tX\tTG\nt\tna\tY\tZ\n", {"SET": ["X", "TG"], "t": "YZ"}),
        ("s\tna\tX\nt\tna\tY\nu\tna\tZ\tX\n", {"s": "X", "t": "Y", "u": "ZX"}),
        ("s\tna\tup\tX\nt\tna\tY\tZ\n", {"s": ["up", "X"], "t": "YZ"}),
        ("s\tna\tgene1\tgene2\nt\tna\tY\tZ\n", {"s": ["gene1", "gene2"], "t": "YZ"}),
        ("name\tdescription\tgene1\tgene2\ns\tna\tX\tY\n", {"s": "XY"}),
        ("term,entrez\ns,1\ns,7\nt,9\n", {"s": "17", "t": "9"}),
        ("gs_name,gene_symbol\ns,X\ns,Y\nt,Z\n", {"s": "XY", "t": "Z"}),
    ],
)
def test_gmt_layouts(save, text, expected):
    assert read_sets(save(text))[0] == {
        name: dict.fromkeys(genes, 1) for name, genes in expected.items()
    }


def write_rows(rows, chance):
    text = io.StringIO()
    dialect = {
        "delimiter": chance.choice("\t,;"),
        "lineterminator": chance.choice(["\n", "\r\n", "\r"]),
        "quoting": chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
    csv.writer(text, **dialect).writerows(rows)
    return chance.choice([bytes, gzip.compress])(text.getvalue().encode())


@pytest.mark.parametrize("seed", range(12))
def test_random_networks_read_back_equal(save, seed):
    chance = random.Random(seed)
    pattern = chance.choice(["G{}", "ENSG000001{:05}.2", "gène {}", "HLA-D{}", "7{}"])
    genes = [pattern.format(g) for g in range(chance.randint(6, 80))]
    regulators = genes[: chance.randint(3, 5)]
    signs = {(r, t): chance.choice([0, 0, 1, -1]) for r in regulators for t in genes}
    signs |= {(r, genes[-1]): -1 for r in regulators} | {(r, genes[-2]): 1 for r in regulators}
    pairs = sorted((r, t, sign) for (r, t), sign in signs.items() if sign)
    shuffled = chance.sample(pairs, len(pairs))
    layouts = {
        "rows": shuffled,
        "header": [("weight", "target", "source"), *(pair[::-1] for pair in shuffled)],
        "SIF": [(r, "activates" if sign > 0 else "inhibits", t) for r, t, sign in shuffled],
        "grid": [["ID", *regulators], *([t, *(signs[r, t] for r in regulators)] for t in genes)],
        "matrix": [genes, *([signs.get((r, t), 0) for t in genes] for r in genes)],
    }
    for name, rows in layouts.items():
        assert read_pairs(save(write_rows(rows, chance))) == pairs, name
    sets = {f"set {r}": {t: 1 for t in genes if signs[r, t]} for r in regulators}
    rows = [[name, chance.choice(["", "na", "GO:1"]), *members] for name, members in sets.items()]
    assert read_sets(save(write_rows(rows, chance)))[0] == sets


def gaf(rows):
    lines = ["!gaf-version: 2.2"]
    for gene, term, *rest in rows:
        relation, evidence, aspect = *rest, *("involved_in", "IDA", "P")[len(rest) :]
        cells = ["DB", f"id{gene}", gene, relation, term, "ref", evidence, "", aspect, ""]
        lines.append("\t".join([*cells, f"Y{gene}|old", "gene", "taxon:1", "2020", "DB", "", ""]))
    return "\n".join(lines) + "\n"


OBO = """format-version: 1.2

[Term]
id: GO:2
name: repair\\, fast ! a comment
namespace: biological_process
alt_id: GO:20
is_a: GO:1 ! defined later
relationship: has_part GO:5

[Term]
id: GO:3
name: step
relationship: part_of GO:2 ! repair
is_a: GO:2 {source="x"}

[Term]
id: GO:4
name: control of repair
relationship: regulates GO:2

[Term]
id: GO:6
is_obsolete: true
replaced_by: GO:2

[Term]
id: GO:7
is_obsolete: true
consider: GO:2

[Term]
id: GO:1
name: root

[Term]
id: GO:5
name: part

[Typedef]
id: GO:4
is_a: GO:2
"""


def test_annotations_that_must_not_count_as_written(save):
    counted = [("direct", "GO:2"), ("direct", "GO:3"), ("part", "GO:3")]
    counted += [("alt", "GO:20"), ("replaced", "GO:6")]
    others = [("a", "GO:4"), ("b", "GO:7"), ("c", "GO:99"), ("d", "GO:2", "NOT|involved_in")]
    others += [("e", "GO:2", "", "ND"), ("f", "GO:2", "", "IDA", "F"), ("g", "GO:2", "", "IEA")]
    files = ["--gaf", save(gaf(counted + others), "gaf"), "--obo", save(OBO, "obo")]
    sets, frame, notes = read_sets(*files, "--go-threshold", 2)
    assert sets == {"repair, fast": {gene: 1 for gene, _ in counted}}
    assert frame["ids"] == ["GO:2"]
    assert frame["aliases"][frame["genes"].index("f")] == ["idf", "Yf", "old"]
    assert "1 process annotations marked NOT and 1 with evidence ND" in notes
    assert "1 annotations to obsolete terms and 1 to ids that the ontology lacks" in notes
    sets, _, notes = read_sets(*files, "--go-threshold", 4)
    assert "g" in sets["repair, fast"] and "too little is experimental" in notes
    assert "the largest has 5" in run_node("sets", *files, status=1)[1]


@pytest.mark.parametrize("order", [1, -1])
def test_an_obsolete_alt_id_leads_to_its_term(save, order):
    stanzas = ["[Term]\nid: GO:1\nalt_id: GO:2\n", "[Term]\nid: GO:2\nis_obsolete: true\n"]
    obo = save("".join(stanzas[::order]), "obo")
    files = ["--gaf", save(gaf([("a", "GO:2")]), "gaf"), "--obo", obo]
    assert read_sets(*files, "--go-threshold", 0)[0] == {"GO:1": {"a": 1}}


def test_typed_sets_without_descriptions_or_in_columns(save, tmp_path):
    chance = random.Random(1)
    rows = [[f"Gene{g}", *(round(chance.gauss(0, 1), 3) for _ in range(4))] for g in range(40)]

    def table(rows):
        return "".join("\t".join(map(str, row)) + "\n" for row in rows)

    def analyze(sets, status=0):
        arguments = ["--sets", save(table(sets)), "--out", tmp_path / "out"]
        return runnel("activity", series, *arguments, status=status).stderr

    series = save(table([["id", 0, 1, 2, 3], *rows]), "series.tsv")
    sets = [[f"set{s}", *(f"Gene{6 * s + g}" for g in range(6))] for s in range(6)]
    assert "6 sets have a gene of the data as their description" in analyze(sets)
    assert "add an empty one" in analyze([row[:4] for row in sets], status=1)
    assert "seem to stand in columns" in analyze(zip(*sets, strict=True), status=1)
    assert "description" not in analyze([[row[1], *row[1:]] for row in sets])


def test_the_root_of_the_ontology_is_no_process(save):
    obo = "[Term]\nid: GO:0008150\n"
    obo += "".join(f"[Term]\nid: GO:{term}\nis_a: GO:0008150\n" for term in (1, 2))
    rows = [(f"g{g}", f"GO:{1 + g % 2}") for g in range(40)]
    files = ["--gaf", save(gaf(rows), "gaf"), "--obo", save(obo, "obo")]
    assert "the largest has 20; lower --go-threshold" in run_node("sets", *files, status=1)[1]


def fold_leaves(parents, own, threshold):
    """The paper's procedure, step by step."""
    parents, genes = dict(parents), {term: set(own[term]) for term in parents}
    while True:
        leaves = set(parents).difference(*parents.values())
        small = [leaf for leaf in leaves if len(genes[leaf]) <= threshold]
        if not small:
            break
        for parent in parents.pop(small[0]):
            genes[parent] |= genes[small[0]]
    kept = {}
    for term in sorted(leaves, key=lambda term: (-len(genes[term]), term)):
        if all(2 * len(genes[term] & other) <= len(genes[term]) for other in kept.values()):
            kept[term] = genes[term]
    return kept


@pytest.mark.parametrize("seed", range(6))
def test_selection_equals_the_papers_procedure(save, seed):
    chance = random.Random(seed)
    terms = [f"GO:{t:03}" for t in range(120)]
    parents = {
        t: chance.sample(terms[:i], min(i, chance.randint(1, 2))) for i, t in enumerate(terms)
    }
    own = {t: [f"g{g}" for g in chance.sample(range(70), chance.randint(0, 6))] for t in terms}
    links = ["is_a: ", "relationship: part_of "]
    obo = "".join(
        f"[Term]\nid: {t}\n" + "".join(f"{chance.choice(links)}{p}\n" for p in parents[t])
        for t in chance.sample(terms, len(terms))
    )
    rows = [(gene, term) for term in terms for gene in own[term]]
    files = ["--gaf", save(gaf(chance.sample(rows, len(rows))), "gaf"), "--obo", save(obo, "obo")]
    sets, _, _ = read_sets(*files, "--go-threshold", 8)
    assert len(sets) > 3
    assert {name: set(genes) for name, genes in sets.items()} == fold_leaves(parents, own, 8)


def read_truth(path, *arguments):
    (frame,) = (frame for frame in run_node("truth", path, *arguments)[0] if "columns" in frame)
    return frame["key"], rows_of(frame)


def test_truth_keeps_non_edges_and_other_kinds_of_answer(save):
    edges = [("B", "A", 0), ("A", "B", 1)]
    assert read_truth(save("B\tA\t0\nA\tB\t1\n")) == ("edges", edges)
    assert set(read_truth(save("A,B\n0,1\n0,0\n"))[1]) > set(edges)
    lagged = "regulator\ttarget\tlabel\tsign\tlag\nA\tB\t1\t-1\t7.5\n"
    assert read_truth(save(lagged))[1] == [("A", "B", 1, -1, 7.5)]
    activity = "Process;Time;Series;Activity\np;0;s;-0,5\n"
    assert read_truth(save(activity)) == ("activity", [("s", 0, "p", -0.5)])


def test_predictions_are_ranked_by_absolute_weight_but_by_plain_score(save):
    for column, expected in [("EdgeWeight", 3), ("score", -3)]:
        path = save(f"Gene1\tGene2\t{column}\nA\tB\t-3\nB\tA\t2\n")
        assert [row[2] for row in read_truth(path, "--predictions")[1]] == [expected, 2]


@pytest.mark.parametrize(
    "node, text, cause",
    [
        ("pairs", "", ": the file is empty"),
        ("pairs", "tf\ttarget\n", ": the file lists no pair"),
        ("pairs", "tf\ttarget\nA\tB\nA\tC\nA", ":4: a pair needs a regulator and a target"),
        ("pairs", "A\nB\n", ":1: a pair needs"),
        ("pairs", "tf\tname\nYAL051W\tOAF1\n", ":1: the header names a regulator but no target"),
        ("pairs", "A\tB\t1\nA\tC\t1\nA\tD\t1\nB\tC\tmaybe\n", ':4: "maybe" in column 3'),
        ("pairs", "A\tB\tabout 1\nA\tC\t1\nB\tC\t1\n", ':1: "about 1" in column 3'),
        ("pairs", "ID\tA\tB\nC\t?x\t1\nD\t0\t1\nE\t1\t0\n", ':2: "?x" in column 2'),
        ("pairs", "A\tB\t0\nB\tA\t0\n", ": all 2 pairs are marked 0"),
        ("pairs", "gene\t0\t10\nA\t0.5\t1\nB\t-1.5\t2\n", ":1: this looks like a table of measure"),
        ("pairs", b"A\tB\nA\tg\xe8ne\n", ":2: a name is not valid UTF-8"),
        ("truth", "A,B,C\n0,1,0\n0,0,1\n", ": a matrix without row names must be square"),
        ("truth", "A,B,C\n0,1,0\n0,0,1\n0,0", ":4: the row has 2 cells"),
        ("sets", "s\tabout\tNA\tNA\n", ": the file holds no gene set"),
        ("sets", "TP53\nMYC\n", ": the file holds no gene set"),
        ("sets", "s\tt\nna\tna\nX\tY\n", ":2: this is a GMX"),
        (
            "sets",
            gaf([("a", "GO:2")]).replace("gaf-version: 2.2", "CVS 1.1"),
            ":2: this is a Gene O",
        ),
        ("sets", OBO, ":1: this is a Gene Ontology file"),
        ("sets", gzip.compress(b"s\tna\tX\tY\n" * 99, mtime=0)[:-9], ""),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_refusals_name_file_line_and_cause(save, node, text, cause):
    assert f"file.txt{cause}" in run_node(node, save(text), status=1)[1]


def test_go_files_that_are_swapped_or_cut(save):
    whole, obo = gaf([("a", "GO:2")]), save(OBO, "obo")
    for annotations, ontology, cause in [
        (obo, save(whole, "gaf"), "obo:1: a GAF row has"),
        (save(whole, "gaf"), save(whole, "gaf"), "gaf: the file has no [Term]"),
        (save(whole + "DB\tidb\tb\t\tGO:", "cut"), obo, "cut:3: a GAF row has"),
    ]:
        assert cause in run_node("sets", "--gaf", annotations, "--obo", ontology, status=1)[1]


@pytest.mark.slow
def test_real_files(data):
    go = data / "yeast/go"
    sets, _, _ = read_sets(
        "--gaf", go / "gene_association.sgd.gz", "--obo", go / "gene_ontology.1_2.obo.gz"
    )
    assert len(sets) == 129 and len(sets["cellular response to oxidative stress"]) == 78
    sets, frame, _ = read_sets(data / "rnaseq/h.all.v2024.1.Hs.symbols.gmt.gz")
    assert (len(sets), len(frame["genes"])) == (50, 4384)
    grid = data / "as-downloaded/drem-yeast_anycond001.txt"
    head, *rows = (line.split("\t") for line in grid.read_text().splitlines())
    bound = [
        (tf, row[0], 0) for row in rows for tf, cell in zip(head, row, strict=True) if cell == "1"
    ]
    assert read_pairs(grid) == sorted(bound)
    _, rows = read_truth(data / "networks/sachs/sachs.csv")
    edges = {row[:2] for row in rows if row[2] == 1}
    assert len(edges) == 17 and ("Raf", "Mek") in edges
