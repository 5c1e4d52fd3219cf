"""The methods that the MDTC paper compares itself with, a screen in NumPy, and SciPy's splines.

A baseline takes, for each series, the regulators' and the targets' values (pairs x times). It gives
one or more scores for each pair, whose accuracies are averaged. The thresholds are the paper's.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline, make_smoothing_spline
from scipy.special import logsumexp, softmax

Curves = Sequence[Sequence[np.ndarray]]
LAGS, POINTS = 24, 48
SHIFTS = np.maximum(np.arange(POINTS) - np.arange(LAGS)[:, None], -1)
DELAYS = softmax(-0.5 * (np.arange(LAGS)[:, None] - 0.7 * np.arange(LAGS)) ** 2, axis=0)


def standardise(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / (centred.std(axis=-1, keepdims=True) + 1e-9)


def single_series(curves: Curves) -> list[np.ndarray]:
    """Qian et al. 2001: the best local alignment without gaps, of either sign, in each series."""
    scores = []
    for regulator, target in curves:
        first, second = standardise(regulator), standardise(target)
        best = np.zeros(len(first))
        for sign in (1, -1):
            run = np.zeros_like(first)  # by lag
            for t in range(first.shape[1]):
                run = np.maximum(
                    run[:, : first.shape[1] - t] + sign * first[:, [t]] * second[:, t:], 0
                )
                best = np.maximum(best, run.max(axis=1))
        scores.append(best)
    return scores


def mutual_information(regulator: np.ndarray, target: np.ndarray) -> np.ndarray:
    """In bits, between being above the mean and being so one time point later."""
    first, second = standardise(regulator)[:, :-1] > 0, standardise(target)[:, 1:] > 0
    bits = np.zeros(len(first))
    for a in (first, ~first):
        for b in (second, ~second):
            joint = (a & b).mean(axis=1)
            bits += joint * np.log2((joint + 1e-12) / (a.mean(axis=1) * b.mean(axis=1) + 1e-12))
    return bits > 0.2


def mssa(regulator: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The largest entry of the lag-covariance matrix in which the regulator leads."""
    count = regulator.shape[1]
    best = np.zeros(len(regulator))
    for lag in range(1, count // 2 + 1):
        for start in range(count // 2 + 1 - lag):
            first, second = regulator[:, start : count - lag], target[:, start + lag :]
            best = np.maximum(best, abs((standardise(first) * standardise(second)).mean(axis=1)))
    return best > 0.6


def recurrence(regulator: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The longest diagonal of the cross recurrence matrix."""
    first, second = standardise(regulator), standardise(target)
    best, run = np.zeros(len(first)), np.zeros_like(first)
    for t in range(first.shape[1]):
        run = (run[:, : first.shape[1] - t] + 1) * (abs(first[:, [t]] - second[:, t:]) < 0.1)
        best = np.maximum(best, run.max(axis=1))
    return best >= 4


def count_series(
    passes: Callable[[np.ndarray, np.ndarray], np.ndarray],
) -> Callable[[Curves], list[np.ndarray]]:
    return lambda curves: [np.sum([passes(*pair) for pair in curves], axis=0)]


BASELINES = {
    "single series, on average": single_series,
    "mutual information": count_series(mutual_information),
    "MSSA": count_series(mssa),
    "cross recurrence": count_series(recurrence),
}


def scipy_levels(times: np.ndarray, values: np.ndarray, penalty: float | None) -> np.ndarray:
    """Each row's smoothing spline at all times. Without a penalty, each chooses its own."""
    levels = []
    for row in values:
        seen = np.isfinite(row)
        levels.append(make_smoothing_spline(times[seen], row[seen], lam=penalty)(times))
    return np.array(levels)


def sample_curves(series: Sequence[pd.DataFrame]) -> list[np.ndarray]:
    curves = []
    for table in series:
        times = table.columns.to_numpy(float)
        spline = CubicSpline((times - times[0]) / np.ptp(times), table.to_numpy(), axis=1)
        curves.append(standardise(spline(np.linspace(0, 1, POINTS))))
    return curves


def numpy_evidence(curves: Sequence[np.ndarray], regulator: int, targets: slice) -> np.ndarray:
    """The targets' log Bayes factors, by the same sums on a grid with given timescales."""
    logs = np.zeros((2, len(curves[0][targets]), LAGS))
    for curve in curves:
        delayed = np.append(curve[regulator], 0)[SHIFTS]
        products = curve[targets] @ delayed.T / POINTS
        errors = 1 + (delayed**2).mean(axis=1) - 2 * np.array([products, -products])
        ratios = np.exp(8 * (0.5 - np.log(0.5) / 2 - errors))
        logs += np.log(0.7 + 0.3 * ratios @ DELAYS)
    return logsumexp(logs, axis=(0, 2)) - np.log(2 * LAGS)
