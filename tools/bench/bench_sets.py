"""Scaling of counts, and the readers of GO and of pairs."""

import gzip
import io
import subprocess
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import msgpack
import numpy as np
import pandas as pd
from harness import DATA, PROGRAM, Bench, time_call, time_command


def time_node(source: object, *arguments: object) -> float:
    script = 'source=$1; shift; exec "$@" --quiet < "$source" > /dev/null'
    return time_command("sh", "-c", script, "sh", source, PROGRAM, "node", *arguments).seconds


def simulate_counts(genes: int, samples: int) -> tuple[np.ndarray, np.ndarray]:
    """Counts whose second half has a tenth of the genes induced, and the steady, ample genes."""
    random = np.random.default_rng(samples)
    means = np.tile(np.exp(random.normal(3, 2.5, genes)), (samples, 1))
    induced = random.random(genes) < 0.1
    means[samples // 2 :, induced] *= 8
    means *= random.uniform(0.3, 3, (samples, 1)) * random.gamma(20, 0.05, means.shape)
    counts = random.poisson(means).astype(float)
    return counts, ~induced & (counts.mean(axis=0) > 200)


def median_of_ratios(counts: np.ndarray) -> np.ndarray:
    logs = np.log(counts[:, counts.min(axis=0) > 0])
    scaled = counts / np.exp(np.median(logs - logs.mean(axis=0), axis=1, keepdims=True))
    return np.log2(scaled[:, (scaled >= 10).any(axis=0)] + 1)


def false_change(logs: np.ndarray) -> float:
    half = len(logs) // 2
    return float(abs(logs[half:].mean() - logs[:half].mean()))


def measure_scaling(bench: Bench, samples: int) -> list[object]:
    counts, steady = simulate_counts(60_000, samples)
    genes = np.array([f"g{g:05}" for g in range(counts.shape[1])])
    path = bench.scratch / "counts.frames"
    with path.open("wb") as file:
        for i, row in enumerate(counts):
            frame = {"type": "sample", "series": "s", "id": i, "time": i, "values": row.tobytes()}
            file.write(msgpack.packb(frame | ({} if i else {"genes": genes.tolist()})))
    with path.open("rb") as sent:
        command = [str(PROGRAM), "node", "scaling", "--quiet"]
        output = subprocess.run(command, stdin=sent, capture_output=True, check=True).stdout
    frames = msgpack.Unpacker(io.BytesIO(output), max_buffer_size=0)
    series = next(frame for frame in frames if frame["type"] == "series")
    logs = np.frombuffer(series["values"]).reshape(samples, -1)
    per_million = np.log2(counts[:, steady] / counts.sum(axis=1, keepdims=True) * 1e6)
    return [
        samples,
        time_node(path, "scaling"),
        time_call(partial(median_of_ratios, counts)),
        false_change(logs[:, np.isin(series["genes"], genes[steady])]),
        false_change(per_million),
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
    pd.read_csv(path, sep="\t").drop_duplicates(["source", "target"]).sort_values(
        ["source", "target"]
    )


def measure_network(bench: Bench, count: int) -> list[object]:
    random = np.random.default_rng(count)
    path = bench.scratch / "network.tsv"
    columns = {
        "source": [f"TF{n}" for n in random.integers(1500, size=count)],
        "target": [f"G{n}" for n in random.integers(20_000, size=count)],
        "weight": random.choice([-1, 1], count),
    }
    pd.DataFrame(columns).to_csv(path, sep="\t", index=False)
    seconds = time_node("/dev/null", "sets", path)
    return [f"{count:,} pairs", seconds, "pandas", time_call(partial(read_with_pandas, path))]


def main(bench: Bench) -> None:
    bench.table(
        "Scaling counts",
        "`runnel node scaling` on 60,000 simulated genes, a tenth of them induced eightfold. Its "
        "time includes start-up and reading and writing the frames; NumPy's is the arithmetic "
        "alone. The false change is that of the steady genes, in log2 units.",
        ["samples", "runnel s", "NumPy s", "false change", "false change with totals"],
        [measure_scaling(bench, samples) for samples in (50, 500)],
    )
    rows = [measure_network(bench, count) for count in (100_000, 1_000_000)]
    if bench.has_data():
        gaf = DATA / "yeast/go/gene_association.sgd.gz"
        obo = DATA / "yeast/go/gene_ontology.1_2.obo.gz"
        seconds = time_node("/dev/null", "sets", "--gaf", gaf, "--obo", obo)
        baseline = time_call(partial(propagate_in_python, gaf, obo))
        rows.append(["yeast GO", seconds, "plain Python, without the selection", baseline])
    bench.table(
        "Reading sets",
        "`runnel node sets`, start-up included, on a random network that is sorted and freed of "
        "repeats, and on the gzipped annotations and ontology.",
        ["input", "runnel s", "baseline", "baseline s"],
        rows,
    )
