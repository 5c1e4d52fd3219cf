"""The merge, on shards that are written here to the documented format."""

import json
import random
import struct
import zlib
from pathlib import Path

import msgpack
import pytest
from program import read_table, runnel


def table(key, **columns):
    return {"type": "table", "key": key, "columns": list(columns), **columns}


def split(key, **rule):
    return {"type": "split", "key": key, **rule}


def write_part(folder, index, frames=(), count=2, run=None, **changes):
    frames = [msgpack.packb(frame) for frame in frames]
    part = {
        "type": "shard",
        "version": 1,
        "index": index,
        "count": count,
        "inputs": "0",
        "run": {"seed": 5, "options": {"lag.best": 50}, "notes": [f"note {index}"], **(run or {})},
        "frames": frames,
        "checksum": zlib.crc32(b"".join(frames)),
        **changes,
    }
    folder.mkdir()
    (folder / "shard.msgpack").write_bytes(msgpack.packb(part))
    return folder


def merge(tmp_path, *parts):
    folders = [
        write_part(tmp_path / str(index), index, frames, len(parts))
        for index, frames in enumerate(parts)
    ]
    runnel("merge", *reversed(folders), "--out", tmp_path / "out")
    return tmp_path / "out"


def refusal(tmp_path, *folders):
    done = runnel("merge", *folders, "--out", tmp_path / "out", status=1)
    assert not (tmp_path / "out").exists()
    return done.stderr


def test_rows_are_sorted_by_exact_values_cut_and_followed(tmp_path):
    def part(targets, scores):
        return [
            table("best", regulator=["r"] * len(targets), target=targets, score=scores),
            split("best", order="-score target", limit=4),
            table("detail", regulator=["r"] * 2 * len(targets), target=targets * 2),
            split("detail", follows="best", limit=2),
        ]

    parts = (
        part(["d", "c", "a"], [0.5, 0.5, None]),
        part([], []),
        part(["e", "b"], [0.5 + 1e-12, 0]),
    )
    out = merge(tmp_path, *parts)
    assert [row["target"] for row in read_table(out / "best.tsv")] == list("ecdb")
    assert [row["target"] for row in read_table(out / "detail.tsv")] == list("eecc")


def test_rows_come_in_the_order_of_a_plain_sort(tmp_path):
    draw = random.Random(1).choice
    rows = [(draw(["a", "B", "é", None]), draw([-1, 0, 2.5, None]), n) for n in range(200)]
    parts = [
        [
            table("t", **dict(zip("xyn", zip(*rows[at : at + 50], strict=True), strict=True))),
            split("t", order="-x y"),
        ]
        for at in range(0, 200, 50)
    ]
    rows.sort(key=lambda row: (row[1] is None, row[1]))
    rows.sort(key=lambda row: (row[0] is not None, row[0]), reverse=True)
    merged = read_table(merge(tmp_path, *parts) / "t.tsv")
    assert [(row["x"], int(row["n"])) for row in merged] == [(x or "NA", n) for x, _, n in rows]


def test_what_differs_only_by_rounding_counts_once(tmp_path):
    def part(value):
        vector = struct.pack("<d", value)
        scores = {"task": "t", "method": "m", "predicted": vector, "observed": vector}
        return [table("timescales", factor=vector), {"type": "scores", "key": "k", **scores}]

    out = merge(tmp_path, part(2), part(2 + 4e-7))
    assert read_table(out / "timescales.tsv") == [{"factor": "2"}]
    assert {r["metric"]: r["value"] for r in read_table(out / "evaluation.tsv")}["count"] == "1"
    apart = write_part(tmp_path / "apart", 1, part(2.001))
    assert "differ in" in runnel("merge", tmp_path / "0", apart, cwd=tmp_path, status=1).stderr


def test_the_whole_has_converged_only_if_every_part_has(tmp_path):
    def part(*values):
        convergence = dict(
            zip(["converged", "verdict", "sweeps", "unsettled"], values, strict=True)
        )
        return [{"type": "facts", "key": "network", "facts": {"convergence": convergence}}]

    out = merge(
        tmp_path, part(True, "yes", 9, 0), part(False, "no", 70, 2), part(False, "no", 8, 2)
    )
    record = json.loads((out / "run.json").read_text())
    assert list(record["convergence"].values()) == [False, "no (in shard 2/3)", 70, 4]
    assert record["seed"] == 5 and record["notes"] == ["note 0", "note 1", "note 2"]
    assert "<code>seed</code> 5<li><code>lag.best</code> 50" in (out / "report.html").read_text()


def test_held_out_scores_are_joined_before_they_are_scored(tmp_path):
    def part(miss):
        vectors = {"predicted": struct.pack("<d", miss), "observed": struct.pack("<d", 0)}
        return [{"type": "scores", "key": "k", "task": "t", "method": "m", **vectors}]

    rows = read_table(merge(tmp_path, part(1), part(3)) / "evaluation.tsv")
    assert {row["metric"]: row["value"] for row in rows} == {"mse": "5", "count": "2"}


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"index": 0}, "shard 1/2 is repeated"),
        ({"count": 3}, "number of shards"),
        ({"run": {"seed": 6}}, "seed"),
        ({"run": {"options": {"lag.best": 9}}}, "lag.best"),
        ({"run": {"options": {"lag.best": 50, "lag.grid": 9}}}, "lag.grid"),
        ({"inputs": "1"}, "input files"),
        ({"frames": [table("timescales", factor=[2])]}, "timescales"),
        ({"frames": []}, "timescales"),
        ({"checksum": 1}, "damaged"),
        ({"index": 2}, "damaged"),
        ({"version": 2}, "version 2"),
    ],
)
def test_parts_that_do_not_belong_together_are_refused(tmp_path, second, cause):
    frames = [table("timescales", factor=[1])]
    first = write_part(tmp_path / "a", 0, frames)
    other = write_part(tmp_path / "b", **{"index": 1, "frames": frames, **second})
    assert cause in refusal(tmp_path, first, other)


def test_missing_unfinished_and_truncated_parts_are_named(tmp_path):
    part = write_part(tmp_path / "a", 1, count=3)
    assert "2 of 3 shards are missing: 1/3, 3/3" in refusal(tmp_path, part)
    assert "no finished shard" in refusal(tmp_path, part, tmp_path)
    whole = (part / "shard.msgpack").read_bytes()
    for size in [0, len(whole) // 2]:
        (part / "shard.msgpack").write_bytes(whole[:size])
        assert "cut short" in refusal(tmp_path, part)


def test_a_stored_shard_of_version_1_is_still_read(tmp_path):
    stored = Path(__file__).parent / "shard_v1"
    runnel("merge", stored, "--out", tmp_path)
    assert (tmp_path / "edges.tsv").read_bytes() == (stored / "edges.tsv").read_bytes()
