"""What the benchmarks share. Each bench_<topic>.py has `def main(bench: Bench) -> None`.

A benchmark measures, and hands its figures to `bench.table`. run.py prints them and puts them
into docs/benchmarks.md. `make bench ONLY=<topic>` runs one.
"""

import csv
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("RUNNEL_BUILD", "build")
PROGRAM = BUILD / "runnel"
DATA = Path(os.environ.get("RUNNEL_DATA", ROOT.parent / "shared" / "data"))


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of resident memory
    stdout: str


def time_command(*command: object, repeats: int = 3) -> Timing:
    """The fastest of several runs, start-up and all. A command that fails stops the benchmark."""
    timings = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as usage:
            # GNU time reports the command's own peak; a child forked from here would inherit ours.
            measured = ["/usr/bin/time", "-o", usage.name, "-f", "%U %S %M", *map(str, command)]
            start = time.perf_counter()
            done = subprocess.run(measured, capture_output=True, text=True, errors="replace")
            seconds = time.perf_counter() - start
            if done.returncode != 0:
                raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
            user, system, kilobytes = map(float, usage.read().split())
        timings.append(Timing(seconds, user + system, kilobytes / 1024, done.stdout))
    return min(timings, key=lambda timing: timing.seconds)


def time_runnel(*arguments: object, repeats: int = 3) -> Timing:
    return time_command(PROGRAM, *arguments, repeats=repeats)


def time_call(call: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of several calls, in seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def read_table(path: Path) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def show(cell: object) -> str:
    """Three significant digits, and no exponent on large numbers."""
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3g}"
    return "" if cell is None else str(cell)


@dataclass
class Bench:
    scratch: Path  # an empty folder, removed afterwards
    lines: list[str] = field(default_factory=list)

    def say(self, text: str) -> None:
        print(text, flush=True)
        self.lines += [text, ""]

    def table(
        self, title: str, method: str, header: Sequence[str], rows: Iterable[Sequence[object]]
    ) -> None:
        """`method` says in a sentence or two what was run, with the command."""
        body = [header, ["---"] * len(header), *rows]
        cells = "\n".join("| " + " | ".join(map(show, row)) + " |" for row in body)
        self.say(f"### {title}\n\n{method}\n\n{cells}")

    def has_data(self) -> bool:
        """Whether the real data is here. Says so if it is not."""
        if not DATA.is_dir():
            self.say("The real data is absent, so its figures were not measured.")
        return DATA.is_dir()
