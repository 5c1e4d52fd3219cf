"""Studies with planted lags that share no code, and few assumptions, with `runnel simulate`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

CLOCK = np.arange(-100.0, 500.0)  # minutes, at factor 1
MINUTES = {"min": 1, "h": 60}


def pulses(random: np.random.Generator) -> np.ndarray:
    centres, widths = random.uniform(-20, 260, (5, 1)), random.uniform(12, 30, (5, 1))
    return np.asarray(random.normal(size=5) @ np.exp(-0.5 * ((CLOCK - centres) / widths) ** 2))


def steps(random: np.random.Generator) -> np.ndarray:
    centres, widths = random.uniform(0, 200, (3, 1)), random.uniform(5, 15, (3, 1))
    return np.asarray(random.normal(size=3) @ np.tanh((CLOCK - centres) / widths / 2))


def drift(random: np.random.Generator) -> np.ndarray:
    kernel = np.exp(-0.5 * (np.arange(-50, 51) / 14) ** 2)
    return np.convolve(random.normal(size=len(CLOCK) + 100), kernel, "valid")


def cycles(random: np.random.Generator) -> np.ndarray:
    angle = 2 * np.pi * CLOCK / random.uniform(70, 160) + random.uniform(0, 2 * np.pi)
    return np.asarray(np.sin(angle) + 0.4 * np.sin(2 * angle + random.uniform(0, 2 * np.pi)))


FAMILIES = {family.__name__: family for family in (pulses, steps, drift, cycles)}


@dataclass
class Design:
    family: Callable[[np.random.Generator], np.ndarray]
    series: int = 6
    noise: float = 0.3
    missing: float = 0.05
    genes: int = 600
    regulators: int = 30
    targets: int = 8  # of each regulator, on average
    equal_durations: bool = False  # in minutes, whatever the series' pace


def plant_pairs(design: Design, random: np.random.Generator) -> pd.DataFrame:
    count = design.regulators * design.targets
    return pd.DataFrame(
        {
            "regulator": random.integers(design.regulators, size=count),
            "target": design.regulators + np.arange(count),
            "sign": random.choice([1, -1], count),
            "lag": random.uniform(4, 30, count),
            "known": random.random(count) < 0.5,
        }
    )


def measure(
    design: Design, pairs: pd.DataFrame, clock: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    curves = np.array([design.family(random) for _ in range(design.genes)])
    for pair in pairs[random.random(len(pairs)) < 0.7].itertuples():
        lag = pair.lag + random.normal()
        curves[pair.target] = pair.sign * np.interp(CLOCK - lag, CLOCK, curves[pair.regulator])
    values = np.array([np.interp(clock, CLOCK, curve) for curve in curves])
    values -= values.mean(axis=1, keepdims=True)
    values /= values.std(axis=1, keepdims=True) + 1e-9
    values += random.normal(0, design.noise, values.shape)
    return np.where(random.random(values.shape) < design.missing, np.nan, values)


def write_study(design: Design, seed: int, folder: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """Writes series*.tsv, known.tsv and regulators.txt. Returns all true pairs, and the factors."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    names = np.array([f"g{gene}" for gene in range(design.genes)])
    pairs = plant_pairs(design, random)
    factors = random.permutation(np.geomspace(0.5, 3, design.series))
    for number, factor in enumerate(factors):
        duration = 200 if design.equal_durations else factor * random.uniform(120, 260)
        times = np.linspace(0, duration, random.integers(14, 26))
        unit = "h" if number % 2 else "min"
        header = [f"{time / MINUTES[unit]:.4f}{unit}" for time in times]
        table = pd.DataFrame(measure(design, pairs, times / factor, random), names, header)
        path = folder / f"series{number:02}.tsv"
        table.round(4).to_csv(path, sep="\t", index_label="gene", na_rep="NA")
    pairs = pairs.assign(regulator=names[pairs.regulator], target=names[pairs.target])
    pairs[pairs.known].iloc[:, :3].to_csv(folder / "known.tsv", sep="\t", index=False)
    (folder / "regulators.txt").write_text("\n".join(names[: design.regulators]) + "\n")
    return pairs, factors
