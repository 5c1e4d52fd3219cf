"""Loading expression tables, beside pandas."""

import gzip
import shutil
import sys
from pathlib import Path

import numpy as np
from harness import DATA, PROGRAM, Bench, Timing, time_command

GENES, SAMPLES = 60_000, 500
DISTINCT_ROWS = 2_000  # writing every row anew would take longer than all the timing
PANDAS = """
import sys, time, pandas
start = time.perf_counter()
for path in sys.argv[1:]:
    pandas.read_csv(path, sep="\\t", index_col=0, engine="c")
print(time.perf_counter() - start)
"""


def random_rows(kind: str, samples: int) -> list[str]:
    random = np.random.default_rng(7)
    levels = random.normal(3, 2.5, (DISTINCT_ROWS, 1))
    levels = levels + random.normal(0, 0.4, (DISTINCT_ROWS, samples))
    if kind == "counts":
        return ["\t".join(map(str, row)) for row in random.poisson(np.exp(levels)).tolist()]
    levels[random.random(levels.shape) < 0.02] = np.nan
    spelling = "{:.4f}" if kind == "logs, 4 decimals" else "{:.15g}"
    return ["\t".join(map(spelling.format, row)).replace("nan", "NA") for row in levels.tolist()]


def write_table(path: Path, kind: str, genes: int, samples: int) -> Path:
    rows = random_rows(kind, samples)
    with open(path, "w") as file:
        print("gene", *(f"{i // 4}h_rep{i % 4 + 1}" for i in range(samples)), sep="\t", file=file)
        file.writelines(f"ENSG{gene:011}\t{rows[gene % DISTINCT_ROWS]}\n" for gene in range(genes))
    return path


def pack(path: Path) -> Path:
    packed = path.with_suffix(".gz")
    with open(path, "rb") as source, gzip.open(packed, "wb", compresslevel=1) as target:
        shutil.copyfileobj(source, target)
    return packed


def time_send(paths: list[Path]) -> Timing:
    return time_command("sh", "-c", 'exec "$0" send "$@" > /dev/null', PROGRAM, *paths, repeats=5)


def compare(name: str, paths: list[Path], values: int | None) -> list[object]:
    ours = time_send(paths)
    runs = [time_command(sys.executable, "-c", PANDAS, *paths, repeats=1) for _ in range(2)]
    theirs = min(float(run.stdout) for run in runs)
    return [
        name,
        ours.seconds,
        theirs,
        theirs / ours.seconds,
        values and 1e9 * ours.seconds / values,
        ours.megabytes,
        values and ours.megabytes / (8 * values / 2**20),
        runs[0].megabytes,
    ]


def main(bench: Bench) -> None:
    path = bench.scratch / "table.tsv"
    rows = []
    for kind, genes, samples in [
        ("counts", GENES // 10, SAMPLES),
        ("counts", GENES, SAMPLES // 10),
        ("logs, 4 decimals", GENES, SAMPLES),
        ("logs, 15 digits", GENES, SAMPLES),
        ("counts", GENES, SAMPLES),
    ]:
        write_table(path, kind, genes, samples)
        rows.append(compare(f"{genes:,} x {samples} {kind}", [path], genes * samples))
    rows.append(compare("the same, gzipped", [pack(path)], GENES * SAMPLES))
    if bench.has_data():
        series = sorted((DATA / "yeast" / "series").glob("*.tsv.gz"))
        rows.append(compare(f"{len(series)} gzipped yeast series", series, None))
    bench.table(
        "Loading tables",
        "`runnel send FILE > /dev/null`, from start to exit, against the call of "
        "`pandas.read_csv` alone. The matrix is 8 bytes a value.",
        ["table", "runnel, s", "pandas, s", "times faster", "ns a value"]
        + ["runnel, MB", "times the matrix", "pandas, MB"],
        rows,
    )
