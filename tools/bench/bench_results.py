"""Writing tables, scoring a ranking, and the demo."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Bench, read_table, time_call, time_command, time_runnel
from sklearn.metrics import average_precision_score, roc_auc_score

PAIR = ["regulator", "target"]


def time_writing(bench: Bench, genes: int) -> Sequence[object]:
    out = bench.scratch / f"written-{genes}"
    sizes = ["--genes", genes, "--series", 1, "--times", 100]
    ours = time_runnel("simulate", "activity", *sizes, "--out", out)
    table = pd.read_csv(out / "series1.tsv", sep="\t", index_col=0)
    peer = time_call(partial(table.to_csv, out / "pandas.tsv", sep="\t"), repeats=1)
    return [f"{table.size:,}", ours.seconds, peer, peer / ours.seconds, ours.megabytes]


def score_with_sklearn(predictions: Path, truth: Path) -> tuple[float, float]:
    both = pd.read_csv(predictions, sep="\t").merge(pd.read_csv(truth, sep="\t"), "left", PAIR)
    labels = both["label"].notna()
    scores = both["probability"]
    return average_precision_score(labels, scores), roc_auc_score(labels, scores)


def time_scoring(bench: Bench, genes: int) -> Sequence[object]:
    random = np.random.default_rng(genes)
    names = np.array([f"G{number}" for number in range(genes)])
    regulators, targets = np.nonzero(~np.eye(genes, dtype=bool))
    pairs = pd.DataFrame({"regulator": names[regulators], "target": names[targets]})
    true = random.random(len(pairs)) < 3 / genes
    scores = np.round(1 / (1 + np.exp(3 - random.normal(3.0 * true))), 5)
    predictions, truth = bench.scratch / "edges.tsv", bench.scratch / "truth.tsv"
    pairs.assign(probability=scores).to_csv(predictions, sep="\t", index=False)
    pairs[true].assign(label=1).to_csv(truth, sep="\t", index=False)

    out = bench.scratch / f"scored-{genes}"
    ours = time_runnel("evaluate", predictions, "--truth", truth, "--out", out)
    found = {(r["task"], r["metric"]): r["value"] for r in read_table(out / "evaluation.tsv")}
    aupr, auroc = score_with_sklearn(predictions, truth)
    gap = max(
        abs(float(found["edges", "aupr"]) - aupr), abs(float(found["edges", "auroc"]) - auroc)
    )
    peer = time_call(partial(score_with_sklearn, predictions, truth))
    return [f"{len(pairs):,}", ours.seconds, peer, peer / ours.seconds, ours.megabytes, gap]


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
    bench.table(
        "Writing a table",
        "`runnel simulate activity --genes N --series 1 --times 100`, which also makes the values "
        "and waits for the disk, beside pandas' `to_csv` alone on the same table.",
        ["cells", "runnel, s", "pandas, s", "times faster", "MB"],
        [time_writing(bench, genes) for genes in (10_000, 100_000)],
    )
    start_up = time_command(sys.executable, "-c", "import pandas, sklearn.metrics").seconds
    bench.table(
        "Scoring a ranking",
        "`runnel evaluate`, from files to tables and with the skeleton too, beside pandas and "
        f"scikit-learn on the directed edges alone, without their {start_up:.2f} s of start-up.",
        ["edges", "runnel, s", "peer, s", "times faster", "MB", "largest gap in an area"],
        [time_scoring(bench, genes) for genes in (100, 500, 1580)],
    )
