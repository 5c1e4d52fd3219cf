"""The exports, read back by an XML parser and by Graphviz."""

import subprocess
from xml.etree import ElementTree

import msgpack
import pytest
from program import read_table, runnel

NAMES = ["<script>&amp;", 'say "x"', "=1+1", "back\\N\\", "a -> b; }", "NF-κB"]
TARGETS = NAMES[1:] + NAMES[:1]
PROBABILITIES = [0.5, 0.9, 0.7, 0.6, 0.8, 0.01]
EDGES = list(zip(NAMES, TARGETS, PROBABILITIES, strict=True))
RANKED = sorted(EDGES, key=lambda edge: -edge[2])


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    columns = {"regulator": NAMES, "target": TARGETS, "probability": PROBABILITIES}
    columns["sign"] = [1, -1, None, 1, 1, 1]
    frame = {"type": "edges", "key": "edges", "columns": list(columns), **columns}
    graph = folder / "graph.yaml"
    graph.write_text(
        "nodes: {inlet: {}, export: {}, writer: {}}\nedges: [inlet -> export -> writer]"
    )
    runnel("run", graph, input=msgpack.packb(frame), text=False, cwd=folder)
    return folder / "runnel-results"


def test_sif_has_three_fields_for_each_likely_edge(out):
    lines = [line.split("\t") for line in (out / "edges.sif").read_text("utf-8").splitlines()]
    assert [(line[0], line[2]) for line in lines] == [edge[:2] for edge in RANKED[:5]]
    assert [line[1] for line in lines[:3]] == ["represses", "activates", "regulates"]


def test_graphml_keeps_names_and_probabilities(out):
    root = ElementTree.parse(out / "edges.graphml").getroot()
    assert {node.get("id") for node in root.findall(".//{*}node")} == set(NAMES)
    edges = root.findall(".//{*}edge")
    assert [(e.get("source"), e.get("target"), float(e[0].text)) for e in edges] == RANKED[:5]


def test_graphviz_draws_each_name_as_it_is(out):
    drawn = subprocess.run(["dot", "-Tsvg", out / "edges.dot"], capture_output=True, check=True)
    groups = ElementTree.fromstring(drawn.stdout).findall(".//{*}g[@class='node']")
    assert {group.find("{*}text").text for group in groups} == set(NAMES)


def test_beeline_ranks_every_edge_and_holds_no_formula(out):
    rows = read_table(out / "rankedEdges.csv")
    assert [float(row["EdgeWeight"]) for row in rows] == [edge[2] for edge in RANKED]
    assert rows[0]["Gene2"] == "'=1+1"
