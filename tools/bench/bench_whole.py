"""Whole commands: on the real data, at ten times a size, and through each interface."""

import os
import re
import shlex
import shutil
import struct
import sys
import time
from pathlib import Path
from typing import Any

import msgpack
from harness import BUILD, DATA, PROGRAM, ROOT, Bench, Timing, time_command, time_runnel

sys.path.append(str(ROOT / "tests" / "support"))
from server import Server, samples_of  # noqa: E402

SMALL = {"genes": 400, "processes": 8, "series": 4, "times": 10, "regulators": 8, "pairs": 80}
YEAST_LIKE = {
    "genes": 6000,
    "processes": 120,
    "series": 28,
    "times": 13,
    "regulators": 100,
    "pairs": 500,
}
READ_WITH_PANDAS = (
    "import sys, pandas; [pandas.read_csv(f, sep='\\t', index_col=0) for f in sys.argv[1:]]"
)


def simulate(folder: Path, sizes: dict[str, int]) -> list[Path]:
    flags = [f"--{name}={size}" for name, size in sizes.items()]
    time_runnel("simulate", "study", *flags, "--seed", 77, "--out", folder, repeats=1)
    return sorted(folder.glob("series*.tsv"))


def options_of(command: str, study: Path, out: Path) -> list[object]:
    sets: list[object] = ["--sets", study / "sets.gmt"]
    known: list[object] = ["--known", study / "known.tsv"]
    regulators: list[object] = ["--regulators", study / "regulators.txt"]
    chosen = {"activity": sets, "lags": known, "network": regulators, "analyze": sets + known}
    return [*chosen[command], "--out", out]


def measure_real(bench: Bench) -> None:
    out = ["--out", bench.scratch / "out"]
    timings = {"`runnel demo`": time_runnel("demo", *out)}
    if bench.has_data():
        yeast, cells = DATA / "yeast", DATA / "rnaseq"
        series = sorted(yeast.glob("series/*.tsv.gz"))
        analyze = [
            *("analyze", *series, *out),
            *("--gaf", yeast / "go/gene_association.sgd.gz"),
            *("--obo", yeast / "go/gene_ontology.1_2.obo.gz"),
            *("--known", yeast / "pairs/literature2002-signed.tsv"),
        ]
        timings["`runnel analyze`: 28 yeast series, GO, 1,267 known pairs"] = time_runnel(*analyze)
        timings["the same with `--threads 1`"] = time_runnel(*analyze, "--threads", 1)
        timings["baseline: Python and pandas, only reading the 28 series"] = time_command(
            sys.executable, "-c", READ_WITH_PANDAS, *series
        )
        timings["`runnel analyze`: T-cell counts, 57,133 genes by 44, 50 sets"] = time_runnel(
            *("analyze", cells / "tcell_counts.tsv.gz", "--control", "control", *out),
            *("--samples", cells / "tcell_samples.tsv.gz"),
            *("--sets", cells / "h.all.v2024.1.Hs.symbols.gmt.gz"),
        )
    bench.table(
        "The whole analysis",
        "From files to tables and report, with default settings.",
        ["run", "seconds", "processor seconds", "MB"],
        [[name, t.seconds, t.cpu_seconds, t.megabytes] for name, t in timings.items()],
    )


def measure_growth(bench: Bench) -> None:
    commands = ("activity", "lags", "analyze")
    rows = []
    for grown in (None, "genes", "times", "series", "processes", "pairs"):
        study = bench.scratch / "grown"
        files = simulate(study, {k: v * (10 if k == grown else 1) for k, v in YEAST_LIKE.items()})
        row: list[object] = [f"10 x {grown}" if grown else "as above"]
        for command in commands:
            options = options_of(command, study, study / "out")
            timing = time_runnel(command, *files, *options, repeats=1 if grown else 3)
            row += [timing.seconds, timing.megabytes]
        rows.append(row)
        shutil.rmtree(study)
    sizes = " ".join(f"--{name} {size}" for name, size in YEAST_LIKE.items())
    bench.table(
        "Ten times the size",
        f"`runnel simulate study {sizes}`, and then each size alone made ten times as large.",
        ["study", *(f"`{command}`, {unit}" for command in commands for unit in ("s", "MB"))],
        rows,
    )


def in_shell(*words: object) -> str:
    return shlex.join(map(str, words))


def wait_for_series(client: Any, count: int) -> None:
    for frame in client:
        if frame.get("key") == "design" and len(frame["samples"]) == 8 * count:
            return


def serve(command: str, options: list[object], files: list[Path], watched: bool) -> Timing:
    """From the server's start to its exit, with the journal written and the tables finished."""
    state, inbox, copies = (files[0].parent / name for name in ("state", "inbox", "copies"))
    for folder in (state, inbox, copies):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
    copied = [Path(shutil.copy(file, copies)) for file in files]
    start = time.perf_counter()
    with Server("--graph", command, *options, "--state", state, "--watch", inbox) as server:
        client = server.connect()
        if watched:
            client.ask({"type": "subscribe", "types": ["table"]})
            for file in copied:
                file.rename(inbox / file.name)
            wait_for_series(client, len(files))
        else:
            time_runnel("send", *files, "--socket", server.path, repeats=1)
        client.ask()
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    return Timing(time.perf_counter() - start, float("nan"), peak / 1024, "")


def through_each_interface(command: str, files: list[Path], frames: Path) -> list[Timing]:
    study = frames.parent
    options = options_of(command, study, study / "out")
    graph = study / "piped.yaml"
    graph.write_text(f"include: {command}\nlive: true\nnodes: {{inlet: }}\nedges: inlet -> input\n")
    piped = f"{in_shell(PROGRAM, 'send', *files)} | {in_shell(PROGRAM, 'run', graph, *options)}"
    settings = [str(word).removeprefix("--") for word in options]
    embedded = f"{in_shell(BUILD / 'tools/bench/embed', command, *settings)} < {in_shell(frames)}"
    return [
        time_runnel(command, *files, *options, repeats=1),
        time_command("bash", "-o", "pipefail", "-c", piped, repeats=1),
        serve(command, options, files, watched=False),
        serve(command, options, files, watched=True),
        time_command("env", "OPENBLAS_NUM_THREADS=1", "sh", "-c", embedded, repeats=1),
    ]


def measure_interfaces(bench: Bench) -> None:
    rows = []
    for size, sizes in (("small", SMALL), ("large", YEAST_LIKE)):
        files = simulate(bench.scratch / size, sizes)
        frames = bench.scratch / size / "frames"
        encoded = map(msgpack.packb, samples_of(*files))
        frames.write_bytes(b"".join(struct.pack("=Q", len(frame)) + frame for frame in encoded))
        os.sync()
        for command in ("activity", "lags", "network", "analyze"):
            timings = through_each_interface(command, files, frames)
            cells = (f"{timing.seconds:.2f} s, {timing.megabytes:.0f} MB" for timing in timings)
            rows.append([f"`{command}`", size, *cells])
    bench.table(
        "Through each interface",
        "One run each, from start to finished tables; the command is the baseline. The others are "
        "live, so they also answer each sample and begin refits, and a server writes its journal. "
        f"Small is {SMALL['genes']} genes in {SMALL['series']} series; large is the study above.",
        ["graph", "study", "command", "pipe", "socket", "watched folder", "C API"],
        rows,
    )


def main(bench: Bench) -> None:
    measure_real(bench)
    measure_growth(bench)
    measure_interfaces(bench)
