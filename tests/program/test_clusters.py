"""Real shards, by hand and through Snakemake, against the single process."""

import json
import os
import subprocess

import pytest
from program import PROGRAM, ROOT, TIMEOUT, read_folder, runnel


def tables(folder):
    files = read_folder(folder)
    return {name: files[name] for name in files if name not in ("run.json", "report.html")}


def screen(data):
    runnel("simulate", "lags", "--genes", 150, "--series", 3, "--regulators", 7, "--out", data)
    return ["lags", *sorted(data.glob("series*.tsv")), "--known", data / "known.tsv"]


def asked_pairs(data):
    return [*screen(data), "--pairs", data / "asked.tsv"]


def network(data):
    runnel("simulate", "network", "--genes", 20, "--out", data)
    return ["network", data / "series1.tsv", "--truth", data / "truth_edges.tsv"]


@pytest.mark.parametrize(
    ("job", "count"), [(screen, 3), (screen, 9), (asked_pairs, 2), (network, 3), (network, 23)]
)
def test_merged_shards_equal_the_single_run(tmp_path, job, count):
    command = job(tmp_path / "data")
    runnel(*command, "--out", tmp_path / "single")
    parts = [tmp_path / f"part{number}" for number in range(1, count + 1)]
    for number, part in enumerate(parts, 1):
        runnel(*command, "--shard", f"{number}/{count}", "--threads", number, "--out", part)
    runnel("merge", *reversed(parts), "--out", tmp_path / "merged")
    assert tables(tmp_path / "merged") == tables(tmp_path / "single")


def test_each_shard_may_have_the_input_in_a_folder_of_its_own(tmp_path):
    for number in (1, 2):
        command = screen(tmp_path / f"scratch{number}")
        done = runnel(*command, "--shard", f"{number}/2", "--out", tmp_path / f"part{number}")
        assert f"only shard {number}/2" in done.stderr
    runnel(*screen(tmp_path / "scratch1"), "--out", tmp_path / "single")
    assert "only shard" not in runnel("merge", "part1", "part2", "--out=all", cwd=tmp_path).stderr
    assert tables(tmp_path / "all") == tables(tmp_path / "single")
    inputs = json.loads((tmp_path / "all/run.json").read_text())["inputs"]
    assert "scratch1" in inputs[0]["file"]


def test_the_merge_can_take_another_truth(tmp_path):
    runnel(*network(tmp_path), "--shard", "1/1", "--out", tmp_path / "part")
    (tmp_path / "other.tsv").write_text("G01\tG02\t1\n")
    assert "1 true of 380" in runnel("merge", "part", "--truth", "other.tsv", cwd=tmp_path).stdout


@pytest.mark.parametrize("changed", ["series1.tsv", "known.tsv", "asked.tsv"])
def test_a_file_that_changed_between_shards_is_noticed(tmp_path, changed):
    command = asked_pairs(tmp_path)
    runnel(*command, "--shard", "1/2", "--out", tmp_path / "a")
    lines = (tmp_path / changed).read_text().splitlines(keepends=True)
    (tmp_path / changed).write_text("".join(lines[:-1]))
    runnel(*command, "--shard", "2/2", "--out", tmp_path / "b")
    done = runnel("merge", "a", "b", status=1, cwd=tmp_path)
    assert "what their input files held" in done.stderr


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "1/", "-1/2", "1/2/3"])
def test_a_wrong_shard_is_wrong_usage(tmp_path, shard):
    done = runnel(*network(tmp_path), f"--shard={shard}", status=2, cwd=tmp_path)
    assert "I/N" in done.stderr


# Stands in for runnel. It logs each call, and the first job for shard 2 dies with its folder begun.
KILLED_ONCE = """#!/bin/sh
echo "$*" >> calls
case "$*" in *"--shard 2/3"*)
    if mkdir killed 2> /dev/null; then
        mkdir -p runnel-parts/2-of-3/.runnel-new
        kill -9 $$
    fi
esac
exec "$REAL_RUNNEL" "$@"
"""


@pytest.mark.slow
def test_snakemake_recovers_from_a_killed_job(tmp_path):
    odd = "it's {a} $(touch ran); b"
    screen(tmp_path / odd)
    (tmp_path / "series").mkdir()
    for file in (tmp_path / odd).glob("series*.tsv"):
        file.rename(tmp_path / "series" / file.name)
    command = ["lags", tmp_path / "series", "--known", tmp_path / odd / "known.tsv"]
    runnel(*command, "--out", tmp_path / "single")
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(KILLED_ONCE)
    wrapper.chmod(0o755)
    job = {"command": command, "shards": 3, "out": f"out {odd}", "runnel": wrapper}
    (tmp_path / "job.json").write_text(json.dumps(job, default=str))

    def snakemake():
        """Its exit status, and how many shards it started."""
        (tmp_path / "calls").write_text("")
        workflow = ["--snakefile", ROOT / "tools/cluster/Snakefile", "--configfile", "job.json"]
        done = subprocess.run(
            ["snakemake", *workflow, "--cores", "3", "--keep-going"],
            cwd=tmp_path,
            env={**os.environ, "REAL_RUNNEL": str(PROGRAM), "XDG_CACHE_HOME": str(tmp_path)},
            timeout=TIMEOUT,
        )
        return done.returncode, (tmp_path / "calls").read_text().count("--shard")

    assert snakemake() == (1, 3)
    assert not (tmp_path / job["out"]).exists()
    assert snakemake() == (0, 1)
    assert tables(tmp_path / job["out"]) == tables(tmp_path / "single")
    assert not (tmp_path / "ran").exists()
    with open(tmp_path / "series/series1.tsv", "a") as series:
        series.write("# edited\n")
    assert snakemake() == (0, 3)
