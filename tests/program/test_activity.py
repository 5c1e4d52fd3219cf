"""The activity command on planted, simulated and real data."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from program import read_folder, runnel
from server import Server, of_type, samples_of

from study import tables_in

GENES = [f"g{i:03}" for i in range(800)]
SETS = {f"set{j}": GENES[40 * j : 40 * j + 40] for j in range(12)}
TIMES = [0, 5, 10, 20, 40, 90]
PULSE = np.array([0, 0.4, 1.6, 2, 0.8, 0.1])
MODEL = Path(__file__).with_name("model-version-1")


def table(folder, name):
    return pd.read_csv(folder / f"{name}.tsv", sep="\t")


def write_sets(path, sets):
    path.write_text("".join("\t".join([name, "-", *genes]) + "\n" for name, genes in sets.items()))
    return path


def planted(seed, gains=1.0):
    """set0 rises and falls, and set1 falls by half as much."""
    values = np.random.default_rng(seed).normal(0, 0.3, (len(GENES), len(TIMES)))
    values[:40] += np.outer(gains * np.ones(40), PULSE)
    values[40:80] -= PULSE / 2
    return pd.DataFrame(values, index=pd.Index(GENES, name="gene"), columns=TIMES)


def write_series(folder, **series):
    for name, frame in series.items():
        frame.to_csv(folder / f"{name}.tsv", sep="\t", na_rep="NA")
    return [folder / f"{name}.tsv" for name in series]


def analyze(folder, *arguments, sets=SETS):
    gmt = write_sets(folder / "sets.gmt", sets)
    runnel("activity", *arguments, "--sets", gmt, "--out", folder / "out")
    return folder / "out"


def curves(out, column="activity"):
    return table(out, "activity").pivot(index="process", columns="time", values=column)


def write_design(folder, samples):
    """Each sample is (condition, time, donor, values)."""
    names = [f"s{i}" for i in range(len(samples))]
    matrix = pd.DataFrame(
        {name: sample[3] for name, sample in zip(names, samples, strict=True)}, index=GENES
    )
    matrix.to_csv(folder / "matrix.tsv", sep="\t", index_label="gene")
    sheet = pd.DataFrame([s[:3] for s in samples], names, ["condition", "time", "donor"])
    sheet.to_csv(folder / "sheet.tsv", sep="\t", index_label="sample")
    return [folder / "matrix.tsv", "--samples", folder / "sheet.tsv"]


def test_a_planted_process_is_found_with_its_timing_and_genes(tmp_path):
    gains = np.r_[2, np.ones(39)]
    out = analyze(tmp_path, *write_series(tmp_path, heat=planted(1, gains)))
    found = table(out, "processes")
    assert list(found.process[:2]) == list(found.process[found.q < 0.05]) == ["set0", "set1"]
    assert list(found.direction[:2]) == ["up", "down"]
    assert (found.onset[0], found.peak_time[0], found.genes[0]) == (10, 20, 40)
    assert found.drivers[0].startswith("g000,")
    assert np.abs(curves(out).loc["set0"] - PULSE).max() < 0.2
    assert list(table(out, "elimination").dropped[-2:]) == ["set1", "set0"]
    assert not table(out, "samples").flagged.any()


def test_a_still_set_is_not_significant_because_others_move(tmp_path):
    series = planted(1)[:160]
    series.iloc[40:80] += 1.5 * PULSE
    sets = {name: SETS[name] for name in ("set0", "set1", "set2", "set3")}
    found = table(analyze(tmp_path, *write_series(tmp_path, a=series), sets=sets), "processes")
    assert set(found.process[found.q < 0.05]) == {"set0", "set1"}


@pytest.mark.parametrize(
    "extra",
    [
        {"copy": GENES[:40], "another": GENES[:40]},
        {"near": GENES[2:38], "nearer": GENES[1:40]},
        {"part": GENES[:10], "rest": GENES[10:40]},
    ],
)
def test_redundant_sets_neither_weaken_nor_oppose(tmp_path, extra):
    out = analyze(tmp_path, *write_series(tmp_path, a=planted(2)), sets=SETS | extra)
    for name in ["set0", *extra]:
        assert np.abs(curves(out).loc[name] - PULSE).max() < 0.3
    assert (table(out, "processes").set_index("process").q[["set0", *extra]] < 0.01).all()


def test_sets_that_share_half_of_one_response_keep_all_of_it(tmp_path):
    sets = SETS | {"set0": GENES[:27], "overlap": GENES[13:40]}
    out = analyze(tmp_path, *write_series(tmp_path, a=planted(3)), sets=sets)
    assert np.abs(curves(out).loc[["set0", "overlap"]] - PULSE).to_numpy().max() < 0.3


def test_a_set_is_not_active_for_sharing_genes_with_an_active_one(tmp_path):
    sets = SETS | {"bystander": GENES[20:40] + GENES[700:720]}
    out = analyze(tmp_path, *write_series(tmp_path, a=planted(3)), sets=sets)
    assert curves(out).loc["bystander"].abs().max() < 0.25
    assert curves(out, "average").loc["bystander"].max() > 0.8


def test_a_signed_network_gives_regulators_activity(tmp_path):
    links = [("both", g, 1) for g in GENES[:40]] + [("both", g, -1) for g in GENES[40:80]]
    links += [("repressor", g, -1) for g in GENES[100:130]]
    network = tmp_path / "network.tsv"
    pd.DataFrame(links, columns=["source", "target", "mor"]).to_csv(network, sep="\t", index=False)
    series = planted(4)
    series.iloc[100:130] -= PULSE
    runnel(
        "activity", *write_series(tmp_path, a=series), "--sets", network, "--out", tmp_path / "o"
    )
    assert np.abs(curves(tmp_path / "o").loc["both"] - 0.75 * PULSE).max() < 0.2
    assert np.abs(curves(tmp_path / "o").loc["repressor"] - PULSE).max() < 0.25


def test_log_ratios_keep_their_zero_and_levels_lose_theirs(tmp_path):
    ratios = planted(5)
    ratios.iloc[:40] += 1
    levels = ratios.add(np.random.default_rng(0).uniform(5, 12, len(GENES)), axis=0)
    for series, expected in ((ratios, PULSE + 1), (levels, PULSE)):
        out = analyze(tmp_path, *write_series(tmp_path, a=series))
        assert np.abs(curves(out).loc["set0"] - expected).max() < 0.25


def test_the_control_arm_and_donors_own_levels_are_taken_out(tmp_path):
    rng = np.random.default_rng(6)
    drift = np.outer(np.repeat(rng.normal(0, 1, 20), 40), np.linspace(0, 1, len(TIMES)))
    donors = 8 + np.repeat(rng.normal(0, 1.5, (3, 20)), 40, axis=1)
    samples = []
    for d, donor in enumerate(donors):
        treated = planted(10 + d).to_numpy() + drift
        for t, time in enumerate(TIMES):
            samples.append(("mock", time, f"D{d}", donor + drift[:, t] + rng.normal(0, 0.3, 800)))
            if (d, t) not in ((0, 3), (1, 3), (2, 1)):
                samples.append(("drug", time, f"D{d}", donor + treated[:, t]))
    out = analyze(tmp_path, *write_design(tmp_path, samples), "--control", "mock")
    assert set(table(out, "activity").series) == {"drug"}
    assert np.abs(curves(out).loc["set0"] - PULSE).max() < 0.25
    assert curves(out).loc["set5"].abs().max() < 0.2
    assert 'control arm (\\"mock\\")' in (out / "run.json").read_text()


def test_intervals_widen_past_the_controls_last_time(tmp_path):
    rng = np.random.default_rng(9)
    trend = (np.arange(800) < 40) / 30
    samples = [
        (arm, time, "D", 8 + trend * time + rng.normal(0, 0.2, 800))
        for arm, times in (("drug", TIMES), ("mock", TIMES[:-1]))
        for time in times
    ]
    out = analyze(tmp_path, *write_design(tmp_path, samples), "--control", "mock")
    activity, sd = curves(out).loc["set0"], curves(out, "sd").loc["set0"]
    assert 1 < activity[90] < 1.96 * sd[90]
    assert sd[40] < 0.1


def test_replicates_narrow_intervals_unless_they_disagree(tmp_path):
    def sd(count, spread):
        shifts = np.random.default_rng(0).normal(0, spread, (count, len(TIMES)))
        samples = [
            ("a", time, f"D{r}", planted(r)[time].to_numpy() + shifts[r, t] * (np.arange(800) < 40))
            for r in range(count)
            for t, time in enumerate(TIMES)
        ]
        return curves(analyze(tmp_path, *write_design(tmp_path, samples)), "sd").loc["set0"].mean()

    assert sd(4, 0) < 0.7 * sd(1, 0)
    assert sd(4, 0.5) == pytest.approx(0.25, abs=0.08)


def test_gaps_widen_only_their_own_interval(tmp_path):
    series = planted(7)
    series.loc[GENES[:40], 10] = np.nan
    series[40] = np.nan
    series.loc[GENES[400], 40] = 0.1
    sd = curves(analyze(tmp_path, *write_series(tmp_path, a=series)), "sd")
    assert sd.loc["set0", 10] > 4 * sd.loc["set0", 5]
    assert sd.loc["set1", 10] < 1.3 * sd.loc["set1", 5]
    assert sd.loc["set1", 40] > 2 * sd.loc["set1", 5]


@pytest.mark.parametrize("level", [0, 8])
@pytest.mark.parametrize("absurd", [99, 999, -9999, 1e30])
def test_an_absurd_value_counts_as_missing(tmp_path, absurd, level):
    sets = write_sets(tmp_path / "sets.gmt", {"up": GENES[30:40], "down": GENES[40:50]})
    found = []
    for value in (np.nan, absurd):
        series = planted(1)[30:60] + level
        series.iloc[3, 2] = value
        (path,) = write_series(tmp_path, a=series)
        done = runnel("activity", path, "--sets", sets, "--out", tmp_path / "out")
        found.append(table(tmp_path / "out", "activity"))
    assert "1 value of the series a as missing" in done.stderr
    pd.testing.assert_frame_equal(*found)


@pytest.mark.parametrize(("gain", "unit"), [(10, 1), (1, 100)])
def test_strong_responses_and_large_units_are_not_absurd(tmp_path, gain, unit):
    (path,) = write_series(tmp_path, a=unit * planted(1, np.r_[gain, np.ones(39)]))
    sets = write_sets(tmp_path / "sets.gmt", SETS)
    done = runnel("activity", path, "--sets", sets, "--scale", "log", "--out", tmp_path / "out")
    assert "as missing" not in done.stderr
    drivers = table(tmp_path / "out", "drivers").query("process == 'set0'")
    assert drivers.change.max() > 1.9 * gain * unit


def test_too_few_times_are_counted(tmp_path):
    short, good = write_series(tmp_path, short=planted(1)[[10]], good=planted(2))
    sets = write_sets(tmp_path / "sets.gmt", SETS)
    done = runnel("activity", short, "--sets", sets, "--out", tmp_path / "out", status=1)
    assert "1 time" in done.stderr and "at least 2" in done.stderr
    assert not (tmp_path / "out" / "activity.tsv").exists()
    (flat,) = write_series(tmp_path, flat=0 * planted(3))
    done = runnel("activity", short, good, flat, "--sets", sets, "--out", tmp_path / "out")
    assert "series flat differs from its zero" in done.stderr and "left out" in done.stderr
    rows = table(tmp_path / "out", "activity").query("series != 'good'")
    assert len(rows) == len(SETS) and rows.sd.between(0.02, 0.1).all()
    assert rows.activity.iloc[0] == pytest.approx(PULSE[2], abs=0.15)


def test_a_set_of_constant_genes_has_its_rows(tmp_path):
    series = planted(1)
    series.loc[SETS["set5"]] = 0.0
    out = analyze(tmp_path, *write_series(tmp_path, a=series))
    assert list(curves(out).loc["set5"]) == [0] * len(TIMES)
    assert table(out, "processes").set_index("process").q["set5"] == 1
    assert "\t".join(SETS["set5"]) in (out / "sets.gmt").read_text()


@pytest.mark.parametrize("swapped", range(3))
def test_a_replicate_from_the_wrong_arm_is_flagged(tmp_path, swapped):
    rng = np.random.default_rng(2)
    levels, response = rng.uniform(5, 12, 800), rng.normal(0, 1, 800)
    samples = [
        (
            "a",
            time,
            f"D{r}",
            levels + rng.normal(0, 0.2, 800) + response * t * ((t, r) != (2, swapped)),
        )
        for t, time in enumerate(TIMES[:4])
        for r in range(3)
    ]
    found = table(analyze(tmp_path, *write_design(tmp_path, samples)), "samples")
    assert list(found.id[found.flagged == 1]) == [f"s{6 + swapped}"]


def test_the_model_predicts_hidden_times_better_than_straight_lines(tmp_path):
    own = np.random.default_rng(0).normal(0, 0.25, (len(GENES), len(TIMES))).cumsum(axis=1)
    series = (planted(1) + own)[80:]  # without the pulses
    errors = scores(analyze(tmp_path, *write_series(tmp_path, a=series)))["time points"][:, "mse"]
    assert errors["kalman"] < errors["interpolation"] < errors["processes alone"]


def test_more_than_8000_sets_are_fitted(tmp_path):
    rng = np.random.default_rng(0)
    sets = SETS | {f"random{i}": rng.choice(GENES, 4, False) for i in range(8100)}
    out = analyze(tmp_path, *write_series(tmp_path, a=planted(1)), "--folds", 0, sets=sets)
    assert table(out, "processes").process[0] == "set0"
    assert np.abs(curves(out).loc["set0"] - PULSE).max() < 0.4


def test_a_large_collection_is_prepared_aside_and_every_sender_answered(tmp_path):
    rng = np.random.default_rng(2)
    sets = SETS | {f"random{j}": rng.choice(GENES[80:], 10, False) for j in range(450)}
    files = write_series(tmp_path, a=planted(1)[:700], b=planted(2))
    batch = tables_in(analyze(tmp_path, *files, sets=sets))
    options = ["--sets", tmp_path / "sets.gmt", "--state", tmp_path / "state"]
    with Server("--graph", "activity", *options, "--out", tmp_path / "live") as server:
        first, second = server.connect(), server.connect()
        first.send(*samples_of(files[0]))
        answers = {"a": first.until("activity", len(TIMES))}
        answers["b"] = second.ask(*samples_of(files[1]))  # with new genes, and an end at once
    for name, frames in answers.items():
        online = of_type(frames, "activity")
        assert [(frame["series"], frame["time"]) for frame in online] == [(name, t) for t in TIMES]
        place = online[0]["processes"].index("set0")
        found = [np.frombuffer(frame["activity"])[place] for frame in online]
        assert found == pytest.approx(PULSE, abs=0.25)
    assert tables_in(tmp_path / "live") == batch


def test_a_slow_response_is_followed_among_genes_that_wander(tmp_path):
    rng = np.random.default_rng(0)
    genes, times = [f"g{i}" for i in range(2000)], np.arange(200)
    sets = {f"set{j}": rng.choice(genes, 40, False) for j in range(200)}
    noise = rng.normal(0, 1, (2, len(genes), len(times)))
    values = pd.DataFrame(0.4 * noise[0] + 0.16 * noise[1].cumsum(axis=1), genes, times)
    response = np.sin(times / 80)
    for j in range(5):
        values.loc[sets[f"set{j}"]] += response
    files = write_series(tmp_path, a=values.rename_axis("gene").round(3))
    found = curves(analyze(tmp_path, *files, "--folds", 0, sets=sets))
    assert found.loc[[f"set{j}" for j in range(5)]].mean() @ response > 0.4 * response @ response


@pytest.mark.parametrize("count", [200, 450])
def test_intervals_hold_for_the_few_sets_that_move(tmp_path, count):
    rng = np.random.default_rng(0)
    genes, times = [f"g{i}" for i in range(3000)], np.arange(24)
    sets = {f"set{j}": rng.choice(genes, rng.integers(15, 60), False) for j in range(count)}
    noise = rng.normal(0, 1, (2, len(genes), len(times)))
    values = pd.DataFrame(0.6 * noise[0] + 0.24 * noise[1].cumsum(axis=1), genes, times)
    moving = list(sets)[: count // 10]
    phases = times / rng.uniform(4, 20, (len(moving), 1))
    truth = rng.choice([-1, -0.6, 0.6, 1], (len(moving), 1)) * phases * np.exp(1 - phases)
    for name, response in zip(moving, truth, strict=True):
        values.loc[sets[name]] += response
    files = write_series(tmp_path, a=values.rename_axis("gene").round(3))
    out = analyze(tmp_path, *files, "--folds", 0, sets=sets)
    errors = (curves(out).loc[moving] - truth) / curves(out, "sd").loc[moving]
    assert 0.85 < np.mean(np.abs(errors.to_numpy()) < 1.96) < 0.99
    assert table(out, "processes").query("q < 0.05").onset.notna().all()


def test_a_sample_in_which_the_response_is_weak_is_not_flagged(tmp_path):
    runnel("demo", "--out", tmp_path)
    assert not table(tmp_path, "samples").flagged.any()


def test_a_saved_model_equals_holding_the_series_out(tmp_path):
    gains = np.linspace(0.2, 1.8, 40)
    files = write_series(tmp_path, **{name: planted(i, gains) for i, name in enumerate("abc")})
    out = analyze(tmp_path, *files[:2])
    weights = table(out, "weights").query("process == 'set0'").weight
    assert np.abs(weights - gains).mean() < 0.12
    runnel("activity", files[2], "--model", out, "--out", tmp_path / "applied")
    held = table(analyze(tmp_path, *files, "--set", "kalman.hold-out=c"), "activity")
    applied = table(tmp_path / "applied", "activity")
    assert np.allclose(applied.activity, held.activity[held.series == "c"], atol=1e-6)


def test_the_first_model_format_is_read_and_damage_is_named(tmp_path):
    (series,) = write_series(tmp_path, a=planted(8))
    runnel("activity", series, "--model", MODEL, "--out", tmp_path / "out")
    assert table(tmp_path / "out", "processes").process[0] == "set0"
    whole = MODEL.read_bytes()
    for content, cause in (
        (whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "checksum"),
        (whole[:200], "cut short"),
        (whole.replace(b"version\x01", b"version\x02"), "version 2"),
        (b"", "empty"),
    ):
        (tmp_path / "bad").write_bytes(content)
        done = runnel(
            "activity", series, "--model", tmp_path / "bad", "--out", tmp_path / "o", status=1
        )
        assert cause in done.stderr


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    runnel("simulate", "activity", "--hidden", 0.1, "--missing", 0.05, "--out", folder)
    return folder


@pytest.mark.parametrize("method", ["anchored", "published"])
def test_threads_and_file_order_change_no_table(simulated, tmp_path, method):
    files = sorted(simulated.glob("series*.tsv"))
    results = []
    for threads, order in ((1, files), (2, files[::-1])):
        options = ["--threads", threads, "--method", method, "--folds", 2, "--out", tmp_path / "o"]
        runnel("activity", *order, "--sets", simulated / "sets.gmt", *options)
        found = read_folder(tmp_path / "o")
        results.append({name: found[name] for name in found.keys() - {"run.json", "report.html"}})
        shutil.rmtree(tmp_path / "o")
    assert results[0] == results[1]


def test_unlisted_memberships_are_predicted(simulated, tmp_path):
    files = simulated.glob("series*.tsv")
    runnel("activity", *files, "--sets", simulated / "sets.gmt", "--out", tmp_path)
    hidden = table(simulated, "truth_predictions").query("label == 1")
    likely = table(tmp_path, "predictions").nlargest(len(hidden), "probability")
    right = len(likely.merge(hidden, on=["gene", "process"]))
    assert right > 0.7 * len(hidden)


@pytest.mark.parametrize("most", [1, 2])
def test_the_default_method_obeys_a_limit_on_processes(simulated, tmp_path, most):
    options = ["--sets", simulated / "sets.gmt", "--max-processes", most, "--folds", 0]
    runnel("activity", simulated / "series1.tsv", *options, "--out", tmp_path)
    assert table(tmp_path, "weights").gene.value_counts().max() == most


def scores(out):
    return table(out, "evaluation").set_index(["task", "method", "metric"]).value


@pytest.mark.parametrize("method", ["anchored", "published"])
def test_the_papers_simulation(tmp_path, method):
    runnel("run", "chpm/simulation", "--method", method, "--folds", 0, "--out", tmp_path)
    found = scores(tmp_path)["activity"]
    assert found["runnel", "mse"] < found["averaging", "mse"] / 5
    assert method == "published" or 0.9 <= found["runnel", "coverage"] <= 0.99


def test_intervals_hold_when_sets_lack_many_of_their_genes(tmp_path):
    options = ["--method", "anchored", "--hidden", 0.3, "--folds", 0]
    runnel("run", "chpm/simulation", *options, "--out", tmp_path)
    assert 0.9 <= scores(tmp_path)["activity", "runnel", "coverage"] <= 0.99


def test_the_papers_other_experiments_run(simulated, tmp_path):
    inputs = [*simulated.glob("series*.tsv"), "--sets", simulated / "sets.gmt"]
    runnel("run", "chpm/cross-validation", *inputs, "--folds", 2, "--out", tmp_path / "a")
    found = scores(tmp_path / "a").xs(("published", "aupr"), level=["method", "metric"])
    assert found["memberships"] > found["memberships from 1 series"] > 0.15
    runnel("run", "chpm/peroxide", *inputs, "--hold-out", "series2", "--out", tmp_path / "b")
    assert (
        table(tmp_path / "b", "elimination")
        .query("series == 'series2'")
        .error.is_monotonic_increasing
    )
    runnel("run", "chpm/dependencies", *inputs, "--out", tmp_path / "c")
    edges = table(tmp_path / "c", "edges")
    assert (edges.groupby("target").probability.sum() <= 2).all() and len(edges) > 0


@pytest.mark.slow
def test_yeast_peroxide_and_hidden_annotations(data, tmp_path):
    go = data / "yeast" / "go"
    sets = ["--gaf", go / "gene_association.sgd.gz", "--obo", go / "gene_ontology.1_2.obo.gz"]
    runnel("activity", *data.glob("yeast/series/*"), *sets, "--out", tmp_path)
    top = table(tmp_path, "processes").query("series == 'gasch-h2o2' and rank <= 3")
    assert top.process.str.contains("response to oxidative stress").any()
    assert scores(tmp_path)["memberships", "runnel", "aupr"] >= 0.13
    errors = scores(tmp_path)["time points"][:, "mse"]
    assert errors["kalman"] < 0.95 * errors["interpolation"]
    assert table(tmp_path, "samples").flagged.mean() < 0.04


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["*", "gasch-heat*", "spellman-cdc15*"])
def test_random_sets_stay_quiet_in_yeast(data, tmp_path, pattern):
    lines = (data / "yeast" / "go" / "goslim_process.gmt").read_text().splitlines()
    sets = {fields[0]: fields[2:] for fields in (line.split("\t") for line in lines)}
    pool, rng = sorted(set().union(*sets.values())), np.random.default_rng(1)
    sets |= {f"random{i}": rng.choice(pool, rng.integers(15, 200), False) for i in range(100)}
    out = analyze(tmp_path, *data.glob(f"yeast/series/{pattern}"), "--folds", 0, sets=sets)
    activity, processes = table(out, "activity"), table(out, "processes")
    excludes = activity.activity.abs() > 1.96 * activity.sd
    is_random = processes.process.str.startswith("random")
    assert excludes[activity.process.str.startswith("random")].mean() <= 0.07
    assert (processes.q[is_random] < 0.05).mean() <= 0.02
    assert (processes.q[~is_random] < 0.05).mean() >= 0.08


@pytest.mark.slow
def test_t_cells_signal_then_grow_then_divide(data, tmp_path):
    folder = data / "rnaseq"
    inputs = [folder / "tcell_counts.tsv.gz", "--samples", folder / "tcell_samples.tsv.gz"]
    options = ["--control", "control", "--sets", *folder.glob("h.all*"), "--out", tmp_path]
    runnel("activity", *inputs, *options)
    found = curves(tmp_path).rename(lambda name: name.removeprefix("HALLMARK_"))
    peaks = found.idxmax(axis=1)
    assert peaks["TNFA_SIGNALING_VIA_NFKB"] == 6 and peaks["E2F_TARGETS"] >= 48
    assert 6 < peaks["MYC_TARGETS_V1"] <= 24 and peaks["MYC_TARGETS_V2"] <= 24
    assert found[6].idxmax().startswith("MYC") and found[12].idxmax().startswith("MYC")
    for time in (48, 72):
        assert set(found[time].nlargest(2).index) == {"E2F_TARGETS", "G2M_CHECKPOINT"}
    assert not table(tmp_path, "samples").flagged.any()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gasch-h2o2", "gasch-heat", "spellman-alpha"])
def test_a_scrambled_array_is_flagged(data, tmp_path, name):
    series = pd.read_csv(data / "yeast" / "series" / f"{name}.tsv.gz", sep="\t", index_col=0)
    series.iloc[:, 5] = np.random.default_rng(0).permutation(series.iloc[:, 5])
    options = ["--sets", data / "yeast" / "go" / "goslim_process.gmt", "--folds", 0]
    runnel("activity", *write_series(tmp_path, a=series), *options, "--out", tmp_path)
    assert list(np.flatnonzero(table(tmp_path, "samples").flagged)) == [5]
