"""Usage: activity_statsmodels.py SETS.gmt OUT.tsv SERIES...   From files to smoothed activities.

The model is the one that `runnel simulate activity` draws from. Prints the seconds after imports.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.tsa.statespace.mlemodel import MLEModel


class Walks(MLEModel):
    """Random walks over real gaps. The genes are collapsed to one observation for each process
    beforehand, which is exact and spares statsmodels a genes x genes covariance."""

    start_params = np.log([0.5, 0.2])
    param_names = ("log start variance", "log step variance")

    def __init__(self, values: np.ndarray, members: np.ndarray, times: np.ndarray) -> None:
        count = members.shape[1]
        inverse = np.linalg.inv(members.T @ members)
        levels = inverse @ (members.T @ values)
        noise = np.sum((values - members @ levels) ** 2) / (values.size - levels.size)
        super().__init__(levels.T, k_states=count)
        self.identity = np.eye(count)
        self["design"] = self["transition"] = self["selection"] = self.identity
        self["obs_cov"] = noise * inverse
        self.gaps = np.append(np.diff(times) / np.diff(times).mean(), 1)

    def update(self, params: np.ndarray, *args: object, **options: object) -> None:
        start, step = np.exp(super().update(params, *args, **options))
        self.ssm.initialize_known(np.zeros(self.k_states), start * self.identity)
        self["state_cov"] = step * self.identity[:, :, None] * self.gaps


def smooth(path: Path, members: pd.DataFrame) -> pd.DataFrame:
    values = pd.read_csv(path, sep="\t", index_col=0).reindex(members.index)
    times = values.columns.str.removesuffix("min").astype(float).to_numpy()
    fit = Walks(values.to_numpy(), members.to_numpy(), times).fit(disp=False, cov_type="none")
    rows = pd.MultiIndex.from_product(
        [[path.stem], times, members.columns], names=["series", "time", "process"]
    )
    sd = np.sqrt(fit.smoothed_state_cov.diagonal())
    return pd.DataFrame({"activity": fit.smoothed_state.T.ravel(), "sd": sd.ravel()}, rows)


def main(gmt: Path, out: Path, *files: Path) -> None:
    start = time.perf_counter()
    sets = (line.split("\t") for line in gmt.read_text().splitlines())
    members = pd.DataFrame({fields[0]: pd.Series(1.0, fields[2:]) for fields in sets}).fillna(0)
    pd.concat(smooth(path, members) for path in files).to_csv(out, sep="\t")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
