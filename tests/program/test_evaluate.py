"""`runnel evaluate` against scikit-learn, and the demo against what it planted."""

import itertools
import random

import pytest
from program import read_folder, read_table, runnel
from sklearn.metrics import average_precision_score, roc_auc_score

PAIRS = list(itertools.permutations([f"G{number}" for number in range(20)], 2))
RANDOM = random.Random(1)
TRUE = {pair for pair in PAIRS if RANDOM.random() < 0.15}
# Coarse, so that many are tied. A fifth of the pairs have none.
SCORES = {
    pair: round(0.1 + 0.6 * RANDOM.random() + 0.3 * (pair in TRUE), 1)
    for pair in PAIRS
    if RANDOM.random() < 0.8
}


def write(path, rows, separator="\t"):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def figures(out, task="edges"):
    rows = read_table(out / "evaluation.tsv")
    ours = [row for row in rows if (row["task"], row["method"]) == (task, "runnel")]
    return {row["metric"]: float(row["value"]) for row in ours}


def evaluate(tmp_path, predictions, truth, separator="\t", status=0):
    files = write(tmp_path / "ranked", predictions), write(tmp_path / "truth", truth, separator)
    return runnel("evaluate", files[0], "--truth", files[1], "--out", tmp_path / "o", status=status)


def check(found, labels, scores):
    assert found["aupr"] == pytest.approx(average_precision_score(labels, scores), abs=1e-6)
    assert found["auroc"] == pytest.approx(roc_auc_score(labels, scores), abs=1e-6)
    assert found["candidates"] == len(labels)


def check_pairs(tmp_path, pairs):
    check(figures(tmp_path / "o"), [p in TRUE for p in pairs], [SCORES.get(p, -1) for p in pairs])


@pytest.mark.parametrize(
    "header",
    [[], [("regulator", "target", "probability")], [("Gene1", "Gene2", "EdgeWeight")]],
)
def test_areas_equal_sklearns(tmp_path, header):
    rows = [(*pair, score) for pair, score in SCORES.items()]
    self_edge = ("G1", "G1", 1)
    done = evaluate(tmp_path, [*header, self_edge, *rows, rows[0]], [self_edge[:2], *TRUE])
    check_pairs(tmp_path, PAIRS)
    assert f"AUPR {figures(tmp_path / 'o')['aupr']:.3f}" in done.stdout
    halves = [(pair, pair[::-1]) for pair in PAIRS if pair[0] < pair[1]]
    check(
        figures(tmp_path / "o", "skeleton"),
        [a in TRUE or b in TRUE for a, b in halves],
        [SCORES.get(a, 0) + SCORES.get(b, 0) for a, b in halves],
    )


def test_a_truth_with_false_rows_limits_what_is_scored(tmp_path):
    rows = [(*pair, score) for pair, score in SCORES.items()]
    evaluate(tmp_path, rows, [(*pair, int(pair in TRUE)) for pair in PAIRS[::2]])
    check_pairs(tmp_path, PAIRS[::2])


def test_beeline_ranks_by_absolute_weight(tmp_path):
    rows = [(*pair, score * (-1) ** i) for i, (pair, score) in enumerate(SCORES.items())]
    truth = [("Gene1", "Gene2", "Type"), *((*pair, "-") for pair in TRUE)]
    evaluate(tmp_path, [("Gene1", "Gene2", "EdgeWeight"), *rows], truth, ",")
    check_pairs(tmp_path, PAIRS)


def test_guarded_names_and_signs_are_read_back(tmp_path):
    header = ("regulator", "target", "probability", "sign")
    rows = [header, ("'=a", "b", 0.9, 1), ("b", "c", 0.8, 1), ("c", "b", 0.1, 1)]
    evaluate(tmp_path, rows, [("regulator", "target", "sign"), ("=a", "b", 1), ("B", "C", -1)])
    found = figures(tmp_path / "o")
    assert (found["aupr"], found["candidates"], found["sign_accuracy"]) == (1, 6, 0.5)


def test_files_that_share_no_names_are_refused(tmp_path):
    done = evaluate(tmp_path, [("a", "b", 0.5)], [("x", "y", 1)], status=1)
    assert "share no names" in done.stderr and not (tmp_path / "o").exists()
    assert "edges of x" in done.stderr and "edges of a" in done.stderr


def test_swapped_files_are_refused(tmp_path):
    ranked = [(*pair, score) for pair, score in SCORES.items()]
    assert "predictions first" in evaluate(tmp_path, TRUE, ranked, status=1).stderr


@pytest.mark.parametrize(
    "columns, cells",
    [
        (["MI", "pvalue"], lambda score: [score, 0.5]),
        (["neglog10p"], lambda score: ["Inf" if score == 1 else score]),
        (["correlation"], lambda score: [-score]),
        (["p.value"], lambda score: [1 - score]),
        (["rank"], lambda score: [round(12 - 10 * score)]),
    ],
)
def test_a_ranking_needs_no_known_name_for_its_scores(tmp_path, columns, cells):
    rows = [(*pair, *cells(score)) for pair, score in SCORES.items()]
    done = evaluate(tmp_path, [("Regulator", "Target", *columns), *rows], TRUE)
    check_pairs(tmp_path, PAIRS)
    assert columns[0] in done.stderr


@pytest.mark.parametrize("header", [[], [("regulator", "target", "label")]])
def test_a_pair_without_an_answer_is_not_scored(tmp_path, header):
    answers = [(*pair, int(pair in TRUE) if i % 3 else "NA") for i, pair in enumerate(PAIRS)]
    evaluate(tmp_path, [(*pair, score) for pair, score in SCORES.items()], header + answers)
    check_pairs(tmp_path, [pair for i, pair in enumerate(PAIRS) if i % 3])


def test_a_process_may_be_named_after_its_gene(tmp_path):
    rows = [("MYC", "MYC", 0.9), ("A", "MYC", 0.2), ("A", "E2F", 0.5), ("MYC", "E2F", 0.1)]
    truth = [("gene", "process"), ("MYC", "MYC"), ("A", "MYC")]
    evaluate(tmp_path, [("gene", "process", "probability"), *rows], truth)
    check(figures(tmp_path / "o", "hidden memberships"), [1, 1, 0, 0], [row[2] for row in rows])


def test_activities_are_matched_by_series_time_and_process(tmp_path):
    header = ("series", "time", "process", "activity")
    keys = list(itertools.product("ab", [0, 1 / 3, 1e6, 1e6 + 0.25], "pq"))
    truth = [(s, f"{time:.15g}", p, i) for i, (s, time, p) in enumerate(keys)]
    found = [(*key, i + 2) for i, key in enumerate(keys)]
    evaluate(tmp_path, [header, *found[::-1]], [header, *truth[3:]])
    scored = figures(tmp_path / "o", "activity")
    assert (scored["mse"], scored["count"]) == (4, len(keys) - 3)


@pytest.mark.parametrize("listed_only", [False, True])
def test_many_blocks_of_shuffled_and_repeated_rows(tmp_path, listed_only):
    chance = random.Random(2)
    pairs = list(itertools.permutations([f"gene-{number}" for number in range(400)], 2))
    labels = [chance.random() < 0.01 for _ in pairs]
    scores = [round(chance.gauss(label, 1), 2) for label in labels]
    rows = [(*pair, score) for pair, score in zip(pairs, scores, strict=True)]
    rows += [(a, b, score - 1) for a, b, score in rows[::100]]
    chance.shuffle(rows)
    truth = [(*p, int(true)) for p, true in zip(pairs, labels, strict=True) if true or listed_only]
    evaluate(tmp_path, rows, truth)
    check(figures(tmp_path / "o"), labels, scores)
    both = dict(zip(pairs, zip(labels, scores, strict=True), strict=True))
    halves = [list(map(max, both[a, b], both[b, a])) for a, b in pairs if a < b]
    check(figures(tmp_path / "o", "skeleton"), *zip(*halves, strict=True))


def test_scoring_in_the_results_folder_keeps_the_predictions(tmp_path):
    runnel("simulate", "network", "--out", tmp_path)
    edges = tmp_path / "truth_edges.tsv"
    before = edges.read_bytes()
    ranked = write(tmp_path / "ranked", [("G01", "G02", 0.5)])
    runnel("evaluate", ranked, "--truth", edges, "--out", tmp_path)
    assert edges.read_bytes() == before


def test_the_demo_finds_what_it_planted(tmp_path):
    done = runnel("demo", cwd=tmp_path)
    out = tmp_path / "runnel-results"
    assert all(word in done.stdout for word in ["activity", "lags", "edges"])
    assert figures(out, "activity")["correlation"] > 0.95
    assert figures(out, "pairs")["aupr"] > 0.9
    assert figures(out, "lags")["median_error"] < 3
    assert figures(out, "edges")["aupr"] > 0.7
    runnel("demo", "--threads", 1, "--out", tmp_path / "alone")
    assert "report.html" in read_folder(out)
    assert read_folder(tmp_path / "alone") == read_folder(out)
