"""Frames through pipes, and graphs cut between processes."""

import json
import math
import struct
import subprocess
import tempfile

import pytest
from program import PROGRAM, read_table, runnel
from server import Server, of_type, pack, unpack

from study import tables_in

BEGIN = {"type": "begin", "version": 1}


def pipeline(*commands):
    """Runs them joined by pipes. Gives their exit statuses, and what the last wrote."""
    processes = []
    for command in commands:
        before = processes[-1].stdout if processes else subprocess.DEVNULL
        arguments = [PROGRAM, *map(str, command)]
        processes.append(subprocess.Popen(arguments, stdin=before, stdout=subprocess.PIPE))
        if len(processes) > 1:
            before.close()
    output = processes[-1].communicate()[0]
    return [process.wait() for process in processes], output


def table_of(output, key):
    [table] = [f for f in map(json.loads, output.splitlines()) if f.get("key") == key]
    return table


def test_spline_and_lag_as_filters_give_the_batch_pairs(small_study, tmp_path):
    pairs = ["--known", small_study.known, "--pairs", small_study.folder / "asked.tsv"]
    statuses, output = pipeline(
        ["send", *small_study.files], ["node", "spline"], ["node", "lag", *pairs], ["cat"]
    )
    assert statuses == [0] * 4
    small_study.batch("lags", tmp_path, *pairs)
    rows, table = read_table(tmp_path / "pairs.tsv"), table_of(output, "pairs")
    assert table["target"] == [row["target"] for row in rows]
    assert table["probability"] == pytest.approx([float(row["probability"]) for row in rows])


def test_frames_pass_the_filters_that_do_not_take_them(small_study):
    send, known = ["send", *small_study.files], small_study.known
    _, direct = pipeline(send, ["node", "spline"], ["node", "lag", "--known", known], ["cat"])
    statuses, passed = pipeline(
        send,
        ["node", "pairs", known, "--known"],
        ["node", "scaling"],
        ["node", "spline"],
        ["node", "lag"],
        ["cat"],
    )
    assert statuses == [0] * 6 and table_of(passed, "pairs") == table_of(direct, "pairs")


def test_a_live_filter_answers_before_its_input_ends(small_study):
    command = [PROGRAM, "node", "kalman", "--live", *small_study.sets]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as kalman:
        kalman.stdin.write(pack(small_study.samples[0]))
        kalman.stdin.flush()
        stream = b""
        while not (answers := of_type(unpack(stream), "activity")):
            stream += kalman.stdout.read1() or pytest.fail("it ended without an answer")
        kalman.communicate(pack(*small_study.samples))
    assert answers[0]["estimate"] == "online" and kalman.returncode == 0


def test_a_failure_upstream_fails_all_that_follows(tmp_path):
    statuses, output = pipeline(["send", tmp_path / "absent.tsv"], ["node", "spline"], ["cat"])
    assert statuses == [1, 1, 1] and output == b""


@pytest.mark.parametrize(
    ("stream", "words"),
    [
        (pack(BEGIN, {"type": "x"}), "stops short"),
        (pack(BEGIN, {"type": "end"}), "stops short"),
        (pack(BEGIN, BEGIN, {"type": "end", "last": True}), "stops short"),
        (pack({"type": "x"}, {"type": "x"})[:-1], "frame 2: the stream ends in the middle"),
        (pack(BEGIN | {"version": 2}), "version 2"),
        (b"gene\t0\t1\n", "runnel send"),
    ],
)
def test_a_broken_stream_never_passes_for_a_finished_one(stream, words):
    assert words.encode() in runnel("cat", input=stream, text=False, status=1).stderr


def test_cat_prints_each_frame_as_json(tmp_path):
    frame = {"type": "x", "n": [1, 0.1, None, True], "v": struct.pack("<2d", 2.5, math.nan)}
    frame |= {"": "padding", "t": {"codes": struct.pack("<2I", 0, 7)}, "bytes": b"a\n\xff"}
    (tmp_path / "frames").write_bytes(pack(frame, {"type": "end"}))
    assert runnel("cat", tmp_path / "frames").stdout == (
        '{"type":"x","n":[1,0.1,null,true],"v":[2.5,null],"t":{"codes":[0,7]},'
        '"bytes":"a\\n\\\\xFF"}\n{"type":"end"}\n'
    )


def test_files_and_the_null_device_are_streams_too(small_study, tmp_path):
    with open(tmp_path / "frames", "w+b") as file:
        subprocess.run([PROGRAM, "send", *small_study.files], stdout=file, check=True)
        file.seek(0)
        assert len(runnel("cat", stdin=file).stdout.splitlines()) == len(small_study.samples) + 1
    assert runnel("cat", stdin=subprocess.DEVNULL).stdout == ""


def test_sending_to_no_server_fails(small_study, tmp_path):
    arguments = ["--socket", "absent", "--set", "outlet.wait=0"]
    done = runnel("send", *small_study.files, *arguments, cwd=tmp_path, status=1)
    assert "cannot connect" in done.stderr


@pytest.fixture(scope="module")
def uncut(small_study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("uncut")
    small_study.batch("analyze", folder, *small_study.sets, "--known", small_study.known)
    return folder


@pytest.mark.parametrize(
    "nodes", ["loader", "ledger", "scaling sets", "kalman", "spline", "lag", "network", "results"]
)
def test_any_edge_can_be_cut(small_study, uncut, tmp_path, nodes):
    command = ["analyze", *small_study.files, *small_study.sets, "--known", small_study.known]
    with tempfile.TemporaryDirectory() as cuts:
        command += ["--out", tmp_path, "--set", f"cuts={cuts}", "--set"]
        with subprocess.Popen([PROGRAM, *command, f"only={nodes}"]) as other:
            runnel(*command, f"without={nodes}")
    assert other.returncode == 0 and tables_in(tmp_path) == tables_in(uncut)
    record = (uncut / "run.json").read_text()
    assert json.loads(record)["notes"] and (tmp_path / "run.json").read_text() == record


def test_a_failure_crosses_a_cut(small_study, tmp_path):
    with tempfile.TemporaryDirectory() as cuts:
        command = ["activity", *small_study.files, tmp_path / "absent.tsv", *small_study.sets]
        command += ["--out", tmp_path / "out", "--set", f"cuts={cuts}", "--set"]
        with subprocess.Popen([PROGRAM, *command, "only=loader"]) as other:
            runnel(*command, "without=loader", status=1)
    assert other.returncode == 1 and not (tmp_path / "out").exists()


def test_answers_and_ends_cross_a_cut_in_a_server(small_study, tmp_path):
    with tempfile.TemporaryDirectory() as cuts:
        command = ["--graph", "activity", *small_study.sets, "--state", tmp_path / "state"]
        command += ["--out", tmp_path / "out", "--set", f"cuts={cuts}", "--set"]
        with (
            subprocess.Popen([PROGRAM, "serve", *command, "only=scaling"]) as other,
            Server(*command, "without=scaling") as server,
        ):
            for half in (small_study.samples[::2], small_study.samples[1::2]):
                assert len(of_type(server.connect().ask(*half), "activity")) == len(half)
    assert other.returncode == 0
    batch = small_study.batch("activity", tmp_path / "batch", *small_study.sets)
    assert tables_in(tmp_path / "out") == batch
