"""The scaling node: what it takes values for, and what it makes of them."""

import numpy as np
import pandas as pd
import pytest
from filters import rows_of, run_node, vector
from numpy.testing import assert_allclose, assert_array_equal
from server import Server, of_type


def samples(values, series="s", genes=None, times=None, **keys):
    """A frame for each row of values."""
    values = np.asarray(values, float)
    genes = [f"g{g:05}" for g in range(values.shape[1])] if genes is None else list(genes)
    times = range(len(values)) if times is None else times
    return [
        {"type": "sample", "series": series, "id": f"{series}{i:04}", "time": float(time)}
        | {"genes": genes, "values": row.tobytes()}
        | keys
        for i, (time, row) in enumerate(zip(times, values, strict=True))
    ]


def scale(frames, *arguments):
    """The final series by name, with their values as matrices, and the notes."""
    out, notes = run_node("scaling", *arguments, frames=frames)
    found = {frame["key"]: frame for frame in of_type(out, "series") if not frame["provisional"]}
    for frame in found.values():
        frame["matrix"] = vector(frame["values"]).reshape(len(frame["ids"]), -1)
        del frame["revision"]
        frame.pop("", None)
    return found, notes


def content(found):
    return {
        name: {key: value for key, value in frame.items() if key != "matrix"}
        for name, frame in found.items()
    }


def refusal(frames, *arguments):
    return run_node("scaling", *arguments, frames=frames, status=1)[1]


def counts(seed, sample_count=6, gene_count=2000):
    random = np.random.default_rng(seed)
    means = np.exp(random.normal(3.5, 2.5, gene_count))
    depths = random.uniform(0.5, 2, (sample_count, 1))
    return random.poisson(means * depths * random.gamma(20, 0.05, (sample_count, gene_count))) * 1.0


def kinds():
    random = np.random.default_rng(1)
    raw = counts(2)
    per_million = raw / raw.sum(axis=1, keepdims=True) * 1e5
    levels = random.normal(8, 2, 2000) + random.normal(0, 0.3, (6, 2000))
    ratios = random.normal(0, 0.6, (6, 2000))
    sparse = np.hstack([raw, random.poisson(0.1, (6, 3000))])
    return {
        "counts": (raw, "counts", True),
        "shallow counts": (
            random.poisson(0.8 * random.gamma(0.5, 4, 2000), (6, 2000)),
            "counts",
            True,
        ),
        "estimated counts": (raw * np.where(random.random(2000) < 0.5, 1, 0.937), "counts", True),
        "length-scaled counts": (raw * random.uniform(0.8, 1.2, raw.shape), "counts", True),
        "a panel of low counts": (np.random.default_rng(3).poisson(18, (6, 50)), "counts", True),
        "a panel of estimated counts": (raw[:, :50] * ([1, 0.937] * 25), "counts", True),
        "rounded log intensities": (levels[:, :50].round(), "log", True),
        "TPM": (per_million, "linear", True),
        "intensities": (2**levels, "linear", True),
        "intensities less background": (2**levels - 40, "linear", True),
        "average differences": (2**levels + random.normal(0, 400, (6, 2000)), "linear", True),
        "fold changes": (2**ratios, "linear", False),
        "a qPCR panel": (2 ** random.normal(-6, 1.5, (12, 5)), "linear", True),
        "log ratios": (ratios, "log", False),
        "wide log ratios": (8 * ratios, "log", False),
        "ratios to time 0, all induced": (
            np.abs(ratios[:, :50]) * np.arange(6)[:, None],
            "log",
            False,
        ),
        "log levels, one sample failed": (levels.clip(0) * np.sign(range(6))[:, None], "log", True),
        "log intensities": (levels, "log", True),
        "log(TPM + 1)": (np.log2(per_million + 1), "log", True),
        "log CPM": (np.log2((sparse + 0.5) / 20), "log", True),
        "a panel of log CPM": (levels[:, :60] * 2 - 12, "log", True),
        "a panel of ratios, nearly all induced": (ratios[:, :60] + 1.3, "log", False),
        "a panel of fold changes, all induced": (
            2 ** (np.abs(ratios[:, :30]) * np.arange(6)[:, None]),
            "linear",
            False,
        ),
        "faint intensities": (2 ** (levels[:, :300] / 4 + 1.4), "linear", True),
        "a panel with a slip": (np.where(levels == levels[2, 9], 999, levels)[:, :60], "log", True),
        "qPCR cycles": (random.normal(26, 4, (8, 30)), "log", True),
    }


@pytest.mark.parametrize("kind", kinds())
def test_scales_are_told_apart(kind):
    values, source, absolute = kinds()[kind]
    series = scale(samples(values))[0]["s"]
    assert (series["source"], series["absolute"]) == (source, absolute)
    assert np.isnan(series["matrix"]).sum() == ("slip" in kind)
    if source == "log":
        expected = np.where(values == 999, np.nan, values)
        assert_array_equal(series["matrix"], expected[:, np.ptp(values, axis=0) > 0])


@pytest.mark.parametrize(
    "kind, absurd, share",
    [
        ("log ratios", 9999, 0),
        ("log ratios", 9999, 0.2),
        ("log ratios", -99, 0.05),
        ("log intensities", 999, 0.02),
        ("log CPM", -9999, 0),
        ("fold changes", -666, 0.02),
        ("intensities", -9999, 0),
        ("intensities", 1e30, 0),
        ("average differences", -99999, 0.01),
        ("counts", -999, 0.01),
        ("shallow counts", 9.97e36, 0.01),
    ],
)
def test_slips_and_codes_are_gaps_in_series_and_online(kind, absurd, share):
    values = kinds()[kind][0]
    gaps = np.random.default_rng(4).random(values.shape) < share
    gaps[2, 9] = True
    clean, coded = (samples(np.where(gaps, value, values)) for value in (np.nan, absurd))
    found, notes = scale(coded)
    assert content(found) == content(scale(clean)[0])
    assert f"took {gaps.sum()} value" in notes
    online = of_type(run_node("scaling", "--live", frames=coded)[0], "sample")
    assert_array_equal([np.isnan(vector(sample["values"])) for sample in online], gaps)


def test_a_large_fold_change_that_recurs_is_kept():
    values = np.round(2 ** np.random.default_rng(6).normal(0, 0.5, (6, 300)), 2)
    values[4:, 0] = 150
    found, notes = scale(samples(values))
    assert "as missing" not in notes
    [series] = found.values()
    assert series["matrix"].max() == pytest.approx(np.log2(150))


def test_large_responses_own_units_and_knockouts_are_not_absurd():
    values = np.random.default_rng(5).normal(0, 1, (6, 30))
    values[:, 0] += 1000
    values[2:4, 1] = 150, 90
    values[[4, 5], [2, 3]] = np.log2(1e-30)
    frames = samples(values, static=True)
    frames[4]["knockout"], frames[5]["knockout"] = "g00002", "g00003"
    assert_array_equal(scale(frames)[0]["s"]["matrix"], values)

    folds = 2 ** (np.random.default_rng(6).normal(0, 0.5, (6, 30)) * np.sign(range(6))[:, None])
    folds[3, 0] = 5000
    assert_allclose(scale(samples(folds))[0]["s"]["matrix"], np.log2(folds), atol=1e-12)


def test_a_vanishing_level_is_taken_like_zero():
    zero, tiny = (kinds()["intensities"][0][:, :50] for _ in range(2))
    zero[2, 9], tiny[2, 9] = 0, 1e-30
    assert content(scale(samples(tiny))[0]) == content(scale(samples(zero))[0])


def test_a_samples_own_scale_outranks_the_option_which_outranks_the_guess():
    values = [[1.0, 2, 4], [8, 16, 32]]
    frames = samples(values, "told", scale="log") + samples(values, "untold")
    found, _ = scale(frames, "--scale", "linear", "--levels", "ratios")
    assert_array_equal(found["told"]["matrix"], values)
    assert_allclose(found["untold"]["matrix"], [[0, 1, 2], [3, 4, 5]], atol=1e-12)
    assert not found["told"]["absolute"]


def test_an_override_against_the_evidence_is_followed_but_noted():
    notes = scale(samples(kinds()["log ratios"][0]), "--scale", "linear")[1]
    assert "but looks like log ratios; check --scale" in notes
    assert "negative values cannot be logged" in notes


def test_a_short_series_is_judged_with_the_others_over_its_genes():
    frames = samples([[0.1, 0.4], [0.2, 0.9]], "up") + samples([[0.1, -0.5], [-1, 0.3]], "both")
    assert_array_equal(scale(frames)[0]["up"]["matrix"], [[0.1, 0.4], [0.2, 0.9]])


def test_counts_of_both_arms_follow_the_unchanged_genes():
    raw = counts(3, 12)
    raw[6:, :100] *= 30
    times = [0, 0, 1, 1, 2, 2]
    found, _ = scale(samples(raw[:6], "a", times=times) + samples(raw[6:], "b", times=times))
    both = np.vstack([found["a"]["matrix"], found["b"]["matrix"]])
    places = [int(gene[1:]) for gene in found["a"]["genes"]]
    factors = raw[:, places].sum(axis=1, keepdims=True) / (2**both - 1).sum(axis=1, keepdims=True)
    shared = raw[:, 100:][:, raw[:, 100:].min(axis=0) > 0]
    medians = np.median(shared / np.exp(np.log(shared).mean(axis=0)), axis=1, keepdims=True)
    assert_allclose(factors / factors.mean(), medians / medians.mean(), rtol=0.02)
    kept = (raw / factors >= 10).sum(axis=0) >= 2
    assert 0.5 < kept.mean() < 0.9
    assert_allclose(both, np.log2(raw[:, kept] / factors + 1), atol=1e-9)


@pytest.mark.parametrize("induced", [200, 600])
def test_many_induced_genes_do_not_push_the_others_down(induced):
    raw = counts(10)
    raw[3:, :induced] *= 8
    series = scale(samples(raw))[0]["s"]
    others = series["matrix"][:, [int(gene[1:]) >= induced for gene in series["genes"]]]
    assert abs(others[3:].mean() - others[:3].mean()) < 0.06


@pytest.mark.parametrize("fraction", [1, 0.937, 0.0937])
def test_depth_does_not_look_like_biology(fraction):
    raw = counts(4) * fraction
    raw[1] = 3 * raw[0]
    matrix = scale(samples(raw))[0]["s"]["matrix"]
    assert_allclose(matrix[1], matrix[0], atol=1e-9)


def test_failed_libraries_do_not_disturb_the_others():
    raw = counts(5)
    failed = np.zeros((2, raw.shape[1]))
    failed[0, np.argsort(-raw[0])[:30]] = 1
    clean = scale(samples(raw))[0]["s"]
    found, notes = scale(samples(np.vstack([raw, failed])))
    assert_allclose(found["s"]["matrix"][:6], clean["matrix"], atol=1e-9)
    assert np.isnan(found["s"]["matrix"][7]).all()
    assert "1 samples with no value above 0" in notes


def test_sparse_counts_are_scaled_by_their_totals():
    raw = np.random.default_rng(6).poisson(0.4, (30, 400)) * 20.0
    raw[1] = 2 * raw[0]
    matrix = scale(samples(raw))[0]["s"]["matrix"]
    assert np.isfinite(matrix).all()
    assert_allclose(matrix[1], matrix[0], atol=1e-9)


def test_repeated_ids_are_merged():
    genes = ["b", "a", "b", "b", "ENSG00000182378.14_PAR_Y", "ENSG00000182378.14", "AC069544.1"]
    logs = [[-1, 5, 9, 2, 0, 6, 1], [np.nan, 4, -3, 1, 0, 8, 2]]
    found, notes = scale(samples(logs, genes=genes))
    assert found["s"]["genes"] == ["AC069544.1", "ENSG00000182378.14", "a", "b"]
    assert_array_equal(found["s"]["matrix"], [[1, 6, 5, 2], [2, 8, 4, -1]])
    assert "repeated rows of 2 genes" in notes

    raw = counts(7)
    names = [f"g{g:05}" for g in range(raw.shape[1])]
    split = samples(np.hstack([raw // 3, raw - raw // 3]), genes=names * 2)
    assert content(scale(split)[0]) == content(scale(samples(raw))[0])


def test_versions_that_differ_between_files_are_one_gene():
    old = samples([[-1, 2], [1, 0]], "old", ["ENSG00000141510.16", "x"])
    new = samples([[-2, 3], [1, 1]], "new", ["ENSG00000141510.18", "y"])
    found, _ = scale(old + new)
    assert found["old"]["genes"] == ["ENSG00000141510", "x"]
    assert found["new"]["genes"] == ["ENSG00000141510", "y"]


def test_only_genes_that_never_vary_are_left_out():
    genes = ["flat", "never", "varies", "wakes"]
    frames = samples([[2, np.nan, -1, 0], [2, np.inf, 1, 0]], "a", genes)
    frames += samples([[2, np.nan, -1, 0], [2, np.nan, -2, 3]], "b", genes)
    assert scale(frames)[0]["a"]["genes"] == ["varies", "wakes"]
    out, notes = run_node("scaling", "--list-dropped", frames=frames)
    tables = {table["key"]: rows_of(table) for table in of_type(out, "table")}
    assert tables["dropped_genes"] == [("flat", "constant"), ("never", "no value")]
    assert tables["design"][0] == ("a", 2, 2, 0, 1, None, 1, 2, 0, "log ratios", 0)
    assert "1 constant" in notes
    (dropped,) = of_type(out, "dropped")
    assert (dropped["genes"], dropped["reasons"]) == (["flat", "never"], ["constant", "no value"])


def study():
    raw = counts(8, 10, 300)
    frames = samples(raw[:2], "start", times=[0, 0], baseline=True, unit="h")
    frames += samples(raw[2:6], "treated", times=[0.1, 0.1, 2, 2], unit="hours")
    frames += samples(raw[6:, :290], "Mock", times=[6, 6, 120, 120], unit="min")
    for i, frame in enumerate(frames):
        frame.update(replicate=f"D{i % 2}", paired=True)
    return frames


def test_baseline_units_and_control():
    found, _ = scale(study(), "--control", "mock")
    assert sorted(found) == ["Mock", "treated"]
    for name, series in found.items():
        assert list(vector(series["times"])) == [0, 0, 6, 6, 120, 120]
        assert series["replicates"] == ["D0", "D1"] * 3
        assert (series["unit"], series["paired"]) == ("min", True)
        assert series["control"] == (name == "Mock")
    assert_array_equal(found["Mock"]["matrix"][:2], found["treated"]["matrix"][:2])
    assert np.isnan(found["Mock"]["matrix"][2:, -1]).all()
    assert "the series are: Mock, treated" in refusal(study(), "--control", "untreated")


def test_a_baseline_sent_once_for_each_arm_counts_once():
    frames = samples([[-1, np.nan, 2]], "a", "xyz", baseline=True, id="start")
    frames += samples([[2, -1, np.nan]], "b", "zxy", baseline=True, id="start")
    frames += samples([[0, 1, 3]], "a", "xyz", [1]) + samples([[1, -2, 0]], "b", "xyz", [1])
    assert [len(series["ids"]) for series in scale(frames)[0].values()] == [2, 2]


@pytest.mark.parametrize("seed", range(3))
def test_order_repeats_and_threads_change_nothing(seed):
    random = np.random.default_rng(seed)
    frames = study()
    for frame in frames:
        order = random.permutation(len(frame["genes"]))
        frame["genes"] = [frame["genes"][g] for g in order]
        frame["values"] = vector(frame["values"])[order].tolist()
    frames = [frames[i] for i in random.permutation(2 * len(frames)) % len(frames)]
    wrong = frames[0] | {"values": [1] * len(frames[0]["genes"]), "time": 7, "unit": "s"}
    frames = [wrong, frames[0] | {"replace": True}, *frames]
    expected = content(scale(study(), "--threads", 1)[0])
    assert content(scale(frames, "--threads", 2, *["--live"] * (seed > 0))[0]) == expected


def test_samples_may_follow_an_end():
    frames = study()
    paused = [*frames[:7], {"type": "end"}, *frames[7:]]
    assert content(scale(paused)[0]) == content(scale(frames)[0])


def test_live_samples_are_forwarded_at_the_first_ones_depth():
    raw = counts(9, 3)
    raw[1] = 4 * raw[0]
    frames = samples(raw[:2], "mock", unit="h") + samples(raw[2:], "drug", unit="d", times=[1])
    out, _ = run_node("scaling", "--live", "--control", "mock", frames=frames)
    online = of_type(out, "sample")
    assert [(f["time"], f["control"], "genes" in f) for f in online] == [
        (0, True, True),
        (1, True, False),
        (24, False, False),
    ]
    assert all(f["absolute"] and f["scale"] == "log" for f in online)
    assert_allclose(vector(online[0]["values"]), np.log2(raw[0] + 1), atol=1e-12)
    assert_allclose(vector(online[1]["values"]), vector(online[0]["values"]), atol=1e-9)


def test_a_refit_redoes_only_the_series_that_changed(tmp_path):
    graph = tmp_path / "scaling.yaml"
    graph.write_text(
        "include: [parts/server, parts/journal]\nnodes: {ledger: {}, scaling: {}}\n"
        "edges: [input -> ledger -> scaling -> output]\n"
    )
    raw = counts(11, 7)
    raw[6] = 4 * raw[0]
    with Server("--graph", graph, "--state", tmp_path / "state") as server:
        client = server.connect()
        client.send(*samples(raw[:3], "a"), *samples(raw[3:6], "b"), {"type": "end"})
        final = {f["key"]: f for f in of_type(client.until("end"), "series")}
        client.send({"type": "subscribe", "types": ["series", "table"]}, *samples(raw[6:], "c"))
        heard, revisions = [], {}
        while not {"c", "design"} <= revisions.keys():
            heard.append(next(iter(client)))
            if heard[-1].get("provisional"):
                revisions[heard[-1]["key"]] = heard[-1]
    assert sorted(revisions) == ["c", "design"]
    revised = revisions["c"]
    assert revised["genes"] == final["a"]["genes"]
    first = vector(final["a"]["values"]).reshape(3, -1)[0]
    assert_allclose(vector(revised["values"]), first, atol=1e-9)
    (online,) = of_type(heard, "sample")
    kept = [int(gene[1:]) for gene in revised["genes"]]
    assert_allclose(vector(online["values"])[kept], first, atol=1e-9)
    assert [row[7] for row in rows_of(revisions["design"])] == [len(first)] * 3


def test_static_samples_categories_and_knockouts():
    frames = samples([[0, 2], [1, 0], [1, 1]], "states", static=True)
    frames[1]["knockout"] = "g00001"
    series = scale(frames)[0]["states"]
    assert (series["source"], series.get("times")) == ("categories", None)
    assert series["knockouts"] == ["", "g00001", ""]
    assert_array_equal(series["matrix"], [[0, 2], [1, 0], [1, 1]])


LOGS = [[-1, 1], [1, 0.5]]


@pytest.mark.parametrize(
    "frames, cause",
    [
        (samples(LOGS, "a", unit="h") + samples(LOGS, "b"), "--time-unit"),
        (samples(LOGS, baseline=True), "shared baseline"),
        (samples([[1, 2], [1, 2]]), "2 are constant"),
        (samples([counts(1)[0], np.log2(counts(1)[1] + 1)]), "s0001 like logs"),
    ],
)
def test_refusals_name_their_cause(frames, cause):
    assert cause in refusal(frames)


@pytest.mark.slow
def test_yeast_series_pass_unchanged(data):
    tables = {
        path.name.split(".")[0]: pd.read_csv(path, sep="\t", index_col=0)
        for path in (data / "yeast/series").glob("*.tsv.gz")
    }
    frames = []
    for name, table in tables.items():
        frames += samples(table.T.to_numpy().copy(), name, table.index, map(float, table.columns))
    found, _ = scale(frames)
    assert len(found) == 28
    for name, series in found.items():
        assert not series["absolute"] and len(series["genes"]) > 0.995 * len(tables[name])
        assert_array_equal(series["matrix"], tables[name].loc[series["genes"]].T)


@pytest.mark.slow
def test_real_networks_data_is_linear(data):
    patterns = ["dream4/*/*_timeseries.tsv", "dream4/*/*_knockouts.tsv", "irma/*series.tsv"]
    patterns += ["arabidopsis/millar*series.tsv", "sachs/[1-9]*.csv"]
    for path in (path for pattern in patterns for path in (data / "networks").glob(pattern)):
        table = pd.read_csv(path, sep="," if path.suffix == ".csv" else "\t")
        values = table.drop(columns="Time", errors="ignore").to_numpy().copy()
        series = scale(samples(values, static="Time" not in table))[0]["s"]
        assert (series["source"], series["absolute"]) == ("linear", True), path
        expected = np.log2(np.maximum(values, 0) + series["pseudocount"])
        assert_allclose(series["matrix"], expected, atol=1e-12)
