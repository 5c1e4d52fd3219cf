"""Loading expression tables, beside pandas."""

import gzip
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgpack
import numpy as np
import pandas as pd
from harness import DATA, PROGRAM, Bench, Timing, time_command

GENES, SAMPLES = 60_000, 500
DISTINCT_ROWS = 2_000  # writing every row anew would take longer than all the timing
# Debian has no pyarrow, so pandas' fastest engine needs another Python.
ARROW_PYTHON = os.environ.get("PYARROW_PYTHON")
PANDAS = """
import sys, time, pandas
options = {{"sep": "\\t", "index_col": 0, **{options}}}
if "engine" in options:
    import pyarrow.csv
seconds = []
for _ in range(2):
    start = time.perf_counter()
    for path in sys.argv[1:]:
        pandas.read_csv(path, **options)
    seconds.append(time.perf_counter() - start)
print(min(seconds))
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


def time_pandas(python: str, paths: list[Path], **options: object) -> Timing:
    return time_command(python, "-c", PANDAS.format(options=options), *paths, repeats=1)


def compare(name: str, paths: list[Path], values: int | None) -> list[object]:
    ours = time_send(paths)
    theirs = time_pandas(sys.executable, paths, na_filter="counts" not in name)
    arrow = ARROW_PYTHON and float(time_pandas(ARROW_PYTHON, paths, engine="pyarrow").stdout)
    return [
        name,
        ours.seconds,
        float(theirs.stdout),
        float(theirs.stdout) / ours.seconds,
        arrow,
        arrow and arrow / ours.seconds,
        ours.megabytes,
        values and ours.megabytes / (8 * values / 2**20),
        theirs.megabytes,
    ]


def rounding(path: Path) -> str:
    """How many numbers each side reads back exactly, from the shortest text that tells them."""
    values = np.random.default_rng(3).normal(3, 2.5, (DISTINCT_ROWS, 50))
    pd.DataFrame(values).rename_axis("gene").to_csv(path, sep="\t")
    sent = subprocess.run([PROGRAM, "send", path], capture_output=True, check=True).stdout
    frames = [frame for frame in msgpack.Unpacker(io.BytesIO(sent)) if frame["type"] == "sample"]
    ours = np.column_stack([np.frombuffer(frame["values"]) for frame in frames])
    theirs = pd.read_csv(path, sep="\t", index_col=0).to_numpy()
    return (
        f"Of {values.size:,} numbers with up to 17 digits, runnel reads "
        f"{np.mean(ours == values):.1%} to the last bit, and the C engine "
        f"{np.mean(theirs == values):.1%}."
    )


def one_sample_files(folder: Path, count: int) -> Path:
    folder.mkdir()
    text = "".join(f"ENSG{gene:011}\t{gene * 7 % 2000}\n" for gene in range(1000))
    for number in range(count):
        (folder / f"line{number // 10}x_{number % 10}h.txt").write_text(text)
    return folder


def many_columns(path: Path, count: int) -> Path:
    names = "\t".join(f"line{number // 10}x_{number % 10}h" for number in range(count))
    row = "\t".join(str(number * 7 % 2000) for number in range(count))
    path.write_text(f"gene\t{names}\n" + "".join(f"G{gene}\t{row}\n" for gene in range(30)))
    return path


def growth(bench: Bench) -> None:
    rows = []
    for name, write, count in [
        ("files of one sample, 1,000 genes", one_sample_files, 1_000),
        ("columns, 30 genes", many_columns, 10_000),
    ]:
        for size in (count, 10 * count):
            timing = time_send([write(bench.scratch / f"{write.__name__}{size}", size)])
            rows.append([f"{size:,} {name}", timing.seconds, timing.megabytes])
    bench.table(
        "Many files, columns and series",
        "`runnel send`, with ten samples in each series.",
        ["input", "seconds", "MB"],
        rows,
    )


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
    rows.append(compare("the same counts, gzipped", [pack(path)], GENES * SAMPLES))
    if bench.has_data():
        series = sorted((DATA / "yeast" / "series").glob("*.tsv.gz"))
        rows.append(compare(f"{len(series)} gzipped yeast series", series, None))
    bench.table(
        "Loading tables",
        "`runnel send FILE > /dev/null`, from start to exit, against the call of "
        "`pandas.read_csv` alone: with its C engine (and `na_filter=False` for counts), and with "
        "pyarrow's, from the Python in `$PYARROW_PYTHON`. The matrix is 8 bytes a value. "
        + rounding(path),
        ["table", "runnel, s", "pandas, s", "times faster", "with pyarrow, s", "times faster"]
        + ["runnel, MB", "times the matrix", "pandas, MB"],
        rows,
    )
    growth(bench)
