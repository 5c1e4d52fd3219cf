"""The paper's baselines for process activity and membership, from scikit-learn."""

from collections.abc import Callable

import numpy as np
from scipy.stats import hypergeom
from sklearn.cluster import KMeans, SpectralBiclustering
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import average_precision_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

FOLDS = 8


def svd(values: np.ndarray, count: int) -> np.ndarray:
    """Each gene joins the eigengene, or its opposite, that it follows most."""
    components = min(max(count // 2, 2), values.shape[1] - 1)
    loadings = TruncatedSVD(components, random_state=0).fit_transform(values)
    return np.hstack([loadings, -loadings]).argmax(axis=1)


def k_means(values: np.ndarray, count: int) -> np.ndarray:
    return KMeans(count, n_init=2, random_state=0).fit_predict(values)


def biclustering(values: np.ndarray, count: int) -> np.ndarray:
    model = SpectralBiclustering((count, 4), method="log", n_init=2, random_state=0)
    return model.fit(values).row_labels_


CLUSTERINGS = {"SVD": svd, "k-means": k_means, "biclustering": biclustering}


def enrichment(clusters: np.ndarray, members: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Minus log p of each process in each cluster, by the known genes alone."""
    inside = np.eye(clusters.max() + 1)[clusters[known]]
    overlap, sizes = inside.T @ members[known], inside.sum(axis=0)[:, None]
    p = hypergeom.sf(overlap - 1, known.sum(), members[known].sum(axis=0), sizes)
    return -np.log(np.clip(np.nan_to_num(p, nan=1), 1e-300, 1))


def cluster_activity(values: np.ndarray, members: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Processes x samples: the mean of the cluster in which each process is most enriched."""
    best = enrichment(clusters, members, np.ones(len(values), bool)).argmax(axis=0)
    return np.array([values[clusters == cluster].mean(axis=0) for cluster in best])


def cross_validate(
    members: np.ndarray, score: Callable[[np.ndarray], np.ndarray], folds_run: int = FOLDS
) -> float:
    """`score` is given the known genes, and scores the others against every process."""
    folds = np.random.default_rng(0).permutation(len(members)) % FOLDS
    labels = np.vstack([members[folds == fold] for fold in range(folds_run)])
    scores = np.vstack([score(folds != fold) for fold in range(folds_run)])
    return float(average_precision_score(labels.ravel(), scores.ravel()))


def cluster_precision(members: np.ndarray, clusters: np.ndarray) -> float:
    return cross_validate(
        members, lambda known: enrichment(clusters, members, known)[clusters[~known]]
    )


def svm_precision(values: np.ndarray, members: np.ndarray, folds_run: int) -> float:
    """One RBF machine for each process against the rest, sharing one kernel matrix."""
    kernel = rbf_kernel(values, gamma=1 / (values.shape[1] * values.var()))

    def score(known: np.ndarray) -> np.ndarray:
        train, test = kernel[np.ix_(known, known)], kernel[np.ix_(~known, known)]
        machines = (SVC(kernel="precomputed").fit(train, labels) for labels in members[known].T)
        return np.column_stack([machine.decision_function(test) for machine in machines])

    return cross_validate(members, score, folds_run)
