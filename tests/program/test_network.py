"""runnel network, from files to tables."""

import json
import math
import random
from pathlib import Path

import pytest
from program import read_folder, read_table, runnel

CHAIN = {("A", "B"): 1, ("B", "C"): -1, ("A", "D"): 1, ("E", "F"): -1}
GENES = "ABCDEFGH"


def write_series(path, seed=1, genes=GENES, gaps=(1,), push=0.0, missing=0.0, constant=None):
    """Six series in the DREAM layout. `push` drives two genes through each one's first half."""
    rng = random.Random(seed)
    lines = ["\t".join(["Time", *genes] + ([constant] if constant else []))]
    for _ in range(6):
        state = {gene: rng.gauss(0, 1) for gene in genes}
        pushed, time = rng.sample(genes, 2), 0
        lines.append("")
        for step in range(21):
            cells = ["NA" if rng.random() < missing else f"{state[g]:.4f}" for g in genes]
            lines.append("\t".join([str(time), *cells] + (["0.5"] if constant else [])))
            gap = gaps[step % len(gaps)]
            time += gap
            for _ in range(gap):
                drive = {g: push * (g in pushed and step < 10) for g in genes}
                for (regulator, target), sign in CHAIN.items():
                    drive[target] += 0.5 * sign * state[regulator]
                state = {g: 0.6 * state[g] + drive[g] + rng.gauss(0, 0.5) for g in genes}
    path.write_text("\n".join(lines) + "\n")
    return path


def write_static(path, words=False):
    """A and B both cause C, which data can tell; D causes E, which it cannot."""
    rng = random.Random(2)
    lines = ["A\tB\tC\tD\tE"]
    for _ in range(400):
        a, b, d = (rng.gauss(0, 1) for _ in range(3))
        row = [a, b, a - b + rng.gauss(0, 0.5), d, d + rng.gauss(0, 0.7)]
        lines.append("\t".join(("up" if x > 0 else "down") if words else f"{x:.4f}" for x in row))
    path.write_text("\n".join(lines) + "\n")
    return path


class Network:
    def __init__(self, out, *arguments):
        self.out = Path(out)
        self.done = runnel("network", *arguments, "--out", out)
        self.rows = {(r["regulator"], r["target"]): r for r in read_table(self.out / "edges.tsv")}
        self.run = json.loads((self.out / "run.json").read_text())

    def __getitem__(self, edge):
        return float(self.rows[tuple(edge)]["probability"])

    def likely(self):
        return {edge for edge in self.rows if self[edge] > 0.5}


def metrics(out, task="edges", metric="aupr"):
    rows = read_table(out / "evaluation.tsv")
    return {
        r["method"]: float(r["value"]) for r in rows if (r["task"], r["metric"]) == (task, metric)
    }


@pytest.fixture
def series(tmp_path):
    return write_series(tmp_path / "series.tsv")


def text_file(path, text):
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    "faults", [{}, {"gaps": (1, 1, 3)}, {"missing": 0.08}, {"constant": "K"}], ids=str
)
def test_time_series_give_the_edges_and_their_signs(tmp_path, faults):
    network = Network(tmp_path / "out", write_series(tmp_path / "series.tsv", **faults))
    assert network.likely() == set(CHAIN)
    assert {edge: int(network.rows[edge]["sign"]) for edge in CHAIN} == CHAIN
    assert set(network.rows) == {(a, b) for a in GENES for b in GENES if a != b}
    assert network.run["convergence"]["converged"]
    assert network.run["convergence"]["verdict"] in network.done.stdout + network.done.stderr


def test_the_evidence_switches_perturbations_on(tmp_path, series):
    pushed = Network(tmp_path / "pushed", write_series(tmp_path / "pushed.tsv", push=1.5))
    assert "perturbations in the first 50%" in pushed.run["network"]["model"]
    assert pushed.likely() == set(CHAIN)
    assert "perturbations" not in Network(tmp_path / "plain", series).run["network"]["model"]


def test_held_out_times_are_predicted_better_than_by_the_last_value(tmp_path, series):
    errors = metrics(Network(tmp_path / "out", series).out, "network time points", "mse")
    assert errors["network"] < errors["last value"]


@pytest.mark.parametrize("words", [False, True])
def test_static_samples_leave_some_directions_undecided(tmp_path, words):
    network = Network(tmp_path / "out", "--static", write_static(tmp_path / "s.tsv", words))
    assert min(network["AC"], network["BC"]) > 0.9
    assert network["DE"] == pytest.approx(0.5, abs=0.1)
    assert network["DE"] + network["ED"] == pytest.approx(1, abs=0.01)
    directions = [network.rows[tuple(edge)]["direction"] for edge in ("AC", "DE", "ED")]
    assert directions == ["decided", "undecided", "undecided"]
    assert network.rows["B", "C"]["sign"] == ("NA" if words else "-1")


def test_a_mixture_is_the_weighted_sum_of_its_parts(tmp_path):
    timed = write_series(tmp_path / "series.tsv", genes="ABCDEF")
    static = write_static(tmp_path / "static.tsv")
    dynamic, mixed, steady = (
        Network(tmp_path / str(mix), timed, "--static", static, "--score", "gaussian", "--mix", mix)
        for mix in (0, 0.3, 1)
    )
    assert dynamic["EF"] > 0.5 > steady["EF"]
    for edge in mixed.rows:
        assert mixed[edge] == pytest.approx(0.7 * dynamic[edge] + 0.3 * steady[edge], abs=1e-5)


def test_a_gene_absent_from_the_static_samples_gets_no_static_edge(tmp_path, series):
    static = write_static(tmp_path / "static.tsv")
    network = Network(tmp_path / "out", series, "--static", static, "--mix", 1)
    assert {gene for edge in network.likely() for gene in edge} <= set("ABCDE")
    assert all(network[a, b] + network[b, a] < 1.00001 for a, b in network.rows)


@pytest.mark.slow
def test_more_regulators_than_a_shortlist_holds_give_the_same_posterior(tmp_path):
    """Single-edge moves have no shortlist, and on weak data they mix well enough to compare."""
    runnel("simulate", "network", "--genes", 18, "--static", 40, "--out", tmp_path / "study")
    given = ["--static", tmp_path / "study" / "static.tsv", "--tolerance", 0]
    sets = Network(tmp_path / "sets", *given, "--effort", 0.1)
    single = Network(tmp_path / "single", *given, "--method", "edges")
    differences = [abs(sets[edge] - single[edge]) for edge in sets.rows]
    assert max(differences) < 0.08
    assert sum(differences) / len(differences) < 0.01


def test_knockouts_raise_the_edges_that_they_show(tmp_path, series):
    rng = random.Random(3)
    lines = ["\t".join(GENES)]
    for deleted in GENES:
        shifts = {deleted: -3, "H": -3} if deleted == "G" else {deleted: -3}
        lines.append("\t".join(f"{shifts.get(g, 0) + rng.gauss(0, 0.1):.3f}" for g in GENES))
    knockouts = text_file(tmp_path / "knockouts.tsv", "\n".join(lines) + "\n")
    alone = Network(tmp_path / "alone", series)
    joined = Network(tmp_path / "joined", series, "--knockouts", knockouts)
    assert alone["GH"] < 0.2 and joined["GH"] > 0.8 and joined["HG"] < 0.5


def test_values_that_lie_close_by_chance_do_not_make_a_knockout_effect(tmp_path):
    rng = random.Random(2)
    rows = [[rng.gauss(1, 0.05) * (gene != lost) for gene in range(6)] for lost in range(6)]
    for row, value in zip(rows, (1.02, 0, 1, 1.002, 0.998, 1.001), strict=True):
        row[1] = value
    lines = ["A\tB\tC\tD\tE\tF", *("\t".join(f"{value:.3f}" for value in row) for row in rows)]
    knockouts = text_file(tmp_path / "knockouts.tsv", "\n".join(lines))
    assert Network(tmp_path / "out", "--knockouts", knockouts)["A", "B"] < 0.5


@pytest.mark.parametrize("genes", [6, 10, 20])
def test_knockouts_without_effects_seldom_give_a_likely_edge(tmp_path, genes):
    rng, likely = random.Random(genes), 0
    for screen in range(6):
        lines = ["\t".join(f"g{gene}" for gene in range(genes))]
        for lost in range(genes):
            lines.append("\t".join(f"{rng.gauss(1, 0.1) * (g != lost):.3f}" for g in range(genes)))
        knockouts = text_file(tmp_path / "knockouts.tsv", "\n".join(lines))
        likely += len(Network(tmp_path / str(screen), "--knockouts", knockouts).likely())
    assert likely <= 2


def test_few_static_samples_of_noise_give_a_sparse_network(tmp_path):
    rng = random.Random(6)
    lines = ["\t".join(f"g{gene}" for gene in range(50))]
    lines += ["\t".join(f"{rng.gauss(0, 1):.3f}" for _ in range(50)) for _ in range(20)]
    network = Network(tmp_path / "out", "--static", text_file(tmp_path / "s.tsv", "\n".join(lines)))
    assert len(network.likely()) <= 1


def test_a_shift_between_static_tables_links_no_genes(tmp_path):
    rng, given = random.Random(8), []
    for batch in range(3):
        rows = [[2 * batch + rng.gauss(0, 1) for _ in "ABCDE"] for _ in range(100)]
        lines = [
            "\t".join(f"{value:.3f}" for value in [*row, row[0] + rng.gauss(0, 1)]) for row in rows
        ]
        given += [
            "--static",
            text_file(tmp_path / f"{batch}.tsv", "\n".join(["A\tB\tC\tD\tE\tF", *lines])),
        ]
    network = Network(tmp_path / "out", *given)
    assert {(a, b) for a, b in network.rows if a < b and network[a, b] + network[b, a] > 0.5} == {
        ("A", "F")
    }


def test_one_forbidden_edge_does_not_decide_the_others(tmp_path):
    given = ["--static", write_static(tmp_path / "s.tsv"), "--method", "greedy"]
    forbidden = text_file(tmp_path / "forbid.tsv", "A\tB\n")
    network = Network(tmp_path / "out", *given, "--forbid", forbidden)
    assert network.rows["D", "E"]["direction"] == "undecided"
    required = text_file(tmp_path / "require.tsv", "D\tE\n")
    network = Network(tmp_path / "fixed", *given, "--require", required)
    assert network.rows["D", "E"]["direction"] == "decided"


def test_lists_and_known_edges_shape_the_network(tmp_path, series):
    network = Network(
        tmp_path / "out",
        series,
        *("--genes", text_file(tmp_path / "genes.txt", "B\nC\nD\n")),
        *("--regulators", text_file(tmp_path / "regulators.txt", "A\nB\nH\nabsent\n")),
        *("--require", text_file(tmp_path / "require.tsv", "H\tC\n")),
        *("--forbid", text_file(tmp_path / "forbid.tsv", "A\tD\n")),
    )
    assert set(network.rows) == {(a, b) for a in "ABH" for b in "ABCDH" if a != b}
    assert (network["HC"], network["AD"]) == (1, 0)
    assert "1 of the 4 listed regulators" in network.done.stderr


def test_an_edge_prior_multiplies_the_odds(tmp_path, series):
    priors = text_file(tmp_path / "priors.tsv", "regulator\ttarget\tprobability\nG\tH\t0.8\n")
    plain = (series, "--score", "gaussian", "--prior", "uniform")
    before = Network(tmp_path / "before", *plain)["GH"]
    after = Network(tmp_path / "after", *plain, "--priors", priors)["GH"]
    assert after / (1 - after) == pytest.approx(4 * before / (1 - before), rel=1e-3)


def test_a_limit_on_children_holds(tmp_path, series):
    network = Network(tmp_path / "out", series, "--max-children", 1, "--method", "annealing")
    regulators = [regulator for regulator, _ in network.likely()]
    assert "A" in regulators and len(regulators) == len(set(regulators))


@pytest.mark.parametrize(
    ("flag", "content", "message"),
    [
        ("--require", "A\tB\nB\tC\nC\tA\n", "required edges form a cycle"),
        ("--require", "A\tZ\n", "A -> Z cannot exist"),
        ("--regulators", "X\nY\n", "none of the listed regulators"),
    ],
)
def test_impossible_knowledge_is_refused(tmp_path, flag, content, message):
    static, listed = write_static(tmp_path / "s.tsv"), text_file(tmp_path / "list.tsv", content)
    done = runnel("network", "--static", static, flag, listed, "--out", tmp_path / "o", status=1)
    assert message in done.stderr
    assert not (tmp_path / "o" / "edges.tsv").exists()


def write_noise(path, genes, times):
    rng = random.Random(4)
    lines = ["\t".join(["gene", *(f"{t}h" for t in range(times))])]
    for gene in range(genes):
        lines.append("\t".join([f"g{gene}", *(f"{rng.gauss(0, 1):.3f}" for _ in range(times))]))
    return text_file(path, "\n".join(lines) + "\n")


@pytest.mark.parametrize(
    ("genes", "times", "message"),
    [(4000, 5, "--regulators"), (5, 3, "needs 3 steps in time or 3 static samples")],
)
def test_too_much_and_too_little_are_refused(tmp_path, genes, times, message):
    table = write_noise(tmp_path / "noise.tsv", genes, times)
    assert message in runnel("network", table, "--out", tmp_path / "out", status=1).stderr


def test_noise_gives_no_confident_edge(tmp_path):
    network = Network(tmp_path / "out", write_noise(tmp_path / "noise.tsv", 30, 40))
    assert max(network[edge] for edge in network.rows) < 0.8


def test_unrelated_waves_are_explained_by_their_own_momentum(tmp_path):
    rng = random.Random(5)
    lines = ["\t".join(["Time", *(f"g{gene}" for gene in range(20))])]
    for _ in range(4):
        waves = [(rng.uniform(0.25, 1), rng.uniform(0, math.tau)) for _ in range(20)]
        lines.append("")
        for time in range(15):
            values = (math.sin(rate * time + phase) + rng.gauss(0, 0.1) for rate, phase in waves)
            lines.append("\t".join([str(time), *(f"{value:.3f}" for value in values)]))
    network = Network(tmp_path / "out", text_file(tmp_path / "waves.tsv", "\n".join(lines)))
    assert "momentum" in network.run["network"]["model"]
    assert max(network[edge] for edge in network.rows) < 0.8


def write_smooth(path, times, unevenness):
    """Twelve series of 60 unrelated smooth genes, each with its own amplitude in each series."""
    rng = random.Random(7)
    lines = ["\t".join(["Time", *(f"g{gene}" for gene in range(60))])]
    for _ in range(12):
        genes = [
            (
                rng.lognormvariate(0, unevenness),
                [(rng.gauss(0, 4), rng.uniform(0, math.tau)) for _ in range(4)],
            )
            for _ in range(60)
        ]
        lines.append("")
        for time in times:
            values = (
                size
                * sum(
                    math.sin(rate * time / times[-1] + phase) + rng.gauss(0, 0.05)
                    for rate, phase in waves
                )
                for size, waves in genes
            )
            lines.append("\t".join([str(time), *(f"{value:.4f}" for value in values)]))
    return text_file(path, "\n".join(lines))


def test_unrelated_genes_that_move_far_in_one_series_get_no_edge(tmp_path):
    network = Network(tmp_path / "out", write_smooth(tmp_path / "s.tsv", range(10), 1))
    assert "an amplitude for each gene" in network.run["network"]["model"]
    assert len(network.likely()) <= 1


def test_momentum_does_not_overshoot_when_gaps_grow(tmp_path):
    times = (0, 2, 4, 6, 10, 15, 20, 30, 45, 60)
    network = Network(tmp_path / "out", write_smooth(tmp_path / "s.tsv", times, 0))
    errors = metrics(network.out, "network time points", "mse")
    assert errors["network"] < errors["last value"]


def test_chains_that_differ_are_reported(tmp_path, series):
    network = Network(tmp_path / "out", series, "--method", "edges", "--set", "network.keep=5")
    verdict = network.run["convergence"]
    assert not verdict["converged"] and verdict["largest_error"] > verdict["tolerance"]
    assert "have not converged" in network.done.stdout + network.done.stderr


@pytest.mark.parametrize("kind", ["joined", "static"])
def test_threads_and_shards_do_not_change_the_tables(tmp_path, kind):
    study = tmp_path / "study"
    runnel("simulate", "network", "--genes", 24, "--missing", 0.02, "--out", study)
    given = [study / "series1.tsv"] if kind == "joined" else []
    given += ["--static", study / "static.tsv", "--effort", 0.1]
    one = read_folder(Network(tmp_path / "one", *given, "--threads", 1).out)
    assert read_folder(Network(tmp_path / "two", *given, "--threads", 2).out) == one
    parts = [tmp_path / f"part{i}" for i in (1, 2, 3)]
    for index, part in enumerate(parts, 1):
        runnel("network", *given, "--shard", f"{index}/3", "--out", part)
    runnel("merge", *parts, "--out", tmp_path / "merged")
    merged = read_folder(tmp_path / "merged")
    for name in ("edges.tsv", "chains.tsv"):
        assert merged[name] == one[name]


def test_lagged_pairs_serve_as_priors(tmp_path):
    study = tmp_path / "study"
    runnel("simulate", "lags", "--genes", 60, "--regulators", 6, "--pairs", 30, "--out", study)
    given = [*sorted(study.glob("series*.tsv")), "--regulators", study / "regulators.txt"]
    alone = Network(tmp_path / "alone", *given)
    helped = Network(tmp_path / "helped", *given, "--known", study / "known.tsv")
    known = [(row["regulator"], row["target"]) for row in read_table(study / "known.tsv")]
    assert sum(helped[edge] for edge in known) > sum(alone[edge] for edge in known)


def test_the_network_among_processes_can_use_states(tmp_path):
    runnel("demo", "--states", "change", "--out", tmp_path / "out")
    assert json.loads((tmp_path / "out" / "run.json").read_text())["network"]["score"] == "bdeu"
    assert (
        metrics(tmp_path / "out")["runnel"]
        > 2 * metrics(tmp_path / "out", metric="chance")["runnel"]
    )


@pytest.mark.parametrize(("graph", "count"), [("mixing", 22), ("kept", 5), ("imputation", 2)])
def test_the_slides_experiments_beat_chance(tmp_path, graph, count):
    runnel("run", f"slides/{graph}", "--out", tmp_path / "out")
    areas = list(metrics(tmp_path / "out", metric="auroc").values())
    assert len(areas) == count and len(set(areas)) > 1
    assert math.fsum(areas) / count > 0.55


@pytest.mark.slow
def test_the_slides_real_studies_run(tmp_path, data):
    clock = data / "networks" / "arabidopsis"
    table = clock / "millar10_simulated_lownoise_timeseries.tsv"
    runnel(
        "run",
        "slides/clock",
        table,
        "--truth",
        clock / "millar10_goldstandard.tsv",
        "--out",
        tmp_path / "clock",
    )
    kept = [700 * float(row["probability"]) for row in read_table(tmp_path / "clock" / "edges.tsv")]
    assert len(kept) == 42 and max(kept) > 350
    assert kept == pytest.approx([round(count) for count in kept], abs=0.01)
    cycling = (data / "yeast" / "spellman-cycling-genes.txt").read_text().split()[:60]
    genes = text_file(tmp_path / "genes.txt", "\n".join(cycling))
    files = sorted((data / "yeast" / "series").glob("spellman-*"))
    runnel("run", "slides/cell-cycle", *files, "--genes", genes, "--out", tmp_path / "yeast")
    targets = {row["target"] for row in read_table(tmp_path / "yeast" / "edges.tsv")}
    assert len(targets) > 50 and targets <= set(cycling)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "steady", "least"), [(10, False, 0.7), (100, False, 0.48), (100, True, 0.62)]
)
def test_dream4(tmp_path, data, size, steady, least):
    areas = []
    for number in (1, 2, 3):
        name = f"insilico_size{size}_{number}"
        folder = data / "networks" / "dream4" / name
        given = [folder / f"{name}_timeseries.tsv", "--truth", *folder.glob("*GoldStandard*")]
        if steady:
            given += ["--static", folder / f"{name}_multifactorial_relabelled.tsv"]
            given += ["--knockouts", folder / f"{name}_knockouts.tsv"]
        areas.append(metrics(Network(tmp_path / name, *given).out)["runnel"])
    assert sum(areas) / 3 >= least


@pytest.mark.slow
def test_alarm(tmp_path, data):
    folder = data / "networks" / "alarm"
    given = ["--static", folder / "alarm_1000.csv", "--truth", folder / "alarm_goldstandard.tsv"]
    assert metrics(Network(tmp_path / "out", *given).out)["runnel"] >= 0.9


def test_a_static_network_repeats_from_run_to_run(tmp_path):
    runnel("simulate", "network", "--genes", 30, "--out", tmp_path)
    results = set()
    for run in range(12):
        out = tmp_path / f"out{run}"
        runnel("network", "--static", tmp_path / "static.tsv", "--score", "bdeu", "--out", out)
        results.add((out / "edges.tsv").read_bytes())
    assert len(results) == 1
