"""The command line itself: help, mistakes, signals and the terminal."""

import os
import pty
import re
import signal
import subprocess

import pytest
from program import PROGRAM, ROOT, runnel

GRAPHS = sorted(
    str(path.relative_to(ROOT / "graphs").with_suffix(""))
    for path in (ROOT / "graphs").rglob("*.yaml")
    if "parts" not in path.relative_to(ROOT).parts
)


@pytest.mark.parametrize("graph", GRAPHS)
def test_each_shipped_graph_checks_and_has_an_example(graph):
    assert runnel("check", graph).stdout == f"{graph}: ok\n"
    assert "\nExample:\n  " in runnel("run", graph, "--help").stdout


def test_each_command_has_help_with_an_example():
    commands = re.findall(r"(?m)^  ([a-z]+)  ", runnel("--help").stdout)
    promised = "demo analyze activity lags network evaluate serve run check nodes node send cat"
    assert set(commands) >= {*promised.split(), "simulate", "merge", "inspect"}
    for command in commands:
        assert f"runnel {command}" in runnel(command, "--help").stdout.split("Example:")[1]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("netwrok", 'did you mean "network"?'),
        ("network a.tsv --max-parnets 2", "did you mean --max-parents?"),
        ("network a.tsv --score bde", "bdeu"),
        ("network a.tsv --threads 0", "from 1 to"),
        ("network a.tsv --seed", "needs a value"),
        ("network a.tsv --set network.nope=1", 'no option "nope"'),
        ("network", "--static"),
        ("activity a.tsv", "--sets"),
        ("nodes splin", 'did you mean "spline"?'),
        ("run no-such-graph", "neither"),
    ],
)
def test_wrong_usage_is_status_2_with_a_way_out(arguments, said):
    done = runnel(*arguments.split(), status=2)
    assert said in done.stderr
    assert done.stdout == ""


def test_a_bad_graph_file_is_named_with_its_line(tmp_path):
    (tmp_path / "part.yaml").write_text("nodes:\n  spline: {}\n  lag: {grids: 3}\n")
    (tmp_path / "whole.yaml").write_text("include: part.yaml\n")
    assert "part.yaml:3: " in runnel("check", tmp_path / "whole.yaml", status=1).stderr


def test_ctrl_c_stops_a_run_and_leaves_nothing(tmp_path):
    fifo = tmp_path / "slow.tsv"
    os.mkfifo(fifo)
    process = subprocess.Popen([PROGRAM, "network", fifo, "--out", tmp_path / "out"])
    # Opening returns once the run is reading, and it can then never finish by itself.
    with open(fifo, "w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == -signal.SIGINT
    assert list(tmp_path.iterdir()) == [fifo]


def on_terminal(**environment):
    ours, theirs = pty.openpty()
    subprocess.run([PROGRAM, "nope"], stderr=theirs, env={"TERM": "xterm", **environment})
    os.close(theirs)
    with open(ours, "rb", buffering=0) as screen:
        return screen.read(4096)


def test_colour_only_on_a_terminal_and_never_from_the_user():
    assert b"\x1b[" in on_terminal()
    assert b"\x1b" not in on_terminal(NO_COLOR="1")
    assert "\x1b" not in runnel("\x1b[2J", status=2).stderr


def test_quiet_leaves_only_results(tmp_path):
    done = runnel("demo", "--quiet", "--out", tmp_path)
    assert done.stderr == ""
    assert done.stdout != ""


def test_a_full_standard_output_is_a_failure():
    with open("/dev/full", "w") as full:
        assert subprocess.run([PROGRAM, "nodes"], stdout=full).returncode == 1
