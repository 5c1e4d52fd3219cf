"""Scaling of counts, and the readers of GO and of pairs."""

import gzip
import io
import os
import subprocess
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import msgpack
import numpy as np
import pandas as pd
from harness import DATA, PROGRAM, Bench, Timing, time_call, time_command

PEERS = Path(__file__).with_name("scaling_peers.R")
GENES = 60_000


def time_node(source: object, *arguments: object) -> Timing:
    script = 'source=$1; shift; exec "$@" --quiet < "$source" > /dev/null'
    return time_command("sh", "-c", script, "sh", source, PROGRAM, "node", *arguments)


def simulate_counts(samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Counts whose second half has a tenth of the genes induced, and the libraries' depths."""
    random = np.random.default_rng(samples)
    means = np.tile(np.exp(random.normal(3, 2.5, GENES)), (samples, 1))
    means[samples // 2 :, random.random(GENES) < 0.1] *= 8
    depths = random.uniform(0.3, 3, samples)
    means *= depths[:, None] * random.gamma(20, 0.05, means.shape)
    return random.poisson(means).astype(float), depths


def write_frames(path: Path, counts: np.ndarray) -> None:
    genes = [f"ENSG{g:011}" for g in np.random.default_rng(1).permutation(GENES)]
    with path.open("wb") as file:
        for i, row in enumerate(counts):
            frame = {"type": "sample", "series": "s", "id": f"s{i}", "time": i}
            frame |= {"values": row.tobytes()} | ({} if i else {"genes": genes})
            file.write(msgpack.packb(frame))


def factors_of_runnel(path: Path, counts: np.ndarray) -> np.ndarray:
    """From the gene with the most counts."""
    with path.open("rb") as sent:
        genes = next(msgpack.Unpacker(sent))["genes"]
    with path.open("rb") as sent:
        command = [str(PROGRAM), "node", "scaling", "--quiet"]
        output = subprocess.run(command, stdin=sent, capture_output=True, check=True).stdout
    frames = msgpack.Unpacker(io.BytesIO(output), max_buffer_size=0)
    series = next(frame for frame in frames if frame["type"] == "series")
    logs = np.frombuffer(series["values"]).reshape(len(counts), -1)
    top = counts[0].argmax()
    return np.asarray(counts[:, top] / (2 ** logs[:, series["genes"].index(genes[top])] - 1))


def scale_with_numpy(path: Path, genes: int) -> np.ndarray:
    """The median of ratios. Returns the size factors."""
    counts = np.fromfile(path).reshape(-1, genes)
    logs = np.log(counts.compress(counts.min(axis=0) > 0, axis=1))
    logs -= logs.mean(axis=0)
    factors: np.ndarray = np.exp(np.median(logs, axis=1, overwrite_input=True))
    counts /= factors[:, None]
    kept = counts.compress(counts.max(axis=0) >= 10, axis=1)
    kept += 1
    Path(os.devnull).write_bytes(np.log2(kept, out=kept).data)
    return factors


def measure_scaling(bench: Bench, samples: int) -> list[list[object]]:
    counts, depths = simulate_counts(samples)
    frames, matrix, factors = (bench.scratch / name for name in ("frames", "matrix", "factors"))
    write_frames(frames, counts)
    counts.tofile(matrix)
    ours = time_node(frames, "scaling").seconds
    with_numpy = partial(scale_with_numpy, matrix, GENES)
    found = {
        "runnel": (ours, factors_of_runnel(frames, counts)),
        "NumPy, median of ratios": (time_call(with_numpy), with_numpy()),
    }
    for peer in ("DESeq2", "edgeR"):
        run = time_command("Rscript", PEERS, peer, matrix, GENES, os.devnull, factors, repeats=1)
        found[peer] = float(run.stdout), np.fromfile(factors)
    return [
        [samples, name, seconds, seconds / ours, float(np.log2(estimate / depths).std())]
        for name, (seconds, estimate) in found.items()
    ]


def propagate_in_python(gaf: Path, obo: Path) -> None:
    parents = defaultdict(list)
    with gzip.open(obo, "rt") as lines:
        for line in lines:
            if line.startswith("id: "):
                term = line.split()[1]
            elif line.startswith(("is_a: ", "relationship: part_of ")):
                parents[term].append(line.split(" !")[0].split()[-1])

    @cache
    def ancestors(term: str) -> frozenset[str]:
        return frozenset({term}).union(*map(ancestors, parents[term]))

    genes = defaultdict(set)
    with gzip.open(gaf, "rt", errors="replace") as lines:
        for row in (line.split("\t") for line in lines if line[0] != "!"):
            if row[8] == "P" and row[6] in {"EXP", "IDA", "IPI", "IMP", "IGI", "IEP"}:
                for ancestor in ancestors(row[4]):
                    genes[ancestor].add(row[2])


def read_with_pandas(path: Path) -> None:
    pd.read_csv(path, sep="\t").drop_duplicates(["source", "target"])


def measure_network(bench: Bench, count: int) -> list[object]:
    random = np.random.default_rng(count)
    path = bench.scratch / "network.tsv"
    columns = {
        "source": [f"TF{n}" for n in random.integers(1500, size=count)],
        "target": [f"G{n}" for n in random.integers(20_000, size=count)],
        "weight": random.choice([-1, 1], count),
    }
    pd.DataFrame(columns).to_csv(path, sep="\t", index=False)
    seconds = time_node("/dev/null", "sets", path).seconds
    return [f"{count:,} pairs", seconds, "pandas", time_call(partial(read_with_pandas, path))]


def main(bench: Bench) -> None:
    bench.table(
        "Scaling counts",
        f"From a binary file of {GENES:,} simulated genes, a tenth of them induced eightfold in "
        "half of the samples, to filtered logs. Only `runnel node scaling` counts its start-up, "
        "and only it checks the samples, judges their scale and orders the genes. edgeR uses TMM. "
        "The error is the standard deviation of log2(size factor / true depth).",
        ["samples", "program", "seconds", "times runnel's", "error"],
        [row for samples in (50, 500) for row in measure_scaling(bench, samples)],
    )
    rows = [measure_network(bench, count) for count in (100_000, 1_000_000)]
    if bench.has_data():
        gaf = DATA / "yeast/go/gene_association.sgd.gz"
        obo = DATA / "yeast/go/gene_ontology.1_2.obo.gz"
        seconds = time_node("/dev/null", "sets", "--gaf", gaf, "--obo", obo).seconds
        baseline = time_call(partial(propagate_in_python, gaf, obo))
        rows.append(["yeast GO", seconds, "plain Python, without the selection", baseline])
    bench.table(
        "Reading sets",
        "`runnel node sets`, start-up included, on a random network that is freed of "
        "repeats, and on the gzipped annotations and ontology.",
        ["input", "runnel s", "baseline", "baseline s"],
        rows,
    )
