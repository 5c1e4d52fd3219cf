"""The report, simulated data, and shards with their merge."""

import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgpack
import numpy as np
import pandas as pd
from harness import PROGRAM, Bench, time_call, time_command, time_runnel

SHARDS = 4


def table_frame(name: str, table: pd.DataFrame) -> bytes:
    frame: dict[str, object] = {"type": "table", "key": name, "columns": list(table)}
    for key, column in table.items():
        if column.dtype == object:
            codes, levels = pd.factorize(column.fillna("NA"))
            frame[str(key)] = {"levels": list(levels), "codes": codes.astype("<u4").tobytes()}
        else:
            frame[str(key)] = column.to_numpy("<f8").tobytes()
    return bytes(msgpack.packb(frame))


def time_report(bench: Bench, label: str, tables: dict[str, pd.DataFrame]) -> list[object]:
    frames, page = bench.scratch / "frames", bench.scratch / "page"
    frames.write_bytes(b"".join(table_frame(*item) for item in tables.items()))
    pipe = '"$0" node report < "$1" > "$2"'
    seconds = time_command("sh", "-c", pipe, PROGRAM, frames, page, repeats=5).seconds
    with open(page, "rb") as stream:
        size = sum(len(f["bytes"]) for f in msgpack.Unpacker(stream) if f["type"] == "file")
    rows = sum(map(len, tables.values()))
    return [label, f"{rows:,}", 1000 * seconds, size / 1e6]


def report_of_run(bench: Bench, label: str, *command: object) -> Sequence[object]:
    out = bench.scratch / "run"
    whole = time_runnel(*command, "--out", out)
    tables = {path.stem: pd.read_csv(path, sep="\t") for path in out.glob("*.tsv")}
    shutil.rmtree(out)
    return [*time_report(bench, label, tables), 1000 * whole.seconds]


def report_of_activity(bench: Bench, series: int, sets: int) -> Sequence[object]:
    random = np.random.default_rng(series)
    names = [[f"series {s}" for s in range(series)], [f"GO process {p}" for p in range(sets)]]
    keys = ["series", "process"]
    processes = pd.MultiIndex.from_product(names, names=keys).to_frame(index=False)
    count = len(processes)
    processes = processes.assign(
        rank=np.arange(count) % sets + 1,
        q=random.random(count) ** 4,
        peak=random.normal(size=count),
        peak_time=60,
    )
    grid = pd.MultiIndex.from_product([*names, range(0, 120, 10)], names=[*keys, "time"])
    activity = grid.to_frame(index=False).assign(activity=random.normal(size=len(grid)), sd=0.3)
    tables = {"processes": processes, "activity": activity}
    return [*time_report(bench, f"{series} series, {sets:,} sets", tables), None]


def simulate_with_numpy(out: Path, genes: int, series: int, processes: int) -> None:
    random = np.random.default_rng(1)
    members = random.random((genes, processes)) < 2 / processes
    for number in range(series):
        activity = random.normal(0, 0.4, (processes, 12)).cumsum(axis=1)
        values = members @ activity + random.normal(0, 0.5, (genes, 12))
        pd.DataFrame(values.round(4)).to_csv(out / f"series{number}.tsv", sep="\t")
        pd.DataFrame(activity).stack().to_csv(out / "truth_activity.tsv", sep="\t", mode="a")


def time_simulation(bench: Bench, genes: int, series: int, processes: int) -> Sequence[object]:
    out = bench.scratch / "simulated"
    sizes = ["--genes", genes, "--series", series, "--processes", processes]
    ours = time_runnel("simulate", "activity", *sizes, "--out", out)
    peer = time_call(partial(simulate_with_numpy, out, genes, series, processes), repeats=1)
    shutil.rmtree(out)
    return [
        f"{genes:,}",
        series,
        processes,
        ours.seconds,
        peer,
        peer / ours.seconds,
        ours.megabytes,
    ]


def merge_with_pandas(parts: Sequence[Path], out: Path) -> None:
    orders = {
        "pairs.tsv": {"probability": False, "regulator": True, "target": True},
        "pair_series.tsv": {"regulator": True, "target": True, "series": True},
    }
    for name, order in orders.items():
        table = pd.concat(pd.read_csv(part / name, sep="\t") for part in parts)
        table = table.sort_values(list(order), ascending=list(order.values()))
        table.to_csv(out / name, sep="\t", index=False)


def time_shards(bench: Bench, data: Path, regulators: int) -> Sequence[object]:
    series, listed = sorted(data.glob("series*.tsv")), data / "screened.txt"
    listed.write_text("\n".join(pd.read_csv(series[0], sep="\t")["gene"][:regulators]))
    screen = ["lags", *series, "--known", data / "known.tsv", "--regulators", listed]
    out = bench.scratch / f"screen-{regulators}"
    whole = time_runnel(*screen, "--out", out / "whole", repeats=1)
    parts = [out / str(number) for number in range(1, SHARDS + 1)]
    shards = [
        time_runnel(*screen, "--shard", f"{part.name}/{SHARDS}", "--out", part, repeats=1)
        for part in parts
    ]
    merge = time_runnel("merge", *parts, "--out", out / "merged")
    tables = {path: path.read_bytes() for path in (out / "whole").glob("*.tsv")}
    same = all((out / "merged" / path.name).read_bytes() == text for path, text in tables.items())
    peer = time_call(partial(merge_with_pandas, parts, out), repeats=1)
    shutil.rmtree(out)
    rows = sum(text.count(b"\n") for text in tables.values())
    slowest = max(shard.seconds for shard in shards)
    merging = [merge.seconds, peer, peer / merge.seconds, merge.megabytes]
    return [regulators, f"{rows:,}", whole.seconds, slowest, *merging, "yes" if same else "no"]


def main(bench: Bench) -> None:
    study, screen = bench.scratch / "study", bench.scratch / "screen"
    sizes = ["--genes", 6000, "--series", 28]
    time_runnel("simulate", "study", *sizes, "--processes", 130, "--out", study, repeats=1)
    time_runnel("simulate", "lags", *sizes, "--regulators", 100, "--out", screen, repeats=1)
    inputs = [*study.glob("series*.tsv"), "--sets", study / "sets.gmt"]
    bench.table(
        "The report",
        "`runnel node report` on a run's tables, with start-up and the reading of their frames, "
        "beside the whole run. The first row has no tables, and so is the start-up alone. The last "
        "rows have made-up activities at 12 times.",
        ["results of", "rows", "report, ms", "page, MB", "whole run, ms"],
        [
            [*time_report(bench, "nothing", {}), None],
            report_of_run(bench, "`demo`", "demo"),
            report_of_run(
                bench,
                "`analyze`, 28 series, 130 sets",
                *["analyze", *inputs, "--known", study / "known.tsv"],
            ),
            *(report_of_activity(bench, *size) for size in [(28, 2000), (280, 200), (280, 2000)]),
        ],
    )
    bench.table(
        "Simulated data",
        "`runnel simulate activity`, with 12 times in a series, beside the same model in NumPy, "
        "written by pandas without its start-up. Only runnel waits for the disk.",
        ["genes", "series", "processes", "runnel, s", "peer, s", "times faster", "MB"],
        [
            time_simulation(bench, *size)
            for size in [(6000, 10, 100), (60_000, 10, 100), (6000, 100, 100), (6000, 10, 1000)]
        ],
    )
    bench.table(
        "Shards and their merge",
        "`runnel lags` on 6,000 genes in 28 series, whole and in "
        f"{SHARDS} shards, and `runnel merge` beside pandas reading, sorting and writing the two "
        "long tables.",
        [
            *["regulators", "rows", "whole, s", "slowest shard, s", "merge, s", "pandas, s"],
            *["times faster", "merge, MB", "same bytes"],
        ],
        [time_shards(bench, screen, regulators) for regulators in (100, 1000)],
    )
