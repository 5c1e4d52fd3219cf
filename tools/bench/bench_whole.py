"""Whole commands: on the real data, at ten times a size, and through each interface."""

import os
import re
import shlex
import shutil
import struct
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgpack
from harness import BUILD, DATA, PROGRAM, ROOT, Bench, Timing, time_command, time_runnel

sys.path.append(str(ROOT / "tests" / "support"))
from server import Server, of_type, unpack  # noqa: E402

ANALYSES = ("activity", "lags", "network", "analyze")
SMALL = {"genes": 400, "processes": 8, "series": 4, "times": 10, "regulators": 8, "pairs": 80}
LARGE = {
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
CAT_WITH_PYTHON = """
import array, json, msgpack, sys
for frame in msgpack.Unpacker(open(sys.argv[1], "rb")):
    print(json.dumps(frame, default=lambda vector: array.array("d", vector).tolist()))
"""


@dataclass
class Study:
    name: str
    folder: Path  # for all that the runs write
    files: list[Path]
    sets: list[object]
    known: Path

    def options(self, command: str) -> list[object]:
        known: list[object] = ["--known", self.known]
        regulators: list[object] = ["--regulators", self.folder / "regulators.txt"]
        chosen = {"activity": self.sets, "lags": known, "network": regulators}
        return [*chosen.get(command, self.sets + known), "--out", self.folder / "out"]

    def time(self, command: str, *more: object, repeats: int = 3) -> Timing:
        return time_runnel(command, *self.files, *self.options(command), *more, repeats=repeats)


def simulate(bench: Bench, name: str, sizes: dict[str, int]) -> Study:
    folder = bench.scratch / name
    flags = [f"--{flag}={size}" for flag, size in sizes.items()]
    time_runnel("simulate", "study", *flags, "--seed", 77, "--out", folder, repeats=1)
    files = sorted(folder.glob("series*.tsv"))
    return Study(name, folder, files, ["--sets", folder / "sets.gmt"], folder / "known.tsv")


def yeast_study(bench: Bench) -> Study:
    folder, yeast = bench.scratch / "yeast", DATA / "yeast"
    folder.mkdir()
    gaf, obo = yeast / "go/gene_association.sgd.gz", yeast / "go/gene_ontology.1_2.obo.gz"
    files, known = sorted(yeast.glob("series/*.tsv.gz")), yeast / "pairs/literature2002-signed.tsv"
    pairs = known.read_text().splitlines()[1:]
    regulators = sorted({pair.split("\t")[0] for pair in pairs})
    (folder / "regulators.txt").write_text("\n".join(regulators) + "\n")
    return Study("yeast", folder, files, ["--gaf", gaf, "--obo", obo], known)


def measure_real(bench: Bench, yeast: Study | None) -> None:
    out = ["--out", bench.scratch / "out"]
    timings = {"`runnel demo`": time_runnel("demo", *out)}
    if yeast:
        cells = DATA / "rnaseq"
        timings["`runnel analyze`: 28 yeast series, GO, 1,267 known pairs"] = yeast.time("analyze")
        timings["the same with `--threads 1`"] = yeast.time("analyze", "--threads", 1)
        timings["baseline: Python and pandas, only reading the 28 series"] = time_command(
            sys.executable, "-c", READ_WITH_PANDAS, *yeast.files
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


def in_shell(*words: object) -> str:
    return shlex.join(map(str, words))


def wait_for_series(client: Any, count: int) -> None:
    for frame in client:
        if frame.get("key") == "design" and len(frame["samples"]) == 8 * count:
            return


def serve(study: Study, command: str, watched: bool) -> Timing:
    """From the server's start to its exit, with the journal written and the tables finished."""
    state, inbox, copies = (study.folder / name for name in ("state", "inbox", "copies"))
    for folder in (state, inbox, copies):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
    copied = [Path(shutil.copy(file, copies)) for file in study.files if watched]
    options = [*study.options(command), "--state", state, *(["--watch", inbox] if watched else [])]
    os.sync()
    start = time.perf_counter()
    with Server("--graph", command, *options) as server:
        if watched:
            client = server.connect()
            client.ask({"type": "subscribe", "types": ["table"]})
            for file in copied:
                file.rename(inbox / file.name)
            wait_for_series(client, len(copied))
            client.ask()
        else:
            time_runnel("send", *study.files, "--socket", server.path, repeats=1)
        status = Path(f"/proc/{server.process.pid}/status").read_text()
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    return Timing(time.perf_counter() - start, float("nan"), peak / 1024, "")


def frames_of(study: Study) -> bytes:
    return subprocess.run([PROGRAM, "send", *study.files], capture_output=True, check=True).stdout


def embed(study: Study, command: str) -> Timing:
    frames = study.folder / "sized-frames"
    encoded = map(msgpack.packb, of_type(unpack(frames_of(study)), "sample"))
    frames.write_bytes(b"".join(struct.pack("=Q", len(frame)) + frame for frame in encoded))
    os.sync()
    settings = [str(word).removeprefix("--") for word in study.options(command)]
    embedded = f"{in_shell(BUILD / 'tools/bench/embed', command, *settings)} < {in_shell(frames)}"
    return time_command("env", "OPENBLAS_NUM_THREADS=1", "sh", "-c", embedded, repeats=1)


def pipe(study: Study, command: str) -> Timing:
    graph = study.folder / "piped.yaml"
    graph.write_text(f"include: {command}\nlive: true\nnodes: {{inlet: }}\nedges: inlet -> input\n")
    send = in_shell(PROGRAM, "send", *study.files)
    run = in_shell(PROGRAM, "run", graph, *study.options(command))
    return time_command("bash", "-o", "pipefail", "-c", f"{send} | {run}", repeats=1)


def cell(timing: Timing) -> str:
    return f"{timing.seconds:.2f} s, {timing.megabytes:,.0f} MB"


def through_each_interface(study: Study, command: str, batch: Timing) -> list[str]:
    served = (serve(study, command, watched) for watched in (False, True))
    timings = [pipe(study, command), *served, embed(study, command)]
    ratios = (f"{t.seconds / batch.seconds:.1f}x, {t.megabytes:,.0f} MB" for t in timings)
    return [f"`{command}`", study.name, *ratios]


def measure_sizes(bench: Bench, yeast: Study | None) -> None:
    sizes = {"small": SMALL, "large": LARGE}
    for grown in ("genes", "times", "series", "processes", "pairs"):
        sizes[f"10 x {grown}"] = LARGE | {grown: 10 * LARGE[grown]}
    commands, interfaces = [], []
    for name, size in sizes.items():
        study = simulate(bench, name, size)
        timings = {command: study.time(command, repeats=2) for command in ANALYSES}
        commands.append([name, *map(cell, timings.values())])
        for command in ANALYSES:
            interfaces.append(through_each_interface(study, command, timings[command]))
        shutil.rmtree(study.folder)
    if yeast:
        for command in ANALYSES:
            interfaces.append(through_each_interface(yeast, command, yeast.time(command)))
    flags = " ".join(f"--{name} {size}" for name, size in LARGE.items())
    bench.table(
        "Ten times the size",
        f"Small is {SMALL['genes']} genes in {SMALL['series']} series. Large is `runnel simulate "
        f"study {flags}`; then each of its sizes alone is made ten times as large.",
        ["study", *(f"`{command}`" for command in ANALYSES)],
        commands,
    )
    bench.table(
        "Through each interface",
        "One run each, from start to finished tables, as a multiple of the command's time. These "
        "are live, so they also answer each sample and begin refits, and a server writes its "
        "journal.",
        ["graph", "study", "pipe", "socket", "watched folder", "C API"],
        interfaces,
    )


def measure_other_commands(bench: Bench) -> None:
    rows = []
    for name, sizes in (("small", SMALL), ("large", LARGE)):
        study = simulate(bench, name, sizes)
        frames = study.folder / "frames"
        frames.write_bytes(frames_of(study))
        ours: dict[str, list[object]] = {"inspect": [*study.files, *study.sets], "cat": [frames]}
        baselines: dict[str, tuple[str, list[object]]] = {
            "inspect": ("pandas, only reading", [READ_WITH_PANDAS, *study.files]),
            "cat": ("Python's msgpack and json", [CAT_WITH_PYTHON, frames]),
        }
        for command, (baseline, script) in baselines.items():
            timing = time_runnel(command, *ours[command])
            theirs = time_command(sys.executable, "-c", *script)
            ratio = theirs.seconds / timing.seconds
            rows.append([f"`{command}`", name, timing.seconds, timing.megabytes, baseline, ratio])
    for arguments in (["check", "serve"], ["nodes"]):
        timing = time_runnel(*arguments)
        rows.append([f"`{' '.join(arguments)}`", "", timing.seconds, timing.megabytes, "", ""])
    bench.table(
        "The other commands",
        "On the same studies. Both sides count start-up.",
        ["command", "study", "seconds", "MB", "baseline", "times faster"],
        rows,
    )


def main(bench: Bench) -> None:
    yeast = yeast_study(bench) if bench.has_data() else None
    measure_real(bench, yeast)
    measure_sizes(bench, yeast)
    measure_other_commands(bench)
