"""Process activity: accuracy, calibration and speed, beside peers and the paper's baselines."""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import activity_baselines as baselines
import numpy as np
import pandas as pd
from harness import BUILD, DATA, Bench, time_call, time_command, time_runnel
from scipy.linalg import cho_factor, cho_solve
from threadpoolctl import threadpool_limits

YEAST = DATA / "yeast"
GO = ["--gaf", YEAST / "go/gene_association.sgd.gz", "--obo", YEAST / "go/gene_ontology.1_2.obo.gz"]
PEERS = Path(__file__).with_name("activity_peers.R")
START_SD, STEP_SD, TYPICAL_GAP = 0.5, 0.4, 10  # of `runnel simulate activity`
STATSMODELS = Path(__file__).with_name("activity_statsmodels.py")


def read(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(folder / f"{name}.tsv", sep="\t")


def scores(folder: Path) -> pd.Series:
    return read(folder, "evaluation").set_index(["task", "method", "metric"]).value


def read_gmt(path: Path) -> dict[str, list[str]]:
    lines = (line.split("\t") for line in path.read_text().splitlines())
    return {fields[0]: fields[2:] for fields in lines}


def write_gmt(path: Path, sets: dict[str, list[str]]) -> None:
    path.write_text("".join("\t".join([name, "-", *genes]) + "\n" for name, genes in sets.items()))


def read_study(files: Iterable[Path], gmt: Path) -> tuple[np.ndarray, np.ndarray]:
    """The values and the memberships of the genes that are in a set. Gaps are 0."""
    sets = read_gmt(gmt)
    members = pd.DataFrame({name: pd.Series(1.0, genes) for name, genes in sorted(sets.items())})
    values = pd.concat([pd.read_csv(path, sep="\t", index_col=0) for path in files], axis=1)
    return values.reindex(members.index).fillna(0).to_numpy(), members.fillna(0).to_numpy()


def oracle(path: Path, sets: dict[str, list[str]], noise: float) -> np.ndarray:
    """The posterior mean under the simulation's own model and variances, which nothing can beat."""
    values = pd.read_csv(path, sep="\t", index_col=0)
    times = values.columns.str.removesuffix("min").astype(float).to_numpy()
    members = np.array([values.index.isin(sets[name]) for name in sorted(sets)], float)
    walk = START_SD**2 + STEP_SD**2 * np.minimum.outer(times, times) / TYPICAL_GAP
    precision = np.kron(np.eye(len(sets)), noise**2 * np.linalg.inv(walk))
    precision += np.kron(members @ members.T, np.eye(len(times)))
    return np.linalg.solve(precision, (members @ values.to_numpy()).ravel()).reshape(len(sets), -1)


def simulate_once(bench: Bench, memberships: float, noise: float) -> list[object]:
    folder, out = bench.scratch / "simulated", bench.scratch / "out"
    options = ["--memberships", memberships, "--noise", noise, "--processes", 20, "--seed", 7]
    time_runnel("simulate", "activity", *options, "--out", folder, repeats=1)
    files = sorted(folder.glob("series*.tsv"))
    truth = read(folder, "truth_activity")
    true = truth.pivot(index="process", columns=["series", "time"], values="activity").to_numpy()

    def fit(method: str) -> pd.DataFrame:
        inputs = [*files, "--sets", folder / "sets.gmt", "--method", method, "--folds", 0]
        time_runnel("activity", *inputs, "--out", out, repeats=1)
        return read(out, "activity").pivot(index="process", columns=["series", "time"])

    default, published = fit("anchored"), fit("published")
    best = np.hstack([oracle(path, read_gmt(folder / "sets.gmt"), noise) for path in files])
    estimates = [default.activity, best, published.activity, default.average]
    values, members = read_study(files, folder / "sets.gmt")
    for cluster in baselines.CLUSTERINGS.values():
        estimates.append(baselines.cluster_activity(values, members, cluster(values, 20)))
    errors = [float(np.mean((np.asarray(estimate) - true) ** 2)) for estimate in estimates]
    covered = np.abs(default.activity.to_numpy() - true) < 1.96 * default.sd.to_numpy()
    return [memberships, noise, float(100 * covered.mean()), *errors]


def simulation(bench: Bench) -> None:
    bench.table(
        "The paper's simulation",
        "Squared error of the activities, for `runnel simulate activity --processes 20` (800 "
        "genes, uneven times). Coverage is of the default's 95% intervals. The oracle is given the "
        "true model and variances.",
        ["sets a gene", "noise", "coverage, %", "default", "oracle", "published", "averaging"]
        + list(baselines.CLUSTERINGS),
        [simulate_once(bench, m, noise) for m in (1.0, 2.0, 3.0) for noise in (0.5, 1.5)],
    )


def accuracy(folder: Path, simulated: Path) -> list[float]:
    """The squared error of activity.tsv, and the percent of its intervals that hold the truth."""
    truth = read(simulated, "truth_activity").rename(columns={"activity": "truth"})
    found = read(folder, "activity").merge(truth, on=["series", "time", "process"])
    if len(found) != len(truth):
        raise RuntimeError(f"{folder} has {len(found)} of the {len(truth)} activities")
    errors = found.activity - found.truth
    return [float(np.mean(errors**2)), float(100 * np.mean(errors.abs() < 1.96 * found.sd))]


def smoothers(bench: Bench) -> None:
    folder, out = bench.scratch / "walks", bench.scratch / "out"
    rows: list[list[object]] = []
    for genes, sets, hidden in ((800, 10, 0), (800, 10, 0.3), (6000, 108, 0)):
        shape = ["--genes", genes, "--processes", sets, "--hidden", hidden, "--seed", 7]
        time_runnel("simulate", "activity", *shape, "--out", folder, repeats=1)
        files, gmt = sorted(folder.glob("series*.tsv")), folder / "sets.gmt"
        case = [genes, sets, round(100 * hidden)]
        ours = time_runnel("activity", *files, "--sets", gmt, "--folds", 0, "--out", out)
        rows.append([*case, "runnel", *accuracy(out, folder), ours.seconds, None, 1.0])
        peer = time_command(
            sys.executable, STATSMODELS, gmt, out / "activity.tsv", *files, repeats=1
        )
        times = [peer.seconds, float(peer.stdout), peer.seconds / ours.seconds]
        rows.append([*case, "statsmodels", *accuracy(out, folder), *times])
    bench.table(
        "Beside a Kalman smoother",
        "From the 4 series of `runnel simulate activity` to a table. statsmodels is given the "
        "simulation's own model and collapsed observations, and fits the variances by maximum "
        "likelihood. runnel (`--folds 0`) also learns weights, tests sets and writes its report.",
        ["genes", "sets", "unlisted, %", "program", "squared error", "coverage, %", "seconds"]
        + ["after imports", "times runnel's"],
        rows,
    )


def plant_pulses(folder: Path, count: int, times: int, noise: float, moving: int) -> pd.DataFrame:
    """Writes 6 series and their sets, and returns the activities of the sets that move."""
    random = np.random.default_rng(7)
    genes, hours = pd.Index([f"g{i}" for i in range(4000)], name="gene"), np.arange(times)
    sizes = np.exp(random.uniform(np.log(10), np.log(120), count)).astype(int)
    sets = [random.choice(len(genes), size, False) for size in sizes]
    folder.mkdir()
    write_gmt(folder / "sets.gmt", {f"set{j}": list(genes[rows]) for j, rows in enumerate(sets)})
    truth = []
    for series in (f"series{s}" for s in range(6)):
        white, steps = random.normal(0, noise, (2, len(genes), times))
        values = white + 0.4 * steps.cumsum(axis=1)
        for j in random.choice(count, moving, False):
            phase = hours / (random.uniform(0.1, 0.8) * hours[-1])
            pulse = random.choice([-1, 1]) * random.uniform(0.4, 1.5) * phase * np.exp(1 - phase)
            values[sets[j]] += pulse
            rows = {"series": series, "time": hours, "process": f"set{j}", "truth": pulse}
            truth.append(pd.DataFrame(rows))
        pd.DataFrame(values.round(3), genes, hours).to_csv(folder / f"{series}.tsv", sep="\t")
    return pd.concat(truth)


def few_move(bench: Bench) -> None:
    folder, out = bench.scratch / "pulses", bench.scratch / "out"
    rows: list[list[object]] = []
    for case in (
        (200, 8, 0.4, 4),
        (200, 8, 0.4, 16),
        (200, 8, 1.0, 16),
        (600, 24, 0.4, 48),
        (200, 200, 0.4, 16),
    ):
        truth = plant_pulses(folder, *case)
        inputs = [*sorted(folder.glob("series*.tsv")), "--sets", folder / "sets.gmt"]
        time_runnel("activity", *inputs, "--folds", 0, "--out", out, repeats=1)
        found = read(out, "activity").merge(truth, how="left").fillna({"truth": 0})
        covered = 100 * ((found.activity - found.truth).abs() < 1.96 * found.sd)
        moves = found.truth.abs() > 0.3
        kept = (found.activity @ found.truth) / (found.truth @ found.truth)
        rows.append([*case, float(covered[moves].mean()), float(covered.mean()), float(100 * kept)])
        shutil.rmtree(folder)
    bench.table(
        "When few sets move",
        "Pulses of height 0.4 to 1.5 in sets of 10 to 120 among 4,000 genes, in 6 series. Each "
        "gene also wanders, by 0.4 of the noise a step. Coverage is of the 95% intervals, where "
        "the true activity is beyond 0.3 and everywhere. Size is the slope of estimate on truth.",
        ["sets", "times", "noise", "moving", "coverage of moving, %", "of all, %", "size, %"],
        rows,
    )


def calibration(bench: Bench, files: list[Path]) -> None:
    sets = read_gmt(YEAST / "go/goslim_process.gmt")
    gmt, out = bench.scratch / "mixed.gmt", bench.scratch / "out"
    measured = pd.read_csv(files[0], sep="\t", index_col=0).index
    annotated = sorted({gene for genes in sets.values() for gene in genes})

    def shares(inputs: list[Path]) -> pd.DataFrame:
        time_runnel("activity", *inputs, "--sets", gmt, "--folds", 0, "--out", out, repeats=1)
        activity, processes = read(out, "activity"), read(out, "processes")
        excludes, small = activity.activity.abs() > 1.96 * activity.sd, processes.q < 0.05
        kinds = [table.process.str.startswith("random") for table in (activity, processes)]
        columns = [
            hits[kind == random].groupby(table.series).mean()
            for random in (True, False)
            for hits, table, kind in zip(
                (excludes, small), (activity, processes), kinds, strict=True
            )
        ]
        return 100 * pd.concat(columns, axis=1)

    rows = []
    for name, pool in (("all", measured), ("annotated", annotated)):
        random = np.random.default_rng(99)
        sizes = random.choice([len(genes) for genes in sets.values() if len(genes) >= 10], 100)
        mixed = sets | {
            f"random{i}": list(random.choice(pool, n, False)) for i, n in enumerate(sizes)
        }
        write_gmt(gmt, mixed)
        singly = pd.concat(shares([path]) for path in files)
        for how, found in (("singly", singly), ("together", shares(files))):
            worst = [*found.max()[:2], *found.min()[2:]]
            rows.append(
                [
                    name,
                    how,
                    *(f"{a:.1f} ({b:.1f})" for a, b in zip(found.mean(), worst, strict=True)),
                ]
            )
    bench.table(
        "Random sets",
        "100 random sets among the yeast GO slim's. Percent of intervals that exclude 0 and of "
        "sets with q below 0.05: the mean of the 28 series, and the worst series.",
        ["drawn from", "series run", "random, interval", "random, q", "real, interval", "real, q"],
        rows,
    )


def yeast(bench: Bench, files: list[Path]) -> None:
    out, other = bench.scratch / "yeast", bench.scratch / "out"
    ours = time_runnel("activity", *files, *GO, "--out", out)
    rows: list[list[object]] = [["runnel activity", ours.seconds, ours.megabytes, 1.0]]
    for name, method in (("decoupleR run_mlm", "mlm"), ("GSVA", "gsva")):
        arguments = [method, out / "sets.gmt", bench.scratch / "peer.tsv", *files]
        peer = time_command("Rscript", PEERS, *arguments, repeats=1)
        rows.append([name, peer.seconds, peer.megabytes, peer.seconds / ours.seconds])
    bench.table(
        "From files to tables",
        "The 28 yeast series. runnel also selects the GO processes, learns weights, predicts "
        "memberships and writes its report; the peers are given its sets.",
        ["program", "seconds", "MB", "times runnel's"],
        rows,
    )

    options = ["--method", "published", "--out", other]
    time_runnel("activity", *files, *GO, *options, repeats=1)
    values, members = read_study(files, out / "sets.gmt")
    found = scores(out)["memberships"]
    rows = [
        ["default", found["runnel", "aupr"]],
        ["published, by weight", scores(other)["memberships", "published", "aupr"]],
        ["averaging", found["averaging", "aupr"]],
        ["SVM, in 2 of the folds", baselines.svm_precision(values, members, 2)],
    ]
    for name, cluster in baselines.CLUSTERINGS.items():
        rows.append([name, baselines.cluster_precision(members, cluster(values, 60))])
    bench.table(
        "Hidden GO annotations",
        "8 folds over the annotated genes, from the 28 yeast series.",
        ["method", "average precision"],
        [*rows, ["chance", found["runnel", "chance"]]],
    )


def numpy_step(genes: int, processes: int, missing: float) -> float:
    """Microseconds for a Kalman step in information form, with W'W formed once."""
    random = np.random.default_rng(0)
    weights = (random.random((genes, processes)) < 45 / genes).astype(float)
    gram, identity = weights.T @ weights, np.eye(processes)
    values = np.where(random.random(genes) < missing, np.nan, random.normal(size=genes))

    def run() -> None:
        mean, covariance = np.zeros(processes), identity
        for _ in range(50):
            gaps = np.isnan(values)
            lost = weights[gaps]
            prior = cho_solve(cho_factor(covariance + 0.1 * identity), identity)
            covariance = cho_solve(cho_factor(prior + gram - lost.T @ lost), identity)
            mean = covariance @ (prior @ mean + np.where(gaps, 0, values) @ weights)

    with threadpool_limits(1):  # threads only slow such small matrices
        return time_call(run) / 50 * 1e6


def microseconds(program: str, *arguments: int) -> float:
    return min(float(time_command(BUILD / program, *arguments, repeats=1).stdout) for _ in range(3))


def online(bench: Bench) -> None:
    rows = []
    for genes, processes, percent in ((6000, 108, 0), (6000, 108, 5), (60000, 108, 0)):
        step = microseconds("tests/nodes/kalman/time_step", genes, processes, percent)
        answer = microseconds("tools/bench/online_step", genes, processes, percent)
        peer = numpy_step(genes, processes, percent / 100)
        rows.append([genes, processes, percent, step, peer, peer / step, answer])
    bench.table(
        "One online update",
        "Microseconds a sample. A step goes from an array of values to the activities and their "
        "variances; runnel's also estimates the noise and the drift, which NumPy's is given. The "
        "whole answer is through the C API, frame in and frame out, with the check for a surprise.",
        ["genes", "processes", "missing, %", "runnel's step", "NumPy's step", "ratio"]
        + ["runnel's whole answer"],
        rows,
    )


def sizes(bench: Bench) -> None:
    rows: list[list[object]] = []
    for genes, sets, series, times in (
        (6000, 125, 28, 14),
        (60000, 125, 28, 14),
        (6000, 1250, 28, 14),
        (6000, 125, 280, 14),
        (6000, 125, 28, 140),
        (20000, 2000, 1, 100),
        (20000, 2000, 10, 10),
        (20000, 10000, 2, 10),
    ):
        folder = bench.scratch / f"size{len(rows)}"
        shape = ["--genes", genes, "--processes", sets, "--series", series, "--times", times]
        mix = ["--memberships", max(1, 50 * sets / genes), "--missing", 0.02]
        time_runnel("simulate", "activity", *shape, *mix, "--out", folder, repeats=1)
        inputs = [*folder.glob("series*.tsv"), "--sets", folder / "sets.gmt"]
        run = time_runnel("activity", *inputs, "--out", folder / "out", repeats=1)
        rows.append([genes, sets, series, series * times, run.seconds, run.megabytes])
        shutil.rmtree(folder)
    bench.table(
        "Size",
        "`runnel activity` on simulated files with 2% of the values missing.",
        ["genes", "sets", "series", "samples", "seconds", "MB"],
        rows,
    )


def main(bench: Bench) -> None:
    simulation(bench)
    smoothers(bench)
    few_move(bench)
    if bench.has_data():
        files = sorted(YEAST.glob("series/*.tsv.gz"))
        calibration(bench, files)
        yeast(bench, files)
    online(bench)
    sizes(bench)
