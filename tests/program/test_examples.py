"""The programs in tools/examples."""

import os
import re
import subprocess
import sys

import pytest
from program import BUILD, ROOT, TIMEOUT, read_table
from server import Server

EXAMPLES = ROOT / "tools/examples"


def output_of(*command):
    environment = os.environ | {"RETICULATE_PYTHON": sys.executable}
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_push_prints_an_estimate_for_each_sample():
    rows = re.findall(r"(\d+) min: .* (\S+), .* (\S+)", output_of(BUILD / "tools/examples/push"))
    assert len(rows) == 6
    for minutes, heat, ribosome in ([float(cell) for cell in row] for row in rows):
        assert (heat, ribosome) == pytest.approx((0.05 * minutes, -0.03 * minutes), abs=0.15)


def test_the_hosts_loop_carries_a_run():
    assert output_of(BUILD / "tools/examples/host_loop") == "growth: 5 samples of 3 genes\n"


def test_a_hosts_node_runs():
    counts = re.findall(r": (\d+) above", output_of(BUILD / "tools/examples/node"))
    assert len(counts) == 6 and all(0 < int(count) < 200 for count in counts)


@pytest.fixture
def served(small_study, tmp_path):
    """A socket, and a table whose times are bare numbers."""
    table = tmp_path / "heat.tsv"
    table.write_text(small_study.files[0].read_text().replace("min", ""))
    arguments = [*small_study.sets, "--state", tmp_path / "state", "--out", tmp_path / "out"]
    with Server("--graph", "activity", *arguments) as server:
        yield server.path, table


def test_the_python_client(served):
    output = output_of(sys.executable, EXAMPLES / "client.py", *served)
    assert output.count("on disk") == output.count("leads with") == 8


@pytest.mark.slow
def test_the_r_client(served, tmp_path):
    _, *lines = output_of("Rscript", EXAMPLES / "client.R", *served).splitlines()
    ranked = read_table(tmp_path / "out/processes.tsv")
    assert len(lines) == len(ranked) > 0
    for line, row in zip(lines, ranked, strict=True):
        assert " ".join(line.split()[:-1]) == f"heat {row['process']} {row['rank']}"
