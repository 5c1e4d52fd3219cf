"""`runnel evaluate` in pandas and scikit-learn: scoring_peer.py PREDICTIONS TRUTH OUT.

It takes the benchmark's files only, which score every pair once.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import auc, roc_curve

ENDS = ["regulator", "target"]
CURVE_POINTS = 280


def read_matrix(table: pd.DataFrame, column: str, names: pd.Index) -> np.ndarray:
    regulators, targets = (table[end].cat.set_categories(names).cat.codes for end in ENDS)
    matrix = np.zeros((len(names), len(names)))
    matrix[regulators, targets] = table[column]
    return matrix


def measure(labels: np.ndarray, scores: np.ndarray) -> tuple[dict[str, float], pd.DataFrame]:
    """Sorts once, for both curves."""
    false_rate, recall, _ = roc_curve(labels, scores, drop_intermediate=False)
    positives = int(labels.sum())
    found, wrong = recall[1:] * positives, false_rate[1:] * (len(labels) - positives)
    precision = found / (found + wrong)
    figures = {
        "auroc": auc(false_rate, recall),
        "aupr": np.diff(recall) @ precision,
        "chance": positives / len(labels),
        "recall_at_50": recall[1:][found.round() >= wrong.round()].max(initial=0),
        "positives": positives,
        "candidates": len(labels),
    }
    curve = {"recall": recall[1:], "precision": precision, "false_positive_rate": false_rate[1:]}
    return figures, pd.DataFrame(curve)[:: len(precision) // CURVE_POINTS + 1]


def score(predictions: Path, truth: Path, out: Path) -> None:
    kinds = dict.fromkeys(ENDS, "category")
    ranked, known = (pd.read_csv(path, sep="\t", dtype=kinds) for path in (predictions, truth))
    names = ranked["regulator"].cat.categories.union(ranked["target"].cat.categories)
    scores, labels = (
        read_matrix(ranked, "probability", names),
        read_matrix(known, "label", names) > 0,
    )
    directed = ~np.eye(len(names), dtype=bool)
    upper = np.triu(directed)
    tasks = {
        "edges": measure(labels[directed], scores[directed]),
        "skeleton": measure((labels | labels.T)[upper], (scores + scores.T)[upper]),
    }
    rows = [(task, *item) for task, (figures, _) in tasks.items() for item in figures.items()]
    out.mkdir(exist_ok=True)
    evaluation = pd.DataFrame(rows, columns=["task", "metric", "value"])
    evaluation.to_csv(out / "evaluation.tsv", sep="\t", index=False)
    curves = pd.concat(curve.assign(task=task) for task, (_, curve) in tasks.items())
    curves.to_csv(out / "curves.tsv", sep="\t", index=False)


if __name__ == "__main__":
    score(*map(Path, sys.argv[1:]))
