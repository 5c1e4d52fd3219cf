"""The output folder: whole or not at all, and never a mix of two runs."""

import json
import resource
import shutil
import signal

import pytest
from program import read_folder, runnel


def simulate(model, out, *options, **how):
    return runnel("simulate", model, "--out", out, *options, **how)


def fill_disk():
    """Writes past 20 kB fail, as they would on a full disk."""
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


def test_bytes_do_not_depend_on_threads_or_folder(tmp_path):
    size = ["--genes", 40_000, "--series", 1]
    simulate("activity", tmp_path / "a", *size, "--threads", 1)
    simulate("activity", tmp_path / "deep" / "er" / "b", *size, "--threads", 3)
    files = read_folder(tmp_path / "a")
    assert files == read_folder(tmp_path / "deep" / "er" / "b")
    genes = [line.split(b"\t")[0] for line in files["series1.tsv"].splitlines()[1:]]
    assert genes == [b"G%05d" % (number + 1) for number in range(40_000)]


def test_the_record_names_the_run_and_its_files(tmp_path):
    simulate("network", tmp_path, "--seed", 7, "--genes", 5)
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["graph"], record["seed"], record["format"]) == ("simulate", 7, 1)
    assert record["options"]["simulate.genes"] == 5
    assert sorted(record["files"]) == list(read_folder(tmp_path))


def test_a_full_disk_leaves_no_new_folder(tmp_path):
    done = simulate("study", tmp_path / "new" / "out", status=1, preexec_fn=fill_disk)
    assert "series" in done.stderr and "File too large" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_earlier_results_alone(tmp_path):
    simulate("network", tmp_path)
    before = read_folder(tmp_path)
    simulate("study", tmp_path, status=1, preexec_fn=fill_disk)
    assert read_folder(tmp_path) == before


@pytest.mark.parametrize("out", ["file", "file/below", "dangling"])
def test_an_unusable_folder_is_refused_before_the_work(tmp_path, out):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "dangling").symlink_to("nowhere")
    done = runnel("merge", "absent", "--out", out, status=1, cwd=tmp_path)
    assert out in done.stderr and "--out" in done.stderr and "absent" not in done.stderr
    assert (tmp_path / "file").read_text() == "mine"


def test_the_same_command_again_replaces_its_results(tmp_path):
    simulate("network", tmp_path / "fresh", "--seed", 2)
    simulate("network", tmp_path / "used", "--seed", 1)
    (tmp_path / "used" / "notes.txt").write_text("mine")
    simulate("network", tmp_path / "used", "--seed", 2)
    assert read_folder(tmp_path / "used") == {
        **read_folder(tmp_path / "fresh"),
        "notes.txt": b"mine",
    }


def test_another_kind_of_run_sets_the_earlier_one_aside(tmp_path):
    simulate("activity", tmp_path)
    before = read_folder(tmp_path)
    assert "earlier-1" in simulate("network", tmp_path).stderr
    assert read_folder(tmp_path / "earlier-1") == before
    listed = json.loads((tmp_path / "run.json").read_text())["files"]
    assert {path.name for path in tmp_path.iterdir()} == {*listed, "earlier-1"}


def test_a_file_of_the_users_is_never_overwritten(tmp_path):
    (tmp_path / "sets.gmt").write_text("mine")
    (tmp_path / "run.json").write_text('{"files": ["other"]}')
    (tmp_path / "other").write_text("mine too")
    simulate("activity", tmp_path)
    assert list(read_folder(tmp_path / "earlier-1")) == ["run.json", "sets.gmt"]
    assert (tmp_path / "earlier-1" / "sets.gmt").read_text() == "mine"
    assert (tmp_path / "other").read_text() == "mine too"


def test_what_a_killed_run_left_is_cleared_or_kept(tmp_path):
    for staging, text in [(".runnel-new", "half"), (".runnel-old", "the only copy")]:
        (tmp_path / staging).mkdir()
        (tmp_path / staging / "series1.tsv").write_text(text)
    simulate("network", tmp_path)
    assert not list(tmp_path.glob(".runnel*"))
    assert read_folder(tmp_path / "earlier-1") == {"series1.tsv": b"the only copy"}


def test_a_result_never_replaces_an_input_and_simulated_data_stay(tmp_path):
    simulate("activity", tmp_path)
    data = read_folder(tmp_path)
    del data["run.json"]
    command = ["activity", "series1.tsv", "--sets", "sets.gmt", "--out", "."]
    assert "sets-new.gmt" in runnel(*command, cwd=tmp_path).stderr
    assert list(read_folder(tmp_path / "earlier-1")) == ["run.json"]
    shutil.rmtree(tmp_path / "earlier-1")
    first = read_folder(tmp_path)
    assert data.items() <= first.items() and "sets-new.gmt" in first
    runnel(*command, cwd=tmp_path)
    assert read_folder(tmp_path) == first
