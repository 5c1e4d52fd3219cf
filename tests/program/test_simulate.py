"""The simulated files hold what their truth files say, judged without runnel's models."""

import numpy as np
import pytest
from program import read_folder, read_table, runnel


def simulate(out, model, *options):
    runnel("simulate", model, "--out", out, *options)
    return out


def read_series(path):
    """The columns' names, and each gene's values."""
    header, *lines = (line.split("\t") for line in path.read_text().splitlines())
    genes = {line[0]: np.array([x.replace("NA", "nan") for x in line[1:]], float) for line in lines}
    return header[1:], genes


def minutes(names):
    return np.array([name.split("min")[0] for name in names], float)


def test_genes_are_the_sum_of_their_processes_plus_noise(tmp_path):
    simulate(tmp_path, "activity", "--series", 1, "--noise", 0.2, "--hidden", 0.3)
    names, genes = read_series(tmp_path / "series1.tsv")
    assert len(set(np.diff(minutes(names)))) > 3
    activity = {}
    for row in read_table(tmp_path / "truth_activity.tsv"):
        activity.setdefault(row["process"], []).append(float(row["activity"]))
    sets = [line.split("\t") for line in (tmp_path / "sets.gmt").read_text().splitlines()]
    members = [(gene, line[0]) for line in sets for gene in line[2:]]
    hidden = [(r["gene"], r["process"]) for r in read_table(tmp_path / "truth_predictions.tsv")]
    assert len(members) / 800 == pytest.approx(1.4, abs=0.15)
    assert len(hidden) / 800 == pytest.approx(0.6, abs=0.1)
    for gene, process in members + hidden:
        genes[gene] -= activity[process]
    assert np.std(list(genes.values())) == pytest.approx(0.2, rel=0.03)


def test_targets_follow_their_regulators_by_lag_times_factor(tmp_path):
    simulate(tmp_path, "lags", "--genes", 200, "--series", 3, "--times", 60, "--noise", 0)
    truth = read_table(tmp_path / "truth_pairs.tsv")
    for timescale in read_table(tmp_path / "truth_timescales.tsv"):
        names, genes = read_series(tmp_path / f"{timescale['series']}.tsv")
        times, fits = minutes(names), []
        for pair in (pair for pair in truth if pair["label"] == "1"):
            delay = float(pair["lag"]) * float(timescale["factor"])
            shifted = int(pair["sign"]) * np.interp(times - delay, times, genes[pair["regulator"]])
            fits.append(np.corrcoef(shifted, genes[pair["target"]])[0, 1])
        assert np.median(fits) > 0.98
    pairs = [(p["regulator"], p["target"]) for p in truth + read_table(tmp_path / "known.tsv")]
    assert len(set(pairs)) == len(pairs) == 40 + 40 * 10


@pytest.mark.parametrize("dynamics", ["linear", "hill", "walk"])
def test_edges_show_in_a_regression_on_the_last_sample(tmp_path, dynamics):
    simulate(tmp_path, "network", "--dynamics", dynamics, "--times", 3000, "--noise", 0)
    _, genes = read_series(tmp_path / "series1.tsv")
    names, values = list(genes), np.array(list(genes.values())).T
    assert np.abs(values).max() < 20
    values -= values.mean(axis=0)
    effects = np.linalg.lstsq(values[:-1], values[1:], rcond=None)[0]
    signs = np.zeros_like(effects)
    for edge in read_table(tmp_path / "truth_edges.tsv"):
        signs[names.index(edge["regulator"]), names.index(edge["target"])] = int(edge["sign"])
    others = np.abs(effects[(signs == 0) & ~np.eye(14, dtype=bool)])
    assert (effects * signs)[signs != 0].min() > np.quantile(others, 0.75)
    assert len(read_series(tmp_path / "static.tsv")[0]) == 120


def test_replicates_gaps_and_seeds(tmp_path):
    options = ["--replicates", 2, "--missing", 0.2, "--series", 1]
    names, genes = read_series(simulate(tmp_path / "a", "study", *options) / "series1.tsv")
    assert names[:2] == ["0min_rep1", "0min_rep2"] and len(names) == 32
    assert np.isnan(list(genes.values())).mean() == pytest.approx(0.2, abs=0.02)
    other = read_folder(simulate(tmp_path / "b", "--seed=2", *options))
    assert other.keys() == read_folder(tmp_path / "a").keys()
    assert other["series1.tsv"] != read_folder(tmp_path / "a")["series1.tsv"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["lags", "--genes", 10], "too few"),
        (["network", "--processes", 4], "network takes no --processes"),
        (["activity", "--series", 0], "at least one series"),
        (["activity", "--genes", 1_000_000, "--times", 100_000], "limit"),
    ],
)
def test_impossible_sizes_are_refused(tmp_path, options, cause):
    assert cause in runnel("simulate", *options, "--out", tmp_path, status=2).stderr
