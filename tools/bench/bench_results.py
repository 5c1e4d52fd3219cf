"""Writing tables, scoring a ranking, and the demo."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgpack
import numpy as np
import pandas as pd
import scoring_peer
from harness import PROGRAM, Bench, read_table, time_call, time_command, time_runnel


def wide_table(rows: int) -> pd.DataFrame:
    values = np.random.default_rng(rows).normal(size=(rows, 100)).round(6)
    table = pd.DataFrame(values).add_prefix("sample")
    table.insert(0, "gene", [f"G{number}" for number in range(rows)])
    return table


def long_table(rows: int) -> pd.DataFrame:
    processes = [f"response to stimulus {number}" for number in range(1000)]
    keys = [[f"series{number}" for number in range(rows // 20_000)], np.arange(20) * 7.5, processes]
    table = pd.MultiIndex.from_product(keys, names=["series", "time", "process"]).to_frame(False)
    activity, sd = np.random.default_rng(rows).normal(size=(2, rows)).round(6)
    return table.assign(activity=activity, sd=abs(sd))


def frame_column(column: pd.Series) -> object:
    if column.dtype == float:
        return column.to_numpy().tobytes()
    codes, levels = column.factorize()
    return {"levels": list(levels), "codes": codes.astype("<u4").tobytes()}


def time_writing(bench: Bench, shape: str, table: pd.DataFrame) -> Sequence[object]:
    frame, out = bench.scratch / "frame", bench.scratch / "written"
    columns = {name: frame_column(table[name]) for name in table}
    frame.write_bytes(
        msgpack.packb({"type": "table", "key": "ours", "columns": list(table), **columns})
    )
    ours = time_command("sh", "-c", '"$0" node writer --out "$1" < "$2"', PROGRAM, out, frame)
    peer = time_call(partial(table.to_csv, out / "pandas.tsv", sep="\t", index=False), repeats=1)
    pd.testing.assert_frame_equal(pd.read_csv(out / "ours.tsv", sep="\t"), table, atol=1e-12)
    return [shape, f"{table.size:,}", ours.seconds, peer, peer / ours.seconds, ours.megabytes]


def read_figures(folder: Path) -> dict[tuple[str, str], float]:
    rows = read_table(folder / "evaluation.tsv")
    return {(row["task"], row["metric"]): float(row["value"]) for row in rows}


def time_scoring(bench: Bench, genes: int, gold_standard: bool) -> Sequence[object]:
    random = np.random.default_rng(genes)
    names = np.array([f"G{number}" for number in range(genes)])
    regulators, targets = np.nonzero(~np.eye(genes, dtype=bool))
    pairs = pd.DataFrame({"regulator": names[regulators], "target": names[targets]})
    true = random.random(len(pairs)) < 3 / genes
    scores = np.round(1 / (1 + np.exp(3 - random.normal(3.0 * true))), 5)
    predictions, truth = bench.scratch / "edges.tsv", bench.scratch / "truth.tsv"
    ranked = pairs.assign(probability=scores).sort_values("probability", ascending=False)
    ranked.to_csv(predictions, sep="\t", index=False)
    pairs.assign(label=true.astype(int))[true | gold_standard].to_csv(truth, sep="\t", index=False)

    out, peer_out = bench.scratch / "scored", bench.scratch / "scored-by-peer"
    ours = time_runnel("evaluate", predictions, "--truth", truth, "--out", out)
    whole = time_command(sys.executable, scoring_peer.__file__, predictions, truth, peer_out)
    imported = time_call(partial(scoring_peer.score, predictions, truth, peer_out))
    found = read_figures(out)
    gap = max(abs(found[key] - value) for key, value in read_figures(peer_out).items())
    return [
        f"{len(pairs):,}",
        "every pair" if gold_standard else "true pairs",
        ours.seconds,
        whole.seconds / ours.seconds,
        imported / ours.seconds,
        ours.megabytes,
        whole.megabytes,
        gap,
    ]


def run_demo(bench: Bench, seed: int) -> Sequence[object]:
    out = bench.scratch / f"demo-{seed}"
    timing = time_runnel("demo", "--seed", seed, "--out", out)
    rows = read_table(out / "evaluation.tsv")
    found = {(r["task"], r["metric"]): float(r["value"]) for r in rows if r["method"] == "runnel"}
    wanted = [
        ("activity", "correlation"),
        ("activity", "coverage"),
        ("pairs", "aupr"),
        ("lags", "median_error"),
        ("edges", "aupr"),
    ]
    return [seed, timing.seconds, *(found[key] for key in wanted)]


def main(bench: Bench) -> None:
    bench.table(
        "The demo",
        "`runnel demo --seed N`, from start to report, and how well it finds what it planted.",
        ["seed", "s", "activity: r", "coverage", "pairs: AUPR", "lag error, min", "edges: AUPR"],
        [run_demo(bench, seed) for seed in (1, 101, 102)],
    )
    sizes = [("wide", wide_table, (10_000, 100_000)), ("long", long_table, (200_000, 2_000_000))]
    bench.table(
        "Writing a table",
        "`runnel node writer < FRAME`, which also starts, reads the frame and waits for the disk, "
        "beside pandas' `to_csv` alone on the same values. A wide table has 100 columns of "
        "numbers, and a long one the columns of `activity.tsv`.",
        ["shape", "cells", "runnel, s", "pandas, s", "times faster", "MB"],
        [time_writing(bench, shape, make(n)) for shape, make, rows in sizes for n in rows],
    )
    cases = [(100, False), (500, False), (1580, False), (1580, True)]
    bench.table(
        "Scoring a ranking",
        "`runnel evaluate` beside pandas and scikit-learn (`tools/bench/scoring_peer.py`). Both "
        "read the two files, score the edges and the skeleton, and write the figures and curves. "
        "runnel is always timed as a whole command; the peer also after its imports.",
        [
            "edges",
            "the truth lists",
            "runnel, s",
            "times faster",
            "after imports",
            "MB",
            "peer, MB",
            "largest gap in a figure",
        ],
        [time_scoring(bench, genes, gold_standard) for genes, gold_standard in cases],
    )
