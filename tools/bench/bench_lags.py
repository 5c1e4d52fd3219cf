"""Lagged regulation: accuracy beside the MDTC paper's baselines, and the speed of a screen."""

import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

import msgpack
import numpy as np
import pandas as pd
from harness import BUILD, DATA, PROGRAM, Bench, time_call, time_command, time_runnel
from lag_baselines import BASELINES, numpy_evidence, sample_curves, scipy_levels
from lag_studies import CLOCK, FAMILIES, Design, pulses, write_study
from sklearn.metrics import average_precision_score, precision_recall_curve

YEAST = DATA / "yeast"
SOURCES = ["literature2002-signed", "tchourine2018-signed"]
SPLITS = 3
OPERATIONS = 3072  # for each pair and series, at the least
PAIR = ["regulator", "target"]


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t")


def write(table: pd.DataFrame, path: Path) -> Path:
    table.to_csv(path, sep="\t", index=False)
    return path


def yeast_files() -> list[Path]:
    return sorted((YEAST / "series").glob("*.tsv.gz"))


def read_series(files: Sequence[Path]) -> list[pd.DataFrame]:
    """On the union of the genes, with gaps filled in along each row."""
    tables = [pd.read_csv(file, sep="\t", index_col=0) for file in files]
    genes = sorted(set().union(*(table.index for table in tables)))
    filled = [table.interpolate(axis=1, limit_direction="both") for table in tables]
    return [table.reindex(genes).fillna(0).rename(columns=float) for table in filled]


def accuracy(labels: np.ndarray, scores: np.ndarray) -> list[float]:
    precision, recall, _ = precision_recall_curve(labels, scores)
    return [average_precision_score(labels, scores), recall[precision >= 0.5].max()]


def split(real: pd.DataFrame, pool: Sequence[str], seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """500 pairs to learn from, and 500 others with 19 decoys each from the pool of targets."""
    random = np.random.default_rng(100 + seed)
    shuffled = real.iloc[random.permutation(len(real))]
    used = set(zip(real.regulator, real.target, strict=True))
    asked = []
    for regulator, target in shuffled[PAIR][500:1000].to_numpy():
        drawn = [pool[i] for i in random.choice(len(pool), 200, replace=False)]
        decoys = [gene for gene in drawn if gene != regulator and (regulator, gene) not in used]
        asked += [(regulator, target, 1), *((regulator, gene, 0) for gene in decoys[:19])]
    return shuffled[:500], pd.DataFrame(asked, columns=[*PAIR, "label"])


def score(bench: Bench, known: pd.DataFrame, asked: pd.DataFrame, *options: object) -> pd.DataFrame:
    time_runnel(
        *("lags", *yeast_files(), "--out", bench.scratch, *options),
        *("--known", write(known, bench.scratch / "known.tsv")),
        *("--pairs", write(asked[PAIR], bench.scratch / "asked.tsv")),
        repeats=1,
    )
    return asked.merge(read(bench.scratch / "pairs.tsv"), on=PAIR).fillna(0)


def cycle_ratios(bench: Bench) -> list[float]:
    factor = read(bench.scratch / "timescales.tsv").set_index("series").factor
    return [factor[f"spellman-{name}"] / factor["spellman-alpha"] for name in ("cdc28", "cdc15")]


def measure_source(
    bench: Bench, source: str, series: list[pd.DataFrame]
) -> tuple[dict[str, list[float]], pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Mean accuracies, the pairs scored with 500 and with 16 known, and the cell-cycle ratios."""
    genes = series[0].index
    real = read(YEAST / "pairs" / f"{source}.tsv").rename(columns={"tf": "regulator"})
    real = real[real.regulator.isin(genes) & real.target.isin(genes)]
    real = real[real.regulator != real.target][[*PAIR, "sign"]].astype({"sign": "Int64"})
    splits = [split(real, list(genes), seed) for seed in range(SPLITS)]
    scored, ratios = [], []
    for known, asked in splits:
        scored.append(score(bench, known, asked))
        ratios.append(cycle_ratios(bench))
    found = {
        name: list(np.mean([accuracy(pairs.label, pairs[column]) for pairs in scored], axis=0))
        for name, column in [("runnel", "probability"), ("runnel, curves", "curves_evidence")]
    }
    few = [score(bench, known[:16], asked) for known, asked in splits]
    figures = [accuracy(pairs.label, pairs.probability) for pairs in few]
    found["runnel, 16 pairs known"] = list(np.mean(figures, axis=0))
    hard = score(bench, *split(real, sorted(set(real.target)), 0))
    found["runnel, decoys' targets drawn from real ones"] = accuracy(hard.label, hard.probability)
    known, asked = splits[0]
    variants: dict[str, list[object]] = {
        "published MDTC": [],
        "fixed lag": ["--longest-lag", 0],
        "fixed factor": ["--fixed-factor"],
    }
    for name, options in variants.items():
        pairs = score(bench, known, asked, "--method", "published", *options)
        found[name] = accuracy(pairs.label, pairs.series_count)
    curves = [[table.loc[asked[gene]].to_numpy() for gene in PAIR] for table in series]
    for name, baseline in BASELINES.items():
        figures = [accuracy(asked.label, scores) for scores in baseline(curves)]
        found[name] = list(np.mean(figures, axis=0))
    return found, pd.concat(scored), pd.concat(few), np.array(ratios)


def yeast_accuracy(bench: Bench, series: list[pd.DataFrame]) -> None:
    measured = [measure_source(bench, source, series) for source in SOURCES]
    found, scored, few, ratios = zip(*measured, strict=True)
    bench.table(
        "Yeast pairs",
        "`runnel lags` on 28 series learns from 500 pairs, and scores 500 others among 9,500 "
        f"decoys with the same regulators. The first three rows are means of {SPLITS} splits, and "
        "the others are of the first split. The paper's methods go by their count of series. "
        "Average precision (AP) by chance is 0.05; recall is at 50% precision.",
        [
            "method",
            *(f"{s.split('-')[0]} {figure}" for s in SOURCES for figure in ("AP", "recall")),
        ],
        [[name, *found[0][name], *found[1][name]] for name in found[0]],
    )
    about = "The pairs of all those splits."
    calibration_table(bench, "Stated probability against observed frequency", about, scored)
    calibration_table(bench, "The same with 16 pairs known", about, few)
    both = np.vstack(ratios)
    bench.table(
        "Yeast timescales",
        "Factors relative to `spellman-alpha`, over those splits.",
        ["series", "by cycle length", "lowest", "highest"],
        [
            [name, cycle, both[:, i].min(), both[:, i].max()]
            for i, (name, cycle) in enumerate([("cdc28", 1.33), ("cdc15", 1.75)])
        ],
    )


def simulate(folder: Path, *options: object) -> list[Path]:
    time_runnel("simulate", "lags", "--out", folder, *options, repeats=1)
    return sorted(folder.glob("series*.tsv"))


def planted_row(bench: Bench, label: str, with_known: bool, *options: object) -> list[object]:
    study, out = bench.scratch / label, bench.scratch / "planted"
    files = simulate(study, "--seed", 21, *options)
    known = ["--known", study / "known.tsv"] if with_known else []
    time_runnel("lags", *files, *known, "--pairs", study / "asked.tsv", "--out", out, repeats=1)
    ratios = read(out / "timescales.tsv").factor / read(study / "truth_timescales.tsv").factor
    scale = np.exp(np.log(ratios).mean())
    pairs = read(out / "pairs.tsv").merge(read(study / "truth_pairs.tsv"), on=PAIR)
    true = pairs[pairs.label == 1]
    return [
        label,
        100 * abs(ratios / scale - 1).max(),
        100 * abs(true.lag_x * scale / true.lag_y - 1).median(),
        (true.sign_x == true.sign_y).mean(),
        average_precision_score(pairs.label, pairs.probability),
    ]


def planted_accuracy(bench: Bench) -> None:
    bench.table(
        "Planted lags",
        "`runnel simulate lags`, then `runnel lags` on the pairs that it asks.",
        ["study", "worst timescale error, %", "median lag error, %", "signs right", "AP"],
        [
            planted_row(bench, "default", True),
            planted_row(bench, "no known pair", False),
            planted_row(bench, "10 times", True, "--times", 10),
            planted_row(bench, "noise 0.6, gaps", True, "--noise", 0.6, "--missing", 0.1),
        ],
    )


def screen(
    bench: Bench, files: Sequence[Path], true: pd.DataFrame, *options: object
) -> pd.DataFrame:
    """A screen's new pairs. The columns of `true` that runnel also has end in _true."""
    time_runnel("lags", *files, *options, "--out", bench.scratch / "screen", repeats=1)
    pairs = read(bench.scratch / "screen" / "pairs.tsv")
    pairs = pairs[pairs.known == 0].merge(
        true.assign(label=1), "left", PAIR, suffixes=("", "_true")
    )
    return pairs.fillna({"label": 0})


def calibration_table(bench: Bench, title: str, about: str, scored: Sequence[pd.DataFrame]) -> None:
    pairs = pd.concat(scored)
    spans = pd.cut(pairs.probability, [0, 0.02, 0.05, 0.1, 0.3, 0.6, 0.9, 1])
    bins = pairs.groupby(spans, observed=True)
    bench.table(
        title,
        about,
        ["probability", "pairs", "mean stated", "share true"],
        [[span, len(rows), rows.probability.mean(), rows.label.mean()] for span, rows in bins],
    )


def other_curves(bench: Bench) -> None:
    study, rows = bench.scratch / "other", []
    scored: dict[str, list[pd.DataFrame]] = {"half": [], "12": [], "none": []}
    for seed, (name, family) in enumerate(FAMILIES.items(), 200):
        true, factors = write_study(Design(family), seed, study)
        files = sorted(study.glob("series*.tsv"))
        few = write(read(study / "known.tsv")[:12], study / "few.tsv")
        for label, path in {"half": study / "known.tsv", "12": few, "none": None}.items():
            known = ["--known", path] if path else []
            pairs = screen(bench, files, true, "--regulators", study / "regulators.txt", *known)
            ratios = read(bench.scratch / "screen" / "timescales.tsv").factor / factors
            scale = np.exp(np.log(ratios).mean())
            hits = pairs[pairs.label == 1]
            errors = (
                abs(ratios / scale - 1).max(),
                abs(hits.lag * scale / hits.lag_true - 1).median(),
            )
            signs = (hits.sign == hits.sign_true).mean()
            rows.append([name, label, 100 * errors[0], 100 * errors[1], signs])
            scored[label].append(pairs)
    bench.table(
        "Other kinds of curve",
        "Screens of the studies in `tools/bench/lag_studies.py`: 6 series with factors from 0.5 "
        "to 3, of different durations, in minutes and hours, with gaps.",
        ["curves", "pairs known", "worst timescale error, %", "median lag error, %", "signs right"],
        rows,
    )
    for label, tables in scored.items():
        about = "The new pairs of those screens, against the complete truth."
        calibration_table(bench, f"Simulated screens, {label} known", about, tables)


def false_matches(bench: Bench) -> None:
    study, rows = bench.scratch / "false", []
    designs = {
        "pure noise": Design(pulses, noise=100),
        "a shared cause": Design(pulses, regulators=6, targets=50),
    }
    for seed, (name, design) in enumerate(designs.items(), 210):
        true, _ = write_study(design, seed, study)
        (study / "regulators.txt").write_text("\n".join(true.target[:40]) + "\n")
        files = sorted(study.glob("series*.tsv"))
        found = screen(bench, files, true, "--regulators", study / "regulators.txt").probability
        rows.append([name, found.max(), (found > 0.5).sum()])
    bench.table(
        "Screens with nothing to find",
        "No pair is known, and the 40 regulators listed regulate nothing. With a shared cause, "
        "each follows one of 6 unlisted genes, as 50 others do.",
        ["study", "highest probability", "pairs over 0.5"],
        rows,
    )


def splines(bench: Bench) -> None:
    genes, tried, random = 20000, 100, np.random.default_rng(220)
    times = np.linspace(0, 240, 20).round()
    true = np.array([np.interp(times, CLOCK, pulses(random)) for _ in range(genes)])
    values = (true + random.normal(0, 0.3, true.shape)).round(4)
    values[random.random(true.shape) < 0.05] = np.nan
    table, frames = bench.scratch / "course.tsv", bench.scratch / "curves.msgpack"
    names = [f"g{gene:05}" for gene in range(genes)]
    pd.DataFrame(values, names, times).to_csv(table, sep="\t", index_label="gene", na_rep="NA")
    program, source, sink = (shlex.quote(str(path)) for path in (PROGRAM, table, frames))
    run = time_command("sh", "-c", f"{program} send {source} | {program} node spline > {sink}")
    with open(frames, "rb") as stream:
        curves = next(frame for frame in msgpack.Unpacker(stream) if frame["type"] == "curves")

    def error(levels: np.ndarray) -> float:
        return float(np.sqrt(np.mean((levels[:tried] - true[:tried]) ** 2)))

    def peer_row(name: str, penalty: float | None) -> list[object]:
        seconds = time_call(lambda: scipy_levels(times / 12, values[:tried], penalty), repeats=1)
        seconds *= genes / tried
        levels = scipy_levels(times / 12, values[:tried], penalty)
        return [name, seconds, seconds / run.seconds, error(levels)]

    ours = np.frombuffer(curves["levels"], "<f4").reshape(len(times), genes).T
    ours = ours + np.frombuffer(curves["centres"], "<f8")[:, None]
    penalties = np.geomspace(0.05, 5, 7)
    best = min(penalties, key=lambda p: error(scipy_levels(times / 12, values[:tried], p)))
    bench.table(
        "Splines",
        f"`runnel send | runnel node spline` on {genes:,} genes at {len(times)} times with noise "
        "0.3 and 5% gaps, from the file, beside SciPy's `make_smoothing_spline` on an array. "
        f"SciPy is extrapolated from {tried} genes, on which the errors are measured.",
        ["", "seconds", "times runnel's", "root mean square error"],
        [
            ["runnel", run.seconds, 1.0, error(ours)],
            peer_row("SciPy, choosing each gene's smoothness", None),
            peer_row("SciPy, told the best smoothness", best),
        ],
    )


def yeast_screens(bench: Bench) -> None:
    scored, signs = [], []
    for source in SOURCES:
        real = read(YEAST / "pairs" / f"{source}.tsv").rename(columns={"tf": "regulator"})
        known = write(real.sample(frac=0.5, random_state=7), bench.scratch / "known.tsv")
        scored.append(screen(bench, yeast_files(), real, "--known", known))
        signed = scored[-1][scored[-1].sign_true.abs() == 1]
        signs.append(f"{(signed.sign == signed.sign_true).mean():.0%}")
    calibration_table(
        bench,
        "Yeast screens",
        "Half of each list is known, and a new pair counts as true only if it is in the other "
        f"half, so the share true is a lower bound. Signs agree in {' and '.join(signs)} of those.",
        scored,
    )


def yeast_speed(bench: Bench, series: list[pd.DataFrame]) -> None:
    listed = YEAST / "pairs" / "tfs-harbison2004.tsv"
    known = YEAST / "pairs" / f"{SOURCES[0]}.tsv"
    arguments = ["--known", known, "--regulators", listed, "--out", bench.scratch]
    run = time_runnel("lags", *yeast_files(), *arguments)
    genes = series[0].index
    regulators = genes.get_indexer(genes.intersection(read(listed).tf))
    peak = float(subprocess.check_output([BUILD / "tools" / "bench" / "float_peak"]))
    floor = len(regulators) * len(genes) * len(series) * OPERATIONS / peak
    curves = sample_curves(series)
    whole = time_call(lambda: numpy_evidence(curves, regulators[0], slice(None))) * len(regulators)
    single = time_call(lambda: numpy_evidence(curves, regulators[0], slice(1)), repeats=50)
    single *= len(regulators) * len(genes)
    bench.table(
        "A screen of yeast",
        f"`runnel lags --known --regulators`: {len(regulators)} regulators against {len(genes):,} "
        f"genes in {len(series)} series, files to tables, learning included. The floor is "
        f"{OPERATIONS:,} operations for each pair and series at this machine's float32 peak on "
        f"all cores, {peak / 1e9:.0f} GFLOP/s. NumPy does only the sums, with given "
        "timescales, and is extrapolated from one regulator or one pair.",
        ["", "seconds", "times runnel's"],
        [
            ["runnel", run.seconds, 1.0],
            ["arithmetic floor", floor, floor / run.seconds],
            ["NumPy, all targets at once", whole, whole / run.seconds],
            ["NumPy, a pair at a time", single, single / run.seconds],
        ],
    )


def size_row(bench: Bench, regulators: int, genes: int, series: int, times: int) -> list[object]:
    study = bench.scratch / f"size-{regulators}-{genes}-{series}-{times}"
    files = simulate(
        *(study, "--regulators", regulators, "--pairs", 2 * regulators),
        *("--genes", genes, "--series", series, "--times", times),
    )
    lists = ["--known", study / "known.tsv", "--regulators", study / "regulators.txt"]
    run = time_runnel("lags", *files, *lists, "--out", study / "out", repeats=1)
    nanoseconds = 1e9 * run.seconds / (regulators * genes * series)
    return [regulators, genes, series, times, run.seconds, nanoseconds, run.megabytes]


def sizes(bench: Bench) -> None:
    shapes = [(160, 2000, 20, 18), (160, 2000, 200, 18), (160, 2000, 20, 180)]
    shapes += [(regulators, 20000, 20, 18) for regulators in (160, 400, 1600)]
    shapes += [(1600, 20000, 20, 30)]
    bench.table(
        "Larger screens",
        "`runnel lags` on simulated series, files to tables.",
        ["regulators", "genes", "series", "times", "seconds", "ns a pair and series", "peak MB"],
        [size_row(bench, *shape) for shape in shapes],
    )


def main(bench: Bench) -> None:
    planted_accuracy(bench)
    other_curves(bench)
    false_matches(bench)
    splines(bench)
    if bench.has_data():
        series = read_series(yeast_files())
        yeast_accuracy(bench, series)
        yeast_screens(bench)
        yeast_speed(bench, series)
    sizes(bench)
