"""`runnel lags`, and the MDTC paper's experiments."""

import collections
import itertools
import json
import math
import random
import statistics

import pytest
from program import read_folder, read_table, runnel
from server import Server, samples_of

TABLES = ["pairs.tsv", "pair_series.tsv", "pair_curves.tsv", "timescales.tsv", "calibration.tsv"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    runnel("simulate", "lags", "--genes", 400, "--out", folder)
    return folder


def series(study):
    return sorted(study.glob("series*.tsv"))


def lags(study, out, *arguments):
    done = runnel("lags", *series(study), "--out", out, *arguments)
    return read_table(out / "pairs.tsv"), done.stderr


def name(row):
    return row["regulator"], row["target"]


def factors(path):
    return {row["series"]: float(row["factor"]) for row in read_table(path)}


def true_pairs(study):
    rows = read_table(study / "truth_pairs.tsv")
    return {name(row): row for row in rows if row["label"] == "1"}


def write_pairs(path, pairs):
    path.write_text("regulator\ttarget\n" + "".join(f"{a}\t{b}\n" for a, b in pairs))
    return path


def tables(folder):
    files = read_folder(folder)
    return {table: files[table] for table in TABLES}


@pytest.mark.parametrize("with_known", [True, False])
def test_planted_timescales_lags_and_signs_come_back(study, tmp_path, with_known):
    known = ["--known", study / "known.tsv"] if with_known else []
    rows, notes = lags(study, tmp_path, "--pairs", study / "asked.tsv", *known)
    assert len(rows) == len(read_table(study / "asked.tsv"))
    assert ("no known pair" in notes) != with_known
    assert {row["basis"] for row in rows} == {
        "curves and known targets" if with_known else "curves only"
    }

    planted, found = factors(study / "truth_timescales.tsv"), factors(tmp_path / "timescales.tsv")
    scale = statistics.geometric_mean(found[s] / planted[s] for s in planted)
    assert found == pytest.approx({s: scale * factor for s, factor in planted.items()}, rel=0.1)

    truth = true_pairs(study)
    hits = [(row, truth[name(row)]) for row in rows if name(row) in truth]
    errors = [abs(float(row["lag"]) * scale / float(true["lag"]) - 1) for row, true in hits]
    assert statistics.median(errors) < 0.1
    assert statistics.mean(row["sign"] == true["sign"] for row, true in hits) > 0.95
    assert statistics.mean(name(row) in truth for row in rows[: len(hits)]) > 0.85


def test_the_two_kinds_of_evidence_add_up(study, tmp_path):
    rows, _ = lags(study, tmp_path, "--known", study / "known.tsv", "--prior", 0.2, "--best", 3)
    known = {name(row) for row in read_table(study / "known.tsv")}
    assert {name(row) for row in rows if row["known"] == "1"} == known
    assert len(rows) == len(known) + 3 * len({regulator for regulator, _ in known})
    for row in rows:
        odds = 0.25 * math.exp(float(row["curves_evidence"]) + float(row["targets_evidence"]))
        assert float(row["probability"]) == pytest.approx(odds / (1 + odds), rel=1e-4)


def test_a_screen_expects_as_many_new_targets_as_are_known(study, tmp_path):
    known = [name(row) for row in read_table(study / "known.tsv")]
    asked = write_pairs(tmp_path / "asked.tsv", known[:1])
    lists = ["--known", study / "known.tsv", "--regulators", study / "regulators.txt"]
    rows, _ = lags(study, tmp_path, *lists, "--pairs", asked)
    for row in rows:
        count = int(row["known_targets"])
        prior = 0.05 if name(row) == known[0] else (count + 2) / (399 - count)
        assert float(row["prior"]) == pytest.approx(prior, rel=1e-5)
    new, truth = [row for row in rows if row["known"] == "0"], true_pairs(study)
    hidden = sum(name(row) in truth for row in new)
    assert sum(float(row["probability"]) for row in new) == pytest.approx(hidden, rel=0.3)


def test_clear_lags_stay_probable_among_many_genes(tmp_path):
    """With one known target each, no regulator has another to calibrate its targets' evidence."""
    runnel(
        "simulate", "lags", "--genes", 6000, "--regulators", 60, "--pairs", 120, "--out", tmp_path
    )
    rows, _ = lags(tmp_path, tmp_path / "out", "--known", tmp_path / "known.tsv", "--best", 3)
    truth = true_pairs(tmp_path)
    likely = [name(row) for row in rows if row["known"] == "0" and float(row["probability"]) > 0.5]
    assert len(likely) > 30
    assert statistics.mean(pair in truth for pair in likely) > 0.9


def test_genes_that_all_cycle_are_not_taken_for_pairs(tmp_path):
    generator, times = random.Random(2), range(0, 140, 7)
    lines = ["gene" + "".join(f"\t{time}min" for time in times)]
    for gene in range(600):
        phase, size = generator.uniform(0, 2 * math.pi), gene < 100
        levels = [size * math.sin(time / 10 + phase) + generator.gauss(0, 0.2) for time in times]
        lines.append(f"g{gene}" + "".join(f"\t{level:.3f}" for level in levels))
    (tmp_path / "series.tsv").write_text("\n".join(lines) + "\n")
    asked = write_pairs(tmp_path / "asked.tsv", [(f"g{g}", f"g{g + 50}") for g in range(50)])
    rows, _ = lags(tmp_path, tmp_path / "out", "--pairs", asked)
    assert statistics.median(float(row["log_bayes_factor"]) for row in rows) > 2
    assert max(float(row["probability"]) for row in rows) < 0.2


def test_a_screen_without_known_pairs_expects_as_many_as_it_finds(study, tmp_path):
    rows, _ = lags(study, tmp_path, "--regulators", study / "regulators.txt")
    truth = true_pairs(study).keys() | map(name, read_table(study / "known.tsv"))
    true = [float(row["probability"]) for row in rows if name(row) in truth]
    assert sum(float(row["probability"]) for row in rows) == pytest.approx(len(truth), rel=0.1)
    assert statistics.mean(true) > 0.9


def write_modules(folder, generator, delays, size):
    """Of 600 genes, the first follow one course for each `size` of them, after these delays."""
    times = range(0, 200, 10)
    for number in range(6):
        lines = ["gene" + "".join(f"\t{time}min" for time in times)]
        for gene in range(600):
            if gene % size == 0 or gene >= len(delays):
                waves = [(generator.uniform(10, 30), generator.uniform(0, 7)) for _ in range(3)]
            delay = delays[gene] if gene < len(delays) else 0
            levels = [sum(math.sin((t - delay) / a + b) for a, b in waves) for t in times]
            lines.append(f"g{gene}" + "".join(f"\t{generator.gauss(x, 0.3):.3f}" for x in levels))
        (folder / f"series{number}.tsv").write_text("\n".join(lines) + "\n")


def test_genes_that_share_a_cause_are_not_taken_for_pairs(tmp_path):
    """A tenth of the genes follow one hidden course, each after its own delay."""
    generator = random.Random(3)
    write_modules(tmp_path, generator, [generator.uniform(0, 30) for _ in range(60)], size=60)
    (tmp_path / "list.txt").write_text("".join(f"g{gene}\n" for gene in range(60)))
    rows, _ = lags(tmp_path, tmp_path / "out", "--regulators", tmp_path / "list.txt")
    assert max(float(row["log_bayes_factor"]) for row in rows) > 12
    assert max(float(row["probability"]) for row in rows) < 0.5


@pytest.mark.parametrize("known_each", [6, 20])
def test_known_pairs_do_not_vouch_for_bystanders(tmp_path, known_each):
    """Six causes have known targets. Three more followers of each are listed as regulators."""
    generator = random.Random(4)
    delays = [generator.uniform(4, 30) if gene % 40 else 0 for gene in range(240)]
    write_modules(tmp_path, generator, delays, size=40)
    causes = range(0, 240, 40)
    known = [(f"g{cause}", f"g{cause + 4 + i}") for cause in causes for i in range(known_each)]
    true = {(f"g{cause}", f"g{cause + i}") for cause in causes for i in range(1, 40)}
    (tmp_path / "list.txt").write_text("".join(f"g{c + i}\n" for c in causes for i in range(4)))
    lists = ["--known", write_pairs(tmp_path / "known.tsv", known)]
    rows, _ = lags(tmp_path, tmp_path / "out", *lists, "--regulators", tmp_path / "list.txt")
    false = [row for row in rows if name(row) not in true]
    assert sum(float(row["log_bayes_factor"]) > 10 for row in false) > 100
    assert max(float(row["probability"]) for row in false) < 0.1
    assert statistics.mean(float(row["probability"]) for row in rows if name(row) in true) > 0.8


def test_a_large_offset_changes_nothing(study, tmp_path):
    for path in series(study):
        header, *lines = (line.split("\t") for line in path.read_text().splitlines())
        moved = [[gene, *(f"{float(x) + 1e8:.6f}" for x in cells)] for gene, *cells in lines]
        (tmp_path / path.name).write_text("".join("\t".join(x) + "\n" for x in [header, *moved]))
    job = ["--known", study / "known.tsv", "--scale", "log", "--levels", "absolute"]
    plain, moved = (
        {name(row): float(row["probability"]) for row in lags(folder, tmp_path / "out", *job)[0]}
        for folder in (study, tmp_path)
    )
    assert moved == pytest.approx(plain, abs=1e-3)


def test_a_constant_gene_is_not_called_unknown(study, tmp_path):
    first = series(study)[0].read_text()
    flat = "FLAT" + "\t0" * first.splitlines()[0].count("\t")
    (tmp_path / "series.tsv").write_text(f"{first}{flat}\n")
    asked = write_pairs(tmp_path / "asked.tsv", [("TF01", "FLAT"), ("FLAT", "TF01")])
    rows, notes = lags(tmp_path, tmp_path / "out", "--pairs", asked)
    assert "regulator is constant" in rows[0]["basis"] and "target is constant" in rows[1]["basis"]
    assert "2 of 2 asked pairs name a gene that is constant" in notes and "unknown" not in notes


def test_swapped_columns_are_doubted(study, tmp_path):
    known = [name(row)[::-1] for row in read_table(study / "known.tsv")]
    asked = write_pairs(tmp_path / "asked.tsv", known[:1])
    swapped = write_pairs(tmp_path / "known.tsv", known)
    assert "swapped" in lags(study, tmp_path / "out", "--known", swapped, "--pairs", asked)[1]


def test_the_curves_shown_are_new_pairs_at_lags_that_were_tried(study, tmp_path):
    rows, _ = lags(study, tmp_path, "--known", study / "known.tsv", "--longest-lag", 0.1)
    durations = {row["series"]: row["duration"] for row in read_table(tmp_path / "timescales.tsv")}
    shown = read_table(tmp_path / "pair_curves.tsv")
    assert len({name(row) for row in shown}) == 12
    assert not {name(row) for row in shown} & {name(row) for row in rows if row["known"] == "1"}
    assert all(float(row["lag"]) <= 0.1001 * float(durations[row["series"]]) for row in shown)


def test_a_live_pair_waits_only_for_a_model_that_is_on_its_way(study, tmp_path):
    samples = samples_of(series(study)[0])
    pair = {"type": "pair", "regulator": "TF01", "target": "TF02"}
    with Server("--graph", "lags", "--state", tmp_path / "state", "--out", tmp_path) as server:
        early, late = server.connect(), server.connect()
        early.send(*samples[:3], pair)
        assert "too little data" in early.until("lag")[-1]["basis"]
        late.send(*samples[3:], pair)
        assert late.until("lag")[-1]["basis"] == "curves only"
        assert early.until("lag")[-1]["basis"] == "curves only"


def test_bad_pairs_are_counted_and_change_nothing_else(study, tmp_path):
    known = [name(row) for row in read_table(study / "known.tsv")]
    a, b = known[0]
    bad = [(a, "nobody"), (a, a), (a, b), (a.swapcase(), b)]
    clean, _ = lags(
        study,
        tmp_path / "clean",
        *("--known", write_pairs(tmp_path / "known.tsv", known)),
        *("--pairs", write_pairs(tmp_path / "one.tsv", [(a, b)])),
    )
    rows, notes = lags(
        study,
        tmp_path / "out",
        *("--known", write_pairs(tmp_path / "more.tsv", known + bad)),
        *("--pairs", write_pairs(tmp_path / "bad.tsv", bad + bad)),
    )
    by_name = {name(row): row for row in rows}
    assert len(rows) == 3
    assert by_name[a, b] == clean[0]
    assert by_name[a, "nobody"]["probability"] == "0.05"
    assert "itself" in by_name[a, a]["basis"]
    for kind in ("known", "asked"):
        for fault in ("name an unknown gene, such as nobody", "join a gene to itself", "repeat"):
            assert f"{kind} pairs {fault}" in notes


def test_with_nothing_named_the_moving_genes_are_screened(study, tmp_path):
    rows, notes = lags(study, tmp_path, "--best", 2)
    assert len(rows) == 200
    assert "move most" in notes


def test_regulators_that_match_no_gene_are_an_error(study, tmp_path):
    (tmp_path / "list.txt").write_text("SWI4\nMBP1\n")
    arguments = ["--regulators", tmp_path / "list.txt", "--out", tmp_path / "out"]
    assert "none of the 2 regulators" in runnel("lags", *series(study), *arguments, status=1).stderr


@pytest.mark.parametrize("flag", ["--known", "--pairs"])
def test_pairs_that_all_name_unknown_genes_are_an_error(study, tmp_path, flag):
    pairs = write_pairs(tmp_path / "other.tsv", [("SWI4", "CLN1"), ("MBP1", "RNR1")])
    done = runnel("lags", *series(study), flag, pairs, "--out", tmp_path / "out", status=1)
    assert "each of the 2" in done.stderr and "MBP1" in done.stderr


def test_short_series_are_refused_or_left_out(study, tmp_path):
    short = tmp_path / "short.tsv"
    short.write_text("gene\t0min\t10min\t20min\nA\t0.1\t-1.2\t0.4\nB\t-0.3\t0.5\t1.1\n")
    assert "the longest has 3" in runnel("lags", short, "--out", tmp_path / "o", status=1).stderr
    _, notes = lags(study, tmp_path / "o", short, "--known", study / "known.tsv")
    assert "short has 3 time points" in notes


def test_threads_shards_and_pipes_give_the_same_tables(study, tmp_path):
    known = ["--known", study / "known.tsv"]
    job = [*known, "--regulators", study / "regulators.txt", "--pairs", study / "asked.tsv"]
    lags(study, tmp_path / "one", *job, "--threads", 1)
    lags(study, tmp_path / "two", *job, "--threads", 2)
    assert tables(tmp_path / "one") == tables(tmp_path / "two")

    parts = [tmp_path / f"part{i}" for i in (1, 2, 3)]
    for i, part in enumerate(parts, 1):
        runnel("lags", *series(study), *job, "--shard", f"{i}/3", "--out", part)
    runnel("merge", *parts, "--out", tmp_path / "merged")
    assert tables(tmp_path / "merged") == tables(tmp_path / "one")

    frames = runnel("send", *series(study), *known, "--pairs", study / "asked.tsv", text=False)
    frames = runnel("node", "spline", input=frames.stdout, text=False)
    frames = runnel("node", "lag", input=frames.stdout, text=False)
    lines = runnel("cat", input=frames.stdout, text=False).stdout.splitlines()
    piped = [frame for frame in map(json.loads, lines) if frame.get("key") == "timescales"][-1]
    whole = factors(tmp_path / "one" / "timescales.tsv")
    assert piped["factor"] == pytest.approx(list(whole.values()), rel=1e-6)


def test_the_fixed_variants_fix_what_they_say(study, tmp_path):
    rows, _ = lags(study, tmp_path, "--known", study / "known.tsv", "--longest-lag", 0)
    assert {row["lag"] for row in rows} == {"0"}
    lags(study, tmp_path, "--known", study / "known.tsv", "--fixed-factor")
    timescales = read_table(tmp_path / "timescales.tsv")
    shares = [float(row["factor"]) / float(row["duration"]) for row in timescales]
    assert max(shares) == pytest.approx(min(shares), rel=1e-5)
    assert {row["determined"] for row in timescales} == {"0"}


def experiment(study, out, graph, *arguments):
    real = write_pairs(out / "real.tsv", true_pairs(study))
    sizes = ["--learn", 40, "--test", 20, "--decoys", 10]
    runnel("run", f"mdtc/{graph}", *series(study), "--real", real, *sizes, *arguments, "--out", out)


def test_lags_beat_the_fixed_lag_variant(study, tmp_path):
    experiment(study, tmp_path, "pairs")
    areas = {
        row["method"]: float(row["value"])
        for row in read_table(tmp_path / "evaluation.tsv")
        if row["task"] == "real among random pairs" and row["metric"] == "aupr"
    }
    assert areas.keys() == {"mdtc", "fixed-lag", "fixed-factor"}
    assert areas["mdtc"] > areas["fixed-lag"]


def test_the_experiments_on_conditions(study, tmp_path):
    planted = factors(study / "truth_timescales.tsv")
    group = {s: "ab"[i % 2] for i, s in enumerate(planted)}
    conditions = tmp_path / "conditions.tsv"
    lines = [f"{s}\t{group[s]}\t{60 * factor}\n" for s, factor in planted.items()]
    conditions.write_text("series\tgroup\tperiod\n" + "".join(lines))
    experiment(study, tmp_path, "timescales", "--conditions", conditions)
    cycles = read_table(tmp_path / "cycles.tsv")
    assert [float(row["factor"]) for row in cycles] == pytest.approx(
        [float(row["relative_period"]) for row in cycles], rel=0.25
    )
    assert len(cycles) == len(planted)

    experiment(study, tmp_path, "groups", "--conditions", conditions, "--least-series", 2)
    acting = collections.defaultdict(list)
    for row in read_table(tmp_path / "pair_series.tsv"):
        if float(row["confidence"]) > 0.5:
            acting[name(row)].append(group[row["series"]])
    counts = collections.Counter(" + ".join(sorted(set(g))) for g in acting.values() if len(g) > 1)
    found = {row["groups"]: int(row["pairs"]) for row in read_table(tmp_path / "groups.tsv")}
    assert found == counts


def test_enrichment_counts_the_random_pairs(study, tmp_path):
    genes = [line.split("\t")[0] for line in series(study)[0].read_text().splitlines()[1:]]
    regulators = sorted({regulator for regulator, _ in true_pairs(study)})
    bound = {(a, b) for a in regulators for b in genes[::3]}
    members = set(genes[::2])
    (tmp_path / "sets.gmt").write_text("even\t\t" + "\t".join(sorted(members)) + "\n")
    binding = write_pairs(tmp_path / "binding.tsv", sorted(bound))
    experiment(study, tmp_path, "enrichment", "--binding", binding, "--sets", tmp_path / "sets.gmt")
    truth = true_pairs(study)
    rows = [row for row in read_table(tmp_path / "pairs.tsv") if name(row) not in truth]
    assert len(rows) == 200
    for line in read_table(tmp_path / "enrichment.tsv"):
        kept = [name(row) for row in rows if int(row["series_count"]) >= int(line["least_series"])]
        assert [float(line[column]) for column in ("pairs", "bound", "share_a_set")] == (
            pytest.approx(
                [
                    len(kept),
                    statistics.mean(pair in bound for pair in kept),
                    statistics.mean(members.issuperset(pair) for pair in kept),
                ],
                rel=1e-5,
            )
        )


@pytest.mark.slow
@pytest.mark.parametrize("source", ["literature2002-signed", "tchourine2018-signed"])
def test_yeast_pairs_and_cell_cycles(data, tmp_path, source):
    files = sorted((data / "yeast" / "series").glob("*.tsv.gz"))
    genes = [row["orf"] for row in read_table(data / "yeast" / "genes.tsv")]
    listed = read_table(data / "yeast" / "pairs" / f"{source}.tsv")
    real = [(row["tf"], row["target"]) for row in listed if row["tf"] != row["target"]]
    generator = random.Random(1)
    generator.shuffle(real)
    hidden = set(real[500:1000])
    decoys = {(a, b) for a, _ in real[500:1000] for b in generator.sample(genes, 19)} - set(real)
    runnel(
        *("lags", *files, "--out", tmp_path),
        *("--known", write_pairs(tmp_path / "known.tsv", real[:500])),
        *("--pairs", write_pairs(tmp_path / "asked.tsv", sorted(hidden | decoys))),
    )
    rows = read_table(tmp_path / "pairs.tsv")
    found = itertools.accumulate(name(row) in hidden for row in rows)
    assert max(hits for rank, hits in enumerate(found, 1) if 2 * hits >= rank) >= 0.45 * 500
    assert sum(float(row["probability"]) for row in rows) == pytest.approx(500, rel=0.2)

    factor = factors(tmp_path / "timescales.tsv")
    assert factor["spellman-cdc28"] / factor["spellman-alpha"] == pytest.approx(1.33, rel=0.25)
    assert factor["spellman-cdc15"] / factor["spellman-alpha"] == pytest.approx(1.75, rel=0.25)
