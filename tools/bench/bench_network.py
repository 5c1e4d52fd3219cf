"""Networks: accuracy and speed beside dynGENIE3's method and bnlearn, and growth with size."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from harness import DATA, Bench, Timing, read_table, time_command, time_runnel
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import average_precision_score

NETWORKS = DATA / "networks"
RSCRIPT = os.environ.get("BNLEARN_RSCRIPT", "Rscript")

Edges = dict[tuple[str, str], float]
Matrix = NDArray[np.float64]


def read_edges(path: Path) -> Edges:
    return {(r["regulator"], r["target"]): float(r["probability"]) for r in read_table(path)}


def read_truth(path: Path) -> set[tuple[str, str]]:
    """From a list of edges with or without a header, or from an adjacency matrix."""
    if path.suffix == ".csv":
        matrix = pd.read_csv(path)
        return {(matrix.columns[i], matrix.columns[j]) for i, j in np.argwhere(matrix.to_numpy())}
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    return {(row[0], row[1]) for row in rows if row[2] != "0" and row[0] != "regulator"}


def aupr(edges: Edges, truth: Path, skeleton: bool = False) -> float:
    true = read_truth(truth)
    if skeleton:
        edges = {(a, b): p + edges[b, a] for (a, b), p in edges.items() if a < b}
        true |= {(b, a) for a, b in true}
    return float(average_precision_score([edge in true for edge in edges], list(edges.values())))


def infer(bench: Bench, *arguments: object, repeats: int = 1) -> tuple[Edges, Timing, bool]:
    out = bench.scratch / "network"
    shutil.rmtree(out, ignore_errors=True)
    timing = time_runnel("network", *arguments, "--quiet", "--out", out, repeats=repeats)
    verdict = json.loads((out / "run.json").read_text())["convergence"]
    return read_edges(out / "edges.tsv"), timing, verdict["converged"]


def read_series(path: Path) -> list[pd.DataFrame]:
    """Each series as times by genes, from the DREAM layout or the simulator's."""
    table = pd.read_csv(path, sep="\t", index_col=0)
    if table.index.name != "Time":
        table = table.T.set_axis([float(name.split("min")[0]) for name in table.columns])
        return [table.interpolate("index", limit_direction="both")]
    starts = np.cumsum(np.diff(table.index, prepend=np.inf) < 0)
    return [series for _, series in table.groupby(starts)]


def importances(levels: Matrix, made: Matrix, target: int) -> Matrix:
    forest = RandomForestRegressor(100, max_features=1.0, random_state=1).fit(levels, made)
    shares: Matrix = forest.feature_importances_
    shares[target] = 0
    return shares / max(float(shares.sum()), 1e-12)


def forests(files: Sequence[Path]) -> tuple[Edges, float]:
    """dynGENIE3's method: forests on each gene's slope plus its decay. Also the seconds taken."""
    series = [one for path in files for one in read_series(path)]
    genes = list(series[0].columns)
    start = time.perf_counter()
    levels = np.vstack([one.to_numpy()[:-1] for one in series])
    gaps = np.concatenate([np.diff(one.index) for one in series])
    slopes = np.vstack([np.diff(one.to_numpy(), axis=0) for one in series]) / gaps[:, None]
    # The decay rate of each gene, by least squares: log ratios have no half-life to read off.
    centred = levels - levels.mean(axis=0)
    decay = np.maximum(-(centred * slopes).sum(axis=0) / (centred**2).sum(axis=0), 0)
    made = slopes + decay * levels
    rows = Parallel(-1)(delayed(importances)(levels, made[:, i], i) for i in range(len(genes)))
    pairs = [(i, j) for i in range(len(genes)) for j in range(len(genes)) if i != j]
    return {(genes[j], genes[i]): rows[i][j] for i, j in pairs}, time.perf_counter() - start


def dream4(size: int, number: int, kind: str) -> Path:
    folder = NETWORKS / "dream4" / f"insilico_size{size}_{number}"
    return next(folder.glob(f"*{kind}*.tsv"))


def real_time_series(bench: Bench) -> None:
    cases = [
        (
            f"DREAM4 size {size}, network {n}",
            [dream4(size, n, "timeseries")],
            dream4(size, n, "Gold"),
        )
        for size in (10, 100)
        for n in (1, 2, 3)
    ]
    irma, clock = NETWORKS / "irma", NETWORKS / "arabidopsis"
    cases.append(("IRMA", sorted(irma.glob("*timeseries.tsv")), irma / "cantone_goldstandard.tsv"))
    for noise in ("low", "high"):
        files = [clock / f"millar10_simulated_{noise}noise_timeseries.tsv"]
        cases.append((f"Clock model, {noise} noise", files, clock / "millar10_goldstandard.tsv"))
    rows = []
    for name, files, truth in cases:
        edges, timing, converged = infer(bench, *files, repeats=3)
        row: list[object] = [name, aupr(edges, truth), timing.seconds, "yes" if converged else "no"]
        if "100" in name and not name.endswith("1"):
            rows.append([*row, None, None, None])
            continue
        peer, seconds = forests(files)
        rows.append([*row, aupr(peer, truth), seconds, seconds / timing.seconds])
    bench.table(
        "Networks from time series",
        "`runnel network FILE...`, whole, beside dynGENIE3's method (scikit-learn forests of 100"
        " trees a target, all genes tried at each split, on all cores, fitting only). The forests"
        " run on one network of size 100. The model was developed on these data.",
        [
            "data",
            "AUPR",
            "seconds",
            "converged",
            "forests' AUPR",
            "forests' seconds",
            "times faster",
        ],
        rows,
    )


def steady_states(bench: Bench) -> None:
    rows = []
    for number in (1, 2, 3):
        timed: list[object] = [dream4(100, number, "timeseries")]
        static = ["--static", dream4(100, number, "multifactorial")]
        knockouts = ["--knockouts", dream4(100, number, "knockouts")]
        truth = dream4(100, number, "Gold")
        inputs = [timed, [*timed, *static], [*timed, *static, *knockouts]]
        rows.append([aupr(infer(bench, *given)[0], truth) for given in inputs])
    bench.table(
        "Networks with steady states and knockouts",
        "AUPR on DREAM4 size 100, from `runnel network FILE --static FILE --knockouts FILE`.",
        ["network", "time series", "and steady states", "and knockouts"],
        [*([n, *row] for n, row in enumerate(rows, 1)), ["mean", *np.mean(rows, axis=0).tolist()]],
    )


def has_bnlearn() -> bool:
    command = [RSCRIPT, "-e", "library(bnlearn)"]
    return (
        bool(shutil.which(RSCRIPT)) and not subprocess.run(command, capture_output=True).returncode
    )


def static_samples(bench: Bench) -> None:
    cases = [
        ("ALARM, directed", "alarm/alarm_1000.csv", "alarm/alarm_goldstandard.tsv", False),
        ("Sachs, skeleton", "sachs/1_cd3cd28_n854.csv", "sachs/sachs.csv", True),
    ]
    script, found = Path(__file__).with_name("network_bootstrap.R"), bench.scratch / "bnlearn.tsv"
    rows, with_peer = [], has_bnlearn()
    for name, table, truth, skeleton in cases:
        edges, timing, converged = infer(bench, "--static", NETWORKS / table, repeats=3)
        area = aupr(edges, NETWORKS / truth, skeleton)
        peer: list[object] = ["not installed", None, None]
        if with_peer:
            seconds = time_command(RSCRIPT, script, NETWORKS / table, found, repeats=1).seconds
            peer = [
                aupr(read_edges(found), NETWORKS / truth, skeleton),
                seconds,
                seconds / timing.seconds,
            ]
        rows.append([name, area, timing.seconds, "yes" if converged else "no", *peer])
    bench.table(
        "Networks from static samples",
        "`runnel network --static FILE` beside bnlearn's tabu search on 200 bootstrap samples, on"
        " all cores. Both times are of the whole command.",
        [
            "data",
            "AUPR",
            "seconds",
            "converged",
            "bnlearn's AUPR",
            "bnlearn's seconds",
            "times faster",
        ],
        rows,
    )


def simulate(bench: Bench, options: str, seed: int) -> Path:
    folder = bench.scratch / "simulated"
    shutil.rmtree(folder, ignore_errors=True)
    time_runnel("simulate", "network", *options.split(), "--seed", seed, "--out", folder, repeats=1)
    return folder


def simulations(bench: Bench) -> None:
    rows = []
    for options in (
        "--dynamics linear",
        "--dynamics hill",
        "--dynamics walk",
        "--dynamics linear --series 6 --times 10 --jitter 0.9",
        "--dynamics hill --series 6 --times 10 --missing 0.1",
    ):
        areas, confident = [], []
        for seed in range(101, 105):
            folder = simulate(bench, options, seed)
            files, truth = sorted(folder.glob("series*.tsv")), folder / "truth_edges.tsv"
            alone = infer(bench, *files)[0]
            joined = infer(bench, *files, "--static", folder / "static.tsv")[0]
            areas.append([aupr(edges, truth) for edges in (alone, joined, forests(files)[0])])
            true = read_truth(truth)
            confident += [edge in true for edge, chance in alone.items() if chance > 0.8]
        means = np.mean(areas, axis=0).tolist()
        rows.append([f"`{options}`", *means, f"{sum(confident)} of {len(confident)}"])
    bench.table(
        "Networks from other dynamics and sampling",
        "Mean AUPR over four seeds, not used in development, of `runnel simulate network`:"
        " 14 genes, 60 samples in time and 120 static ones.",
        [
            "simulation",
            "time series",
            "and static samples",
            "forests",
            "true among edges above 0.8",
        ],
        rows,
    )


def grown(bench: Bench, kind: str, genes: int, regulators: int, rows: int) -> list[object]:
    """One row of the table of growth. A series has 20 steps."""
    series, static = (0 if kind == "static" else rows // 20), (0 if "dynamic" in kind else rows)
    options = f"--genes {genes} --regulators {regulators} --series {series} --static {static}"
    folder = simulate(bench, f"{options} --times 21", 101)
    given: list[object] = [*sorted(folder.glob("series*.tsv"))]
    given += ["--static", folder / "static.tsv"] if static else []
    given += ["--score", "bdeu"] if "bdeu" in kind else []
    edges, timing, converged = infer(bench, *given, "--regulators", folder / "regulators.txt")
    true = read_truth(folder / "truth_edges.tsv")
    found = sum(edges.get(edge, 0) > 0.5 for edge in true) / len(true)
    return [timing.seconds, timing.megabytes, found, "yes" if converged else "no"]


def sizes(bench: Bench) -> None:
    cases = [("dynamic", *size) for size in ((600, 200, 200), (6000, 200, 200), (600, 200, 2000))]
    cases.append(("dynamic", 2000, 2000, 200))
    tenfold = ((300, 30, 200), (3000, 30, 200), (300, 300, 200), (300, 30, 2000))
    cases += [(kind, *size) for kind in ("static", "mixed", "dynamic, bdeu") for size in tenfold]
    bench.table(
        "Networks as they grow",
        "`runnel network FILE... --static FILE --regulators LIST` on simulated data. A row is a"
        " step in time or a static sample; a mixed network has that many of each.",
        [
            "network",
            "genes",
            "regulators",
            "rows",
            "seconds",
            "MB",
            "true edges above 0.5",
            "converged",
        ],
        [[*case, *grown(bench, *case)] for case in cases],
    )


def unrelated_series(bench: Bench) -> None:
    """Smooth curves from a Gaussian process, sampled at growing gaps."""
    times = np.array([0, 5, 10, 15, 20, 30, 45, 60, 90, 120])
    factor = np.linalg.cholesky(
        np.exp(-(((times[:, None] - times) / 30) ** 2) / 2) + np.eye(len(times)) / 400
    )
    rng, rows, path = np.random.default_rng(101), [], bench.scratch / "unrelated.tsv"
    for name, unevenness in (("equal", 0), ("log-normal, for each gene and series", 1)):
        curves = [
            factor @ rng.normal(size=(len(times), 100)) * rng.lognormal(0, unevenness, 100)
            for _ in range(20)
        ]
        table = pd.concat(pd.DataFrame(one, index=times).add_prefix("g") for one in curves)
        table.to_csv(path, sep="\t", index_label="Time")
        chances = np.array(list(infer(bench, path)[0].values()))
        rows.append([name, len(chances), int(sum(chances > 0.5)), int(sum(chances > 0.9))])
    bench.table(
        "Networks where there is none",
        "`runnel network FILE` on 20 series of 100 independent smooth genes: no edge is true.",
        ["amplitudes", "possible edges", "above 0.5", "above 0.9"],
        rows,
    )


def main(bench: Bench) -> None:
    if bench.has_data():
        real_time_series(bench)
        steady_states(bench)
        static_samples(bench)
    simulations(bench)
    unrelated_series(bench)
    sizes(bench)
